"""Numbers terms, and turns lists of them into arrays."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Ints

PADDING = -1


def stable_hash(term: str) -> int:
    """Unlike `hash`, the same in every process."""
    return zlib.crc32(term.encode())


def stable_hashes(terms: Iterable[str]) -> Iterator[int]:
    """`stable_hash` of each, with no Python call per term."""
    return map(zlib.crc32, map(str.encode, terms))


class Vocabulary:
    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = list(terms)
        self._numbers = {term: number for number, term in enumerate(self.terms)}

    @classmethod
    def learn(
        cls, texts: Iterable[Iterable[str]], *, min_count: int = 1, max_size: int | None = None
    ) -> Self:
        """The terms seen `min_count` times, commonest first; all of them if none is that common."""
        ranked = Counter(chain.from_iterable(texts)).most_common(max_size)
        return cls([term for term, count in ranked if count >= min_count] or dict(ranked))

    def __len__(self) -> int:
        return len(self.terms)

    def encode(self, texts: Sequence[Sequence[str]]) -> tuple[Ints, Ints]:
        """All texts' term numbers end to end (`PADDING` if unknown), and each one's text."""
        lengths = [len(text) for text in texts]
        numbers = map(self._numbers.get, chain.from_iterable(texts), repeat(PADDING))
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        return np.fromiter(numbers, np.int32, len(rows)), rows

    def counts(self, texts: Sequence[Sequence[str]]) -> csr_array:
        """The (texts, terms) bag of words."""
        numbers, rows = self.encode(texts)
        known = numbers != PADDING
        ones = np.ones(known.sum(), np.float32)
        return csr_array((ones, (rows[known], numbers[known])), shape=(len(texts), len(self)))

    def rarities(self, texts: Sequence[Sequence[str]]) -> csr_array:
        """(texts, terms): each term that a text holds, by its IDF among these texts."""
        present = self.counts(texts).sign()
        present.data *= np.log1p(len(texts) / present.sum(axis=0)[present.indices])
        return present

    def sequences(self, texts: Sequence[Sequence[str]], length: int) -> Ints:
        """Each text's first known terms, (texts, at most `length`), padded at the end."""
        numbers, rows = self.encode(texts)
        numbers, rows = numbers[numbers != PADDING], rows[numbers != PADDING]
        positions = np.arange(len(rows)) - np.searchsorted(rows, rows)
        width = min(length, int(positions.max(initial=0)) + 1)
        sequences = np.full((len(texts), width), PADDING, np.int32)
        fits = positions < width
        sequences[rows[fits], positions[fits]] = numbers[fits]
        return sequences
