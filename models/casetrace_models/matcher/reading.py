"""Turns a text into the units that the encoder reads. No word is a stop word here: 不 matters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import rjieba
from numpy.typing import NDArray

from casetrace_models.core.arrays import Ints
from casetrace_models.matcher.params import MatcherParams
from casetrace_models.text.cleaning import HAN, clean, fold
from casetrace_models.text.vocabulary import PADDING, Vocabulary, stable_hash

BLANK = 0
"""The number of no unit at all. Its vector is zero."""
BUCKETS = 1024
"""Unknown units are hashed to this many numbers, so that two different ones differ."""

_MOST_UNITS = 50_000
_CHARACTERS_PER_UNIT = 8
_UNSPACED = f"{HAN}\u0e00-\u0eff\u3040-\u30ff"  # and Thai, Lao, kana
_UNIT = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+|\S")
_HAN_RUN_OR_UNIT = re.compile(f"([{HAN}]+)|({_UNIT.pattern})")


class Reading(NamedTuple):
    text: str  # cleaned, and cut after the last unit
    units: list[str]  # at least one


def read(text: str, params: MatcherParams) -> Reading:
    longest = params.max_length * _CHARACTERS_PER_UNIT
    # Markup can be most of a page, so only a text without any is cut before it is cleaned.
    text = text if "<" in text else text[: 2 * longest]
    # A text that is all link or markup is read as it stands.
    cleaned = (clean(text) or fold(text).strip() or "\ufffd")[:longest]
    lower = cleaned.lower()
    units = _UNIT.findall(lower) if params.unit == "character" else _words(lower)
    if len(units) > params.max_length:
        units, end = units[: params.max_length], 0
        for unit in units:
            end = lower.index(unit, end) + len(unit)
        cleaned = cleaned[:end]
    return Reading(cleaned, units)


def _words(text: str) -> list[str]:
    pieces = _HAN_RUN_OR_UNIT.findall(text)
    return [word for run, unit in pieces for word in (rjieba.cut(run) if run else [unit])]


@dataclass(frozen=True)
class Sequences:
    """Texts as unit numbers, end to end with no padding."""

    numbers: Ints
    starts: Ints  # one more than there are texts
    knows_a_unit: NDArray[np.bool_]  # whether any unit but punctuation is in the vocabulary

    @classmethod
    def of(cls, readings: Sequence[Reading], vocabulary: Vocabulary) -> Self:
        texts = [reading.units for reading in readings]
        numbers, rows = vocabulary.encode(texts)
        units = list(chain.from_iterable(texts))
        is_known = numbers != PADDING
        is_word = np.fromiter(map(str.isalpha, units), bool, len(units))
        numbers = numbers.astype(np.int64) + BUCKETS + 1
        unknown = np.flatnonzero(~is_known).tolist()
        numbers[unknown] = [1 + stable_hash(units[at]) % BUCKETS for at in unknown]
        starts = np.searchsorted(rows, np.arange(len(texts) + 1))
        return cls(numbers, starts, np.bincount(rows, is_known & is_word, len(texts)) > 0)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def windows(self, texts: Ints, width: int) -> tuple[Ints, Ints]:
        """Every unit of these texts with the next ones (units, width), and where each text begins.

        A window that passes the end of its own text is filled with `BLANK`.
        """
        lengths = self.starts[texts + 1] - self.starts[texts]
        begins = lengths.cumsum() - lengths
        firsts = np.arange(lengths.sum()) + np.repeat(self.starts[texts] - begins, lengths)
        positions = firsts[:, None] + np.arange(width)
        inside = positions < np.repeat(self.starts[texts + 1], lengths)[:, None]
        return np.where(inside, self.numbers.take(positions, mode="clip"), BLANK), begins


def learn_units(readings: Sequence[Reading]) -> Vocabulary:
    """Units of a single text stay unknown, so that training also shapes the buckets."""
    distinct = (dict.fromkeys(reading.units) for reading in readings)
    return Vocabulary.learn(distinct, min_count=2, max_size=_MOST_UNITS)
