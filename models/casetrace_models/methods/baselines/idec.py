"""The method `idec`: Improved Deep Embedded Clustering (Guo, Gao, Liu and Yin, 2017)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.parameters import parameter
from casetrace_models.core.progress import Progress
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.dec import DecParams
from casetrace_models.methods.baselines.deep import DeepBaseline, Landmarks, fine_tune, presets_of

if TYPE_CHECKING:
    from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder


@dataclass(frozen=True, kw_only=True)
class IdecParams(DecParams):
    clustering_weight: float = parameter(0.1, "The paper's γ, the weight of KL(P ‖ Q).", 0, 100)


class Idec(DeepBaseline[IdecParams]):
    """DEC with the decoder kept, so that the clustering loss cannot distort the code freely."""

    name = "idec"
    description = "DEC that keeps its reconstruction loss (IDEC). A baseline."
    params_type = IdecParams
    presets: ClassVar = presets_of(IdecParams())

    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        from casetrace_models.methods.baselines.networks.objectives import (
            ReconstructingSelfTraining,
        )

        params, centers = self.params, self._kmeans(self._codes(bags))
        objective = ReconstructingSelfTraining(
            network, bags, centers, params.tolerance, params.clustering_weight
        )
        fine_tune(objective, params, bags.shape[0], progress)
        return self._by_centers(bags, objective.head.centers.numpy(force=True))
