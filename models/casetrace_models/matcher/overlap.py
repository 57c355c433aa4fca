"""What two texts share word for word. Unlike the encoder, this holds for names never seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from casetrace_models.core.arrays import Floats, Ints, largest_per_row, membership, row_numbers
from casetrace_models.core.documents import Element
from casetrace_models.core.storage import State
from casetrace_models.features.extractor import extractor
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.features.release_0_1 import OldReader
from casetrace_models.features.text import Text
from casetrace_models.matcher.reading import Reading
from casetrace_models.text.vocabulary import stable_hash

KINDS = ("unit", "pair of units", "word", "element")
UNIT, UNIT_PAIR, WORD = map(KINDS.index, ("unit", "pair of units", "word"))
N_FEATURES = 5 * len(KINDS)
_KIND_BITS = 27  # a term's column is its kind, then this many bits of its hash
_TERMS_OF_A_CENTER = 5000
_BLOCK = 1000  # texts read at once
_N_COLUMNS = len(KINDS) << _KIND_BITS


class Terms(NamedTuple):
    """Texts as weighted terms. The mean of some rows stands for their centre."""

    directions: csr_array  # (texts, columns); the terms of each kind have length 1
    masses: Floats  # (texts, kinds): the squared lengths that they had

    def take(self, rows: Ints) -> "Terms":
        return Terms(self.directions[rows], self.masses[rows])

    def means(self, shares: csr_array) -> "Terms":
        """`shares` (centres, texts) has rows that sum to 1."""
        columns, compact = compact_columns(self.directions)
        kept = largest_per_row(shares @ compact, _TERMS_OF_A_CENTER)
        parts = kept.data, columns[kept.indices], kept.indptr
        return Terms(csr_array(parts, shape=(shares.shape[0], _N_COLUMNS)), shares @ self.masses)


@dataclass(frozen=True)
class Rarity:
    """How few groups of matching texts use each term.

    The group that uses it most is left out. A case's own names then count as unheard of, just as
    those of a new case will, and what is learned about the one holds for the other.
    """

    columns: Ints  # sorted; of the terms that two texts or more have
    weights: Floats  # one more than columns: the last is for every other term

    @classmethod
    def learn(cls, present: csr_array, groups: Ints) -> Self:
        columns, compact = compact_columns(present)
        members = membership(groups)
        shares = (members @ compact).tocoo()
        shares.data /= members.sum(axis=1)[shares.row]
        spread = shares.sum(axis=0) - shares.max(axis=0).toarray()
        kept = compact.sum(axis=0) > 1
        weights = np.log((members.shape[0] + 1) / (np.append(spread[kept], 0) + 0.1))
        return cls(columns[kept], (weights / weights[-1]).astype(np.float32))

    def weigh(self, present: csr_array) -> Terms:
        weights, directions = self.weights[self._places(present)], present.copy()
        masses = _sums_by_kind(present, np.square(weights))
        lengths = np.sqrt(masses[row_numbers(present), present.indices >> _KIND_BITS])
        directions.data = (weights / lengths).astype(np.float32)
        return Terms(directions, masses)

    def novelty(self, terms: Terms) -> Floats:
        """For each text, the share of its words, by weight, that training did not have."""
        is_new = self._places(terms.directions) < 0
        return _sums_by_kind(terms.directions, np.square(terms.directions.data) * is_new)[:, WORD]

    def _places(self, terms: csr_array) -> Ints:
        places = np.searchsorted(self.columns, terms.indices)
        return np.where(np.append(self.columns, -1)[places] == terms.indices, places, -1)

    def save(self, state: State) -> None:
        state.arrays |= {"rarity.columns": self.columns, "rarity.weights": self.weights}

    @classmethod
    def load(cls, state: State) -> Self:
        return cls(state.arrays["rarity.columns"], state.arrays["rarity.weights"])


def find_terms(
    readings: Sequence[Reading], texts: Iterable[Text] | None = None, *, as_in_0_1: bool = False
) -> csr_array:
    """(texts, columns), with a 1 for each term that a text holds.

    `texts` are the readings' `analyzed` ones, if the caller has those already.
    """
    found: Iterable[tuple[list[str], list[Element]]]
    if as_in_0_1:
        found = map(OldReader(), (reading.text for reading in readings))
    else:
        found = ((text.words, text.elements) for text in texts or analyzed(readings))
    mask = (1 << _KIND_BITS) - 1
    columns: list[int] = []
    starts = [0]
    for reading, (words, elements) in zip(readings, found, strict=True):
        for kind, terms in enumerate(_terms(reading, words, elements)):
            columns += sorted({kind << _KIND_BITS | stable_hash(term) & mask for term in terms})
        starts.append(len(columns))
    places = np.array(columns, np.int32), np.array(starts, np.int32)
    return csr_array(
        (np.ones(len(columns), np.float32), *places), shape=(len(readings), _N_COLUMNS)
    )


def analyzed(readings: Sequence[Reading]) -> Iterator[Text]:
    """With their words and elements."""
    lexicon = Lexicon()  # a matcher scores texts of any corpus
    for at in range(0, len(readings), _BLOCK):
        features = extractor()([("", reading.text) for reading in readings[at : at + _BLOCK]])
        yield from lexicon.texts(features)


def _terms(reading: Reading, words: list[str], elements: list[Element]) -> Iterator[list[str]]:
    units = [unit for unit in reading.units if unit.isalnum()] or reading.units
    yield units
    yield [f"{first} {second}" for first, second in pairwise(units)]
    yield words
    yield [element.text for element in elements]


def cosines(a: Terms, b: Terms) -> Floats:
    """(pairs, kinds), between each row of `a` and the same row of `b`."""
    shared = csr_array(a.directions.multiply(b.directions))
    return _sums_by_kind(shared, shared.data)


def cosines_to_all(texts: Terms, centers: Terms) -> Floats:
    """(texts, centres, kinds)."""
    columns, compact = compact_columns(vstack([texts.directions, centers.directions], "csr"))
    left, right = compact[: len(texts.masses)].tocsc(), compact[len(texts.masses) :].T.tocsr()
    edges = np.searchsorted(columns >> _KIND_BITS, np.arange(len(KINDS) + 1))
    return np.dstack([(left[:, a:b] @ right[a:b]).toarray() for a, b in pairwise(edges)])


def pair_overlap(a: Terms, b: Terms) -> Floats:
    return overlap_features(cosines(a, b), a.masses, b.masses)


def overlap_features(cosine: Floats, masses_a: Floats, masses_b: Floats) -> Floats:
    """Three arrays (pairs, kinds) give (pairs, `N_FEATURES`), the same in either order."""
    less, more = np.minimum(masses_a, masses_b), np.maximum(masses_a, masses_b)
    shared = np.minimum(cosine * np.sqrt(less * more), less)
    amounts = np.log1p([shared, less - shared, more - shared])
    return np.hstack([3 * cosine, 3 * shared / less.clip(min=1e-6), *amounts]).astype(np.float32)


def compact_columns(matrix: csr_array) -> tuple[Ints, csr_array]:
    """The columns in use, and a matrix of only those. scipy's products allocate for every one."""
    columns, places = np.unique(matrix.indices, return_inverse=True)
    shape = (matrix.shape[0], max(len(columns), 1))
    return columns, csr_array((matrix.data, places.astype(np.int32), matrix.indptr), shape=shape)


def _sums_by_kind(matrix: csr_array, values: Floats) -> Floats:
    """(rows, kinds), of values that go with the matrix's stored ones."""
    cells = row_numbers(matrix).astype(np.int64) * len(KINDS) + (matrix.indices >> _KIND_BITS)
    sums = np.bincount(cells, values, matrix.shape[0] * len(KINDS))
    return np.asarray(sums, np.float64).reshape(-1, len(KINDS))
