"""Groups of documents as arrays, a row each: the form in which evidence is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import (
    Floats,
    Ints,
    is_among_largest,
    largest_per_row,
    membership,
    scale_columns,
    sums,
    unit,
    unit_rows,
)
from casetrace_models.core.storage import State
from casetrace_models.features.marks import KIND_BITS, Kind
from casetrace_models.features.signature import NO_DAY, Keyed, SignatureTable
from casetrace_models.features.weights import WEIGHTING, TermWeights, holders

GROUP_TERMS = 250
GROUP_MARKS = 150
FLATTENING = 0.6  # a power below 1, so that no single word carries a match
KEY_BITS = 32 + KIND_BITS


class Bags(NamedTuple):
    """Each group's terms, marks or days, end to end and in the order of their keys."""

    sizes: Ints  # by group; the rest is by entry
    keys: Ints
    weights: Floats  # summed over the group's documents
    counts: Floats  # of the group's documents that have it
    holders: Floats  # the same in the corpus

    @property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def entries(self, groups: Ints) -> tuple[Ints, Ints]:
        """For each entry of these groups: its group's place among them, and its own position."""
        sizes, starts = self.sizes[groups], (np.cumsum(self.sizes) - self.sizes)[groups]
        places = np.repeat(np.arange(len(groups)), sizes)
        return places, np.arange(len(places)) + (starts - np.cumsum(sizes) + sizes)[places]

    def take(self, groups: Ints) -> "Bags":
        positions = self.entries(groups)[1]
        values = (each[positions] for each in (self.weights, self.counts, self.holders))
        return Bags(self.sizes[groups], self.keys[positions], *values)

    def joined(self, most: int) -> "Bags":
        """Of one group that is all of these, with its `most` heaviest entries."""
        keys, firsts, places = np.unique(self.keys, return_index=True, return_inverse=True)
        weights, counts = (np.bincount(places, each) for each in (self.weights, self.counts))
        kept = np.sort(np.argsort(-weights, kind="stable")[:most])
        values = (each[kept].astype(np.float32) for each in (weights, counts, self.holders[firsts]))
        return Bags(np.array([len(kept)]), keys[kept], *values)


class TermShapes(NamedTuple):
    """What evidence needs of the terms, worked out once for all of a group's pairs."""

    unit: Floats  # by entry: the weights at length 1
    flat: Floats  # the same, flattened
    shares: Floats  # of the group's documents that have it
    keys: Floats  # high if few others have it too; a group's sum to 1
    best_key: Floats  # by group: the highest of those, before they were scaled
    top: Floats  # its heaviest term's weight
    own: Floats  # how much of it is in terms that the rest of the corpus lacks
    cohesion: Floats  # about the mean cosine between its documents


class MarkShapes(NamedTuple):
    strengths: Floats  # by entry: its weight times the share of the group that has it
    squares: Floats  # by group and kind, as is the next
    strongest: Floats


@dataclass(frozen=True)
class Groups:
    terms: Bags
    marks: Bags
    days: Bags
    sizes: Floats
    log_lengths: Floats  # the mean over its documents, in words
    # These two are only for groups that `Weighted` has just summed.
    codes: Floats | None = None  # of length 1
    term_columns: Ints | None = None  # by entry, in the documents' matrix

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def stack(cls, parts: Sequence["Groups"]) -> "Groups":
        """Without their codes."""
        columns = zip(*((each.terms, each.marks, each.days) for each in parts), strict=True)
        terms, marks, days = (
            Bags(*map(np.concatenate, zip(*bags, strict=True))) for bags in columns
        )
        sizes = np.concatenate([each.sizes for each in parts])
        return cls(terms, marks, days, sizes, np.concatenate([each.log_lengths for each in parts]))

    def take(self, rows: Ints) -> "Groups":
        """Without their codes."""
        terms, marks, days = (each.take(rows) for each in (self.terms, self.marks, self.days))
        return Groups(terms, marks, days, self.sizes[rows], self.log_lengths[rows])

    def joined(self) -> "Groups":
        """One group that is all of these."""
        return Groups(
            self.terms.joined(GROUP_TERMS),
            self.marks.joined(GROUP_MARKS),
            self.days.joined(len(self.days.keys)),
            self.sizes.sum(keepdims=True),
            np.average(self.log_lengths, weights=self.sizes, keepdims=True),
        )

    def words(self, most: int) -> list[dict[int, float]]:
        """Each group's heaviest terms by key, for an `InvertedIndex`."""
        order = np.lexsort((-self.term_shapes.flat, self.terms.rows))
        keys, weights = self.terms.keys[order].tolist(), self.term_shapes.flat[order].tolist()
        spans = pairwise([0, *np.cumsum(self.terms.sizes).tolist()])
        kept = (slice(start, min(end, start + most)) for start, end in spans)
        return [dict(zip(keys[span], weights[span], strict=True)) for span in kept]

    @cached_property
    def term_shapes(self) -> TermShapes:
        terms, rows, n = self.terms, self.terms.rows, self.sizes
        squares = np.bincount(rows, terms.weights**2, len(n)).clip(min=1e-9)
        scaled, flat = terms.weights / np.sqrt(squares)[rows], terms.weights**FLATTENING
        flat = flat / np.sqrt(np.bincount(rows, flat**2, len(n)))[rows]
        shares = (terms.counts / n[rows]).clip(max=1)
        exclusive = (terms.counts / terms.holders).clip(max=1)
        keys, (top, best_key) = shares * exclusive, np.zeros((2, len(n)))
        np.maximum.at(top, rows, scaled)
        np.maximum.at(best_key, rows, keys)
        keys = keys**2 / sums(rows, keys**2, len(n)).clip(min=1e-9)[rows]
        own = sums(rows, scaled**2 * exclusive, len(n))
        # A document's kept terms have a squared length of about 0.8.
        cohesion = ((squares - 0.8 * n) / (n * (n - 1)).clip(min=1)).clip(0, 1) * (n > 1)
        scaled, flat, shares, keys = np.array([scaled, flat, shares, keys], np.float32)
        return TermShapes(scaled, flat, shares, keys, best_key, top, own, cohesion)

    @cached_property
    def mark_shapes(self) -> MarkShapes:
        rows = self.marks.rows
        strengths, cells = self.marks.weights / self.sizes[rows], by_kind(rows, self.marks.keys)
        strongest = np.zeros(len(self) * len(Kind))
        np.maximum.at(strongest, cells, strengths)
        squares = sums(cells, strengths**2, len(strongest))
        return MarkShapes(
            strengths, *(each.reshape(-1, len(Kind)) for each in (squares, strongest))
        )

    def save(self, state: State) -> None:
        state.arrays |= {"groups.sizes": self.sizes, "groups.log_lengths": self.log_lengths}
        for name in ("terms", "marks", "days"):
            parts = getattr(self, name)._asdict().items()
            state.arrays |= {f"groups.{name}.{part}": values for part, values in parts}

    @classmethod
    def load(cls, state: State) -> Self:
        terms, marks, days = (
            Bags(*(state.arrays[f"groups.{name}.{part}"] for part in Bags._fields))
            for name in ("terms", "marks", "days")
        )
        sizes, log_lengths = state.arrays["groups.sizes"], state.arrays["groups.log_lengths"]
        return cls(terms, marks, days, sizes, log_lengths)


