"""K-means, and finding each point's nearest centre."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from casetrace_models.core.arrays import Floats
from casetrace_models.core.devices import usable_cores
from casetrace_models.grouping.numbering import Assignment

_BLOCK_CELLS = 1 << 22  # distances held at once


def fit_centers(points: Floats | csr_array, n_clusters: int, starts: int, seed: int) -> Floats:
    """The centres of the tightest of `starts` runs of K-means; no more than there are points."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    kmeans = KMeans(min(n_clusters, points.shape[0]), n_init=starts, random_state=seed)
    # Two threads at most: more add up their sums in any order, and the last digit then varies.
    with threadpool_limits(min(usable_cores(), 2), "openmp"), warnings.catch_warnings():
        # Texts with the same words are one point. `reach_count` makes up the missing clusters.
        warnings.filterwarnings("ignore", "Number of distinct clusters", ConvergenceWarning)
        return np.asarray(kmeans.fit(points).cluster_centers_)


def nearest_centers(points: Floats | csr_array, centers: Floats) -> Assignment:
    """Each point's nearest centre. The confidence is 1 − d₁² / d₂², of the two nearest."""
    # Double precision, so that a near tie does not depend on how many points come at once.
    centers = centers.astype(np.float64)
    center_lengths = np.square(centers).sum(axis=1)
    labels, confidence = np.zeros(points.shape[0], np.int64), np.ones(points.shape[0])
    if len(centers) == 1:
        return Assignment(labels, confidence)
    block_size = max(_BLOCK_CELLS // len(centers), 1)
    for start in range(0, points.shape[0], block_size):
        rows = slice(start, start + block_size)
        block = points[rows].astype(np.float64)
        distances = (block * block).sum(axis=1)[:, None] - 2 * block @ centers.T + center_lengths
        labels[rows] = distances.argmin(axis=1)
        first, second = np.partition(distances, 1, axis=1)[:, :2].clip(min=1e-12).T
        confidence[rows] = 1 - first / second
    return Assignment(labels, confidence)
