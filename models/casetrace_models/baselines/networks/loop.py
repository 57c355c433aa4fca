"""The one training loop of the deep baselines, for pre-training and fine-tuning alike."""

from abc import ABC, abstractmethod
from itertools import islice
from statistics import fmean

import torch
from torch import Tensor, nn

from casetrace_models.progress import Progress
from casetrace_models.training import shuffled_batches


class Objective(nn.Module, ABC):
    """A method's networks together with its loss."""

    @abstractmethod
    def forward(self, rows: Tensor) -> Tensor:
        """The loss of the texts at these positions."""

    def review(self) -> bool:
        """Look at the whole corpus between two rounds of steps. True ends the training."""
        return False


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
    """Take up to `steps` steps of Adam, and record the mean loss of each round of them."""
    optimizer = torch.optim.Adam(objective.parameters(), learning_rate, fused=True)
    losses = []
    for step, rows in enumerate(islice(shuffled_batches(n_rows, batch_size), steps), start=1):
        optimizer.zero_grad()
        loss = objective(rows)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        progress.report(step / steps)
        if step % round_steps == 0 or step == steps:
            progress.record_loss(fmean(losses))
            losses.clear()
            if step < steps and objective.review():
                return
