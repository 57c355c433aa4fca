"""The neighbour search for a GPU: each block of queries against every text, in dense tiles."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import nn

from casetrace_models.core.arrays import row_numbers

_TILE_CELLS = 1 << 27  # 512 MB, of which two are held at once


def search_on(device: str, queries: csr_array, index: csr_array, count: int) -> csr_array:
    """(queries, texts): each query's `count` highest similarities. `index` is (terms, texts)."""
    n_terms, n_texts = index.shape
    texts = index.T.tocsr()
    terms = torch.tensor(texts.indices, dtype=torch.int64, device=device)
    starts = torch.tensor(texts.indptr[:-1], dtype=torch.int64, device=device)
    weights = torch.tensor(texts.data, dtype=torch.float32, device=device)
    block_size = max(_TILE_CELLS // max(n_terms, n_texts), 1)
    found = []
    for start in range(0, queries.shape[0], block_size):
        block = queries[start : start + block_size]
        tile = weights.new_zeros(n_terms, block.shape[0])
        cells = torch.tensor(np.stack([block.indices, row_numbers(block)]), device=device).long()
        tile[cells[0], cells[1]] = torch.tensor(block.data).to(tile)
        similarities = nn.functional.embedding_bag(
            terms, tile, starts, mode="sum", per_sample_weights=weights
        )
        best = similarities.T.topk(min(count, n_texts))
        values, columns = best.values.cpu().numpy(), best.indices.int().cpu().numpy()
        row_starts = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
        found.append(
            csr_array((values.ravel(), columns.ravel(), row_starts), (len(values), n_texts))
        )
    nearest = vstack(found, format="csr")
    nearest.eliminate_zeros()
    return nearest
