"""The method `n2d`: Not Too Deep clustering (McConville et al., 2020)."""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats
from casetrace_models.core.errors import ParameterError
from casetrace_models.core.parameters import parameter
from casetrace_models.core.progress import Progress
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.deep import DeepBaseline, DeepParams, Landmarks, presets_of

if TYPE_CHECKING:
    from casetrace_models.methods.baselines.networks.autoencoder import AutoEncoder


@dataclass(frozen=True, kw_only=True)
class N2dParams(DeepParams):
    neighbors: int = parameter(20, "Nearest codes that UMAP links each code to.", 2, 200)
    umap_epochs: int = parameter(200, "Passes of UMAP over its graph.", 11, 5000)


class N2d(DeepBaseline[N2dParams]):
    """K-means on a UMAP of the auto-encoder's code. UMAP runs on the CPU, whatever the device.

    A fitted UMAP can only be saved as a pickle, so a new text follows the nearest training code.
    """

    name = "n2d"
    description = "K-means on a UMAP of an auto-encoder's code (N2D). A baseline."
    params_type = N2dParams
    presets: ClassVar = presets_of(N2dParams())
    _stages: ClassVar = {"pretraining": 15, "clustering": 20}

    def _fit_bags(self, bags: csr_array, progress: Progress) -> Assignment:
        # Checked here, not in the constructor: a saved model predicts without UMAP.
        if find_spec("umap") is None:
            raise ParameterError(
                "Method 'n2d' needs umap-learn. In casetrace's checkout: pip install '.[n2d]'",
                code="not_installed",
                field="method",
                package="umap-learn",
            )
        return super()._fit_bags(bags, progress)

    def _cluster_codes(
        self, network: "AutoEncoder", bags: csr_array, progress: Progress
    ) -> tuple[Assignment, Landmarks]:
        codes = self._codes(bags)
        # With no more texts than neighbours, everything is linked and there is no shape to find.
        points = self._unfold(codes) if len(codes) > self.params.neighbors else codes
        assignment = nearest_centers(points, self._kmeans(points))
        return assignment, Landmarks(codes, assignment.labels)

    def _unfold(self, codes: Floats) -> Floats:
        from sklearn.neighbors import NearestNeighbors

        assert self.n_clusters is not None
        # Exact search among codes is quicker than compiling UMAP's own approximate one.
        search = NearestNeighbors(n_neighbors=self.params.neighbors, algorithm="brute")
        distances, neighbors = search.fit(codes).kneighbors(codes)
        with warnings.catch_warnings():
            # Both are about parts of UMAP that are not used: its transform, and ParametricUMAP.
            warnings.filterwarnings("ignore", r"precomputed_knn\[2\]", UserWarning)
            warnings.filterwarnings("ignore", category=ImportWarning, module="umap")
            # Newer releases announce a change of default, by an option that older ones lack.
            warnings.filterwarnings("ignore", "compatibility_layout", FutureWarning)
            from umap import UMAP

            umap = UMAP(
                n_neighbors=self.params.neighbors,
                n_components=min(max(self.n_clusters, 2), *codes.shape),
                min_dist=0.0,
                n_epochs=self.params.umap_epochs,
                init="pca",  # the spectral start is not repeatable on a graph in pieces
                precomputed_knn=(neighbors, distances),
                random_state=self.seed,
                n_jobs=1,
            )
            points: Floats = umap.fit_transform(codes)
        return points
