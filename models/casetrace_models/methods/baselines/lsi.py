"""The method `lsi`."""

from dataclasses import dataclass
from typing import ClassVar

from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, unit
from casetrace_models.core.parameters import parameter
from casetrace_models.methods.baselines import vector_space
from casetrace_models.methods.baselines.base import BaselineParams
from casetrace_models.methods.baselines.vector_space import Learned, VectorSpace


@dataclass(frozen=True, kw_only=True)
class LsiParams(BaselineParams):
    dimensions: int = parameter(100, "Singular directions kept.", 1, 1000)


class Lsi(VectorSpace[LsiParams]):
    """K-means on a truncated SVD of TF-IDF, scaled to length 1 (Deerwester et al., 1990)."""

    name = "lsi"
    description = "K-means on latent semantic indexing. A baseline."
    params_type = LsiParams
    presets: ClassVar = {"default": LsiParams()}

    def _learn(self, counts: csr_array) -> Learned:
        idf = vector_space.inverse_frequencies(counts)
        tfidf = vector_space.weighted_rows(counts, idf)
        _, directions = vector_space.leading_directions(tfidf, self.params.dimensions, self.seed)
        return {"projection": idf[:, None] * directions}

    def _vectors(self, counts: csr_array, learned: Learned) -> Floats:
        return unit(counts @ learned["projection"])
