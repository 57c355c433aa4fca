"""Finds thousands of phrases in many texts at once, knowing only their hashes.

An Aho-Corasick library would need the phrases themselves, and what a corpus learns is stored as
hashes, so that the names of deleted documents do not stay behind as text.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]  # not that of `arrays`, whose scipy would slow a helper's start
Hashes = NDArray[np.uint64]
Hit = tuple[int, int, int]  # a start, an end and the phrase's number

_BASE = 0x9E3779B97F4A7C15  # odd, and spreads a code point over all 64 bits
_MASK = 2**64 - 1
_SLOTS_PER_HASH = 32
_IS_PHRASE, _IS_OPENING = 1, 2
# By code point, for the scripts that put spaces between words. The last stands for all others.
_IS_SPACED_LETTER = np.array([*(chr(point).isalnum() for point in range(0x2000)), False])


class Hits(NamedTuple):
    """Every occurrence, also those that overlap: by text, then by start, the longest first.

    None cuts a word of a spaced script, as `musk` would cut `musket`.
    """

    rows: Ints
    starts: Ints
    ends: Ints
    numbers: Ints  # places in `Phrases.hashes`

    def by_text(self, n_texts: int) -> list[list[Hit]]:
        flat = list(zip(*(each.tolist() for each in self[1:]), strict=True))
        edges = np.searchsorted(self.rows, np.arange(n_texts + 1)).tolist()
        return [flat[edges[row] : edges[row + 1]] for row in range(n_texts)]


def phrase_hash(phrase: str) -> int:
    value = 0
    for character in phrase:
        value = (value + ord(character)) * _BASE & _MASK
    return value


class Phrases:
    """Each has two characters or more. `openings` are the hashes of all that they start with."""

    def __init__(self, hashes: Hashes, openings: Hashes) -> None:
        self.hashes, self.openings = hashes, openings
        self._order = np.argsort(hashes)
        self._sorted = hashes[self._order]
        # A slot for each hash's top bits rules out nearly every spot of a text at one look.
        bits = (_SLOTS_PER_HASH * (len(hashes) + len(openings)) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        self._slots = np.zeros(2**bits, np.uint8)
        self._slots[hashes >> self._shift] |= _IS_PHRASE
        self._slots[openings >> self._shift] |= _IS_OPENING

    @classmethod
    def of(cls, phrases: Collection[str]) -> Self:
        openings = {phrase[:end] for phrase in phrases for end in range(2, len(phrase))}
        return cls(_hashes(phrases), np.sort(_hashes(openings)))

    def find(self, texts: Sequence[str]) -> Hits:
        found: list[Ints] = [np.empty((3, 0), np.int64)]
        offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
        if len(self.hashes):
            joined = "\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass")
            found += self._matches(np.frombuffer(joined, np.uint32))
        starts, lengths, numbers = np.hstack(found)
        order = np.lexsort((-lengths, starts))
        rows = np.searchsorted(offsets, starts[order], "right") - 1
        starts = starts[order] - offsets[rows]
        return Hits(rows, starts, starts + lengths[order], numbers[order])

    def _matches(self, points: NDArray[np.uint32]) -> Iterable[Ints]:
        """Grows every spot by a character at a time, while some phrase may still start that way."""
        base = np.uint64(_BASE)
        is_letter = _IS_SPACED_LETTER.take(points, mode="clip")
        is_edge = np.r_[True, ~(is_letter[:-1] & is_letter[1:]), True]  # before each spot
        values = (points[:-1] * base + points[1:]) * base
        slots = self._slots_of(values) * is_edge[:-2]
        starts = np.flatnonzero(slots != 0)
        values, slots, length = values[starts], slots[starts], 2
        while len(starts):
            ends = np.flatnonzero((slots & _IS_PHRASE != 0) & is_edge[starts + length])
            places = np.searchsorted(self._sorted, values[ends]).clip(max=len(self._sorted) - 1)
            is_hit = self._sorted[places] == values[ends]
            hits = starts[ends[is_hit]]
            yield np.array([hits, np.full(len(hits), length), self._order[places[is_hit]]])
            goes_on = (slots & _IS_OPENING != 0) & (starts + length < len(points))
            starts = starts[goes_on]
            values = (values[goes_on] + points[starts + length]) * base
            slots, length = self._slots_of(values), length + 1

    def _slots_of(self, values: Hashes) -> NDArray[np.uint8]:
        return self._slots.take((values >> self._shift).view(np.int64))


def _hashes(phrases: Collection[str]) -> Hashes:
    return np.fromiter(map(phrase_hash, phrases), np.uint64, len(phrases))
