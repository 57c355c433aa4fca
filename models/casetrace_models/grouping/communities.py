"""Splits a graph into the parts that are linked more than chance would link them."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Ints, compact, membership

_MOST_PASSES = 4  # over the nodes of one level; later ones move almost none


def find_communities(links: csr_array) -> Ints:
    """Each node's community, by modularity (Louvain: Blondel et al., 2008).

    `links` is symmetric, with a positive weight in every row. Nodes are visited in their order, so
    nothing is random.
    """
    labels: Ints = np.arange(links.shape[0])
    while True:
        moved = _move_nodes(links)
        if moved.max() + 1 == len(moved):
            return labels
        members = membership(moved)
        labels, links = moved[labels], csr_array(members @ links @ members.T)


def _move_nodes(links: csr_array) -> Ints:
    """Each node goes to the community that it is linked to most beyond chance."""
    degrees: list[float] = links.sum(axis=1).tolist()
    whole, totals, labels = sum(degrees), list(degrees), list(range(len(degrees)))
    starts = links.indptr.tolist()
    for _ in range(_MOST_PASSES):
        before = list(labels)
        for node, degree in enumerate(degrees):
            row = slice(starts[node], starts[node + 1])
            totals[labels[node]] -= degree
            gains = {labels[node]: -degree * totals[labels[node]] / whole}
            for other, weight in zip(
                links.indices[row].tolist(), links.data[row].tolist(), strict=True
            ):
                if (label := labels[other]) not in gains:
                    gains[label] = weight - degree * totals[label] / whole
                elif other != node:
                    gains[label] += weight
            labels[node] = max(gains, key=gains.__getitem__)
            totals[labels[node]] += degree
        if labels == before:
            break
    return compact(np.array(labels))
