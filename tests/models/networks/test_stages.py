"""Stages B to D and the neighbour loss, against sums done by hand or by torch's own layers."""

import math

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch import nn
from torch.distributions import Normal, kl_divergence

from casetrace_models.grouping.graph import Links
from casetrace_models.networks.attention import LocalEncoder, SteeredEncoder
from casetrace_models.networks.case_graph import CaseGraph
from casetrace_models.networks.gcn import GlobalEncoder
from casetrace_models.networks.neighbor_loss import Contrast, Walker
from casetrace_models.networks.sparse import sparse_product
from casetrace_models.networks.vae import Gaussian, Vae


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def graph():
    """Two linked texts, a topic that has half of the first, and an element of both."""
    return CaseGraph.build(csr_array([[0, 1], [1, 0]]), csr_array([[0.5, 1], [0, 1]]))


class TestGraph:
    def test_edges_are_normalised_by_both_degrees(self, graph):
        edges = np.array([[1, 1, 0.5, 1], [1, 1, 0, 1], [0.5, 0, 1, 0], [1, 1, 0, 1]])
        degrees = [3.5, 3, 1.5, 3]
        expected = edges / np.sqrt(np.outer(degrees, degrees))
        np.testing.assert_allclose(graph.adjacency.toarray(), expected, rtol=1e-6)

    def test_a_new_text_is_attached_by_the_trained_degrees(self, graph):
        row = graph.attach(csr_array([[1, 0]]), csr_array([[0, 1]])).toarray()[0]
        np.testing.assert_allclose(row, [10.5**-0.5, 0, 0, 1 / 3, 1 / 3], rtol=1e-6)


class TestGcn:
    @pytest.mark.parametrize("one_hot", [True, False])
    def test_a_batch_gets_what_the_whole_graph_would_give(self, graph, one_hot):
        adjacency = torch.tensor(graph.adjacency.toarray())
        features = torch.eye(4) if one_hot else torch.randn(4, 4)
        gcn = GlobalEncoder(4, 16, 8)
        whole = (adjacency @ (adjacency @ features @ gcn.first).relu() @ gcn.second).relu()
        found = gcn(graph.adjacency[[1]], graph.adjacency if one_hot else adjacency @ features)
        assert found.any()
        torch.testing.assert_close(found, whole[[1]])

    def test_it_can_start_as_two_steps_of_smoothing(self, graph):
        adjacency, features = torch.tensor(graph.adjacency.toarray()), torch.randn(4, 3)
        gcn = GlobalEncoder(3, 6, 6)
        gcn.start_as_smoothing()
        positive, negative = gcn(graph.adjacency, adjacency @ features).chunk(2, dim=1)
        torch.testing.assert_close(positive - negative, adjacency @ adjacency @ features)

    def test_the_sparse_product_has_the_dense_one_s_gradient(self, graph):
        rows, dense = graph.adjacency[:2], torch.randn(4, 3, dtype=torch.float64)
        assert torch.autograd.gradcheck(lambda x: sparse_product(rows, x), dense.requires_grad_())


class TestAttention:
    TERMS = torch.tensor([[4, 1, 0], [2, 2, 3]])

    def test_it_is_torch_s_multi_head_attention_read_at_cls(self):
        local = LocalEncoder(torch.randn(5, 8), heads=2)
        for parameter in local.parameters():
            nn.init.normal_(parameter, std=0.5)
        full = nn.MultiheadAttention(8, 2, bias=False, batch_first=True)
        to_query = torch.randn(8, 8)
        with torch.no_grad():
            local.query.copy_(to_query @ local.cls)
            full.in_proj_weight.copy_(torch.cat([to_query, local.key, local.value]))
            full.out_proj.weight.copy_(local.output)
        inputs = torch.cat([local.cls.expand(2, 1, 8), local.embeddings[self.TERMS]], dim=1)
        is_padding = torch.tensor([[False, False, False, True], [False] * 4])
        expected = full(inputs, inputs, inputs, key_padding_mask=is_padding)[0][:, 0]
        torch.testing.assert_close(local(self.TERMS, (~is_padding[:, 1:]).float()), expected)

    def test_it_starts_as_the_weighted_mean(self):
        local = LocalEncoder(torch.randn(5, 8), heads=2)
        weights = torch.tensor([[6.0, 3, 0], [0, 0, 0]])
        mean = 0.6 * local.embeddings[4] + 0.3 * local.embeddings[1]
        for encode in (local, local.mean):
            torch.testing.assert_close(encode(self.TERMS, weights), torch.stack([mean, 0 * mean]))


