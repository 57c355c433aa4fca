"""Small, pure groups of texts: Infomap communities of the neighbour graph."""

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Ints, compact, row_numbers, separate_alone

WEAKEST_LINK = 0.28
WEAKEST_SHARE_OF_BEST = 0.8


def strong_links(neighbors: csr_array) -> csr_array:
    """Undirected links. A fixed number of neighbours alone would glue tiny cases together."""
    best = neighbors.max(axis=1).toarray()[row_numbers(neighbors)]
    links = neighbors.power(3)
    links.data[neighbors.data < np.maximum(WEAKEST_LINK, WEAKEST_SHARE_OF_BEST * best)] = 0
    return csr_array(links + links.T)


def find_communities(links: csr_array, seed: int) -> Ints:
    """Each text's community. A text without links is one by itself."""
    from infomap import Infomap

    labels = np.full(links.shape[0], -1)
    rows = row_numbers(links)
    once = rows < links.indices
    if once.any():
        infomap = Infomap(two_level=True, silent=True, seed=seed % (2**31 - 1) + 1)
        infomap.add_links(np.column_stack([rows[once], links.indices[once], links.data[once]]))
        modules = infomap.run().modules()
        labels[list(modules)] = list(modules.values())
    return compact(separate_alone(labels))