def by_kind(rows: Ints, keys: Ints) -> Ints:
    """Each entry's cell in a table (rows, kinds)."""
    return rows << KIND_BITS | keys & len(Kind) - 1


@dataclass(frozen=True)
class Weighted:
    """Documents with their weights applied, ready to be summed into groups."""

    terms: Keyed
    marks: Keyed
    days: Keyed
    term_holders: Floats
    log_lengths: Floats
    codes: Floats | None = None

    def __len__(self) -> int:
        return len(self.log_lengths)

    @classmethod
    def of(
        cls,
        table: SignatureTable,
        vectors: csr_array,
        mark_weights: Floats,
        term_holders: Floats | None = None,
    ) -> Self:
        """Without `term_holders`, the table is the whole corpus."""
        dated = np.flatnonzero(table.days != NO_DAY)
        if term_holders is None:
            term_holders = holders(table.terms.matrix).astype(np.float32)
        return cls(
            Keyed(vectors, table.terms.keys),
            Keyed(scale_columns(table.marks.matrix, mark_weights), table.marks.keys),
            Keyed.of(dated, table.days[dated], np.ones(len(dated)), len(table.days)),
            term_holders,
            np.log1p(table.lengths),
        )

    @classmethod
    def by(cls, table: SignatureTable, weights: TermWeights) -> Self:
        terms, marks = table.terms.keys, table.marks.keys
        vectors = term_vectors(table.terms.matrix, weights.of_terms(terms))
        return cls.of(table, vectors, weights.of_marks(marks), weights.holders(terms))

    def with_codes(self, codes: Floats) -> Self:
        return replace(self, codes=unit(codes))

    def groups(self, labels: Ints) -> Groups:
        """A row for each label. A document left alone is in none."""
        members = membership(labels)
        sizes = members.sum(axis=1).astype(float)
        terms, columns = _summed(members, self.terms, GROUP_TERMS)
        return Groups(
            terms._replace(holders=self.term_holders[columns]),
            _summed(members, self.marks, GROUP_MARKS)[0],
            _summed(members, self.days, len(self.days.keys))[0],
            sizes,
            members @ self.log_lengths / sizes.clip(min=1),
            None if self.codes is None else unit(members @ self.codes),
            columns,
        )

    def flat_vectors(self, groups: Groups) -> csr_array:
        """(groups, terms), for finding the pairs that are worth scoring."""
        starts = np.r_[0, np.cumsum(groups.terms.sizes)].astype(np.int32)
        shape = len(groups), len(self.terms.keys)
        return csr_array((groups.term_shapes.flat, groups.term_columns, starts), shape)


def term_vectors(terms: csr_array, weights: Floats) -> csr_array:
    """Each document's heaviest terms, of a vector of length 1."""
    return largest_per_row(unit_rows(scale_columns(terms, weights)), WEIGHTING.terms)


def _summed(members: csr_array, keyed: Keyed, most: int) -> tuple[Bags, Ints]:
    """The bags, and each entry's column."""
    # One product gives both sums: the weights are its real part, the counts its imaginary one.
    both = csr_array(keyed.matrix, dtype=np.complex64, copy=True)
    both.data += 1j
    summed = members @ both
    summed.data[~is_among_largest(summed.real, most)] = 0
    summed.eliminate_zeros()
    summed.sort_indices()
    weights, counts = summed.data.real.copy(), summed.data.imag.copy()
    keys = keyed.keys[summed.indices]
    return Bags(np.diff(summed.indptr), keys, weights, counts, counts), summed.indices
