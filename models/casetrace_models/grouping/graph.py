"""The start that `graph` and `fusion` share: each text's weighted terms and its nearest texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.cases.evidence import Context
from casetrace_models.cases.groups import Weighted, term_vectors
from casetrace_models.core.arrays import Floats, largest_per_row
from casetrace_models.core.progress import Progress
from casetrace_models.features.signature import SignatureTable
from casetrace_models.features.text import Text
from casetrace_models.features.weights import (
    WEIGHTING,
    date_trust,
    holders,
    mark_weights,
    rarity,
    term_weights,
)
from casetrace_models.grouping.neighbors import nearest_neighbors

_LONE_SIMILARITY = 0.25
_CONTEXT_NEIGHBORS = 20  # the score was fitted with this many, whatever the parameter says


class TextGraph(NamedTuple):
    table: SignatureTable
    texts: Weighted
    neighbors: csr_array  # (texts, texts), each row holding the similarities to the nearest
    context: Context


def build_graph(
    texts: Sequence[Text], n_neighbors: int, device: str, progress: Progress
) -> TextGraph:
    """Better weights find better neighbours, which give better weights."""
    progress.begin("neighbors")
    table = SignatureTable.of_texts(texts)
    terms, counts = table.terms.matrix, holders(table.terms.matrix)

    def rough_neighbors(weights: Floats) -> csr_array:
        vectors, reach = term_vectors(terms, weights), WEIGHTING.texts_per_term
        return nearest_neighbors(vectors, WEIGHTING.neighbors, texts_per_term=reach, device=device)

    progress.report(0.3)
    weights = term_weights(
        terms, rough_neighbors(rarity(counts, len(texts)) * np.where(counts > 1, 1, 0.5))
    )
    weights = term_weights(terms, rough_neighbors(weights))
    progress.report(0.7)
    vectors = term_vectors(terms, weights)
    found = nearest_neighbors(vectors, max(n_neighbors, _CONTEXT_NEIGHBORS), device=device)
    usual = largest_per_row(found, _CONTEXT_NEIGHBORS)
    weighted = Weighted.of(table, vectors, mark_weights(table.marks.matrix, usual))
    return TextGraph(table, weighted, largest_per_row(found, n_neighbors), _context(table, usual))


def _context(table: SignatureTable, neighbors: csr_array) -> Context:
    nearest = neighbors.max(axis=1).toarray()
    all_near = neighbors.sum() / _CONTEXT_NEIGHBORS
    return Context(
        n_documents=len(nearest),
        date_trust=date_trust(table.days, largest_per_row(neighbors, 3)),
        is_run=True,
        density=float(nearest.mean()) - 0.5,
        depth=float(all_near / max(nearest.sum(), 1e-6)) - 0.5,
        lone_share=float((nearest < _LONE_SIMILARITY).mean()),
    )
