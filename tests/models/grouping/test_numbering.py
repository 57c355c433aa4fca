"""From a method's own labels to exactly n_clusters, numbered by size."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace_models import ALONE
from casetrace_models.grouping.numbering import Assignment, final_numbers, reach_count


def test_the_least_confident_text_founds_a_missing_cluster():
    labels, confidence = reach_count(
        Assignment(np.array([0, 0, 0, 1]), np.array([0.9, 0.2, 0.8, 0.1])), 3
    )
    # The last text is less confident still, but taking it would only empty its own cluster.
    assert labels[[0, 2, 3]].tolist() == [0, 0, 1]
    assert labels[1] > 1
    assert confidence.tolist() == [0.9, 0, 0.8, 0.1]


def test_a_text_left_alone_is_taken_before_any_member():
    labels, _ = reach_count(Assignment(np.array([0, 0, ALONE]), np.array([0.0, 0.1, 0.9])), 2)
    assert labels[:2].tolist() == [0, 0]
    assert labels[2] > 0


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(ALONE, 5), min_size=1, max_size=12), st.data())
def test_the_count_is_reached_by_moving_as_few_texts_as_possible(before, data):
    present = len(set(before) - {ALONE})
    wanted = data.draw(st.integers(max(present, 1), len(before)))
    after, _ = reach_count(Assignment(np.array(before), np.linspace(1, 0, len(before))), wanted)
    assert len(set(after.tolist()) - {ALONE}) == wanted
    assert (after != before).sum() == wanted - present


def test_size_counts_every_copy_of_a_text():
    labels, text_of = np.array([0, 0, 2]), np.array([0, 1, 2, 2, 2, ALONE])
    assert final_numbers(labels, text_of, keep_singles=False).tolist() == [1, ALONE, 0]


def test_a_cluster_of_one_is_left_alone_unless_asked_for():
    labels, text_of = np.array([0, 1, 1]), np.arange(3)
    assert final_numbers(labels, text_of, keep_singles=False).tolist() == [ALONE, 0]
    assert final_numbers(labels, text_of, keep_singles=True).tolist() == [1, 0]


def test_clusters_of_one_stay_when_there_is_nothing_else():
    assert final_numbers(np.arange(2), np.arange(2), keep_singles=False).tolist() == [0, 1]
