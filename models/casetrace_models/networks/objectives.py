"""What each phase of training minimises. Axes: N texts, B in a batch, K clusters, Z latent size."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from casetrace_models.networks.attention import LocalEncoder
from casetrace_models.networks.dec import SoftAssignment, Target, clustering_loss
from casetrace_models.networks.fused import FusionNetwork, Inputs, drop_terms
from casetrace_models.networks.neighbor_loss import Walker, neighbor_loss
from casetrace_models.networks.training import Objective
from casetrace_models.networks.vae import Gaussian

LONGEST_WALK = 4
TEMPERATURE = 0.3
DEC_TOLERANCE = 0.001


class NeighborEmbedding(Objective):
    """The neighbour loss on the plain mean of a text's embeddings: cheap, and most of the gain."""

    def __init__(
        self, local: LocalEncoder, terms: Tensor, weights: Tensor, walker: Walker, dropout: float
    ) -> None:
        super().__init__()
        self.local, self.terms, self.weights = local, terms, weights
        self.walker, self.dropout = walker, dropout

    def forward(self, rows: Tensor) -> Tensor:
        rows, device = _with_partners(rows, self.walker), self.local.embeddings.device
        weights = drop_terms(self.weights[rows], self.dropout)
        means = self.local.mean(self.terms[rows].to(device), weights.to(device))
        texts, partners = means.chunk(2)
        return neighbor_loss(texts, partners, TEMPERATURE)


class Pretraining(Objective):
    """The paper's: the VAE's loss alone."""

    def __init__(self, network: FusionNetwork, inputs: Inputs) -> None:
        super().__init__()
        self.network, self.inputs = network, inputs

    def forward(self, rows: Tensor) -> Tensor:
        return self.codes_and_loss(rows)[1]

    def codes_and_loss(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        posterior = self.network(self.inputs, rows, feature_dropout=self.network.params.dropout)
        counts = torch.tensor(self.inputs.counts[rows.numpy()].toarray()).to(posterior.mean)
        return posterior.mean, self.network.vae.loss(posterior, counts)


class NeighborPretraining(Pretraining):
    """The neighbour loss on the fused codes, with a little of the VAE's."""

    def __init__(self, network: FusionNetwork, inputs: Inputs, walker: Walker) -> None:
        super().__init__(network, inputs)
        self.walker = walker

    def codes_and_loss(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        params = self.network.params
        both = _with_partners(rows, self.walker)
        posterior = self.network(self.inputs, both, term_dropout=params.dropout)
        codes, partners = posterior.mean.chunk(2)
        loss = neighbor_loss(codes, partners, TEMPERATURE)
        if params.use_vae:
            own = Gaussian(codes, posterior.log_variance[: len(rows)])
            loss = loss + params.vae_weight * self._vae_loss(own, self.inputs.counts[rows.numpy()])
        return codes, loss

    def _vae_loss(self, posterior: Gaussian, counts: csr_array) -> Tensor:
        """With a softmax over the batch's own terms."""
        terms = np.unique(counts.indices)
        dense = torch.tensor(counts[:, terms].toarray()).to(posterior.mean)
        return self.network.vae.loss(posterior, dense, torch.tensor(terms, device=dense.device))


class FineTuning(Objective):
    """Stage E: `(1 − λ) · pre-training + λ · KL(P ‖ Q)`, until few texts change cluster."""

    def __init__(self, pretraining: Pretraining, centers: Tensor) -> None:
        super().__init__()
        self.pretraining = pretraining
        self.head = SoftAssignment(centers)
        self.target = self._new_target()

    def forward(self, rows: Tensor) -> Tensor:
        codes, loss = self.pretraining.codes_and_loss(rows)
        weight = self.pretraining.network.params.cluster_weight
        return (1 - weight) * loss + weight * clustering_loss(self.head(codes), self.target(rows))

    def review(self) -> bool:
        earlier, self.target = self.target, self._new_target()
        return self.target.changed_since(earlier) < DEC_TOLERANCE

    def _new_target(self) -> Target:
        return Target(self.pretraining.network.encode(self.pretraining.inputs), self.head.centers)


def _with_partners(rows: Tensor, walker: Walker) -> Tensor:
    return torch.cat([rows, torch.tensor(walker(rows.numpy(), LONGEST_WALK))])
