"""The end that `graph` and `fusion` share: from communities to the cases that users see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from casetrace_models.core.arrays import ALONE, Ints, compact, row_numbers, separate_alone
from casetrace_models.graph.belonging import belonging
from casetrace_models.graph.merging import merge, merge_down
from casetrace_models.graph.profiles import profile_index
from casetrace_models.graph.views import Views
from casetrace_models.grouping.neighbors import search
from casetrace_models.grouping.numbering import Assignment

LEAST_SCORE = 0.24
GRANULARITY_RANGE = 0.3
LEAST_BELONGING = 0.15
SUREST_MARGIN = 0.05
LEAST_SIMILARITY_TO_JOIN = 0.05


@dataclass(frozen=True)
class CaseFinder:
    communities: Ints
    neighbors: csr_array
    granularity: float
    n_clusters: int | None

    def merge_surest(self, views: Views) -> Ints:
        least = self._least_score() + SUREST_MARGIN
        return merge(self.communities, self.communities, views, least, self.n_clusters or 1)

    def merge(self, labels: Ints, views: Views) -> Ints:
        least = self._least_score()
        merged = merge(labels, self.communities, views, least)
        if not self.n_clusters:
            return merged
        # Stray texts may make up the number. Where they are too few, merging stops earlier.
        fewest = self.n_clusters - int(self._strays(merged, views).sum())
        if merged.max() + 1 < fewest:
            return merge(labels, self.communities, views, least, fewest)
        return merge_down(merged, self.communities, views, self.n_clusters)

    def settle(self, labels: Ints, views: Views) -> Assignment:
        """Keep the `n_clusters` largest clusters or, without a number, set stray texts apart."""
        if self.n_clusters:
            labels = _keep_largest(labels, views.terms, self.n_clusters)
        else:
            # Each gets a cluster of its own, since its copies may still make it a case.
            labels = compact(separate_alone(np.where(self._strays(labels, views), ALONE, labels)))
        return Assignment(labels, belonging(separate_alone(labels), views, self.neighbors))

    def _least_score(self) -> float:
        if self.n_clusters:
            return LEAST_SCORE
        return LEAST_SCORE + GRANULARITY_RANGE * (self.granularity - 0.5)

    def _strays(self, labels: Ints, views: Views) -> NDArray[np.bool_]:
        is_weak = belonging(labels, views, self.neighbors) < LEAST_BELONGING
        return np.asarray(is_weak & (np.bincount(labels)[labels] > 1))


def _keep_largest(labels: Ints, vectors: csr_array, count: int) -> Ints:
    """The other texts go to the most similar of them, unless they resemble none."""
    ranks = np.argsort(np.argsort(-np.bincount(compact(labels)), kind="stable"))[compact(labels)]
    kept = np.where(ranks < count, ranks, ALONE)
    others = np.flatnonzero(kept == ALONE)
    nearest = search(vectors[others], profile_index(vectors, kept), 1)
    is_near = nearest.data >= LEAST_SIMILARITY_TO_JOIN
    kept[others[row_numbers(nearest)[is_near]]] = nearest.indices[is_near]
    return kept
