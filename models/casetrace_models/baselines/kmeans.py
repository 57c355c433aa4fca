"""K-means on L2-normalised binary bags of words, the fusion paper's simplest baseline."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.arrays import ALONE, Ints, unit_rows
from casetrace_models.clusterer import Clusterer
from casetrace_models.corpus import Text
from casetrace_models.numbering import Assignment
from casetrace_models.parameters import Params, parameter
from casetrace_models.progress import Progress
from casetrace_models.storage import State
from casetrace_models.text.vocabulary import Vocabulary


@dataclass(frozen=True, kw_only=True)
class KMeansParams(Params):
    min_count: int = parameter(4, "Times that a word must occur in the corpus.", 1, 1000)
    vocabulary_size: int = parameter(20_000, "The most words kept.", 1, 200_000)
    starts: int = parameter(3, "Random starts of K-means; the tightest result is kept.", 1, 100)


class KMeans(Clusterer[KMeansParams]):
    name = "kmeans"
    description = "K-means on bags of words. A baseline."
    params_type = KMeansParams
    presets: ClassVar = {"default": KMeansParams()}
    _stages: ClassVar = {"clustering": 5}

    def _fit(self, texts: list[Text], progress: Progress) -> Assignment:
        from sklearn import cluster

        progress.begin("clustering")
        self._vocabulary = Vocabulary.learn(
            (text.words for text in texts),
            min_count=self.params.min_count,
            max_size=self.params.vocabulary_size,
        )
        kmeans = cluster.KMeans(self.n_clusters, n_init=self.params.starts, random_state=self.seed)
        with warnings.catch_warnings(action="ignore"):
            self._centers = kmeans.fit(self._vectors(texts)).cluster_centers_
        return Assignment(self._predict(texts), np.ones(len(texts)))

    def _predict(self, texts: list[Text]) -> Ints:
        vectors = self._vectors(texts)
        closeness = 2 * vectors @ self._centers.T - (self._centers**2).sum(axis=1)
        return np.where(np.diff(vectors.indptr) > 0, closeness.argmax(axis=1), ALONE)

    def _vectors(self, texts: list[Text]) -> csr_array:
        return unit_rows(self._vocabulary.counts([text.words for text in texts]).sign())

    def _save(self, state: State) -> None:
        state.values["vocabulary"] = self._vocabulary.terms
        state.arrays["centers"] = self._centers

    def _load(self, state: State) -> None:
        self._vocabulary = Vocabulary(state.values["vocabulary"])
        self._centers = state.arrays["centers"]
