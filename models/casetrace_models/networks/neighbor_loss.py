"""Draws a text near those that a short walk over its links reaches, and off its look-alikes."""

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from torch import Tensor, nn

from casetrace_models.core.arrays import Ints
from casetrace_models.grouping.graph import Links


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


class Contrast:
    """InfoNCE over cosines: each of B texts picks its own among B partners, and the reverse.

    Some of the texts' look-alikes of other cases stand among the partners, as hard negatives.
    """

    def __init__(self, links: Links, seed: int, longest_walk: int, temperature: float) -> None:
        self._same, self._different = Walker(links.same, seed), Walker(links.different, seed)
        self._longest_walk, self._temperature = longest_walk, temperature

    def batch(self, rows: Tensor) -> Tensor:
        """The B texts, then their partners, then the hard negatives of the first half."""
        texts = rows.numpy()
        partners, first = self._same(texts, self._longest_walk), texts[: len(texts) // 2]
        negatives = self._different(first, 1)
        return torch.tensor(np.r_[texts, partners, negatives[negatives != first]])

    def loss(self, codes: Tensor, n_texts: int) -> Tensor:
        """`codes` are those of a `batch`."""
        codes = nn.functional.normalize(codes)
        logits = codes[:n_texts] @ codes[n_texts:].T / self._temperature
        own = torch.arange(n_texts, device=codes.device)
        back = nn.functional.cross_entropy(logits[:, :n_texts].T, own)
        return (nn.functional.cross_entropy(logits, own) + back) / 2
