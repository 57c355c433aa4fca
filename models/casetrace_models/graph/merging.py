"""Joins the communities that tell of one case, such as a crime's arrest and its trial.

Two clusters score their similarity, less a doubt that fades as they grow: a few reports alike may
well be two small events of one kind, while hundreds alike are one story.
"""

from typing import NamedTuple

import numpy as np

from casetrace_models.arrays import (
    Floats,
    Ints,
    compact,
    largest_per_row,
    row_numbers,
    scale_rows,
    unit_rows,
)
from casetrace_models.graph.neighbors import nearest_neighbors
from casetrace_models.graph.views import Views, paired_products, unit

LEAST_SCORE = 0.16
LEAST_SCORE_WITH_LATENT = 0.24
GRANULARITY_RANGE = 0.3
LATENT_SHARE = 0.3
DOUBT = 2.0
FULL_DOUBT_TEXTS = 800  # a smaller corpus has fewer events to confuse
PULL = 0.3  # a fragment's few texts understate how like its case it is
LENGTH_DOUBT = 0.02  # long texts share more terms by chance
USUAL_LENGTH = 20

PROFILE_TERMS = 150
PROFILE_POWER = 0.6  # below 1, so that no single word carries a merge
FAINTEST_TERM = 0.02
CANDIDATES = 16
LEVEL_STEP = 0.05
SIZEABLE = 0.1  # of the mean size of a case


class _Groups(NamedTuple):
    views: Views
    sizes: Floats

    def joined(self, labels: Ints) -> "_Groups":
        return _Groups(self.views.summed(labels), np.bincount(labels, self.sizes).astype(float))


def least_score(views: Views, granularity: float, n_clusters: int | None) -> float:
    usual = LEAST_SCORE if views.latent is None else LEAST_SCORE_WITH_LATENT
    return usual if n_clusters else usual + GRANULARITY_RANGE * (granularity - 0.5)


def merge(
    labels: Ints, communities: Ints, views: Views, least: float, n_clusters: int | None = None
) -> Ints:
    """Join clusters, the likeliest first, while a pair scores above `least`.

    `labels` are the clusters so far, and `communities` their episodes. With `n_clusters`, joining
    never leaves fewer, and goes on past `least` while there are too many sizeable ones.
    """
    labels = compact(labels)
    parts = compact(labels * (communities.max() + 1) + communities)
    cluster_of_part = np.empty(parts.max() + 1, np.int64)
    cluster_of_part[parts] = labels
    groups = _describe(parts, views).joined(cluster_of_part)
    level = np.inf
    while True:
        partners, scores = _best_partners(groups)
        best = scores.max()
        level = min(level, best) - LEVEL_STEP
        if best > least:
            level, most = max(level, least), len(scores) - (n_clusters or 1)
        else:
            most = _surplus(groups.sizes, n_clusters) if n_clusters and best > -np.inf else 0
        if most <= 0:
            return labels
        joins = _joins(partners, scores, groups.sizes, level, most)
        groups, labels = groups.joined(joins), joins[labels]


def _surplus(sizes: Floats, n_clusters: int) -> int:
    return int((sizes >= SIZEABLE * sizes.sum() / n_clusters).sum()) - n_clusters


def _describe(parts: Ints, views: Views) -> _Groups:
    """Each part counts by the root of its size, so that one much-copied episode is not all."""
    terms, log_lengths, latent = views.summed(parts)
    sizes = np.bincount(parts).astype(np.float32)
    weights = np.sqrt(sizes)
    terms = unit_rows(largest_per_row(terms, PROFILE_TERMS).power(PROFILE_POWER))
    latent = None if latent is None else unit(latent) * weights[:, None]
    return _Groups(Views(scale_rows(terms, weights), log_lengths, latent), sizes)


def _best_partners(groups: _Groups) -> tuple[Ints, Floats]:
    """For each cluster, the one that it scores highest with, and that score."""
    near = nearest_neighbors(unit_rows(groups.views.terms), CANDIDATES, FAINTEST_TERM)
    near = near.maximum(near.T)
    rows, columns = row_numbers(near), near.indices
    scores = _score(groups, rows, columns, near.data)
    order = np.lexsort((columns, -scores, rows))
    firsts = order[np.diff(rows[order], prepend=-1) > 0]
    partners, best = np.arange(len(groups.sizes)), np.full(len(groups.sizes), -np.inf)
    partners[rows[firsts]], best[rows[firsts]] = columns[firsts], scores[firsts]
    return partners, best


def _score(groups: _Groups, left: Ints, right: Ints, similarity: Floats) -> Floats:
    """Of each pair (left, right), given the cosine of their terms. The same in both directions."""
    views, sizes = groups
    if views.latent is not None:
        latent = unit(views.latent)
        in_latent = paired_products(latent, latent, left, right)
        similarity = (1 - LATENT_SHARE) * similarity + LATENT_SHARE * in_latent
    doubt = DOUBT * min(sizes.sum() / FULL_DOUBT_TEXTS, 1) ** 0.3
    lengths = views.log_lengths / sizes - np.log(USUAL_LENGTH)
    return np.asarray(
        similarity
        - doubt / np.sqrt(sizes[left] + sizes[right])
        + PULL / np.sqrt(np.minimum(sizes[left], sizes[right]))
        - LENGTH_DOUBT * (lengths[left] + lengths[right]) / 2
    )


def _joins(partners: Ints, scores: Floats, sizes: Floats, level: float, most: int) -> Ints:
    """New numbers, after up to `most` clusters have each joined a larger partner that stays."""
    own = np.arange(len(sizes))
    is_smaller = (sizes < sizes[partners]) | ((sizes == sizes[partners]) & (own > partners))
    moves = (scores > level) & is_smaller
    movers = np.flatnonzero(moves & ~moves[partners])
    movers = movers[np.argsort(-scores[movers], kind="stable")[:most]]
    own[movers] = partners[movers]
    return compact(own)
