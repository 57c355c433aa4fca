from datetime import UTC, datetime
from random import Random

import numpy as np
import pytest

from benchmarks import sweep, threshold_peers
from benchmarks.folders import BenchmarkError
from benchmarks.measure import measure
from benchmarks.suites import Cell, Variant
from benchmarks.threshold_peers import THRESHOLD_PEERS, average_linkage, single_pass
from casetrace_models import ALONE, Document


def groups(clusters):
    return sorted(np.flatnonzero(clusters == each).tolist() for each in set(clusters) - {ALONE})


def on_day(day, text):
    return Document(text=text, published_at=day and datetime(2024, 1, day, tzinfo=UTC))


def test_average_linkage_joins_groups_by_their_mean_cosine(monkeypatch):
    monkeypatch.setattr(threshold_peers, "BLOCK_ROWS", 3)
    # Each shared word is in two texts, so all weigh the same. The first two have a cosine of
    # 2 / √6 = .82, and the third's mean cosine with them is (0 + 1 / √3) / 2 = .29.
    texts = ["fire smoke", "fire smoke flood", "flood", "unrelated"]
    found = average_linkage([Document(text=text) for text in texts], [0.83, 0.81, 0.3, 0.28])
    assert list(map(groups, found)) == [[], [[0, 1]], [[0, 1]], [[0, 1, 2]]]


@pytest.mark.parametrize(
    ("days", "joined"),
    [((1, 3, 2), [0, 2]), ((3, 1, 2), [1, 2]), ((None, 1, 2), [1, 2])],
    ids=["fire first", "flood first", "undated last"],
)
def test_single_pass_goes_in_order_of_date(days, joined):
    documents = list(map(on_day, days, ["fire", "flood", "fire flood"]))
    assert groups(single_pass(documents, [0.6])[0]) == [joined]


@pytest.mark.parametrize("threshold", [0.3, 0.5])
def test_single_pass_agrees_with_centroids_that_are_stored(threshold):
    random = Random(0)
    words = [f"word{number}" for number in range(30)]
    documents = [Document(text=" ".join(random.choices(words, k=5))) for _ in range(60)]
    vectors = threshold_peers._tfidf(documents).toarray()
    members = []
    for position, vector in enumerate(vectors):
        centroids = [vectors[group].mean(axis=0) for group in members]
        cosines = [vector @ centroid / np.linalg.norm(centroid) for centroid in centroids]
        if max(cosines, default=0) > threshold:
            members[np.argmax(cosines)].append(position)
        else:
            members.append([position])
    found = single_pass(documents, [0.9, threshold])[1]
    assert groups(found) == [group for group in members if len(group) > 1]


@pytest.mark.parametrize("peer", THRESHOLD_PEERS)
def test_a_peer_finds_plain_cases(peer, tiny_set):
    cell = Cell(Variant(method=peer, params={"threshold": 0.1}), tiny_set, 0)
    assert measure(cell)["bcubed"] == 1


@pytest.mark.parametrize(
    "settings",
    [{}, {"params": {"threshold": 7}}, {"params": {"threshold": 0.1}, "given_k": True}],
)
def test_a_peer_needs_a_threshold_and_nothing_else(settings, tiny_set):
    with pytest.raises(BenchmarkError, match="threshold=COSINE"):
        measure(Cell(Variant(method="single-pass", **settings), tiny_set, 0))


def test_the_sweep_names_the_best_threshold(tiny_set, capsys):
    sweep.main(["average-linkage", "--sets", tiny_set, "--thresholds", "0.99", "0.1"])
    *_, strict, loose, _, best = capsys.readouterr().out.splitlines()
    # With all alone, precision is 1 and recall 1 / 6.
    assert strict == "| 0.99 | .286 | .286 |"
    assert loose == "| 0.1 | 1.000 | 1.000 |"
    assert best == "Best threshold: 0.1"
