"""Quick checks of quality on real news, wherever the benchmark sets are at hand."""

import json
import os
from functools import cache
from operator import ge

import pytest

from benchmarks import names
from benchmarks.corpora import read_set
from benchmarks.folders import DATA_VARIABLE, data_folder
from casetrace_models import ALONE, METHODS, Document, score

needs_data = pytest.mark.skipif(DATA_VARIABLE not in os.environ, reason=f"needs {DATA_VARIABLE}")


@cache
def fitted(method, name):
    return METHODS[method](device="cpu").fit(read_set(name).documents)


@needs_data
@pytest.mark.parametrize(
    ("method", "name", "least"),
    [("fusion", "feed136", 0.95), ("graph", "loners", 0.94), ("graph", "twin-titles", 0.91)],
)
def test_the_cases_of_real_news_are_found(method, name, least):
    assert score(read_set(name).labels, fitted(method, name).labels_)["bcubed"] > least


@needs_data
@pytest.mark.parametrize("method", ["fusion", "graph"])
def test_a_mixed_feed_gives_one_case_and_leaves_the_rest_alone(method):
    lines = (data_folder() / "faults" / "mixed-feed.jsonl").read_text("utf-8").splitlines()
    documents = [Document(**json.loads(line)) for line in lines]
    labels = METHODS[method](device="cpu").fit_predict(documents)
    assert labels.tolist() == [0] * 3 + [ALONE] * 12


@needs_data
def test_names_are_read_as_people_labelled_them():
    scores = names.sentence_scores()["alone, all"]
    assert all(map(ge, scores.values(), (0.76, 0.8, 0.6))), scores


@needs_data
def test_the_cases_of_feed136_show_the_names_that_they_are_known_by():
    missed, total = names.missed_key_names("feed136", fitted("fusion", "feed136"))
    assert len(missed) <= total / 10
