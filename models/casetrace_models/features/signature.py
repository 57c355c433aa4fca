"""A document's weighted terms, by which it is compared with cases between runs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.documents import Document, Element
from casetrace_models.features import terms
from casetrace_models.features.extractor import Features
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.features.text import Text, copy_key
from casetrace_models.features.vectors import STEPS, pack, unpack
from casetrace_models.text.vocabulary import Vocabulary

PAIR_MARK = "~"
"""Starts a pair of characters, which no word does."""
MOST_WORDS = 100
MOST_PAIRS = 100
MOST_ELEMENTS = 30
NAME_WEIGHT = 1.5  # more than in a run, where a term's neighbours also speak for it
_BLOCK = 1000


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
        signatures = []
        for at in range(0, len(features), _BLOCK):
            block = features[at : at + _BLOCK]
            texts = lexicon.texts(block)
            vectors = zip(block, texts, _word_vectors(texts), _pair_vectors(texts), strict=True)
            for each, text, words, pairs in vectors:
                key = each.digest or copy_key(text.title, text.body)
                elements = tuple(text.elements[:MOST_ELEMENTS])
                signatures.append(
                    cls(words | pairs, elements, key, text.aliases, text.region)
                    if words
                    else cls({}, (), key)
                )
        return signatures

    @property
    def is_silent(self) -> bool:
        return not self.terms

    def to_bytes(self) -> bytes:
        values = [pack(self.terms), self.elements, self.copy_key, self.aliases, self.region]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        vector, elements, key, *rest = json.loads(stored)
        aliases, region = rest or ({}, ())  # which 0.1.0 did not write
        others = {name: tuple(each) for name, each in aliases.items()}
        return cls(unpack(vector), tuple(map(Element._make, elements)), key, others, tuple(region))


def _word_vectors(texts: Sequence[Text]) -> Iterator[dict[str, float]]:
    words = [terms.leading_words(text) for text in texts]
    vocabulary = Vocabulary.learn(words)
    numbers, rows = vocabulary.encode(words)
    cells, weights = _summed(rows, numbers, terms.word_weights(texts, rows))
    named, named_rows = vocabulary.encode(list(map(terms.telling_names, texts)))
    weights[np.isin(cells, _cells(named_rows, named))] *= NAME_WEIGHT
    for kept, values in _heaviest(cells, weights, len(texts), MOST_WORDS, 1 - terms.PAIR_SHARE):
        yield dict(zip(map(vocabulary.terms.__getitem__, kept), values, strict=True))


def _pair_vectors(texts: Sequence[Text]) -> Iterator[dict[str, float]]:
    codes, rows, weights = terms.character_pairs(texts)
    distinct, numbers = np.unique(codes, return_inverse=True)
    spelled = [PAIR_MARK + terms.spell_pair(code) for code in distinct.tolist()]
    cells, weights = _summed(rows, numbers, weights)
    for kept, values in _heaviest(cells, weights, len(texts), MOST_PAIRS, terms.PAIR_SHARE):
        yield dict(zip(map(spelled.__getitem__, kept), values, strict=True))


def _cells(rows: Ints, numbers: Ints) -> Ints:
    """One number for a text and a term."""
    return rows.astype(np.int64) << 32 | numbers


def _summed(rows: Ints, numbers: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each text's distinct terms in the order of their first use, which then settles ties."""
    cells, firsts, places = np.unique(_cells(rows, numbers), return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return cells[order], terms.saturate(np.bincount(places, weights).astype(float))[order]


def _heaviest(
    cells: Ints, weights: Floats, n_texts: int, most: int, square: float
) -> Iterator[tuple[list[int], list[float]]]:
    """For each text its terms and their weights, of this squared length and rounded as stored."""
    order = np.lexsort((-weights, cells >> 32))
    rows = cells[order] >> 32
    order = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < most]
    rows, weights = cells[order] >> 32, weights[order]
    scaled = weights * np.sqrt(square / np.bincount(rows, weights**2)[rows])
    numbers, values = (
        (cells[order] & 0xFFFFFFFF).tolist(),
        (np.rint(scaled * STEPS) / STEPS).tolist(),
    )
    for start, end in pairwise(np.searchsorted(rows, np.arange(n_texts + 1)).tolist()):
        yield numbers[start:end], values[start:end]
