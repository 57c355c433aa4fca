"""What every method that trains with torch needs: a seed, the loop, and saved weights."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from casetrace_models.core.devices import usable_cores
from casetrace_models.core.errors import DataError
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State


@contextmanager
def seeded_torch(seed: int, device: str = "cpu", *, one_thread: bool = False) -> Iterator[None]:
    """Seed torch and keep it to the usable cores; the caller's state of both returns afterwards."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=gpus):
        # Not torch.manual_seed, which also seeds the GPUs whose state was not put aside.
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        torch.set_num_threads(1 if one_thread else min(threads, usable_cores()))
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def shuffled_batches(n_rows: int, batch_size: int) -> Iterator[Tensor]:
    """Positions on the CPU, epoch after epoch without end, drawn from torch's generator.

    An epoch is cut into nearly equal parts, so that no step rests on a few left-over rows.
    """
    n_batches = -(-n_rows // batch_size)
    while True:
        yield from torch.randperm(n_rows).tensor_split(n_batches)


class Objective(nn.Module, ABC):
    """A method's networks together with its loss."""

    @abstractmethod
    def forward(self, rows: Tensor) -> Tensor:
        """The loss of the texts at these positions."""

    def after_step(self) -> None:
        """The weights have just changed."""

    def review(self) -> bool:
        """Look at the whole corpus between two rounds of steps. True ends the training."""
        return False


class _Adam:
    """torch's own update. Its class `Adam` imports the compiler, which takes longer than a fit."""

    def __init__(self, module: nn.Module, learning_rate: float) -> None:
        self._learning_rate = learning_rate
        self._states = {  # the gradient's two moments, and the steps taken
            each: (torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(()))
            for each in module.parameters()
            if each.requires_grad
        }

    @torch.no_grad()
    def step(self) -> None:
        reached = [
            (each, each.grad, *state)
            for each, state in self._states.items()
            if each.grad is not None
        ]
        weights, gradients, means, squares, steps = map(list, zip(*reached, strict=True))
        adam(
            weights, gradients, means, squares, [], steps, fused=True, lr=self._learning_rate,
            beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0, amsgrad=False, maximize=False,
        )  # fmt: skip


class Rounds:
    """Reports the progress of each step, and records the mean loss of each round of them."""

    def __init__(self, progress: Progress, steps: int, round_steps: int) -> None:
        self._progress, self._steps, self._round_steps = progress, steps, round_steps
        self._losses: list[float] = []

    def note(self, step: int, loss: Tensor) -> bool:
        """Steps count from 1. Returns whether this one ends a round."""
        self._losses.append(loss.item())
        self._progress.report(step / self._steps)
        if has_ended := step % self._round_steps == 0 or step == self._steps:
            self._progress.record_loss(fmean(self._losses))
            self._losses.clear()
        return has_ended


def train(
    objective: Objective,
    progress: Progress,
    *,
    n_rows: int,
    batch_size: int,
    steps: int,
    round_steps: int,
    learning_rate: float,
) -> None:
    """Take up to `steps` steps of Adam. The objective has its review between rounds."""
    optimizer, rounds = _Adam(objective, learning_rate), Rounds(progress, steps, round_steps)
    for step, rows in enumerate(islice(shuffled_batches(n_rows, batch_size), steps), start=1):
        objective.zero_grad()
        loss = objective(rows)
        loss.backward()
        optimizer.step()
        objective.after_step()
        if rounds.note(step, loss) and step < steps and objective.review():
            return


def put_weights(state: State, name: str, module: nn.Module) -> None:
    for key, tensor in module.state_dict().items():
        state.arrays[f"{name}.{key}"] = tensor.cpu().numpy()


def load_weights(state: State, name: str, module: nn.Module) -> None:
    """Give a module the weights that `put_weights` stored, on the CPU.

    Build the module under `torch.device("meta")`, and it draws no random numbers to be thrown away.
    """
    weights = {key: torch.tensor(state.arrays[f"{name}.{key}"]) for key in module.state_dict()}
    try:
        module.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise DataError(f"The saved model is damaged: {name} has the wrong shape.") from error
