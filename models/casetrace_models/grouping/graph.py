"""The start that `graph` and `fusion` share: each text's weighted terms and its nearest texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import expit

from casetrace_models.cases.evidence import Context
from casetrace_models.cases.groups import Weighted, term_vectors
from casetrace_models.cases.score import Score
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
_CONTEXT_DOUBT = 30  # texts; fewer say little of what a usual neighbour is like


class TextGraph(NamedTuple):
    table: SignatureTable
    texts: Weighted
    neighbors: csr_array  # (texts, texts), each row holding the similarities to the nearest
    context: Context


class Links(NamedTuple):
    """Between neighbours, (texts, texts) and in both directions."""

    same: csr_array  # those that may well be of one case
    different: csr_array  # those that are alike in words, but conflict in place, people or time


def judge_neighbors(graph: TextGraph, score: Score, least_chance: float) -> Links:
    """A link weighs its squared similarity, times the chance that it is what it is taken for."""
    near = triu(graph.neighbors.maximum(graph.neighbors.T), format="coo")
    singles = graph.texts.groups(np.arange(len(graph.texts)))
    scored = score.of_pairs(singles, near.row, near.col, graph.context)
    chances = expit(scored.logits)

    def links(weights: Floats) -> csr_array:
        upper = csr_array((near.data**2 * weights, near.coords), near.shape, np.float32)
        return csr_array(upper + upper.T)

    is_likely = chances >= least_chance
    return Links(
        links(chances * is_likely), links((1 - chances) * ~is_likely * scored.has_conflict)
    )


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
    trust = 1 / (1 + (_CONTEXT_DOUBT / len(nearest)) ** 2)
    return Context(
        n_documents=len(nearest),
        date_trust=date_trust(table.days, largest_per_row(neighbors, 3)),
        is_run=True,
        density=trust * (float(nearest.mean()) - 0.5),
        depth=trust * (float(all_near / max(nearest.sum(), 1e-6)) - 0.5),
        lone_share=trust * float((nearest < _LONE_SIMILARITY).mean()),
    )
