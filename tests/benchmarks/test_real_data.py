"""One quick check of quality on real news, wherever the benchmark sets are at hand."""

import os

import pytest

from benchmarks.corpora import read_set
from benchmarks.folders import DATA_VARIABLE
from casetrace_models import METHODS, score


@pytest.mark.skipif(DATA_VARIABLE not in os.environ, reason=f"needs {DATA_VARIABLE}")
def test_fusion_finds_the_cases_of_feed136():
    documents, labels = read_set("feed136")
    model = METHODS["fusion"](device="cpu").fit(documents)
    assert score(labels, model.labels_)["bcubed"] > 0.92
