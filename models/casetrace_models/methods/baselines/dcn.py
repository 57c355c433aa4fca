"""The method `dcn`: the Deep Clustering Network (Yang, Fu, Sidiropoulos and Hong, 2017)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.parameters import parameter
from casetrace_models.core.progress import Progress
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.deep import (
    DeepBaseline,
    Landmarks,
    TuningParams,
    fine_tune,
    presets_of,
)

if TYPE_CHECKING:
    from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder


@dataclass(frozen=True, kw_only=True)
class DcnParams(TuningParams):
    clustering_weight: float = parameter(0.05, "The paper's λ, the K-means loss's weight.", 0, 100)


class Dcn(DeepBaseline[DcnParams]):
    """Trains on reconstruction + the K-means loss; the network and the centres move in turn."""

    name = "dcn"
    description = "An auto-encoder trained together with K-means (DCN). A baseline."
    params_type = DcnParams
    presets: ClassVar = presets_of(DcnParams())

    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        from casetrace_models.methods.baselines.networks.objectives import JointKMeans

        centers = self._kmeans(self._codes(bags))
        objective = JointKMeans(network, bags, centers, self.params.clustering_weight)
        fine_tune(objective, self.params, bags.shape[0], progress)
        return self._by_centers(bags, objective.centers.numpy(force=True))
