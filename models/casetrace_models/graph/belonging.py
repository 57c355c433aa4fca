"""How well each text belongs in its cluster. The text itself is never part of the evidence."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.arrays import Floats, Ints, row_numbers
from casetrace_models.graph.views import Views, paired_products

VOTE_SHARE = 0.2


def belonging(labels: Ints, views: Views, neighbors: csr_array) -> Floats:
    """From 0 to 1: the text's similarity to the rest of its cluster, and its neighbours' vote."""
    sums = views.summed(labels)
    rows = row_numbers(views.terms)
    with_sum = sums.terms.sorted_indices()[labels[rows], views.terms.indices] if len(rows) else 0
    similarity = _cosine_to_rest(
        np.bincount(rows, views.terms.data * with_sum, len(labels)).astype(float),
        views.terms.power(2).sum(axis=1),
        sums.terms.power(2).sum(axis=1)[labels],
    )
    if views.latent is not None and sums.latent is not None:
        in_latent = _cosine_to_rest(
            paired_products(views.latent, sums.latent, np.arange(len(labels)), labels),
            np.square(views.latent).sum(axis=1),
            np.square(sums.latent).sum(axis=1)[labels],
        )
        similarity = (2 * similarity + in_latent) / 3
    similarity[np.bincount(labels)[labels] == 1] = 0
    return (1 - VOTE_SHARE) * similarity + VOTE_SHARE * votes(labels, labels, neighbors)


def votes(proposed: Ints, labels: Ints, neighbors: csr_array) -> Floats:
    """The share of each text's neighbours, by weight, that are in the cluster proposed for it."""
    links = neighbors.power(2)
    links = csr_array(links + links.T)
    rows = row_numbers(links)
    agreeing = links.data * (labels[links.indices] == proposed[rows])
    return np.asarray(np.bincount(rows, agreeing, len(labels)) / links.sum(axis=1).clip(min=1e-12))


def _cosine_to_rest(with_sum: Floats, with_itself: Floats, sum_with_itself: Floats) -> Floats:
    """Of a vector v of length at most 1 and s − v, from the products v·s, v·v and s·s."""
    rest = np.sqrt((sum_with_itself - 2 * with_sum + with_itself).clip(min=1e-4))
    return np.asarray((with_sum - with_itself) / rest).clip(0, 1)
