"""Array types and the few operations on clusters that every method shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

ALONE = -1
"""The label of a document that belongs to no cluster."""


def membership(labels: Ints, n_clusters: int | None = None) -> csr_array:
    """The (clusters, documents) indicator matrix; a document left alone is in no row."""
    members = np.flatnonzero(labels != ALONE)
    if n_clusters is None:
        n_clusters = int(labels.max(initial=ALONE)) + 1
    coordinates = (labels[members].astype(np.int32), members.astype(np.int32))
    return csr_array(
        (np.ones(len(members), np.float32), coordinates), shape=(n_clusters, len(labels))
    )


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-12))


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to length 1; an empty row stays empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return scale_rows(matrix, 1 / np.maximum(lengths, 1e-12))


def scale_rows(matrix: csr_array, factors: Floats) -> csr_array:
    return csr_array(diags_array(factors.astype(np.float32)) @ matrix)


def scale_columns(matrix: csr_array, factors: Floats) -> csr_array:
    scaled = matrix.copy()
    scaled.data *= factors[scaled.indices].astype(np.float32)
    return scaled


def row_numbers(matrix: csr_array) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def largest_per_row(matrix: csr_array, count: int) -> csr_array:
    """Keep each row's `count` largest values; the first column wins a tie."""
    kept = is_among_largest(matrix, count)
    cells = row_numbers(matrix)[kept], matrix.indices[kept]
    return csr_array((matrix.data[kept], cells), shape=matrix.shape)


def is_among_largest(matrix: csr_array, count: int) -> NDArray[np.bool_]:
    """Of each stored value, whether `largest_per_row` keeps it."""
    rows, values, starts = row_numbers(matrix), matrix.data, matrix.indptr
    # Selecting each row's cut is several times faster than sorting the whole matrix.
    cuts = np.full(matrix.shape[0], -np.inf)
    for row in np.flatnonzero(np.diff(starts) > count).tolist():
        cuts[row] = np.partition(values[starts[row] : starts[row + 1]], -count)[-count]
    kept, tied = values > cuts[rows], np.flatnonzero(values == cuts[rows])
    tied = tied[np.lexsort((matrix.indices[tied], rows[tied]))]
    room = count - np.bincount(rows[kept], minlength=len(cuts))
    kept[tied] = np.arange(len(tied)) - np.searchsorted(rows[tied], rows[tied]) < room[rows[tied]]
    return np.asarray(kept)


def sums(owners: Ints, values: Floats, n_owners: int) -> Floats:
    """The total of each owner's values."""
    return np.bincount(owners, values, n_owners).astype(float, copy=False)


def best_of_each(owners: Ints, scores: Floats, ties: Ints) -> Ints:
    """The position of each owner's highest score, by owner. The lowest of `ties` wins a tie."""
    order = np.lexsort((ties, -scores, owners))
    return order[np.diff(owners[order], prepend=-1) > 0]


def look_up(labels: Ints, positions: Ints) -> Ints:
    """The label at each position. A position that is `ALONE` stays so."""
    return np.append(labels, ALONE)[positions]


def compact(labels: Ints) -> Ints:
    """Renumber the clusters 0, 1, 2… in their present order, leaving no gaps."""
    result = np.full(len(labels), ALONE)
    placed = labels != ALONE
    result[placed] = np.unique(labels[placed], return_inverse=True)[1]
    return result


def separate_alone(labels: Ints) -> Ints:
    """Give each document left alone a cluster of its own."""
    return np.where(labels == ALONE, labels.max(initial=ALONE) + np.cumsum(labels == ALONE), labels)
