"""The method `kmeans`, the fusion paper's simplest baseline."""

from typing import ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.arrays import Ints
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.base import Baseline, BaselineParams


class KMeans(Baseline[BaselineParams]):
    """K-means on the bags of words themselves, from K-means++ starts."""

    name = "kmeans"
    description = "K-means on bags of words. A baseline."
    params_type = BaselineParams
    presets: ClassVar = {"default": BaselineParams()}
    _stages: ClassVar = {"clustering": 10}

    def _fit_bags(self, bags: csr_array, progress: Progress) -> Assignment:
        progress.begin("clustering")
        self._centers = self._kmeans(bags)
        return nearest_centers(bags, self._centers)

    def _predict_bags(self, bags: csr_array) -> Ints:
        return nearest_centers(bags, self._centers).labels

    def _save(self, state: State) -> None:
        super()._save(state)
        state.arrays["centers"] = self._centers

    def _load(self, state: State) -> None:
        super()._load(state)
        self._centers = state.arrays["centers"]
