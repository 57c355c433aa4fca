"""The torch helpers, and the loop that trains every deep baseline."""

from itertools import islice

import pytest
import torch
from torch import nn

from casetrace_models import ClusteringError, DataError
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.networks import training
from casetrace_models.networks.training import Objective, train


def test_the_seed_alone_decides_the_draws():
    def draw(seed):
        torch.rand(1)
        with training.seeded_torch(seed):
            return torch.rand(3).tolist()

    assert draw(1) == draw(1) != draw(2)


def test_the_callers_state_returns_even_after_an_error(monkeypatch):
    monkeypatch.setattr(training, "usable_cores", lambda: 1)
    state, threads = torch.get_rng_state(), torch.get_num_threads()

    def fail():
        with training.seeded_torch(0):
            assert torch.get_num_threads() == 1
            raise KeyError(torch.rand(1))

    with pytest.raises(KeyError):
        fail()
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_each_epoch_holds_every_row_once_in_nearly_equal_batches():
    with training.seeded_torch(0):
        batches = list(islice(training.shuffled_batches(10, 4), 6))
    assert [len(batch) for batch in batches] == [4, 3, 3] * 2
    first, second = torch.cat(batches[:3]).tolist(), torch.cat(batches[3:]).tolist()
    assert sorted(first) == sorted(second) == list(range(10))
    assert first != second


def test_weights_go_through_a_state_and_a_wrong_shape_is_refused():
    state, layer = State(), nn.Linear(3, 2)
    training.put_weights(state, "layer", layer)
    empty = nn.Linear(3, 2, device="meta")
    training.load_weights(state, "layer", empty)
    assert torch.equal(empty(torch.ones(3)), layer(torch.ones(3)))
    with pytest.raises(DataError, match="layer has the wrong shape"):
        training.load_weights(state, "layer", nn.Linear(4, 2))


class Bowl(Objective):
    """(x − goal)², which asks to stop at its `patience`-th review."""

    def __init__(self, goal, patience=100):
        super().__init__()
        self.x = nn.Parameter(torch.zeros(()))
        self.goal, self.patience, self.steps = goal, patience, 0

    def forward(self, rows):
        self.steps += 1
        return (self.x - self.goal).square()

    def review(self):
        self.patience -= 1
        return self.patience == 0


def losses_of(objective):
    progress = Progress({"training": 1}, None)
    progress.begin("training")
    train(objective, progress, n_rows=5, batch_size=2, steps=90, round_steps=20, learning_rate=0.1)
    return progress.losses["training"]


def test_the_loop_descends_and_records_each_round_and_the_remainder():
    bowl = Bowl(goal=1.0)
    assert len(losses_of(bowl)) == 5
    assert bowl.steps == 90
    assert bowl.x.item() == pytest.approx(1, abs=0.02)


def test_a_review_can_end_the_training():
    bowl = Bowl(goal=1.0, patience=2)
    assert len(losses_of(bowl)) == 2
    assert bowl.steps == 40


def test_a_loss_that_is_not_finite_is_a_clear_error():
    with pytest.raises(ClusteringError, match="not finite"):
        losses_of(Bowl(goal=float("nan")))
