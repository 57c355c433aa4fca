"""From links to communities, and from communities to cases."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from casetrace_models import ALONE
from casetrace_models.graph.belonging import belonging, votes
from casetrace_models.graph.cases import CaseFinder
from casetrace_models.graph.communities import find_communities, strong_links
from casetrace_models.graph.merging import DOUBT, PULL, USUAL_LENGTH, merge, merge_down
from casetrace_models.graph.views import Views
from casetrace_models.grouping.neighbors import nearest_neighbors


def groups(sizes, profiles, latent=None):
    """Labels and views of groups whose texts all have their group's profile."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    terms = np.array(profiles, np.float32)[labels]
    terms /= np.linalg.norm(terms, axis=1, keepdims=True)
    lengths = np.full(len(labels), np.log(USUAL_LENGTH))
    codes = None if latent is None else np.array(latent, np.float32)[labels]
    return labels, Views(csr_array(terms), lengths, codes)


def count(labels):
    return len(set(labels.tolist()) - {ALONE})


HALF_ALIKE = [[1, 1, 0], [0, 1, 1]]


class TestCommunities:
    def test_a_link_must_be_strong_in_itself_and_beside_the_text_s_best(self):
        nearest = np.zeros((4, 4))
        nearest[0, 1:3], nearest[3, 0] = [0.9, 0.5], 0.2
        links = strong_links(csr_array(nearest)).toarray()
        np.testing.assert_allclose(links[0], [0, 0.9**3, 0, 0])
        np.testing.assert_array_equal(links, links.T)

    def test_two_cliques_with_a_bridge_and_a_lone_text(self):
        links = block_diag(1 - np.eye(5), 1 - np.eye(5), 0)
        links[0, 5] = links[5, 0] = 1
        labels = find_communities(csr_array(links), seed=0)
        assert [count(part) for part in (labels[:5], labels[5:10], labels)] == [1, 1, 3]


class TestMerging:
    @pytest.mark.parametrize(("margin", "expected"), [(-0.001, 1), (0.001, 2)])
    def test_a_pair_scores_its_cosine_less_doubt_plus_pull(self, margin, expected):
        labels, views = groups([800, 100], HALF_ALIKE)
        score = 0.5 - DOUBT / 30 + PULL / 10
        assert count(merge(labels, labels, views, score + margin)) == expected

    @pytest.mark.parametrize(("size", "expected"), [(2, 2), (200, 1)])
    def test_the_same_likeness_joins_large_clusters_and_not_small_ones(self, size, expected):
        labels, views = groups([size, size, 900], [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]])
        assert count(merge(labels, labels, views, 0.24)[: 2 * size]) == expected

    @pytest.mark.parametrize(("codes", "expected"), [([[1, 0], [1, 0]], 1), ([[1, 0], [0, 1]], 2)])
    def test_the_network_s_codes_tip_a_close_call(self, codes, expected):
        labels, views = groups([400, 400], HALF_ALIKE, codes)
        assert count(merge(labels, labels, views, 0.45)) == expected

    @pytest.mark.parametrize(("episodes", "expected"), [(1, 1), (64, 2)])
    def test_a_cluster_of_unrelated_episodes_takes_no_more(self, episodes, expected):
        # The cluster's summed terms are the same either way, at a cosine of 0.5 to the other's.
        own = np.eye(64) if episodes == 64 else np.ones((1, 64))
        sizes = [640 // episodes] * episodes + [640]
        communities, views = groups(sizes, [*own, np.arange(64) < 16])
        labels = (communities == episodes).astype(int)
        assert count(merge(labels, communities, views, 0.4)) == expected

    def test_to_reach_a_number_the_most_alike_join_first(self):
        labels, views = groups([9, 9, 9], [[1, 1, 0, 0], [1, 1, 1, 0], [0, 0, 1, 1]])
        assert merge_down(labels, labels, views, 2)[::9].tolist() == [0, 0, 1]

    def test_clusters_that_share_no_term_never_join(self):
        labels, views = groups([9, 9], np.eye(2))
        assert count(merge_down(labels, labels, views, 1)) == 2


class TestBelonging:
    @pytest.fixture
    def with_stray(self):
        """Two cases of five, and a text of neither that was put in the first."""
        labels, views = groups([5, 5, 1], [[1, 0, 0], [0, 1, 0], [0.1, 0, 1]])
        labels[-1] = 0
        return labels, views, nearest_neighbors(views.terms, 4)

    def test_neighbors_vote_by_their_squared_similarity(self):
        nearest = csr_array([[0, 0.8, 0.4], [0, 0, 0], [0, 0, 0]])
        labels = np.array([0, 0, 1])
        np.testing.assert_allclose(votes(labels, labels, nearest), [0.8, 1, 0])

    def test_a_text_is_no_evidence_for_itself(self):
        labels, views = groups([1, 2], HALF_ALIKE)
        found = belonging(labels, views, nearest_neighbors(views.terms, 2))
        assert found[0] == pytest.approx(0, abs=1e-4)
        assert found[1] > 0.9

    def test_a_stray_is_set_apart(self, with_stray):
        labels, views, nearest = with_stray
        found = CaseFinder(labels, nearest, 0.5, None).settle(labels, views)
        assert found.labels.tolist() == [0] * 5 + [1] * 5 + [2]

    def test_with_a_number_of_cases_it_stays_and_is_the_least_confident(self, with_stray):
        labels, views, nearest = with_stray
        found = CaseFinder(labels, nearest, 0.5, 2).settle(labels, views)
        assert found.labels.tolist() == labels.tolist()
        assert found.confidence[-1] < 0.1 < 0.9 < found.confidence[:-1].min()
