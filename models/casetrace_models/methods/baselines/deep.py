"""What the deep baselines share: pre-training an auto-encoder, and placing a text by its code.

Torch is imported inside the methods, so that listing the baselines does not load it.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.parameters import parameter
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.base import Baseline, BaselineParams

if TYPE_CHECKING:
    from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder
    from casetrace_models.networks.training import Objective

_STEPS_PER_LOSS = 25


@dataclass(frozen=True, kw_only=True)
class DeepParams(BaselineParams):
    vocabulary_size: int = parameter(5000, "The most words kept.", 1, 200_000)
    outer_width: int = parameter(128, "The hidden layer next to the words.", 2, 4096)
    middle_width: int = parameter(128, "The second hidden layer.", 2, 4096)
    inner_width: int = parameter(256, "The hidden layer next to the code.", 2, 4096)
    code_size: int = parameter(20, "Dimensions of the code.", 2, 512)
    code_length: float = parameter(5.0, "The length of every code; 0 leaves it free.", 0, 100)
    word_dropout: float = parameter(0.2, "The share of words hidden in pre-training.", 0, 0.9)
    batch_size: int = parameter(256, "Texts in one step.", 4, 8192)
    learning_rate: float = parameter(1e-3, "Adam's rate in pre-training.", 1e-6, 1)
    pretraining_steps: int = parameter(600, "Steps that train the auto-encoder.", 1, 1_000_000)

    @property
    def widths(self) -> tuple[int, ...]:
        return self.outer_width, self.middle_width, self.inner_width, self.code_size


@dataclass(frozen=True, kw_only=True)
class TuningParams(DeepParams):
    tuning_rate: float = parameter(1e-3, "Adam's rate in fine-tuning.", 1e-6, 1)
    tuning_steps: int = parameter(250, "The most steps of fine-tuning.", 1, 1_000_000)
    round_steps: int = parameter(50, "Fine-tuning steps between looks at the corpus.", 1, 100_000)


P = TypeVar("P", bound=DeepParams)


def presets_of(default: P) -> dict[str, P]:
    """`default`; `paper`, the network of the DEC paper, at a GPU's cost; and `tiny`, for tests."""
    paper: dict[str, Any] = {
        "vocabulary_size": 20_000,
        "outer_width": 500,
        "middle_width": 500,
        "inner_width": 2000,
        "code_length": 0,
        "pretraining_steps": 5000,
    }
    tiny: dict[str, Any] = {
        "outer_width": 32,
        "middle_width": 32,
        "inner_width": 32,
        "learning_rate": 3e-3,
        "pretraining_steps": 40,
        "starts": 3,
    }
    if isinstance(default, TuningParams):
        paper |= {"tuning_steps": 5000, "round_steps": 140}
        tiny |= {"tuning_steps": 20, "round_steps": 10, "tuning_rate": 3e-3}
    return {"default": default, "paper": default.replace(paper), "tiny": default.replace(tiny)}


class Landmarks(NamedTuple):
    """Points among the codes, each with a cluster. A new text takes that of the nearest."""

    points: Floats
    labels: Ints


class DeepBaseline(Baseline[P]):
    """Pre-trains the auto-encoder, then leaves the clustering to a subclass.

    Pre-training depends on the seed and not on the method, so all methods start from one network.
    """

    _uses_torch = True
    _stages: ClassVar = {"pretraining": 15, "clustering": 1, "fine-tuning": 7}

    @abstractmethod
    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        """Cluster with the pre-trained network, which may be trained further."""

    def _fit_bags(self, bags: csr_array, progress: Progress) -> Assignment:
        progress.begin("pretraining")
        from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder
        from casetrace_models.methods.baselines.networks.objectives import Denoising
        from casetrace_models.networks.training import seeded_torch, train

        params = self.params
        with seeded_torch(self.seed, self.device_):
            network = AutoEncoder(bags.shape[1], params.widths, params.code_length).to(self.device_)
            self._encoder = network.encoder
            train(
                Denoising(network, bags, params.word_dropout),
                progress,
                n_rows=bags.shape[0],
                batch_size=params.batch_size,
                steps=params.pretraining_steps,
                round_steps=_STEPS_PER_LOSS,
                learning_rate=params.learning_rate,
            )
            progress.begin("clustering")
            assignment, self._landmarks = self._cluster_codes(network, bags, progress)
        self._encoder.zero_grad()
        return assignment

    def _predict_bags(self, bags: csr_array) -> Ints:
        points, labels = self._landmarks
        return labels[nearest_centers(self._codes(bags), points).labels]

    def _codes(self, bags: csr_array) -> Floats:
        return self._encoder.encode(bags).cpu().numpy()

    def _by_centers(self, bags: csr_array, centers: Floats) -> tuple[Assignment, Landmarks]:
        landmarks = Landmarks(centers, np.arange(len(centers)))
        return nearest_centers(self._codes(bags), centers), landmarks

    def _save(self, state: State) -> None:
        from casetrace_models.networks.training import put_weights

        super()._save(state)
        put_weights(state, "encoder", self._encoder)
        state.arrays["landmarks"], state.arrays["landmark_labels"] = self._landmarks

    def _load(self, state: State) -> None:
        import torch

        from casetrace_models.methods.baselines.networks.autoencoder import Encoder
        from casetrace_models.networks.training import load_weights

        super()._load(state)
        with torch.device("meta"):
            encoder = Encoder(len(self._vocabulary), self.params.widths, self.params.code_length)
        load_weights(state, "encoder", encoder)
        self._encoder = encoder
        self._landmarks = Landmarks(state.arrays["landmarks"], state.arrays["landmark_labels"])


def fine_tune(
    objective: "Objective",
    params: TuningParams,
    n_rows: int,
    progress: Progress,
    batch_size: int | None = None,
) -> None:
    from casetrace_models.networks.training import train

    progress.begin("fine-tuning")
    train(
        objective,
        progress,
        n_rows=n_rows,
        batch_size=batch_size or params.batch_size,
        steps=params.tuning_steps,
        round_steps=params.round_steps,
        learning_rate=params.tuning_rate,
    )
