"""What a document is compared by: its weighted terms, its marks and its day."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.documents import Document, Element
from casetrace_models.features import terms
from casetrace_models.features.extractor import Features, collector_paused
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.features.marks import Kind, key_of, mark_key, marks_of, name_marks
from casetrace_models.features.text import Text, copy_key
from casetrace_models.features.vectors import STEPS, pack, unpack
from casetrace_models.text.frequency import frequency
from casetrace_models.text.tokenizer import Memo
from casetrace_models.text.vocabulary import Vocabulary

PAIR_MARK = "~"
"""Starts a pair of characters, which no word does."""
NO_DAY = 0
USUAL_LENGTH = 20
_MOST_TERMS = 100  # words, and as many pairs
_MOST_ELEMENTS = 30
_NAME_WEIGHT = 1.5
_COINED_WEIGHT = 1.2
_WORD_PAIR_WEIGHT = 0.7  # such a pair mostly repeats a word of the text
_COMMONNESS_DISCOUNT = 0.2
_RARE = 100  # in the dictionary
_BLOCK = 5000


@dataclass(frozen=True, slots=True)
class Signature:
    """A document's weighted words and character pairs. No other document of a batch changes it.

    Documents share a `copy_key` if they differ only in punctuation, links, mentions, script,
    boilerplate, the tail of a long text, or the title over one.
    """

    terms: Mapping[str, float]
    elements: tuple[Element, ...]
    copy_key: str
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of some elements
    region: tuple[str, ...] = ()  # where it happened, from the top down
    marks: tuple[str, ...] = ()
    day: int | None = None
    length: int = USUAL_LENGTH  # in words, up to those that it keeps

    @classmethod
    def of(
        cls,
        documents: Iterable[str | Document],
        stop_words: Iterable[str] = (),
        user_words: Iterable[str] = (),
        *,
        lexicon: Lexicon | None = None,
    ) -> list[Self]:
        """Without a run's `lexicon`, each is what its document says alone."""
        return cls.of_features(Features.of(documents, stop_words, user_words), lexicon or Lexicon())

    @classmethod
    def of_features(cls, features: Sequence[Features], lexicon: Lexicon) -> list[Self]:
        signatures = cls.of_texts(lexicon.texts(features))
        return [
            cls({}, (), each.digest) if each.digest else signature
            for each, signature in zip(features, signatures, strict=True)
        ]

    @classmethod
    def of_texts(cls, texts: Sequence[Text]) -> list[Self]:
        signatures = []
        for block in _blocks(texts):
            vectors = (each.vectors(len(block)) for each in (_words(block), _pairs(block)))
            for text, words, pairs in zip(block, *vectors, strict=True):
                key, elements = copy_key(text.title, text.body), text.elements[:_MOST_ELEMENTS]
                rest = text.aliases, text.region, marks_of(text), text.day, _length(text)
                signatures.append(
                    cls(words | pairs, tuple(elements), key, *rest) if words else cls({}, (), key)
                )
        return signatures

    @property
    def is_silent(self) -> bool:
        return not self.terms

    def to_bytes(self) -> bytes:
        values: list[object] = [
            pack(self.terms),
            self.elements,
            self.copy_key,
            self.aliases,
            self.region,
        ]
        values += [self.marks, self.day, self.length]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        packed, listed, key, *rest = json.loads(stored)
        vector, elements = unpack(packed), tuple(map(Element._make, listed))
        if not rest[2:]:  # 0.1.0 wrote no more
            return cls(vector, elements, key, marks=tuple(sorted(name_marks(elements))))
        aliases, region, marks, day, length = rest
        others = {name: tuple(each) for name, each in aliases.items()}
        return cls(vector, elements, key, others, tuple(region), tuple(marks), day, length)


class Keyed(NamedTuple):
    """A matrix (documents, terms or marks), and the key of each column in rising order."""

    matrix: csr_array
    keys: Ints

    @classmethod
    def of(cls, rows: Ints, keys: Ints, values: Floats, n_rows: int) -> Self:
        distinct, columns = np.unique(keys, return_inverse=True)
        cells = rows.astype(np.int32), columns.astype(np.int32)
        return cls(csr_array((values, cells), (n_rows, len(distinct)), np.float32), distinct)

    @classmethod
    def of_lists(cls, keys: Sequence[Sequence[int]], values: Iterable[float] | None = None) -> Self:
        """`values` lie end to end. Without them, each is 1."""
        rows = np.repeat(np.arange(len(keys)), list(map(len, keys)))
        flat = np.fromiter(chain.from_iterable(keys), np.int64, len(rows))
        data = np.ones(len(rows)) if values is None else np.fromiter(values, float, len(rows))
        return cls.of(rows, flat, data, len(keys))


