"""The baselines' layers and losses, against plain dense formulas."""

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.testing import assert_close

from casetrace_models.core.arrays import unit_rows
from casetrace_models.methods.baselines.networks import objectives, sdcn
from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder
from casetrace_models.methods.baselines.sdcn import neighbor_links
from casetrace_models.networks.sparse import sparse_product
from casetrace_models.networks.training import seeded_torch

WIDTHS = (8, 7, 6, 2)
WORDS = [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [0, 0, 1, 1, 1], [0, 0, 0, 1, 1]]
BAGS = unit_rows(csr_array(np.array(WORDS, np.float32)))
DENSE = torch.tensor(BAGS.toarray())
CHAIN = csr_array(np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]], np.float32))
CENTERS = np.array([[1, 0], [-1, 1]], np.float32)
EVERY_ROW = torch.arange(4)


@pytest.fixture(autouse=True)
def _seeded():
    with seeded_torch(0):
        yield


@pytest.fixture
def network():
    """With no weight at zero, where a mistake could hide."""
    network = AutoEncoder(5, WIDTHS, code_length=2)
    for weights in network.parameters():
        torch.nn.init.normal_(weights)
    return network


def reconstruction_error(network):
    return (network.decoder(network.encoder(BAGS)) - DENSE).square().sum(dim=1).mean()


def q_and_p(network):
    q = 1 / (1 + torch.cdist(network.encoder(BAGS), torch.tensor(CENTERS)).square())
    q = q / q.sum(dim=1, keepdim=True)
    p = q.square() / q.sum(dim=0)
    return q, p / p.sum(dim=1, keepdim=True)


def divergence(p, q):
    return (p * (p / q).log()).sum(dim=1).mean()


def parts_with_a_gradient(objective):
    objective(EVERY_ROW).backward()
    return {
        name
        for name, weights in objective.named_parameters()
        if weights.grad is not None and weights.grad.any()
    }


def test_a_sparse_product_and_its_gradient():
    matrix = csr_array(np.array([[0.0, 2, 0], [0, 0, 0], [1, 3, 0], [4, 0, 0]]))
    dense = torch.randn(3, 2, dtype=torch.float64, requires_grad=True)
    assert_close(sparse_product(matrix, dense), torch.tensor(matrix.toarray()) @ dense)
    assert torch.autograd.gradcheck(lambda dense: sparse_product(matrix, dense), dense)


class TestAutoEncoder:
    def test_the_expanded_error_and_its_gradients_are_those_of_the_plain_one(self, network):
        expanded = network.decoder.squared_error(network.encoder(BAGS), BAGS)
        plain = reconstruction_error(network)
        assert_close(expanded, plain)
        weights = list(network.parameters())
        gradients = [torch.autograd.grad(loss, weights) for loss in (expanded, plain)]
        assert_close(*gradients, rtol=1e-3, atol=1e-5)

    def test_codes_have_the_length_asked_for_or_any(self, network):
        assert_close(network.encoder.encode(BAGS).norm(dim=1), torch.full((4,), 2.0))
        network.encoder.code_length = 0
        assert network.encoder.encode(BAGS).norm(dim=1).std() > 0.1

    def test_dropped_words_are_hidden_from_the_input_only(self, network):
        clean = reconstruction_error(network)
        assert_close(objectives.Denoising(network, BAGS, 0)(EVERY_ROW), clean)
        inputs = []
        network.encoder.register_forward_pre_hook(lambda _, args: inputs.append(args[0]))
        loss = objectives.Denoising(network, BAGS, 0.5)(EVERY_ROW)
        noisy = inputs[0]
        assert 0 < noisy.nnz < BAGS.nnz
        np.testing.assert_allclose(noisy.data, 2 * BAGS[noisy.nonzero()])
        assert_close(loss, (network.decoder(network.encoder(noisy)) - DENSE).square().sum() / 4)


