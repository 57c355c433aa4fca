"""The search for each text's nearest, and the graph that is made of them."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array, random_array
from scipy.special import logit

from casetrace_models.cases.score import Scored, fitted_score
from casetrace_models.core.arrays import unit_rows
from casetrace_models.grouping import device_search
from casetrace_models.grouping.graph import judge_neighbors
from casetrace_models.grouping.neighbors import nearest_neighbors
from casetrace_models.networks.tuned import TUNING
from tests.support.reading import graph_of

CUDA = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
)


@pytest.fixture
def vectors():
    return unit_rows(random_array((40, 30), density=0.25, format="csr", dtype=np.float32, rng=0))


def keep_highest(similarities, count):
    edge = np.sort(similarities, axis=1)[:, -count, None]
    return np.where(similarities >= edge, similarities, 0)


class TestSearch:
    @pytest.mark.parametrize("device", ["cpu", CUDA])
    def test_it_finds_what_comparing_all_pairs_finds(self, vectors, device):
        similarities = (vectors @ vectors.T).toarray()
        np.fill_diagonal(similarities, 0)
        found = nearest_neighbors(vectors, 3, faintest=0, device=device)
        np.testing.assert_allclose(found.toarray(), keep_highest(similarities, 3), atol=1e-6)

    @pytest.mark.parametrize("device", ["cpu", CUDA])
    @pytest.mark.parametrize("count", [3, 100])
    def test_dense_tiles_find_the_same(self, vectors, device, count, monkeypatch):
        monkeypatch.setattr(device_search, "_TILE_CELLS", 7 * 40)
        found = device_search.search_on(device, vectors[:30], vectors.T.tocsr(), count)
        expected = keep_highest((vectors[:30] @ vectors.T).toarray(), min(count, 40))
        np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)
        assert found.data.all()

    def test_a_common_term_leads_only_to_the_texts_that_it_weighs_most_in(self):
        found = nearest_neighbors(csr_array([[0.9], [0.8], [0.5], [0.4]]), 3, texts_per_term=2)
        np.testing.assert_allclose(found.toarray()[3], [0.36, 0.32, 0, 0])

    def test_texts_that_share_nothing_have_no_neighbors(self):
        assert nearest_neighbors(csr_array(np.eye(3, dtype=np.float32)), 2).nnz == 0


class TestGraph:
    def test_character_pairs_link_texts_that_share_no_word(self):
        neighbors = graph_of(["榆泊镇", "榆泊湖", "仓库起火"]).neighbors
        assert neighbors.sign().toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]

    def test_words_that_no_other_text_has_weaken_a_link(self):
        neighbors = graph_of(["ferry fog", "fog ferry", "ferry fog quokka xylophone"]).neighbors
        assert 0 < neighbors[0, 2] < neighbors[0, 1] == pytest.approx(1, abs=0.002)

    @pytest.mark.parametrize(
        ("chance", "has_conflict", "same", "different"),
        [(0.8, False, 0.8, 0), (0.8, True, 0.8, 0), (0.1, False, 0, 0), (0.1, True, 0, 0.9)],
    )
    def test_an_unlikely_link_is_no_positive_and_with_a_conflict_it_is_a_negative(
        self, chance, has_conflict, same, different
    ):
        def of_pairs(groups, left, right, context):
            values = logit(chance), False, has_conflict
            return Scored(*(np.full(len(left), each) for each in values))

        graph = graph_of(["ferry fog tanker", "ferry fog reef", "violin concert"])
        links = judge_neighbors(graph, SimpleNamespace(of_pairs=of_pairs), least_chance=0.3)
        squares = graph.neighbors.toarray() ** 2
        assert np.count_nonzero(squares) == 2
        np.testing.assert_allclose(links.same.toarray(), same * squares, rtol=1e-5)
        np.testing.assert_allclose(links.different.toarray(), different * squares, rtol=1e-5)

    def test_texts_that_share_only_a_word_are_no_positives_by_the_fitted_score(self):
        lone = [
            "Police find missing hiker safe near canal after two nights outdoors",
            "Driver hurt when police chase ends against brewery wall",
        ]
        case = ["Seagull ferry aground off South Isle", "Seagull ferry aground, South Isle says"]
        graph = graph_of(lone + case)
        same = judge_neighbors(graph, fitted_score(), TUNING.least_chance).same
        assert graph.neighbors[0, 1] > 0 == same[0, 1]
        assert same[2, 3] > 0
