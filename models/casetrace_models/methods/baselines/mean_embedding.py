"""The method `mean-embedding`."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, row_numbers, unit
from casetrace_models.core.parameters import parameter
from casetrace_models.methods.baselines.base import BaselineParams
from casetrace_models.methods.baselines.vector_space import (
    Learned,
    VectorSpace,
    inverse_frequencies,
    leading_directions,
)

CONTEXT_WORDS = 2000  # the commonest; all words by all would not fit in memory


@dataclass(frozen=True, kw_only=True)
class MeanEmbeddingParams(BaselineParams):
    weights: Literal["tf", "tfidf"] = parameter("tfidf", "How much each word counts in the mean.")
    dimensions: int = parameter(100, "The width of a word's vector.", 1, 1000)


class MeanEmbedding(VectorSpace[MeanEmbeddingParams]):
    """K-means on the direction of each text's mean word vector.

    The vectors come from the corpus: an SVD of the positive mutual information between words that
    share a text, which is what word2vec approximates (Levy and Goldberg, 2014).
    """

    name = "mean-embedding"
    description = "K-means on word vectors averaged by TF or TF-IDF. A baseline."
    params_type = MeanEmbeddingParams
    presets: ClassVar = {"default": MeanEmbeddingParams()}

    def _learn(self, counts: csr_array) -> Learned:
        information = positive_information(counts.sign())
        values, directions = leading_directions(information.T, self.params.dimensions, self.seed)
        vectors = unit(directions * np.sqrt(values))
        if self.params.weights == "tfidf":
            vectors *= inverse_frequencies(counts)[:, None]
        return {"word_vectors": vectors}

    def _vectors(self, counts: csr_array, learned: Learned) -> Floats:
        return unit(counts @ learned["word_vectors"])


def positive_information(present: csr_array) -> csr_array:
    """(words, context words): ln(p(both in a text) / (p(one) p(other))), where it is above 0."""
    together = csr_array(present.T @ present[:, :CONTEXT_WORDS])
    holders = present.sum(axis=0)
    expected = holders[row_numbers(together)] * holders[together.indices] / present.shape[0]
    together.data = np.log(together.data / expected).clip(min=0)
    return together
