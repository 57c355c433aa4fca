"""The last step of `graph` and `fusion`: from merged communities to the cases that users see."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.arrays import ALONE, Ints, compact, row_numbers, separate_alone
from casetrace_models.graph.belonging import belonging
from casetrace_models.graph.neighbors import search
from casetrace_models.graph.profiles import profile_index
from casetrace_models.graph.views import Views
from casetrace_models.numbering import Assignment

LEAST_BELONGING = 0.25


def settle(labels: Ints, views: Views, neighbors: csr_array, n_clusters: int | None) -> Assignment:
    """Keep the `n_clusters` largest clusters or, without a number, set stray texts apart."""
    if n_clusters:
        labels = _keep_largest(labels, views.terms, n_clusters)
        return Assignment(labels, belonging(separate_alone(labels), views, neighbors))
    confidence = belonging(labels, views, neighbors)
    # Each gets a cluster of its own, since its copies may still make it a case.
    labels = separate_alone(np.where(confidence < LEAST_BELONGING, ALONE, labels))
    return Assignment(compact(labels), confidence)


def _keep_largest(labels: Ints, vectors: csr_array, count: int) -> Ints:
    """The other texts go to the most similar of them, if they share a term with any."""
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    kept = np.where(ranks < count, ranks, ALONE)
    others = np.flatnonzero(kept == ALONE)
    nearest = search(vectors[others], profile_index(vectors, kept), 1)
    kept[others[row_numbers(nearest)]] = nearest.indices
    return kept