class TestSteering:
    # Term 0 is an element, term 1 is at a cosine of 0.6 to it, and term 2 at a right angle.
    EMBEDDINGS = torch.tensor([[2.0, 0], [3, 4], [0, 1]])
    TERMS, WEIGHTS = torch.tensor([[0, 1, 2, 0]]), torch.tensor([[1.0, 2, 3, 0]])

    def encoder(self, is_element, steering):
        return SteeredEncoder(self.EMBEDDINGS.clone(), 1, torch.tensor(is_element), steering)

    def test_an_element_and_the_terms_that_go_with_it_get_more_attention(self):
        raised = torch.tensor([1 * math.exp(0.5 + 0.5), 2 * math.exp(0.5 * 0.6), 3])
        expected = raised / (1 + raised.sum()) @ self.EMBEDDINGS  # the 1 is of [CLS]
        found = self.encoder([True, False, False], 0.5)(self.TERMS, self.WEIGHTS)
        torch.testing.assert_close(found[0], expected)

    @pytest.mark.parametrize(("is_element", "steering"), [(False, 0.5), (True, 0)])
    def test_without_elements_or_steering_it_is_plain_attention(self, is_element, steering):
        found = self.encoder([is_element, False, False], steering)(self.TERMS, self.WEIGHTS)
        plain = LocalEncoder(self.EMBEDDINGS, 1)(self.TERMS, self.WEIGHTS)
        torch.testing.assert_close(found, plain)

    def test_it_learns_how_far_to_steer_also_beside_a_text_without_terms(self):
        encoder = self.encoder([True, False, False], 0.5)
        weights = torch.cat([self.WEIGHTS, 0 * self.WEIGHTS])
        encoder(self.TERMS.expand(2, -1), weights)[:, 0].sum().backward()
        assert encoder.steering.grad.all()
        assert all(each.grad.isfinite().all() for each in encoder.parameters())


class TestVae:
    def test_the_divergence_is_that_from_a_standard_normal(self):
        mean, log_variance = torch.randn(2, 3, 4)
        expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, 1)).sum(dim=1)
        torch.testing.assert_close(Gaussian(mean, log_variance).divergence(), expected)

    def test_samples_have_the_posterior_s_mean_and_spread(self):
        samples = Gaussian(torch.full((9000, 1), 5.0), torch.full((9000, 1), math.log(4))).sample()
        assert (samples.mean(), samples.std()) == pytest.approx((5, 2), abs=0.06)

    @pytest.mark.parametrize(
        ("counts", "terms", "reconstruction"),
        [
            ([3.0, 0, 1], None, 3 * math.log(2) + math.log(4)),
            ([3.0, 1], torch.tensor([0, 2]), 3 * math.log(3 / 2) + math.log(3)),
        ],
    )
    def test_the_whole_loss_is_per_word(self, counts, terms, reconstruction):
        vae = Vae(2, 2, 3).requires_grad_(False)
        vae.decoder.weight.zero_()
        vae.decoder.bias.copy_(torch.tensor([0.5, 0.25, 0.25]).log())
        posterior = Gaussian(torch.tensor([[2.0, 0]]), torch.zeros(1, 2))  # its divergence is 2
        loss = vae.loss(posterior, torch.tensor([counts]), terms)
        assert float(loss) == pytest.approx((reconstruction + 2) / 4)


class TestNeighborLoss:
    @pytest.fixture
    def contrast(self):
        """Of five texts, 0 and 1 are of one case, and 2 is a look-alike of 0."""

        def link(a, b):
            return csr_array(([1.0, 1.0], ([a, b], [b, a])), (5, 5))

        return Contrast(Links(link(0, 1), link(0, 2)), seed=0, longest_walk=1, temperature=0.5)

    def test_two_pairs_at_right_angles(self, contrast):
        loss = contrast.loss(torch.cat([3 * torch.eye(2), torch.eye(2)]), 2)
        assert float(loss) == pytest.approx(math.log(1 + math.exp(-2)))

    def test_a_batch_has_partners_and_then_look_alikes(self, contrast):
        # Texts 3 and 4 have no links, so each is its own partner and brings no negative.
        batch = contrast.batch(torch.tensor([0, 3, 1, 4])).tolist()
        assert batch == [0, 3, 1, 4, *(1, 3, 0, 4), 2]

    def test_a_hard_negative_costs_the_text_that_it_resembles_most(self, contrast):
        codes = torch.cat([torch.eye(2), torch.eye(2), torch.tensor([[1.0, 0]])])
        small = math.exp(-2)
        forth, back = (math.log(2 + small) + math.log(1 + 2 * small)) / 2, math.log(1 + small)
        assert float(contrast.loss(codes, 2)) == pytest.approx((forth + back) / 2)

    def test_a_step_follows_the_weights_and_a_lone_text_stays(self):
        links = csr_array([[0, 3.0, 1, 0], [3, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
        walk = Walker(links, seed=0)
        shares = np.bincount(walk(np.zeros(4000, int), 1), minlength=4) / 4000
        np.testing.assert_allclose(shares, [0, 0.75, 0.25, 0], atol=0.02)
        assert walk(np.array([3, 3]), 4).tolist() == [3, 3]
