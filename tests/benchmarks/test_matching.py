import json
import lzma

import pytest

from benchmarks import folders
from benchmarks.corpora import LabelledSet
from benchmarks.measure import measure
from benchmarks.pair_sets import headline_pairs
from benchmarks.suites import Cell, Variant
from casetrace_models import Document

QUICK = {"max_steps": 2, "filters": 4, "embedding_size": 4}


@pytest.fixture
def pair_sets(tiny_set, tmp_path, monkeypatch):
    """Two sets without a dev split. In `easy` matches share words; in `odd` the others do."""
    monkeypatch.setattr(folders, "CACHE", tmp_path / "cache")
    (tmp_path / "pairs").mkdir()
    for name, alike in (("easy", 1), ("odd", 0)):
        for split, count in (("train", 20 if alike else 1), ("test", 2)):
            rows = [("仓库起火", "仓库着火", alike), ("仓库起火", "老人转账", 1 - alike)] * count
            lines = [json.dumps({"text_a": a, "text_b": b, "label": y}) for a, b, y in rows]
            path = tmp_path / "pairs" / f"{name}.{split}.jsonl.xz"
            path.write_bytes(lzma.compress("\n".join(lines).encode()))


def test_pooled_sets_are_scored_together_and_apart(pair_sets):
    always = measure(Cell(Variant(method="always-match"), "easy+odd", 0))
    cosine = measure(Cell(Variant(method="tfidf-cosine"), "easy+odd", 1))
    assert always["f1"] == pytest.approx(2 / 3)
    assert (cosine["f1"], cosine["f1 easy"], cosine["f1 odd"]) == (0.5, 1, 0)


def test_stcsmm_uses_the_matcher_that_was_measured(pair_sets, tiny_set, tmp_path):
    f1 = measure(Cell(Variant(method="matcher", params=QUICK), "easy", 0))["f1"]
    for name, expected_f1, n_matchers in (("easy", f1, 1), ("mined", None, 2)):
        params = {"matcher": {"set": name, "params": QUICK}}
        figures = measure(Cell(Variant(method="stcsmm", params=params, given_k=True), tiny_set, 0))
        assert (figures["clusters"], figures["matcher_f1"]) == (3, expected_f1)
        assert len(list((tmp_path / "cache" / "matchers").iterdir())) == n_matchers


def test_a_headline_is_set_against_the_most_similar_case():
    cases = ["青浦仓库火灾", "榆泊仓库火灾", "东城养老诈骗", "西山养老诈骗"]
    titles = [f"{case}{number}" for case in cases for number in range(3)]
    pairs = headline_pairs(
        LabelledSet([Document(title=t) for t in titles], [t[:-1] for t in titles])
    )
    assert sum(pair.label for pair in pairs) * 2 == len(pairs)
    assert all(a != b and a[2:6] == b[2:6] and label == (a[:2] == b[:2]) for a, b, label in pairs)
