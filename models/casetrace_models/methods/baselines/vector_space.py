"""The STCSMM paper's baselines: each turns word counts into vectors, for K-means."""

from abc import abstractmethod
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from casetrace_models.core.arrays import Floats, Ints, unit_rows
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.methods.baselines.base import Baseline, BaselineParams

P = TypeVar("P", bound=BaselineParams)

Learned = dict[str, NDArray[np.floating]]


class VectorSpace(Baseline[P]):
    _stages: ClassVar = {"vectors": 10, "clustering": 10}

    @abstractmethod
    def _learn(self, counts: csr_array) -> Learned:
        """The arrays that `_vectors` needs, by name."""

    @abstractmethod
    def _vectors(self, counts: csr_array, learned: Learned) -> Floats | csr_array: ...

    def _weigh(self, counts: csr_array) -> csr_array:
        return counts

    def _fit_bags(self, bags: csr_array, progress: Progress) -> Assignment:
        progress.begin("vectors")
        self._learned = self._learn(bags)
        vectors = self._vectors(bags, self._learned)
        progress.begin("clustering")
        self._centers = self._kmeans(vectors)
        return nearest_centers(vectors, self._centers)

    def _predict_bags(self, bags: csr_array) -> Ints:
        return nearest_centers(self._vectors(bags, self._learned), self._centers).labels

    def _save(self, state: State) -> None:
        super()._save(state)
        state.values["learned"] = list(self._learned)
        state.arrays |= {"centers": self._centers, **self._learned}

    def _load(self, state: State) -> None:
        super()._load(state)
        self._centers = state.arrays["centers"]
        self._learned = {name: state.arrays[name] for name in state.values["learned"]}


def inverse_frequencies(counts: csr_array) -> Floats:
    """Smoothed IDF: 1 + ln((1 + texts) / (1 + texts with the word))."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(1 + np.log((1 + counts.shape[0]) / (1 + holders)), np.float32)


def weighted_rows(counts: csr_array, weights: Floats) -> csr_array:
    """Each word's count times its weight, in rows of length 1."""
    return unit_rows(csr_array(counts @ diags_array(weights)))


def leading_directions(matrix: csr_array, size: int, seed: int) -> tuple[Floats, Floats]:
    """The largest singular values, and their directions (columns, at most `size`)."""
    from sklearn.utils.extmath import randomized_svd

    _, values, directions = randomized_svd(matrix, min(size, *matrix.shape), random_state=seed)
    return values, np.ascontiguousarray(directions.T)
