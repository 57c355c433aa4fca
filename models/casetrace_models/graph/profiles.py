"""Each cluster as the terms that weigh most in it, which is enough to place a new text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import (
    ALONE,
    Ints,
    largest_per_row,
    membership,
    row_numbers,
    unit_rows,
)
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.graph.features import Features
from casetrace_models.grouping.neighbors import search

PROFILE_TERMS = 400
LEAST_SIMILARITY = 0.25
LONE_TEXT_WEIGHT = 0.7  # or a stray would draw new texts away from the case that it strayed from


@dataclass(frozen=True)
class Profiles:
    features: Features
    index: csr_array  # (terms, clusters)

    @classmethod
    def of(cls, features: Features, vectors: csr_array, labels: Ints) -> Self:
        index = profile_index(vectors, labels)
        is_lone = np.bincount(labels[labels != ALONE]) == 1
        index.data[is_lone[index.indices]] *= LONE_TEXT_WEIGHT
        return cls(features, index)

    def place(self, texts: Sequence[Text]) -> Ints:
        """Each text's most similar cluster, or `ALONE` if it resembles none."""
        best = search(self.features.vectors(texts), self.index, 1)
        labels = np.full(len(texts), ALONE)
        labels[row_numbers(best)] = np.where(best.data >= LEAST_SIMILARITY, best.indices, ALONE)
        return labels

    def save(self, state: State) -> None:
        self.features.save(state)
        state.put_sparse("profiles", self.index)

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(Features.load(state), state.sparse("profiles"))


def profile_index(vectors: csr_array, labels: Ints) -> csr_array:
    return csr_array(largest_per_row(unit_rows(membership(labels) @ vectors), PROFILE_TERMS).T)
