"""The method `tfidf`."""

from typing import ClassVar

from scipy.sparse import csr_array

from casetrace_models.methods.baselines.base import BaselineParams
from casetrace_models.methods.baselines.vector_space import (
    Learned,
    VectorSpace,
    inverse_frequencies,
    weighted_rows,
)


class Tfidf(VectorSpace[BaselineParams]):
    """K-means on TF-IDF vectors of length 1."""

    name = "tfidf"
    description = "K-means on TF-IDF vectors. A baseline."
    params_type = BaselineParams
    presets: ClassVar = {"default": BaselineParams()}

    def _learn(self, counts: csr_array) -> Learned:
        return {"idf": inverse_frequencies(counts)}

    def _vectors(self, counts: csr_array, learned: Learned) -> csr_array:
        return weighted_rows(counts, learned["idf"])
