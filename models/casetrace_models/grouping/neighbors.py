"""Each text's nearest texts, in time that grows with the corpus and not with its square."""

from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from casetrace_models.core.arrays import largest_per_row, row_numbers
from casetrace_models.core.devices import usable_cores

FAINTEST_TERM = 0.04
FAINTEST_GROUP_TERM = 0.02  # a group has more terms, and lighter ones
TEXTS_PER_TERM = 1000


def search(queries: csr_array, index: csr_array, count: int, device: str = "cpu") -> csr_array:
    """(queries, texts): each query's `count` highest similarities."""
    if not index.nnz or not queries.nnz:
        return csr_array((queries.shape[0], index.shape[1]), dtype=queries.dtype)
    if device != "cpu":
        from casetrace_models.grouping.device_search import search_on

        return search_on(device, queries, index, count)
    left, right = csr_matrix(queries), csr_matrix(index)
    found = sp_matmul_topn(left, right, count, n_threads=usable_cores())
    return csr_array(found)


def search_rows(
    queries: csr_array,
    vectors: csr_array,
    count: int,
    faintest: float = FAINTEST_GROUP_TERM,
    texts_per_term: int = TEXTS_PER_TERM,
    device: str = "cpu",
) -> csr_array:
    """(queries, vectors). A term leads only to the `texts_per_term` in which it weighs most."""
    index = largest_per_row(_strong(vectors, faintest).T.tocsr(), texts_per_term)
    return search(_strong(queries, faintest), index, count, device)


def nearest_neighbors(
    vectors: csr_array,
    count: int,
    faintest: float = FAINTEST_TERM,
    texts_per_term: int = TEXTS_PER_TERM,
    device: str = "cpu",
) -> csr_array:
    """(texts, texts): the similarity of each text to its `count` nearest others."""
    found = search_rows(vectors, vectors, count + 1, faintest, texts_per_term, device)
    found.data[found.indices == row_numbers(found)] = 0
    found.eliminate_zeros()
    return largest_per_row(found, count)


def _strong(vectors: csr_array, faintest: float) -> csr_array:
    strong = vectors.copy()
    strong.data[strong.data < faintest] = 0
    strong.eliminate_zeros()
    return strong
