"""Places new texts as release 0.1.0 did, for the `fusion` and `graph` models that it saved."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from casetrace_models.core.arrays import ALONE, Floats, Ints, row_numbers, scale_columns, scale_rows
from casetrace_models.core.storage import State
from casetrace_models.features.terms import (
    PAIR_SHARE,
    character_pairs,
    leading_words,
    saturate,
    word_weights,
)
from casetrace_models.features.text import Text
from casetrace_models.grouping.neighbors import search
from casetrace_models.text.vocabulary import PADDING, Vocabulary

_LEAST_SIMILARITY = 0.25
_BLOCK = 10_000  # texts whose characters are held as arrays at once
_OWN = ("terms.", "profiles.")


class _Bags(NamedTuple):
    known: csr_array  # (texts, terms)
    unknown: Floats  # each text's squared length over the terms that the model lacks


class CosinePlacer:
    """A text goes to the cluster whose summed terms are closest to its own."""

    def __init__(self, state: State) -> None:
        self._state = State(
            {name: each for name, each in state.values.items() if name.startswith(_OWN)},
            {name: each for name, each in state.arrays.items() if name.startswith(_OWN)},
        )
        self._words, self._pairs = (
            Vocabulary(state.values["terms.words"]),
            state.arrays["terms.pairs"],
        )
        self._rarity, self._focus = state.arrays["terms.rarity"], state.arrays["terms.focus"]
        self._unknown_focus = state.values["terms.unknown_focus"]
        self._index = state.sparse("profiles")  # (terms, clusters)

    def place(self, texts: Sequence[Text]) -> Ints:
        labels = np.full(len(texts), ALONE)
        for start in range(0, len(texts), _BLOCK):
            best = search(self._vectors(texts[start : start + _BLOCK]), self._index, 1)
            found = np.where(best.data >= _LEAST_SIMILARITY, best.indices, ALONE)
            labels[start + row_numbers(best)] = found
        return labels

    def save(self, state: State) -> None:
        state.values |= self._state.values
        state.arrays |= self._state.arrays

    def _vectors(self, texts: Sequence[Text]) -> csr_array:
        numbers, rows = self._words.encode([leading_words(text) for text in texts])
        weights, rarity = word_weights(texts, rows), self._rarity[: len(self._words)]
        words = _weigh(rows, numbers, weights, len(texts), rarity, 1 - PAIR_SHARE)

        codes, rows, weights = character_pairs(texts)
        numbers = np.searchsorted(self._pairs, codes)
        numbers[np.append(self._pairs, 0)[numbers] != codes] = PADDING
        rarity = self._rarity[len(self._words) :]
        pairs = _weigh(rows, numbers, weights, len(texts), rarity, PAIR_SHARE)

        known = scale_columns(hstack([words.known, pairs.known], format="csr"), self._focus)
        unknown = (words.unknown + pairs.unknown) * self._unknown_focus**2
        lengths = np.sqrt(known.power(2).sum(axis=1) + unknown)
        return scale_rows(known, 1 / lengths.clip(min=1e-12)).sorted_indices()


def _weigh(
    rows: Ints, numbers: Ints, weights: Floats, n_texts: int, rarity: Floats, share: float
) -> _Bags:
    """One kind of term, each text's squared length being `share`."""
    is_known = numbers != PADDING
    coordinates = (rows[is_known], numbers[is_known].astype(np.int32))
    known = csr_array((weights[is_known], coordinates), (n_texts, len(rarity)), dtype=np.float32)
    known.data = saturate(known.data) * rarity[known.indices]
    squares = np.square(saturate(weights[~is_known]) * np.median(rarity if len(rarity) else 1))
    unknown = np.bincount(rows[~is_known], squares, n_texts)
    scale = share / (known.power(2).sum(axis=1) + unknown).clip(min=1e-12)
    return _Bags(scale_rows(known, np.sqrt(scale)), unknown * scale)
