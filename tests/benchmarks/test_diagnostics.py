import numpy as np
import pytest

from benchmarks.diagnostics import chatter_mixing, errors_in_least_confident_tenth
from casetrace_models import ALONE

LABELS = ["b", "b"] + ["a"] * 18
ONE_CLUSTER = np.zeros(20, int)


@pytest.mark.parametrize(
    ("confidence", "share"),
    [
        (np.arange(20), 1),
        (-np.arange(20), 0),
        (np.array([0, 99, *range(1, 19)]), 0.5),
        (np.ones(20), 0.1),
    ],
    ids=["errors lowest", "errors highest", "one of two", "all tied"],
)
def test_the_share_of_errors_in_the_least_confident_tenth(confidence, share):
    assert errors_in_least_confident_tenth(LABELS, ONE_CLUSTER, confidence) == pytest.approx(share)


def test_documents_left_alone_are_no_errors():
    clusters = np.array([ALONE, ALONE] + [0] * 18)
    assert errors_in_least_confident_tenth(LABELS, clusters, np.arange(20)) is None
    assert errors_in_least_confident_tenth(LABELS, np.full(20, ALONE), np.arange(20)) is None


def test_chatter_counts_only_where_news_has_the_majority():
    labels = ["a", "a", None, "b", None, None, None, "c"]
    clusters = np.array([0, 0, 0, 1, 1, 1, ALONE, ALONE])
    assert chatter_mixing(labels, clusters) == {"chatter_in_news": 0.25, "news_in_chatter": 0.25}


def test_nothing_mixes_when_everything_is_alone():
    assert set(chatter_mixing(["a", None], np.full(2, ALONE)).values()) == {0}
