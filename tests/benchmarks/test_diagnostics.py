import numpy as np
import pytest

from benchmarks.diagnostics import (
    calibration_error,
    chatter_mixing,
    errors_in_least_confident_tenth,
    lone_reports_placed,
)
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


def test_a_lone_report_is_in_a_case_only_if_it_shares_a_cluster():
    labels = ["a", "a", "joins a", "paired", "paired too", "own cluster", "alone", "also", None]
    clusters = np.array([0, 0, 0, 1, 1, 2, ALONE, ALONE, 0])
    assert lone_reports_placed(labels, clusters) == 3 / 6


def test_a_set_without_lone_reports_has_no_share_of_them():
    assert lone_reports_placed(LABELS, ONE_CLUSTER) is None


def test_calibration_error_weights_each_bins_gap_by_its_size():
    labels = ["a", "a", "b", "c", "c", "left alone", None]
    clusters = np.array([0, 0, 0, 1, 1, ALONE, 1])
    confidence = np.array([1.0, 0.9, 0.95, 0.62, 0.68, 0.3, 0.3])
    # The top bin claims .95 and has two of three right; the other claims .65 and has both.
    expected = 3 / 5 * (0.95 - 2 / 3) + 2 / 5 * (1 - 0.65)
    assert calibration_error(labels, clusters, confidence) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("confidence", "error"),
    [([0.5, 0.5], 0), ([1.0, 1.0], 0.5), ([0.41, 0.49], 0.05), ([0.49, 0.51], 0.51)],
    ids=["honest", "sure of both", "one bin", "two bins"],
)
def test_of_two_tied_labels_only_one_is_right(confidence, error):
    found = calibration_error(["a", "b"], np.zeros(2, int), np.array(confidence))
    assert found == pytest.approx(error)


def test_there_is_no_calibration_error_when_everything_is_alone():
    assert calibration_error(LABELS, np.full(20, ALONE), np.ones(20)) is None
