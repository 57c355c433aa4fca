"""The method `ae`: K-means on an auto-encoder's code."""

from typing import TYPE_CHECKING, ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.progress import Progress
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.deep import DeepBaseline, DeepParams, Landmarks, presets_of

if TYPE_CHECKING:
    from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder


class Ae(DeepBaseline[DeepParams]):
    """The point from which the other deep baselines start: what they gain over it is their own."""

    name = "ae"
    description = "K-means on the code of an auto-encoder. A baseline."
    params_type = DeepParams
    presets: ClassVar = presets_of(DeepParams())
    _stages: ClassVar = {"pretraining": 15, "clustering": 1}

    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        return self._by_centers(bags, self._kmeans(self._codes(bags)))
