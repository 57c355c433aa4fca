"""Learns which terms tell cases apart, from the corpus alone."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, scale_rows
from casetrace_models.graph.terms import BACKGROUND_TEXTS, Bags, Focus
from casetrace_models.grouping.neighbors import nearest_neighbors

LEAST_FOCUS = 0.1
UNKNOWN_FOCUS = 0.15
HANDFUL = 3
ROUNDS = 2
NEIGHBORS = 15
TEXTS_PER_TERM = 250  # rough neighbours are enough to weigh a term
_BLOCK = 2000


def learn_focus(bags: Bags, device: str = "cpu") -> Focus:
    """A weight for each term. Better weights find better neighbours, which give better weights."""
    n_texts, n_terms = bags.known.shape
    # Among a handful of texts, a term that no other has may still be the name of a case.
    unknown = UNKNOWN_FOCUS + (1 - UNKNOWN_FOCUS) * HANDFUL / (n_texts + HANDFUL)
    focus = Focus(np.ones(n_terms, np.float32), unknown)
    for _ in range(ROUNDS):
        neighbors = nearest_neighbors(
            bags.focused(focus), NEIGHBORS, texts_per_term=TEXTS_PER_TERM, device=device
        )
        focus = Focus((echo(bags.known, neighbors) + LEAST_FOCUS).astype(np.float32), unknown)
    return focus


def echo(vectors: csr_array, neighbors: csr_array) -> Floats:
    """For each term, how much likelier it is in the neighbours of its texts than anywhere.

    A case's names recur among a report's neighbours. Words that any report might use do not.
    """
    closeness = neighbors.power(2)
    closeness = scale_rows(closeness, 1 / closeness.sum(axis=1).clip(min=1e-12))
    present = vectors.sign()
    echoed = np.zeros(vectors.shape[1])
    for start in range(0, vectors.shape[0], _BLOCK):
        rows = slice(start, start + _BLOCK)
        echoed += (closeness[rows] @ present).multiply(vectors[rows]).sum(axis=0)
    anywhere = present.sum(axis=0) / (vectors.shape[0] + BACKGROUND_TEXTS)
    return np.asarray(echoed / vectors.sum(axis=0).clip(min=1e-12) - anywhere).clip(min=0)
