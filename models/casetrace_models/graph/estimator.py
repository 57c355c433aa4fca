"""The method `graph`: communities among each text's nearest neighbours."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from casetrace_models.arrays import ALONE, Ints, largest_per_row, membership, unit_rows
from casetrace_models.clusterer import Clusterer
from casetrace_models.corpus import Text
from casetrace_models.numbering import Assignment
from casetrace_models.parameters import Params, parameter
from casetrace_models.progress import Progress
from casetrace_models.storage import State
from casetrace_models.summaries import WordWeights
from casetrace_models.text.vocabulary import Vocabulary


@dataclass(frozen=True, kw_only=True)
class GraphParams(Params):
    neighbors: int = parameter(15, "Nearest texts that each text is linked to.", 1, 100)


class Graph(Clusterer[GraphParams]):
    name = "graph"
    description = "Communities in a graph of nearest neighbours, with no network. Fast."
    params_type = GraphParams
    presets: ClassVar = {"default": GraphParams()}
    _stages: ClassVar = {"neighbors": 2}

    @classmethod
    def needs_n_clusters(cls, preset: str) -> bool:
        return False

    def _fit(self, texts: list[Text], progress: Progress) -> Assignment:
        progress.begin("neighbors")
        weights = WordWeights(texts)
        vectors = weights.vectors
        blocks = [
            largest_per_row(csr_array((block := vectors[i : i + 500] @ vectors.T) * (block > 0.2)), self.params.neighbors)
            for i in range(0, len(texts), 500)
        ]
        from scipy.sparse import vstack

        links = vstack(blocks, format="csr")
        labels = connected_components(links.multiply(links.T))[1]
        if self.n_clusters:
            ranks = np.argsort(np.argsort(-np.bincount(labels)))[labels]
            labels = np.where(ranks < self.n_clusters, ranks, ALONE)
        self._vocabulary = weights.vocabulary
        self._centroids = unit_rows(membership(labels) @ vectors)
        return Assignment(labels, vectors.multiply(self._centroids[labels]).sum(axis=1).clip(0, 1))

    def _predict(self, texts: list[Text]) -> Ints:
        similarity = self._vocabulary.counts([text.words for text in texts]) @ self._centroids.T
        return np.where(similarity.sum(axis=1) > 0, similarity.argmax(axis=1), ALONE)

    def _save(self, state: State) -> None:
        state.values["vocabulary"] = self._vocabulary.terms
        state.put_sparse("centroids", self._centroids)

    def _load(self, state: State) -> None:
        self._vocabulary = Vocabulary(state.values["vocabulary"])
        self._centroids = state.sparse("centroids")
