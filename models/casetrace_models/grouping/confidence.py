"""Judges each text by the clusters as they would be without it, and says how sure its place is."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.cases.evidence import Context
from casetrace_models.cases.groups import Weighted
from casetrace_models.cases.score import Score
from casetrace_models.core.arrays import Floats, Ints, best_of_each, row_numbers
from casetrace_models.grouping.joining import JOINING
from casetrace_models.grouping.neighbors import search_rows

NO_MATCH = -8.0  # the log-odds with a cluster that shares no word
_SUREST = 12.0
_RIVALS = 3


class Review(NamedTuple):
    """For each text, its log-odds with its own cluster and with the best other."""

    own: Floats
    rival: Floats
    rival_labels: Ints


def review(texts: Weighted, context: Context, score: Score, labels: Ints) -> Review:
    """Texts are taken out a fold at a time, so that every cluster keeps most of its own."""
    found = Review(np.full(len(labels), NO_MATCH), np.full(len(labels), NO_MATCH), labels.copy())
    folds = np.argsort(np.argsort(labels, kind="stable")) % JOINING.folds
    n_clusters = labels.max() + 1
    for out in (np.flatnonzero(folds == fold) for fold in np.unique(folds)):
        apart = labels.copy()
        apart[out] = n_clusters + np.arange(len(out))
        groups = texts.groups(apart)
        vectors = texts.flat_vectors(groups)
        near = search_rows(vectors[n_clusters:], vectors[:n_clusters], _RIVALS)
        rows, clusters = row_numbers(near), near.indices
        is_rival = clusters != labels[out[rows]]
        rows, clusters = rows[is_rival], clusters[is_rival]
        accompanied = np.flatnonzero(groups.sizes[labels[out]])
        left, right = np.r_[rows, accompanied], np.r_[clusters, labels[out[accompanied]]]
        logits = score.of_pairs(groups, left + n_clusters, right, context).logits
        best = best_of_each(rows, logits[: len(rows)], clusters)
        found.own[out[accompanied]] = logits[len(rows) :]
        found.rival[out[rows[best]]] = logits[best]
        found.rival_labels[out[rows[best]]] = clusters[best]
    return found


def confidence_inputs(
    labels: Ints, own: Floats, rival: Floats, riskiest: Floats, neighbors: csr_array
) -> dict[str, Floats]:
    """For the log-odds that a text is of its cluster's main story, by their coefficients' names."""
    own, rival, riskiest = (each.clip(NO_MATCH, _SUREST) for each in (own, rival, riskiest))
    sizes = np.bincount(labels)
    agreement = votes(labels, labels, neighbors)
    return {
        "bias": np.ones(len(labels)),
        "own": own,
        "rival": np.logaddexp(0, rival),
        "riskiest_join": np.log1p(riskiest.clip(min=0)),
        "votes": agreement,
        "nearest": neighbors.max(axis=1).toarray(),
        "few": 1 / np.sqrt(sizes[labels]),
        "cluster_own": (np.bincount(labels, own) / sizes.clip(min=1))[labels],
        "cluster_votes": (np.bincount(labels, agreement) / sizes.clip(min=1))[labels],
        "corpus_own": np.full(
            len(labels), np.median(own[sizes[labels] > 1]) if sizes.max() > 1 else 0
        ),
    }


def votes(proposed: Ints, labels: Ints, neighbors: csr_array) -> Floats:
    """The share of each text's neighbours, by weight, that are in the cluster proposed for it."""
    links = neighbors.power(2)
    links = csr_array(links + links.T)
    rows = row_numbers(links)
    agreeing = links.data * (labels[links.indices] == proposed[rows])
    return np.asarray(np.bincount(rows, agreeing, len(labels)) / links.sum(axis=1).clip(min=1e-12))
