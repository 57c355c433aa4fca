"""Figures about a clustering that the six scores do not give."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from casetrace_models import ALONE
from casetrace_models.core.arrays import Floats, Ints

CALIBRATION_BINS = 10


def lone_reports_placed(labels: Sequence[str | None], clusters: Ints) -> float | None:
    """Of documents whose label occurs once, the share that are in a cluster with any other.

    None if there is no such document.
    """
    label_counts, sizes = Counter(labels), Counter(clusters.tolist())
    in_a_case = [
        cluster != ALONE and sizes[cluster] > 1
        for label, cluster in zip(labels, clusters.tolist(), strict=True)
        if label is not None and label_counts[label] == 1
    ]
    return sum(in_a_case) / len(in_a_case) if in_a_case else None


def calibration_error(
    labels: Sequence[str | None], clusters: Ints, confidence: Floats
) -> float | None:
    """Of placed documents, each right if it has its cluster's majority label. None if none is."""
    placed, wrong = _placed_and_wrong(labels, clusters)
    return binned_error(confidence[placed], ~wrong) if placed else None


def binned_error(confidence: Floats, is_right: NDArray[np.bool_]) -> float:
    """The expected calibration error.

    In each of ten equal bins of confidence, it takes the gap between the mean confidence and the
    share that are right. The gaps are weighted by the bins' sizes.
    """
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights=confidence - is_right)  # each times the size of its bin
    return float(np.abs(gaps).sum() / max(len(confidence), 1))


def errors_in_least_confident_tenth(
    labels: Sequence[str | None], clusters: Ints, confidence: Floats
) -> float | None:
    """Of placed documents outside their cluster's majority label, the share in that tenth.

    Chance gives 0.1. None if there is no such error.
    """
    placed, wrong = _placed_and_wrong(labels, clusters)
    if not wrong.any():
        return None
    confidence, tenth = confidence[placed], len(placed) / 10
    edge = np.sort(confidence)[int(tenth)]
    below, tied = confidence < edge, confidence == edge
    # Documents tied at the edge count in proportion, so that their order decides nothing.
    caught = wrong[below].sum() + wrong[tied].mean() * (tenth - below.sum())
    return float(caught / wrong.sum())


def chatter_mixing(labels: Sequence[str | None], clusters: Ints) -> dict[str, float]:
    """The share of chatter in clusters that are mostly news, and of news in the other clusters."""
    is_chatter = np.array([label is None for label in labels])
    placed = clusters != ALONE
    news_lead = np.bincount(clusters[placed], np.where(is_chatter[placed], -1, 1))
    among_news = np.append(news_lead > 0, False)[clusters]
    return {
        "chatter_in_news": float(among_news[is_chatter].mean()),
        "news_in_chatter": float((placed & ~among_news)[~is_chatter].mean()),
    }


def _placed_and_wrong(
    labels: Sequence[str | None], clusters: Ints
) -> tuple[list[int], NDArray[np.bool_]]:
    """The positions of placed, labelled documents, and which lack their cluster's majority label.

    Of labels that tie, only the first to occur is the majority: a cluster is about one story.
    """
    placed = [i for i in np.flatnonzero(clusters != ALONE).tolist() if labels[i] is not None]
    votes: dict[int, Counter[str | None]] = defaultdict(Counter)
    for position in placed:
        votes[clusters[position]][labels[position]] += 1
    majority = {cluster: counts.most_common(1)[0][0] for cluster, counts in votes.items()}
    return placed, np.array([labels[i] != majority[clusters[i]] for i in placed], dtype=bool)
