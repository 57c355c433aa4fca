"""SDCN's graph network and loss. Axes: N texts, B texts in a batch, K clusters, Z code size."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.core.arrays import Floats, scale_rows
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder
from casetrace_models.methods.baselines.networks.objectives import SelfTraining
from casetrace_models.networks.dec import clustering_loss
from casetrace_models.networks.sparse import sparse_product

SAMPLED_NEIGHBORS = 3
"""Neighbours that join each text drawn for a batch, so that the batch's own graph has edges."""

_BLOCK = 2048


class MixingGcn(nn.Module):
    """A GCN whose every layer also reads the auto-encoder's layer of the same depth."""

    def __init__(self, n_words: int, widths: Sequence[int], n_clusters: int, mix: float) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.empty(n_words, widths[0]).normal_(std=0.03))
        self.layers = nn.ModuleList(nn.Linear(*sizes, bias=False) for sizes in pairwise(widths))
        self.output = nn.Linear(widths[-1], n_clusters, bias=False)
        self.mix = mix

    def forward(self, bags: csr_array, graph: csr_array, encoded: Sequence[Tensor]) -> Tensor:
        """The input (B, Z) of `output`, already averaged over the `graph` (B, B).

        `encoded` holds the auto-encoder's outputs, layer by layer. The caller applies `output`,
        which it can do in blocks.
        """
        state = sparse_product(graph, sparse_product(bags, self.words)).relu()
        for layer, delivered in zip(self.layers, encoded[:-1], strict=True):
            state = sparse_product(graph, layer(state.lerp(delivered, self.mix))).relu()
        return sparse_product(graph, state.lerp(encoded[-1], self.mix))

    def memberships(self, features: Tensor) -> Tensor:
        """(B, K); the paper calls these Z."""
        logits: Tensor = self.output(features)
        return logits.softmax(dim=1)


class DualSelfTraining(SelfTraining):
    """Reconstruction + α · KL(P ‖ Q) + β · KL(P ‖ the GCN's memberships).

    `links` (N, N) is the undirected neighbour graph, with self-loops.
    """

    def __init__(
        self,
        network: AutoEncoder,
        gcn: MixingGcn,
        bags: csr_array,
        links: csr_array,
        centers: Floats,
        weights: tuple[float, float],
    ) -> None:
        # No early stop: Q can stand still while the GCN, which gives the result, is still learning.
        super().__init__(network, bags, centers, tolerance=0)
        self.gcn, self.links = gcn, links
        self.alpha, self.beta = weights

    def forward(self, rows: Tensor) -> Tensor:
        rows = self._with_neighbors(rows)
        positions = rows.numpy()
        bags, target = self.bags[positions], self.target(rows)
        encoded = self.network.encoder.layer_outputs(bags)
        features = self.gcn(bags, averaging(self.links[positions][:, positions]), encoded)
        return (
            self.network.decoder.squared_error(encoded[-1], bags)
            + self.alpha * clustering_loss(self.head(encoded[-1]), target)
            + self.beta * clustering_loss(self.gcn.memberships(features), target)
        )

    @torch.no_grad()
    def assignment(self) -> Assignment:
        """The GCN's answer on the whole graph; the confidence is the winner's membership."""
        encoded = self.network.encoder.layer_outputs(self.bags)
        features = self.gcn(self.bags, averaging(self.links), encoded)
        best = [self.gcn.memberships(block).max(dim=1) for block in features.split(_BLOCK)]
        return Assignment(
            _joined(block.indices for block in best), _joined(block.values for block in best)
        )

    def _with_neighbors(self, rows: Tensor) -> Tensor:
        positions = rows.numpy()[:, None]
        starts, ends = self.links.indptr[positions], self.links.indptr[positions + 1]
        draws = torch.randint(2**31, (len(rows), SAMPLED_NEIGHBORS)).numpy()
        neighbors = self.links.indices[starts + draws % (ends - starts)]
        return torch.tensor(np.union1d(positions, neighbors))


def averaging(links: csr_array) -> csr_array:
    """D⁻¹A, as in the authors' code. A mean keeps its scale when a batch leaves neighbours out."""
    return scale_rows(links, 1 / links.sum(axis=1))


def _joined(blocks: Iterable[Tensor]) -> np.ndarray:
    return torch.cat(list(blocks)).cpu().numpy()
