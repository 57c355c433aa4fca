"""Joins the communities that tell of one case, such as a crime's arrest and its trial."""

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

PROFILE_TERMS = 150
PROFILE_POWER = 0.6
SIZE_POWER = 0.5
LATENT_SHARE = 0.3
DOUBT = 2.0
PULL = 0.3
CANDIDATES = 16
LEVEL_STEP = 0.1
LEAST_SCORE = 0.16
LEAST_SCORE_WITH_LATENT = 0.24
GRANULARITY_RANGE = 0.3
SIZEABLE = 0.1  # of the mean size of a case


class _Groups(NamedTuple):
    views: Views
    sizes: Floats

    def joined(self, labels: Ints) -> "_Groups":
        return _Groups(self.views.summed(labels), np.bincount(labels, self.sizes))


def merge(
    labels: Ints, communities: Ints, views: Views, least_score: float, n_clusters: int | None = None
) -> Ints:
    """Join clusters, the likeliest first, while a pair scores above `least_score`.

    `labels` are the clusters so far, and `communities` their episodes. With `n_clusters`, joining
    never leaves fewer, and goes on past `least_score` while there are too many sizeable ones.
    """
    parts = compact(labels * (communities.max() + 1) + communities)
    cluster_of_part = np.empty(parts.max() + 1, np.int64)
    cluster_of_part[parts] = labels = compact(labels)
    groups = _describe(parts, views).joined(cluster_of_part)
    level = np.inf
    while True:
        partners, scores = _best_partners(groups)
        level = min(level, scores.max()) - LEVEL_STEP
        most = len(scores) - (n_clusters or 1)
        if scores.max() > least_score:
            level = max(level, least_score)
        elif n_clusters:
            most = _surplus(groups.sizes, n_clusters)
        else:
            most = 0
        if most <= 0 or scores.max() == -np.inf:
            return labels
        joins = _joins(partners, scores, groups.sizes, level, most)
        groups, labels = groups.joined(joins), joins[labels]


def _surplus(sizes: Floats, n_clusters: int) -> int:
    return int((sizes >= SIZEABLE * sizes.sum() / n_clusters).sum()) - n_clusters


def _describe(parts: Ints, views: Views) -> _Groups:
    terms, latent = views.summed(parts)
    sizes = np.bincount(parts).astype(np.float32)
    weights = sizes**SIZE_POWER
    terms = unit_rows(largest_per_row(terms, PROFILE_TERMS).power(PROFILE_POWER))
    latent = None if latent is None else unit(latent) * weights[:, None]
    return _Groups(Views(scale_rows(terms, weights), latent), sizes)


def _best_partners(groups: _Groups) -> tuple[Ints, Floats]:
    terms, latent = groups.views
    near = nearest_neighbors(unit_rows(terms), CANDIDATES, faintest=0.02)
    rows, columns = row_numbers(near), near.indices
    scores = near.data
    if latent is not None:
        latent = unit(latent)
        scores = scores + LATENT_SHARE * (paired_products(latent, latent, rows, columns) - scores)
    left, right = groups.sizes[rows], groups.sizes[columns]
    scores = scores - DOUBT / np.sqrt(left + right) + PULL / np.sqrt(np.minimum(left, right))
    rows, columns, scores = np.r_[rows, columns], np.r_[columns, rows], np.r_[scores, scores]
    order = np.lexsort((columns, -scores, rows))
    firsts = order[np.diff(rows[order], prepend=-1) > 0]
    partners, best = np.arange(len(groups.sizes)), np.full(len(groups.sizes), -np.inf)
    partners[rows[firsts]], best[rows[firsts]] = columns[firsts], scores[firsts]
    return partners, best


def _joins(partners: Ints, scores: Floats, sizes: Floats, level: float, most: int) -> Ints:
    """New numbers, after up to `most` clusters have each joined a larger partner that stays."""
    own = np.arange(len(sizes))
    is_smaller = (sizes < sizes[partners]) | ((sizes == sizes[partners]) & (own > partners))
    moves = (scores > level) & is_smaller
    movers = np.flatnonzero(moves & ~moves[partners])
    movers = movers[np.argsort(-scores[movers], kind="stable")[:most]]
    own[movers] = partners[movers]
    return compact(own)


def least_score(views: Views, granularity: float, n_clusters: int | None) -> float:
    usual = LEAST_SCORE if views.latent is None else LEAST_SCORE_WITH_LATENT
    return usual if n_clusters else usual + GRANULARITY_RANGE * (granularity - 0.5)
