"""How well each text belongs in its cluster. The text itself is never part of the evidence."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, Ints, row_numbers
from casetrace_models.graph.views import Views, paired_products

EVEN_EVIDENCE = 2.0  # the evidence that gives a belonging of one half


def belonging(labels: Ints, views: Views, neighbors: csr_array) -> Floats:
    """From 0 to 1, and 0 for a text that is alone. The evidence is a product: any weak part counts.

    Its parts are the likeness to the rest of the cluster in terms and in codes, the neighbours'
    vote, the nearest neighbour's similarity and the cluster's size.
    """
    sums = views.summed(labels)
    in_terms = _likeness_in_terms(labels, views.terms, sums.terms)
    in_codes = np.sqrt(in_terms)  # what a code's likeness usually is, where there are no codes
    if views.latent is not None and sums.latent is not None:
        in_codes = _cosine_to_rest(
            paired_products(views.latent, sums.latent, np.arange(len(labels)), labels),
            np.square(views.latent).sum(axis=1),
            np.square(sums.latent).sum(axis=1)[labels],
        )
    evidence = (
        in_terms
        / (1.02 - in_codes)
        * votes(labels, labels, neighbors) ** 2
        * neighbors.max(axis=1).toarray()
        * np.sqrt(np.bincount(labels)[labels])
    )
    return np.asarray(evidence / (evidence + EVEN_EVIDENCE))


def follow_if_agreed(proposed: Ints, labels: Ints, neighbors: csr_array) -> Ints:
    """Move each text to the cluster proposed for it, if most of its neighbours are there."""
    return np.where(votes(proposed, labels, neighbors) > 0.5, proposed, labels)


def votes(proposed: Ints, labels: Ints, neighbors: csr_array) -> Floats:
    """The share of each text's neighbours, by weight, that are in the cluster proposed for it."""
    links = neighbors.power(2)
    links = csr_array(links + links.T)
    rows = row_numbers(links)
    agreeing = links.data * (labels[links.indices] == proposed[rows])
    return np.asarray(np.bincount(rows, agreeing, len(labels)) / links.sum(axis=1).clip(min=1e-12))


def _likeness_in_terms(labels: Ints, vectors: csr_array, sums: csr_array) -> Floats:
    if not vectors.nnz:
        return np.zeros(len(labels))
    rows = row_numbers(vectors)
    products = vectors.data * sums.sorted_indices()[labels[rows], vectors.indices]
    return _cosine_to_rest(
        np.bincount(rows, products, len(labels)).astype(float),
        vectors.power(2).sum(axis=1),
        sums.power(2).sum(axis=1)[labels],
    )


def _cosine_to_rest(with_sum: Floats, with_itself: Floats, sum_with_itself: Floats) -> Floats:
    """Of a vector v of length at most 1 and s − v, from the products v·s, v·v and s·s."""
    rest = np.sqrt((sum_with_itself - 2 * with_sum + with_itself).clip(min=1e-4))
    return np.asarray((with_sum - with_itself) / rest).clip(0, 1)
