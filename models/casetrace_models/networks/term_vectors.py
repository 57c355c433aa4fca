"""Vectors for terms from the corpus alone: the leading directions of their co-occurrence."""

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.networks.sparse import sparse_product

_POWER_ITERATIONS = 2
_ROTATIONS = 20


def term_vectors(weights: csr_array, size: int, device: str) -> Tensor:
    """(terms, size), of mean square 1: a randomised SVD of `weights` (texts, terms)."""
    # By hand, as on 20,000 texts scikit-learn's took twice as long and torch's many times as long.
    transposed = weights.T.tocsr()
    basis = torch.randn(weights.shape[1], size).to(device)
    for _ in range(_POWER_ITERATIONS + 1):
        basis = torch.linalg.qr(sparse_product(transposed, sparse_product(weights, basis))).Q
    directions = torch.linalg.svd(sparse_product(weights, basis), full_matrices=False).Vh
    vectors: Tensor = basis @ directions.T
    # A tiny corpus has fewer directions than were asked for.
    vectors = nn.functional.pad(vectors, (0, size - vectors.shape[1]))
    return vectors / vectors.square().mean().sqrt().clamp_min(1e-12)


def rotate_to_topics(vectors: Tensor) -> Tensor:
    """Turn the axes until each is large for one group of terms and near 0 for the rest."""
    rotated = vectors
    for _ in range(_ROTATIONS):
        left, _, right = torch.linalg.svd(vectors.T @ rotated.relu().square())
        rotated = vectors @ (left @ right)
    return rotated
