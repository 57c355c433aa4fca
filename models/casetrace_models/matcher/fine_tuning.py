"""Fine-tunes a pretrained encoder, and gives it a say in a trained matcher's scores."""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit
from torch import nn

from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.devices import has_fast_bfloat16
from casetrace_models.core.progress import Progress
from casetrace_models.matcher.calibration import Calibration, best_threshold
from casetrace_models.matcher.cross_encoder import CrossEncoder, TextPair
from casetrace_models.matcher.model import PairModel, read_pairs
from casetrace_models.matcher.pairs import Pair, PairTable, labels_of
from casetrace_models.matcher.params import MatcherParams
from casetrace_models.networks.training import Rounds, seeded_torch

WARM_UP = 0.1  # the share of the steps in which the learning rate rises; then it falls to 0
OUTPUT_LEARNING_RATE = 1e-3  # the output layer is new, and has more to learn
LONGEST_GRADIENT = 1.0
LEAST_CHANCE = 0.02  # added to each pair's error, so that some easy pairs are drawn too
_ROUND_STEPS = 50


def fine_tune(
    encoder: CrossEncoder,
    model: PairModel,
    pairs: list[Pair],
    seed: int,
    device: str,
    progress: Progress,
) -> None:
    params, table, labels = model.params, PairTable.of(pairs), labels_of(pairs)
    texts, random = read_pairs(table, params), np.random.default_rng(seed)
    chances = _chances(model, table, labels) if len(pairs) > params.encoder_pairs else None
    batches = []
    for _ in range(params.encoder_epochs):
        rows = random.choice(len(pairs), min(len(pairs), params.encoder_pairs), False, chances)
        epoch = encoder.batches([texts[row] for row in rows], params.encoder_batch_size)
        batches += [rows[epoch[at]] for at in random.permutation(len(epoch))]
    with seeded_torch(seed, device):
        _take_steps(encoder.to(device), texts, labels, batches, params, progress)


def with_encoder(
    model: PairModel, encoder: CrossEncoder, dev: list[Pair], progress: Progress
) -> PairModel:
    """Weighs the encoder's logit against the network's on dev, and sets the threshold anew."""
    model, table, labels = replace(model, encoder=encoder), PairTable.of(dev), labels_of(dev)
    logits = model.all_logits(table, progress.report)
    calibration = Calibration.fit(logits, labels)
    threshold, _ = best_threshold(expit(calibration.logits(logits)), labels)
    return replace(model, joint_calibration=calibration, threshold=threshold)


def _chances(model: PairModel, table: PairTable, labels: Ints) -> Floats:
    """Of being drawn: the further a pair's overlap is from telling its label, the higher.

    The head's last logit is from overlap alone, so it has not memorised these pairs.
    """
    guesses = expit(model.head_logits(model.encode(table.texts), table.sides)[:, -1])
    errors = np.abs(labels - guesses) + LEAST_CHANCE
    return np.asarray(errors / errors.sum())


def _take_steps(
    encoder: CrossEncoder,
    texts: list[TextPair],
    labels: Ints,
    batches: list[Ints],
    params: MatcherParams,
    progress: Progress,
) -> None:
    """Unlike a new network, a pretrained one needs a schedule and clipped gradients."""
    encoder.freeze_all_but(params.encoder_layers)
    device, steps = encoder.output.weight.device, len(batches)
    trained = [weight for weight in encoder.transformer.parameters() if weight.requires_grad]
    groups = [
        {"params": trained, "lr": params.encoder_learning_rate},
        {"params": encoder.output.parameters(), "lr": OUTPUT_LEARNING_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / WARM_UP, (steps - done) / (1 - WARM_UP)) / steps
    )
    rounds, is_fast = Rounds(progress, steps, _ROUND_STEPS), has_fast_bfloat16(device.type)
    for step, rows in enumerate(batches, start=1):
        with torch.autocast(device.type, torch.bfloat16, enabled=is_fast):
            logits = encoder([texts[row] for row in rows])
        targets = torch.from_numpy(labels[rows]).to(logits)
        loss = nn.functional.binary_cross_entropy_with_logits(logits, targets)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(trained, LONGEST_GRADIENT)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        rounds.note(step, loss)
