"""The six scores, against a worked example, brute force and scikit-learn."""

import math
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.metrics import silhouette_score

from casetrace_models import ALONE, DataError, score
from casetrace_models.core import scores
from casetrace_models.core.scores import silhouette

partitions = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=25).map(
    lambda pairs: tuple(map(list, zip(*pairs, strict=True)))
)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def test_a_worked_example():
    # The table is [[2, 1], [0, 2]]: 2 pairs together in both, 4 in the labels, 4 in the clusters.
    entropy = -(0.6 * math.log(0.6) + 0.4 * math.log(0.4))
    information = 0.8 * math.log(5 / 3) + 0.2 * math.log(5 / 9)
    assert score(list("aaabb"), [0, 0, 1, 1, 1]) == pytest.approx(
        {
            "acc": 4 / 5,
            "nmi": information / entropy,
            "ari": (2 - 1.6) / (4 - 1.6),
            "jaccard": 2 / 6,
            "fmi": 2 / 4,
            "bcubed": 11 / 15,
        }
    )


@quick
@given(partitions)
def test_nmi_and_ari_agree_with_scikit_learn(partition):
    scores = score(*partition)
    nmi = metrics.normalized_mutual_info_score(*partition, average_method="geometric")
    assert scores["nmi"] == pytest.approx(nmi, abs=1e-9)
    assert scores["ari"] == pytest.approx(metrics.adjusted_rand_score(*partition), abs=1e-9)


@quick
@given(partitions)
def test_jaccard_and_fmi_agree_with_listing_every_pair(partition):
    in_labels, in_clusters = (
        {(i, j) for i, j in combinations(range(len(side)), 2) if side[i] == side[j]}
        for side in partition
    )
    scores, in_both = score(*partition), len(in_labels & in_clusters)
    if in_labels == in_clusters:
        assert scores["jaccard"] == scores["fmi"] == 1
    else:
        assert scores["jaccard"] == pytest.approx(in_both / len(in_labels | in_clusters))
        assert scores["fmi"] == pytest.approx(metrics.fowlkes_mallows_score(*partition))


@quick
@given(partitions)
def test_acc_agrees_with_trying_every_map(partition):
    pairs = list(zip(*partition, strict=True))
    best = max(sum(label == to[c] for label, c in pairs) for to in permutations(range(4)))
    assert score(*partition)["acc"] == pytest.approx(best / len(pairs))


@quick
@given(partitions)
def test_bcubed_agrees_with_scoring_each_document(partition):
    labels, clusters = partition
    pairs = list(zip(labels, clusters, strict=True))
    precision = np.mean([pairs.count(pair) / clusters.count(pair[1]) for pair in pairs])
    recall = np.mean([pairs.count(pair) / labels.count(pair[0]) for pair in pairs])
    expected = 2 * precision * recall / (precision + recall)
    assert score(labels, clusters)["bcubed"] == pytest.approx(expected)


def test_each_document_left_alone_is_its_own_cluster():
    assert score(list("aabb"), [0, 0, ALONE, ALONE]) == score(list("aabb"), [0, 0, 1, 2])


def test_documents_without_a_label_are_not_scored():
    assert set(score(["a", None, "a", "b"], [0, 1, 0, 1]).values()) == {1}


@pytest.mark.parametrize(
    ("labels", "message"), [(["a"], "1 labels for 2 documents"), ([None, None], "No document")]
)
def test_labels_that_cannot_be_scored_are_refused(labels, message):
    with pytest.raises(DataError, match=message):
        score(labels, [0, 1])


def test_the_silhouette_skips_documents_left_alone():
    vectors = csr_array(np.array([[1.0, 0], [2, 0], [0, 1], [0, 3], [1, 1]]))
    assert silhouette(vectors, np.array([0, 0, 1, 1, ALONE])) == pytest.approx(1)
    assert silhouette(vectors, np.array([0, 0, 0, 0, ALONE])) is None
    assert silhouette(vectors, np.arange(5)) is None


def test_the_silhouette_is_scikit_learns_also_in_blocks(monkeypatch):
    monkeypatch.setattr(scores, "_BLOCK_CELLS", 40)
    random = np.random.default_rng(0)
    labels = np.append(random.integers(0, 4, 49), 9)  # the last is a cluster of one
    points = random.random((50, 10)) + np.eye(10)[labels]
    expected = silhouette_score(points, labels, metric="cosine")
    assert silhouette(csr_array(points), labels) == pytest.approx(expected, abs=1e-5)
