"""DEC's maths, against values worked out by hand."""

import math

import pytest
import torch
from torch.testing import assert_close

from casetrace_models.networks import dec

CENTERS = torch.tensor([[0.0, 0.0], [2.0, 0.0]])
LATENT = torch.tensor([[0.0, 0.0], [1.0, 0.0], [2.0, 1.0]])
# Squared distances (0, 4), (1, 1), (5, 1) give the kernels (1, 1/5), (1/2, 1/2), (1/6, 1/2).
Q = torch.tensor([[5 / 6, 1 / 6], [1 / 2, 1 / 2], [1 / 4, 3 / 4]])
# Q's columns sum to 19/12 and 17/12, so a row (a, b) of Q becomes (17a², 19b²), normalised.
P = torch.tensor([[425 / 444, 19 / 444], [17 / 36, 19 / 36], [17 / 188, 171 / 188]])


def test_memberships_follow_the_student_kernel():
    assert_close(dec.SoftAssignment(CENTERS)(LATENT), Q)


def test_the_target_squares_and_divides_by_cluster_size():
    assert_close(dec.target_distribution(Q, Q.sum(dim=0)), P)


@pytest.mark.parametrize("block_cells", [1, 4, 1000])
def test_a_batch_gets_the_target_of_the_whole_corpus(monkeypatch, block_cells):
    monkeypatch.setattr(dec, "_BLOCK_CELLS", block_cells)
    target = dec.Target(LATENT, CENTERS)
    assert_close(target(torch.tensor([2, 0])), P[[2, 0]])
    assert target.labels[[0, 2]].tolist() == [0, 1]


def test_the_target_stands_still_while_training_moves_its_sources():
    latent, head = LATENT.clone().requires_grad_(), dec.SoftAssignment(CENTERS)
    target = dec.Target(latent, head.centers)
    with torch.no_grad():
        latent += 1
        head.centers *= 3
    assert_close(target(torch.arange(3)), P)
    assert not target(torch.arange(3)).requires_grad
    assert CENTERS[1, 0] == 2


def test_the_share_of_documents_that_moved():
    earlier = dec.Target(CENTERS[[0, 0, 1, 1]], CENTERS)
    assert dec.Target(CENTERS[[0, 1, 1, 1]], CENTERS).changed_since(earlier) == 0.25


def test_the_loss_is_the_mean_divergence_of_p_from_q():
    cells = zip(P.flatten().tolist(), Q.flatten().tolist(), strict=True)
    expected = sum(p * math.log(p / q) for p, q in cells) / 3
    assert dec.clustering_loss(Q, P).item() == pytest.approx(expected, rel=1e-5)


def test_the_loss_is_finite_where_the_target_is_zero():
    loss = dec.clustering_loss(torch.tensor([[0.5, 0.5, 0.0]]), torch.tensor([[1.0, 0.0, 0.0]]))
    assert loss.item() == pytest.approx(math.log(2))


def test_gradients_are_the_papers_equations_4_and_5():
    latent, head = LATENT.clone().requires_grad_(), dec.SoftAssignment(CENTERS)
    dec.clustering_loss(head(latent), P).backward()
    offsets = LATENT[:, None] - CENTERS
    pulls = 2 * ((P - Q) / (1 + offsets.square().sum(dim=2)))[..., None] * offsets / len(LATENT)
    assert_close(latent.grad, pulls.sum(dim=1))
    assert_close(head.centers.grad, -pulls.sum(dim=0))
