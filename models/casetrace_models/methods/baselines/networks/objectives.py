"""The losses of the auto-encoder, DEC, IDEC and DCN. Axes: B texts, K clusters, Z code size."""

import torch
from scipy.sparse import csr_array
from torch import Tensor

from casetrace_models.core.arrays import Floats
from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder
from casetrace_models.networks.dec import SoftAssignment, Target, clustering_loss, squared_distances
from casetrace_models.networks.training import Objective

# As in the DCN authors' code. From 0, a centre would jump to the first text that it is given.
_FIRST_COUNT = 100.0


class Denoising(Objective):
    """Reconstruct each bag of words from a copy with some of its words dropped."""

    def __init__(self, network: AutoEncoder, bags: csr_array, word_dropout: float) -> None:
        super().__init__()
        self.network, self.bags, self.word_dropout = network, bags, word_dropout

    def forward(self, rows: Tensor) -> Tensor:
        bags = self.bags[rows.numpy()]
        noisy = bags.copy()
        noisy.data *= (torch.rand(noisy.nnz) >= self.word_dropout).numpy() / (1 - self.word_dropout)
        noisy.eliminate_zeros()
        return self.network.decoder.squared_error(self.network.encoder(noisy), bags)


class SelfTraining(Objective):
    """DEC: move Q towards its own sharpened target P, until few texts change cluster."""

    def __init__(
        self, network: AutoEncoder, bags: csr_array, centers: Floats, tolerance: float
    ) -> None:
        super().__init__()
        self.network, self.bags, self.tolerance = network, bags, tolerance
        self.head = SoftAssignment(torch.tensor(centers).to(network.encoder.words))
        self.target = self._new_target()

    def forward(self, rows: Tensor) -> Tensor:
        codes = self.network.encoder(self.bags[rows.numpy()])
        return clustering_loss(self.head(codes), self.target(rows))

    def review(self) -> bool:
        earlier, self.target = self.target, self._new_target()
        return self.target.changed_since(earlier) < self.tolerance

    def _new_target(self) -> Target:
        return Target(self.network.encoder.encode(self.bags), self.head.centers)


class ReconstructingSelfTraining(SelfTraining):
    """IDEC: reconstruction + `weight` · KL(P ‖ Q)."""

    def __init__(
        self,
        network: AutoEncoder,
        bags: csr_array,
        centers: Floats,
        tolerance: float,
        weight: float,
    ) -> None:
        super().__init__(network, bags, centers, tolerance)
        self.weight = weight

    def forward(self, rows: Tensor) -> Tensor:
        bags = self.bags[rows.numpy()]
        codes = self.network.encoder(bags)
        divergence = clustering_loss(self.head(codes), self.target(rows))
        return self.network.decoder.squared_error(codes, bags) + self.weight * divergence


class JointKMeans(Objective):
    """DCN: reconstruction + `weight` / 2 · ‖code − its centre‖²; no gradient moves a centre."""

    def __init__(
        self, network: AutoEncoder, bags: csr_array, centers: Floats, weight: float
    ) -> None:
        super().__init__()
        self.network, self.bags, self.weight = network, bags, weight
        self.centers = torch.tensor(centers).to(network.encoder.words)  # (K, Z)
        self.counts = self.centers.new_full((len(centers),), _FIRST_COUNT)  # (K,)

    def forward(self, rows: Tensor) -> Tensor:
        bags = self.bags[rows.numpy()]
        codes = self.network.encoder(bags)
        labels = self.assign_and_move_centers(codes.detach())
        spread: Tensor = (codes - self.centers[labels]).square().sum(dim=1).mean()
        return self.network.decoder.squared_error(codes, bags) + self.weight / 2 * spread

    def assign_and_move_centers(self, codes: Tensor) -> Tensor:
        """Give each code (B, Z) its nearest centre, which moves 1 / its count of the way to it.

        One code after another, that is a running mean, so the whole batch is done at once.
        """
        labels = squared_distances(codes, self.centers).argmin(dim=1)
        self.counts += torch.bincount(labels, minlength=len(self.counts))
        pulls = (codes - self.centers[labels]) / self.counts[labels, None]
        self.centers.index_add_(0, labels, pulls)
        return labels
