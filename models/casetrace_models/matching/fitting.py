"""Trains a matcher, and keeps the state of it that does best on dev."""

from copy import deepcopy

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn

from casetrace_models.arrays import Floats, Ints
from casetrace_models.matching.calibration import Calibration, best_threshold
from casetrace_models.matching.model import Encoding, PairModel
from casetrace_models.matching.network import Network
from casetrace_models.matching.overlap import Rarity, Terms, find_terms, pair_overlap
from casetrace_models.matching.pairs import Pair, PairTable, labels_of
from casetrace_models.matching.params import MatcherParams
from casetrace_models.matching.reading import BLANK, Sequences, learn_units, read
from casetrace_models.progress import Progress
from casetrace_models.training import Objective, seeded_torch, train

FEWEST_STEPS = 120
ROUND_STEPS = (20, 400)  # between two checks on dev: half an epoch, but within these
STRANGER_SHARE = 0.05
_BLOCK_PAIRS = 10_000


def fit_model(
    pairs: list[Pair],
    dev: list[Pair],
    params: MatcherParams,
    seed: int,
    device: str,
    progress: Progress,
) -> PairModel:
    table, labels = PairTable.of(pairs), labels_of(pairs)
    readings = [read(text, params) for text in table.texts]
    vocabulary, sides, rarity = learn_units(readings), table.sides, None
    overlap: Floats = np.empty((len(sides), 0), np.float32)
    if params.head == "compare":
        present, groups = find_terms(readings), table.groups(labels)
        rarity = Rarity.learn(present, groups)
        sides, labels = _with_strangers(sides, labels, groups, seed)
        overlap = _overlap_of(rarity.weigh(present), sides)
    progress.report(0.8)

    with seeded_torch(seed, device):
        network = Network(len(vocabulary), params).to(device)
        kept = deepcopy(network).eval().requires_grad_(False)
        model = PairModel(params, vocabulary, rarity, kept, Calibration([], 0), 0.5)
        sequences = Sequences.of(readings, vocabulary)
        objective = _Matching(network, _Judge(model, dev), sequences, sides, labels, overlap)
        epoch_steps = -(-len(sides) // params.batch_size)
        progress.begin("training")
        train(
            objective,
            progress,
            n_rows=len(sides),
            batch_size=params.batch_size,
            steps=min(max(params.epochs * epoch_steps, FEWEST_STEPS), params.max_steps),
            round_steps=int(np.clip(epoch_steps // 2, *ROUND_STEPS)),
            learning_rate=params.learning_rate,
        )
        objective.review()
    return objective.judge.best


def _with_strangers(sides: Ints, labels: Ints, groups: Ints, seed: int) -> tuple[Ints, Ints]:
    """Add some random pairs as non-matches: a pair set seldom shows what unrelated looks like."""
    shape = (int(len(sides) * STRANGER_SHARE), 2)
    strangers = np.random.default_rng(seed).integers(len(groups), size=shape)
    strangers = strangers[groups[strangers[:, 0]] != groups[strangers[:, 1]]]
    return np.vstack([sides, strangers]), np.pad(labels, (0, len(strangers)))


def _overlap_of(terms: Terms, sides: Ints) -> Floats:
    blocks = np.split(sides, range(_BLOCK_PAIRS, len(sides), _BLOCK_PAIRS))
    return np.vstack([pair_overlap(*map(terms.take, block.T)) for block in blocks])


class _Judge:
    """Calibrates the model on dev as it now is, and remembers it at its highest F1."""

    def __init__(self, model: PairModel, dev: list[Pair]) -> None:
        self.model = self.best = model
        self._table, self._labels = PairTable.of(dev), labels_of(dev)
        readings = [read(text, model.params) for text in self._table.texts]
        self._sequences = Sequences.of(readings, model.vocabulary)
        self._terms = model.terms(readings)
        self._best_marks = (-1.0, 0.0)

    def is_best_yet(self) -> bool:
        model = self.model
        encoding = Encoding(model.features(self._sequences), self._terms)
        opinions = model.opinions(encoding, self._table.sides)
        model.calibration = Calibration.fit(opinions, self._labels)
        scores = expit(model.calibration.logits(opinions))
        model.threshold, f1 = best_threshold(scores, self._labels)
        marks = (f1, -float(np.square(scores - self._labels).mean()))  # a small dev split ties
        if marks <= self._best_marks:
            return False
        self._best_marks, self.best = marks, PairModel(**vars(model))
        self.best.network = deepcopy(model.network)
        return True


class _Matching(Objective):
    """Binary cross-entropy of each of the head's logits."""

    def __init__(
        self,
        network: Network,
        judge: _Judge,
        sequences: Sequences,
        sides: Ints,
        labels: Ints,
        overlap: Floats,
    ) -> None:
        super().__init__()
        self.network, self.judge, self._params = network, judge, judge.model.params
        self._sequences, self._sides, self._overlap = sequences, sides, overlap
        self._labels = labels.astype(np.float32)
        self._steps = self._checks_without_gain = 0

    def forward(self, rows: Tensor) -> Tensor:
        params, tensor, pairs = self._params, self.judge.model.tensor, rows.numpy()
        texts, places = np.unique(self._sides[pairs].T.ravel(), return_inverse=True)
        windows, starts = map(tensor, self._sequences.windows(texts, params.widest))
        windows = windows.where(torch.rand_like(windows.float()) >= params.unit_dropout, BLANK)
        features = self.network.encoder(windows, starts).index_select(0, tensor(places))
        a, b = nn.functional.dropout(features, params.dropout).chunk(2)
        logits = self.network.head(a, b, tensor(self._overlap[pairs]))
        labels = tensor(self._labels[pairs])[:, None].expand_as(logits)
        return nn.functional.binary_cross_entropy_with_logits(logits, labels)

    @torch.no_grad()
    def after_step(self) -> None:
        self._steps += 1
        # The average reaches back over about a tenth of the steps so far.
        share = 9 / (self._steps + 9) if self._params.averaging else 1.0
        kept = self.judge.model.network.parameters()
        for average, weight in zip(kept, self.network.parameters(), strict=True):
            average.lerp_(weight, share)

    def review(self) -> bool:
        self._checks_without_gain = 0 if self.judge.is_best_yet() else self._checks_without_gain + 1
        return self._checks_without_gain >= self._params.patience and self._steps >= FEWEST_STEPS
