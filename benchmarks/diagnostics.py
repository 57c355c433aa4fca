"""Figures about a clustering that the six scores do not give."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from casetrace_models import ALONE
from casetrace_models.core.arrays import Floats, Ints


def errors_in_least_confident_tenth(
    labels: Sequence[str | None], clusters: Ints, confidence: Floats
) -> float | None:
    """Of placed documents outside their cluster's majority label, the share in that tenth.

    Chance gives 0.1. None if there is no such error.
    """
    placed = [i for i in np.flatnonzero(clusters != ALONE).tolist() if labels[i] is not None]
    votes: dict[int, Counter[str | None]] = defaultdict(Counter)
    for position in placed:
        votes[clusters[position]][labels[position]] += 1
    majority = {cluster: counts.most_common(1)[0][0] for cluster, counts in votes.items()}
    wrong = np.array([labels[position] != majority[clusters[position]] for position in placed])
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
