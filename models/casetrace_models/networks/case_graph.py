"""Stage B: one undirected graph over texts, topics and elements. Nodes are in that order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array, eye_array, hstack

from casetrace_models.core.arrays import Floats
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text


@dataclass(frozen=True)
class CaseGraph:
    adjacency: csr_array  # Â = D^-1/2 A D^-1/2, where A has self-loops
    degrees: Floats

    @classmethod
    def build(cls, to_texts: csr_array, to_others: csr_array) -> Self:
        """From each text's edges to texts, which are symmetric, and to topics and elements."""
        edges = block_array([[to_texts, to_others], [to_others.T, None]], format="csr")
        edges = edges + eye_array(edges.shape[0])
        degrees = edges.sum(axis=1)
        scale = diags_array(degrees**-0.5)
        return cls(csr_array(scale @ edges @ scale, dtype=np.float32), degrees)

    def attach(self, to_texts: csr_array, to_others: csr_array) -> csr_array:
        """Â's rows for new texts, whose own nodes come last. The trained graph does not change."""
        edges = hstack([to_texts, to_others, eye_array(to_texts.shape[0])], format="csr")
        degrees = edges.sum(axis=1)
        scaled = (
            diags_array(degrees**-0.5) @ edges @ diags_array(np.r_[self.degrees, degrees] ** -0.5)
        )
        return csr_array(scaled, dtype=np.float32)

    def save(self, state: State) -> None:
        state.put_sparse("graph", self.adjacency)
        state.arrays["graph.degrees"] = self.degrees

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(state.sparse("graph"), state.arrays["graph.degrees"])


def element_names(texts: Sequence[Text]) -> list[list[str]]:
    return [[element.text for element in text.elements] for text in texts]
