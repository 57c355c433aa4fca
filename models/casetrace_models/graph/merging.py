"""Joins the communities that tell of one case, such as a crime's arrest and its trial.

Two clusters score their similarity, less a doubt that fades as they grow: a few reports alike may
well be two small events of one kind, while hundreds alike are one story. A cluster whose
episodes have little in common scores less: it resembles everything, and would swallow the corpus.
"""

from typing import NamedTuple

import numpy as np

from casetrace_models.core.arrays import (
    Floats,
    Ints,
    compact,
    largest_per_row,
    row_numbers,
    scale_rows,
    unit,
    unit_rows,
)
from casetrace_models.graph.views import Views, paired_products
from casetrace_models.grouping.neighbors import nearest_neighbors

LATENT_SHARE = 0.3
DOUBT = 2.0
FULL_DOUBT_TEXTS = 800  # a smaller corpus has fewer events to confuse
PULL = 0.3  # a fragment's few texts understate how like its case it is
LENGTH_DOUBT = 0.02  # long texts share more terms by chance
USUAL_LENGTH = 20
LEAST_COHESION = 0.4
LOOSENESS_DOUBT = 0.5

PROFILE_TERMS = 150
PROFILE_POWER = 0.6  # below 1, so that no single word carries a merge
FAINTEST_TERM = 0.02
CANDIDATES = 16
LEVEL_STEP = 0.05
SIZEABLE = 0.1  # of the mean size of a case


class _Groups(NamedTuple):
    views: Views
    sizes: Floats
    weights: Floats  # the length that a group's terms would have if its episodes were all alike

    def joined(self, labels: Ints) -> "_Groups":
        sizes, weights = (
            np.bincount(labels, each).astype(float) for each in (self.sizes, self.weights)
        )
        return _Groups(self.views.summed(labels), sizes, weights)


def merge(labels: Ints, communities: Ints, views: Views, least: float, fewest: int = 1) -> Ints:
    """Join clusters, the likeliest first, while a pair scores above `least`.

    `labels` are the clusters so far, and `communities` their episodes.
    """
    labels = compact(labels)
    doubt = DOUBT * min(len(labels) / FULL_DOUBT_TEXTS, 1) ** 0.3
    return _join_all(_describe(labels, communities, views), doubt, least, fewest, 1)[labels]


def merge_down(labels: Ints, communities: Ints, views: Views, n_clusters: int) -> Ints:
    """Join clusters, however low they score, until no more than `n_clusters` are sizeable."""
    labels = compact(labels)
    groups, sizeable = _describe(labels, communities, views), SIZEABLE * len(labels) / n_clusters
    # These joins must be made, and doubt would only steer them to the large cases.
    return _join_all(groups, 0, -np.inf, n_clusters, sizeable)[labels]


def _join_all(groups: _Groups, doubt: float, least: float, fewest: int, smallest: float) -> Ints:
    """Join in rounds, until `fewest` clusters of at least `smallest` texts are left."""
    numbers: Ints = np.arange(len(groups.sizes))
    level = np.inf
    while (surplus := int((groups.sizes >= smallest).sum()) - fewest) > 0:
        partners, scores = _best_partners(groups, doubt)
        if scores.max() <= least:
            break
        level = max(min(level, scores.max()) - LEVEL_STEP, least)
        joins = _joins(partners, scores, groups.sizes, level, surplus)
        groups, numbers = groups.joined(joins), joins[numbers]
    return numbers


def _describe(labels: Ints, communities: Ints, views: Views) -> _Groups:
    """A cluster's episodes count by the root of their size, so that none drowns the others."""
    parts = compact(labels * (communities.max() + 1) + communities)
    cluster_of_part = np.empty(parts.max() + 1, np.int64)
    cluster_of_part[parts] = labels
    terms, log_lengths, latent = views.summed(parts)
    sizes = np.bincount(parts).astype(np.float32)
    weights = np.sqrt(sizes)
    terms = unit_rows(largest_per_row(terms, PROFILE_TERMS).power(PROFILE_POWER))
    latent = None if latent is None else unit(latent) * weights[:, None]
    episodes = _Groups(Views(scale_rows(terms, weights), log_lengths, latent), sizes, weights)
    return episodes.joined(cluster_of_part)


def _best_partners(groups: _Groups, doubt: float) -> tuple[Ints, Floats]:
    """For each cluster, the one that it scores highest with, and that score."""
    near = nearest_neighbors(unit_rows(groups.views.terms), CANDIDATES, FAINTEST_TERM)
    near = near.maximum(near.T)
    rows, columns = row_numbers(near), near.indices
    scores = _score(groups, rows, columns, near.data, doubt)
    order = np.lexsort((columns, -scores, rows))
    firsts = order[np.diff(rows[order], prepend=-1) > 0]
    partners, best = np.arange(len(groups.sizes)), np.full(len(groups.sizes), -np.inf)
    partners[rows[firsts]], best[rows[firsts]] = columns[firsts], scores[firsts]
    return partners, best


def _score(groups: _Groups, left: Ints, right: Ints, similarity: Floats, doubt: float) -> Floats:
    """Of each pair (left, right), given the cosine of their terms. The same in both directions."""
    views, sizes, weights = groups
    if views.latent is not None:
        latent = unit(views.latent)
        in_latent = paired_products(latent, latent, left, right)
        similarity = (1 - LATENT_SHARE) * similarity + LATENT_SHARE * in_latent
    lengths = views.log_lengths / sizes - np.log(USUAL_LENGTH)
    cohesion = np.sqrt(views.terms.power(2).sum(axis=1)) / weights
    looseness = (LEAST_COHESION - cohesion).clip(min=0)
    return np.asarray(
        similarity
        - doubt / np.sqrt(sizes[left] + sizes[right])
        + PULL / np.sqrt(np.minimum(sizes[left], sizes[right]))
        - LENGTH_DOUBT * (lengths[left] + lengths[right]) / 2
        - LOOSENESS_DOUBT * np.maximum(looseness[left], looseness[right])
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