class TestDec:
    def test_the_loss_is_the_divergence_alone(self, network):
        objective = objectives.SelfTraining(network, BAGS, CENTERS, tolerance=0.001)
        q, p = q_and_p(network)
        assert_close(objective(EVERY_ROW), divergence(p, q))
        trained = parts_with_a_gradient(objective)
        assert {"head.centers", "network.encoder.words"} <= trained
        assert not any("decoder" in name for name in trained)

    def test_it_stops_once_no_text_moves(self, network):
        objective = objectives.SelfTraining(network, BAGS, CENTERS, tolerance=0.001)
        objective.head.centers.data = objective.head.centers.data.flip(0)
        assert [objective.review(), objective.review()] == [False, True]

    def test_idec_adds_the_reconstruction(self, network):
        objective = objectives.ReconstructingSelfTraining(network, BAGS, CENTERS, 0.001, weight=7)
        q, p = q_and_p(network)
        assert_close(objective(EVERY_ROW), reconstruction_error(network) + 7 * divergence(p, q))


class TestDcn:
    def test_centres_move_as_if_the_codes_came_one_by_one(self, network):
        objective = objectives.JointKMeans(network, BAGS, CENTERS, weight=1)
        centers, counts = torch.tensor(CENTERS), [100, 100]
        for codes in torch.randn(3, 40, 2):
            labels = torch.cdist(codes, centers).argmin(dim=1).tolist()
            for code, label in zip(codes, labels, strict=True):
                counts[label] += 1
                centers[label] -= (centers[label] - code) / counts[label]
            assert objective.assign_and_move_centers(codes).tolist() == labels
            assert_close(objective.centers, centers)

    def test_the_loss_adds_half_the_weighted_distance_to_the_centre(self, network):
        objective = objectives.JointKMeans(network, BAGS, CENTERS, weight=6)
        loss = objective(EVERY_ROW)
        distances = torch.cdist(network.encoder(BAGS), objective.centers).min(dim=1).values
        assert_close(loss, reconstruction_error(network) + 3 * distances.square().mean())
        assert not objective.centers.requires_grad


class TestSdcn:
    @pytest.fixture
    def objective(self, network):
        gcn = sdcn.MixingGcn(5, WIDTHS, n_clusters=2, mix=0.3)
        # Small, as the softmax of this random network would otherwise be exactly 0 and 1.
        torch.nn.init.normal_(gcn.output.weight, std=0.05)
        return sdcn.DualSelfTraining(network, gcn, BAGS, CHAIN, CENTERS, weights=(3, 5))

    @staticmethod
    def dense_memberships(objective):
        """Z⁽ˡ⁺¹⁾ = ReLU(Â ((1 − ε) Z⁽ˡ⁾ + ε H⁽ˡ⁾) W), with a softmax for the last ReLU."""
        graph = torch.tensor(CHAIN.toarray()) / torch.tensor([[2], [3], [3], [2]])
        gcn, encoded = objective.gcn, objective.network.encoder.layer_outputs(BAGS)
        state = graph @ DENSE @ gcn.words
        for layer, delivered in zip([*gcn.layers, gcn.output], encoded, strict=True):
            state = graph @ (0.7 * state.relu() + 0.3 * delivered) @ layer.weight.T
        return state.softmax(dim=1)

    def test_the_answer_is_the_papers_formula_on_the_whole_graph(self, objective):
        expected = self.dense_memberships(objective).detach().max(dim=1)
        labels, confidence = objective.assignment()
        np.testing.assert_array_equal(labels, expected.indices)
        np.testing.assert_allclose(confidence, expected.values, rtol=1e-5)

    def test_one_target_supervises_both_networks(self, objective, network):
        q, p = q_and_p(network)
        z = self.dense_memberships(objective)
        expected = reconstruction_error(network) + 3 * divergence(p, q) + 5 * divergence(p, z)
        assert_close(objective(EVERY_ROW), expected)

    def test_gradients_reach_every_weight(self, objective):
        assert parts_with_a_gradient(objective) == dict(objective.named_parameters()).keys()

    def test_a_batch_adds_only_true_neighbours(self, objective):
        batches = {tuple(objective._with_neighbors(torch.tensor([3])).tolist()) for _ in range(50)}
        assert batches == {(3,), (2, 3)}

    def test_links_are_undirected_with_self_loops(self):
        pairs = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
        assert neighbor_links(BAGS, 1).toarray().tolist() == pairs
        # The middle text is nearest to the first, yet the last one's choice links it too.
        assert neighbor_links(BAGS[:3], 1).toarray().tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
