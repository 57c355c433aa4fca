"""What all baselines share: bags of words, and K-means."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import ALONE, Floats, Ints, unit_rows
from casetrace_models.core.parameters import Params, parameter
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.grouping.centers import fit_centers
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.base import Clusterer
from casetrace_models.text.vocabulary import Vocabulary


@dataclass(frozen=True, kw_only=True)
class BaselineParams(Params):
    min_count: int = parameter(4, "Times that a word must occur in the corpus.", 1, 1000)
    vocabulary_size: int = parameter(20_000, "The most words kept.", 1, 200_000)
    starts: int = parameter(10, "Random starts of K-means; the tightest result is kept.", 1, 100)


P = TypeVar("P", bound=BaselineParams)


class Baseline(Clusterer[P]):
    """A method that is given the number of clusters, and sees only which words a text holds.

    A text with no word of the vocabulary is left alone; subclasses never see it.
    """

    @abstractmethod
    def _fit_bags(self, bags: csr_array, progress: Progress) -> Assignment:
        """Cluster bags of words (texts, words), of which there may be fewer than `n_clusters`."""

    @abstractmethod
    def _predict_bags(self, bags: csr_array) -> Ints: ...

    def _fit(self, texts: list[Text], progress: Progress) -> Assignment:
        # In a handful of texts few words recur, and the cut would leave most with nothing.
        for min_count in (self.params.min_count, 1):
            self._vocabulary = Vocabulary.learn(
                (text.words for text in texts),
                min_count=min_count,
                max_size=self.params.vocabulary_size,
            )
            bags, rows = self._bags(texts)
            if len(rows) > len(texts) / 2:
                break
        labels, confidence = np.full(len(texts), ALONE), np.zeros(len(texts))
        labels[rows], confidence[rows] = self._fit_bags(bags, progress)
        return Assignment(labels, confidence)

    def _predict(self, texts: list[Text]) -> Ints:
        bags, rows = self._bags(texts)
        labels = np.full(len(texts), ALONE)
        if len(rows):
            labels[rows] = self._predict_bags(bags)
        return labels

    def _bags(self, texts: list[Text]) -> tuple[csr_array, Ints]:
        """The bags that are not empty, and the position of each one's text."""
        counts = self._vocabulary.counts([text.words for text in texts])
        rows = np.flatnonzero(np.diff(counts.indptr))
        return self._weigh(counts[rows]).sorted_indices(), rows

    def _weigh(self, counts: csr_array) -> csr_array:
        """As in the fusion paper: binary, then L2-normalised."""
        return unit_rows(counts.sign())

    def _kmeans(self, points: Floats | csr_array) -> Floats:
        assert self.n_clusters is not None
        return fit_centers(points, self.n_clusters, self.params.starts, self.seed)

    def _save(self, state: State) -> None:
        state.values["vocabulary"] = self._vocabulary.terms

    def _load(self, state: State) -> None:
        self._vocabulary = Vocabulary(state.values["vocabulary"])
