"""Draws a text near those that a short walk over the neighbour graph reaches from it."""

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from torch import Tensor, nn

from casetrace_models.core.arrays import Ints


class Walker:
    """Walks over weighted links (texts, texts). A text without links stays where it is."""

    def __init__(self, links: csr_array, seed: int) -> None:
        self._links = csr_array(links + 1e-6 * eye_array(links.shape[0]))
        self._running = np.r_[0, np.cumsum(self._links.data, dtype=np.float64)]
        self._random = np.random.default_rng(seed)

    def __call__(self, texts: Ints, longest: int) -> Ints:
        """Where each walk ends, after 1 to `longest` steps."""
        lengths = self._random.integers(1, longest + 1, len(texts))
        for step in range(longest):
            texts = np.where(step < lengths, self._step(texts), texts)
        return texts

    def _step(self, texts: Ints) -> Ints:
        first, end = self._links.indptr[texts], self._links.indptr[texts + 1]
        drawn = self._random.uniform(self._running[first], self._running[end])
        link = np.searchsorted(self._running, drawn, side="right") - 1
        return np.asarray(self._links.indices[link.clip(first, end - 1)])


def neighbor_loss(texts: Tensor, partners: Tensor, temperature: float) -> Tensor:
    """InfoNCE over cosines: each of B texts picks its own among B partners, and the reverse."""
    logits = nn.functional.normalize(texts) @ nn.functional.normalize(partners).T / temperature
    own = torch.arange(len(texts), device=texts.device)
    return (
        nn.functional.cross_entropy(logits, own) + nn.functional.cross_entropy(logits.T, own)
    ) / 2
