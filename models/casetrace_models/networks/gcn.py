"""Stage C, global view: two graph convolutions, `ReLU(Â ReLU(Â X W0) W1)`.

Axes: B texts, V nodes, R nodes that a batch reaches, I input width, J hidden width, G output width.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.networks.sparse import sparse_product


class GlobalEncoder(nn.Module):
    """Computes only the nodes that a batch reaches, with the same result as the whole graph."""

    def __init__(self, input_size: int, hidden_size: int, output_size: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.empty(input_size, hidden_size))  # W0
        self.second = nn.Parameter(torch.empty(hidden_size, output_size))  # W1
        nn.init.xavier_uniform_(self.first)
        nn.init.xavier_uniform_(self.second)

    def forward(self, rows: csr_array, smoothed: csr_array | Tensor) -> Tensor:
        """Encode the texts whose rows of Â are `rows` (B, V), as (B, G).

        `smoothed` is Â X (V, I), which training never changes. Where X is the identity it is Â.
        """
        reached, columns = np.unique(rows.indices, return_inverse=True)
        if isinstance(smoothed, Tensor):
            hidden = smoothed[torch.as_tensor(reached, device=smoothed.device)] @ self.first
        else:
            hidden = sparse_product(smoothed[reached], self.first)
        rows = csr_array((rows.data, columns, rows.indptr), (rows.shape[0], len(reached)))
        return (sparse_product(rows, hidden.relu()) @ self.second).relu()

    @torch.no_grad()
    def start_as_smoothing(self) -> None:
        """Make the output Â Â X, as its positive half beside its negative half. J = G = 2 I."""
        identity = torch.eye(len(self.first))
        self.first.copy_(torch.cat([identity, -identity], dim=1))
        self.second.copy_(torch.cat([self.first, -self.first]))
