"""The method `dec`: Deep Embedded Clustering (Xie, Girshick and Farhadi, 2016)."""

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
class DecParams(TuningParams):
    tolerance: float = parameter(0.001, "Stop when a round moves under this share of texts.", 0, 1)


class Dec(DeepBaseline[DecParams]):
    """Drops the decoder, and tunes the encoder and the K-means centres on KL(P ‖ Q) alone."""

    name = "dec"
    description = "An auto-encoder's code, tuned to sharpen its own clusters (DEC). A baseline."
    params_type = DecParams
    presets: ClassVar = presets_of(DecParams())

    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        from casetrace_models.methods.baselines.networks.objectives import SelfTraining

        centers = self._kmeans(self._codes(bags))
        objective = SelfTraining(network, bags, centers, self.params.tolerance)
        fine_tune(objective, self.params, bags.shape[0], progress)
        return self._by_centers(bags, objective.head.centers.numpy(force=True))
