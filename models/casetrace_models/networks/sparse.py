"""Products of a SciPy sparse matrix and a tensor, on the tensor's device."""

from typing import Any, cast

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn


def sparse_product(matrix: csr_array, dense: Tensor) -> Tensor:
    """`matrix @ dense`, with a gradient for `dense`."""
    return cast(Tensor, _SparseProduct.apply(matrix, dense))  # type: ignore[no-untyped-call]


class _SparseProduct(torch.autograd.Function):
    """The gradient is one more product, by the transpose: cheaper than `embedding_bag`'s own."""

    @staticmethod
    def forward(context: Any, matrix: csr_array, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return _multiply(matrix, dense)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _multiply(context.matrix.T.tocsr(), gradient)


def _multiply(matrix: csr_array, dense: Tensor) -> Tensor:
    return nn.functional.embedding_bag(
        torch.tensor(matrix.indices, dtype=torch.int64, device=dense.device),
        dense.detach().contiguous(),
        torch.tensor(matrix.indptr, dtype=torch.int64, device=dense.device),
        mode="sum",
        per_sample_weights=torch.tensor(matrix.data, dtype=dense.dtype, device=dense.device),
        include_last_offset=True,
    )
