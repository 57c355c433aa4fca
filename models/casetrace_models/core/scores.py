"""How well clusters agree with known labels, and how well they stand apart."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from casetrace_models.core.arrays import (
    ALONE,
    Floats,
    Ints,
    compact,
    membership,
    scale_rows,
    separate_alone,
    unit_rows,
)
from casetrace_models.core.errors import DataError

_SILHOUETTE_SAMPLE = 2000
_BLOCK_CELLS = 1 << 22  # distances held at once


def score(true_labels: Sequence[Hashable], clusters: Sequence[int] | Ints) -> dict[str, float]:
    """`acc`, `nmi`, `ari`, `jaccard`, `fmi` and `bcubed` over the documents that have a label.

    A label of None is no label. A document left alone counts as a cluster of its own.
    """
    table = _contingency(true_labels, clusters)
    cells = table.tocoo()
    label_sizes, cluster_sizes = table.sum(axis=1), table.sum(axis=0)
    total = label_sizes.sum()

    in_both, in_labels, in_clusters = map(_pairs, (cells.data, label_sizes, cluster_sizes))
    same_partition = in_both == in_labels == in_clusters
    by_chance = in_labels * in_clusters / max(total * (total - 1) / 2, 1)
    entropies = _entropy(label_sizes), _entropy(cluster_sizes)
    precision = (cells.data**2 / cluster_sizes[cells.col]).sum() / total
    recall = (cells.data**2 / label_sizes[cells.row]).sum() / total

    def ratio(numerator: float, denominator: float) -> float:
        if same_partition:
            return 1.0
        return float(numerator / denominator) if denominator else 0.0

    return {
        "acc": ratio(_best_matching(table), total),
        "nmi": ratio(max(sum(entropies) - _entropy(cells.data), 0), np.sqrt(np.prod(entropies))),
        "ari": ratio(in_both - by_chance, (in_labels + in_clusters) / 2 - by_chance),
        "jaccard": ratio(in_both, in_labels + in_clusters - in_both),
        "fmi": ratio(in_both, np.sqrt(in_labels * in_clusters)),
        "bcubed": ratio(2 * precision * recall, precision + recall),
    }


def silhouette(vectors: csr_array, labels: Ints) -> float | None:
    """The mean cosine silhouette of a fixed sample; None unless there are clusters to compare.

    A mean cosine to a cluster is a product with its mean vector, so each sampled text is measured
    against whole clusters, however few of their members were drawn.
    """
    labels = compact(labels)
    placed = np.flatnonzero(labels != ALONE)
    sizes = np.bincount(labels[placed])
    if not 1 < len(sizes) < len(placed):
        return None
    vectors = unit_rows(vectors)
    means = scale_rows(membership(labels) @ vectors, 1 / sizes).T.tocsr()  # (words, clusters)
    sample = np.random.default_rng(0).permutation(placed)[:_SILHOUETTE_SAMPLE]
    block_size, total = max(_BLOCK_CELLS // len(sizes), 1), 0.0
    for rows in np.split(sample, range(block_size, len(sample), block_size)):
        distances = 1 - (vectors[rows] @ means).toarray().astype(np.float64)  # (rows, clusters)
        own_cells, own_sizes = (np.arange(len(rows)), labels[rows]), sizes[labels[rows]]
        within = distances[own_cells] * own_sizes / np.maximum(own_sizes - 1, 1)  # itself left out
        distances[own_cells] = np.inf
        between = distances.min(axis=1)
        # The floor keeps rounding errors between equal texts from counting as distances.
        widths = (between - within) / np.maximum(np.maximum(within, between), 1e-3)
        total += widths[own_sizes > 1].clip(-1, 1).sum()
    return float(total / len(sample))


def _contingency(true_labels: Sequence[Hashable], clusters: Sequence[int] | Ints) -> csr_array:
    if len(true_labels) != len(clusters):
        raise DataError(f"There are {len(true_labels)} labels for {len(clusters)} documents.")
    labelled = [position for position, label in enumerate(true_labels) if label is not None]
    if not labelled:
        raise DataError("No document has a label to score against.")
    numbers: dict[Hashable, int] = {}
    rows = [numbers.setdefault(true_labels[position], len(numbers)) for position in labelled]
    columns = compact(separate_alone(np.asarray(clusters)[labelled]))
    return csr_array((np.ones(len(rows)), (rows, columns)))


def _pairs(sizes: Floats) -> float:
    return float((sizes * (sizes - 1)).sum() / 2)


def _entropy(sizes: Floats) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _best_matching(table: csr_array) -> float:
    """Documents covered by the best one-to-one map, found without a dense table."""
    n_labels = table.shape[0]
    # A spare column per label makes a full matching exist. Each match gains 1, as 0 is no edge.
    gains = table.copy()
    gains.data += 1
    padded = hstack([gains, eye_array(n_labels)], format="csr")
    rows, columns = min_weight_full_bipartite_matching(padded, maximize=True)
    return float(padded[rows, columns].sum() - n_labels)