class SignatureTable(NamedTuple):
    """Many signatures as arrays, a row each."""

    terms: Keyed
    marks: Keyed
    days: Ints
    lengths: Ints

    @classmethod
    def of(cls, signatures: Sequence[Signature]) -> Self:
        keys = [list(map(TERM_KEYS.__getitem__, each.terms)) for each in signatures]
        values = chain.from_iterable(each.terms.values() for each in signatures)
        marks, lengths = [each.marks for each in signatures], [each.length for each in signatures]
        days = [each.day for each in signatures]
        return cls._with(Keyed.of_lists(keys, values), marks, days, lengths)

    @classmethod
    @collector_paused()
    def of_texts(cls, texts: Sequence[Text]) -> Self:
        """The same as of their signatures, without a dictionary for each."""
        cells, done = [], 0
        for block in _blocks(texts):
            for found in (_words(block), _pairs(block)):
                keys = np.fromiter(map(TERM_KEYS.__getitem__, found.terms), np.int64)
                cells.append((found.rows + done, keys[found.numbers], found.values))
            done += len(block)
        rows, keys, values = map(np.concatenate, zip(*cells, strict=True))
        marks, lengths = list(map(marks_of, texts)), list(map(_length, texts))
        days = [text.day for text in texts]
        return cls._with(Keyed.of(rows, keys, values, len(texts)), marks, days, lengths)

    def take(self, rows: Ints) -> Self:
        terms, marks = (Keyed(each.matrix[rows], each.keys) for each in (self.terms, self.marks))
        return type(self)(terms, marks, self.days[rows], self.lengths[rows])

    @classmethod
    def _with(
        cls, terms: Keyed, marks: list[tuple[str, ...]], days: list[int | None], lengths: list[int]
    ) -> Self:
        keyed = Keyed.of_lists([list(map(MARK_KEYS.__getitem__, each)) for each in marks])
        dated = np.array([day or NO_DAY for day in days], np.int64)
        return cls(terms, keyed, dated, np.array(lengths, np.int64))


class _Found(NamedTuple):
    """Texts' heaviest terms of one kind: for each, its text, its number and its weight."""

    rows: Ints
    numbers: Ints
    values: Floats
    terms: list[str]  # by number

    def vectors(self, n_texts: int) -> Iterator[dict[str, float]]:
        spelled = list(map(self.terms.__getitem__, self.numbers.tolist()))
        values = self.values.tolist()
        for start, end in pairwise(np.searchsorted(self.rows, np.arange(n_texts + 1)).tolist()):
            yield dict(zip(spelled[start:end], values[start:end], strict=True))


def _blocks(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    return (texts[at : at + _BLOCK] for at in range(0, len(texts), _BLOCK))


def _length(text: Text) -> int:
    return min(len(text.words), _MOST_TERMS)


def _words(texts: Sequence[Text]) -> _Found:
    words = [terms.leading_words(text) for text in texts]
    vocabulary = Vocabulary.learn(words)
    numbers, rows = vocabulary.encode(words)
    cells, weights = _summed(rows, numbers, terms.word_weights(texts, rows))
    named, named_rows = vocabulary.encode(list(map(terms.telling_names, texts)))
    weights[np.isin(cells, _cells(named_rows, named))] *= _NAME_WEIGHT
    return _heaviest(cells, weights, vocabulary.terms, 1 - terms.PAIR_SHARE)


def _pairs(texts: Sequence[Text]) -> _Found:
    codes, rows, weights = terms.character_pairs(texts)
    distinct, numbers = np.unique(codes, return_inverse=True)
    spelled = [PAIR_MARK + terms.spell_pair(code) for code in distinct.tolist()]
    return _heaviest(*_summed(rows, numbers, weights), spelled, terms.PAIR_SHARE)


def _cells(rows: Ints, numbers: Ints) -> Ints:
    """One number for a text and a term."""
    return rows.astype(np.int64) << 32 | numbers


def _summed(rows: Ints, numbers: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each text's distinct terms in the order of their first use, which then settles ties."""
    cells, firsts, places = np.unique(_cells(rows, numbers), return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return cells[order], terms.saturate(np.bincount(places, weights).astype(float))[order]


def _heaviest(cells: Ints, weights: Floats, spelled: list[str], square: float) -> _Found:
    """Each text's weights have this squared length, and are rounded as they would be stored."""
    rows, numbers = cells >> 32, cells & 0xFFFFFFFF
    weights = weights * np.fromiter(map(_PRIORS.__getitem__, spelled), float)[numbers]
    order = np.lexsort((-weights, rows))
    order = order[np.arange(len(rows)) - np.searchsorted(rows[order], rows[order]) < _MOST_TERMS]
    rows, weights = rows[order], weights[order]
    scaled = weights * np.sqrt(square / np.bincount(rows, weights**2)[rows])
    return _Found(rows, numbers[order], np.rint(scaled * STEPS).clip(min=1) / STEPS, spelled)


def _prior(term: str) -> float:
    """What a term weighs before any corpus is seen. A small corpus cannot tell what is common."""
    is_pair = term.startswith(PAIR_MARK)
    count = frequency(term.removeprefix(PAIR_MARK))
    if not count:
        return 1 if is_pair or count is None else _COINED_WEIGHT
    discounted = 1 / (1 + _COMMONNESS_DISCOUNT * math.log1p(count / _RARE))
    return discounted * _WORD_PAIR_WEIGHT if is_pair else discounted


def _term_key(term: str) -> int:
    count = frequency(term.removeprefix(PAIR_MARK))
    return key_of(term, Kind.RARE_TERM if count is not None and count < _RARE else Kind.TERM)


_PRIORS = Memo(_prior)
TERM_KEYS = Memo(_term_key)
MARK_KEYS = Memo(mark_key)
