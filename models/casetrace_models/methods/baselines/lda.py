"""The method `lda`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats
from casetrace_models.core.parameters import parameter
from casetrace_models.methods.baselines.base import BaselineParams
from casetrace_models.methods.baselines.vector_space import Learned, VectorSpace

if TYPE_CHECKING:
    from sklearn.decomposition import LatentDirichletAllocation


@dataclass(frozen=True, kw_only=True)
class LdaParams(BaselineParams):
    topics: int = parameter(0, "How many topics; 0 for as many as clusters.", 0, 1000)
    iterations: int = parameter(20, "Passes of variational inference.", 1, 1000)


class Lda(VectorSpace[LdaParams]):
    """K-means on the topic proportions of latent Dirichlet allocation (Blei et al., 2003)."""

    name = "lda"
    description = "K-means on LDA topic proportions. A baseline."
    params_type = LdaParams
    presets: ClassVar = {"default": LdaParams()}

    def _learn(self, counts: csr_array) -> Learned:
        fitted = self._new_model().fit(counts)
        return {"topics": fitted.components_, "word_weights": fitted.exp_dirichlet_component_}

    def _vectors(self, counts: csr_array, learned: Learned) -> Floats:
        model = self._new_model()
        model.components_, model.exp_dirichlet_component_ = (
            learned["topics"],
            learned["word_weights"],
        )
        model.doc_topic_prior_ = 1 / model.n_components
        return np.asarray(model.transform(counts))

    def _new_model(self) -> "LatentDirichletAllocation":
        from sklearn.decomposition import LatentDirichletAllocation

        n_topics = self.params.topics or self.n_clusters
        return LatentDirichletAllocation(
            n_topics, max_iter=self.params.iterations, random_state=self.seed
        )
