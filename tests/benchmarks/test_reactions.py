"""The comparison of ways to group posts, on a set whose answer is plain."""

import numpy as np
import pytest

from benchmarks.reactions import WAYS, draw, largest_share, measure


@pytest.mark.parametrize("way", ["reactions, communities", "reactions, as shown", "mean-embedding"])
def test_a_way_finds_three_plain_topics_without_being_told_how_many(tiny_set, way):
    f1, _ = measure(WAYS[way], draw(tiny_set, 200, seeds=1))
    assert f1 == pytest.approx(1)


def test_one_group_for_everything_scores_low_and_is_seen_to_tell_nothing_apart(tiny_set):
    def one_group(posts):
        return np.zeros(len(posts), int)

    assert measure(one_group, draw(tiny_set, 200, seeds=2))[0] == pytest.approx(0.5)
    assert largest_share(one_group, tiny_set) == 1
