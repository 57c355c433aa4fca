"""Texts as sparse vectors of weighted terms: words, and pairs of Chinese characters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from casetrace_models.core.arrays import Floats, Ints, scale_rows
from casetrace_models.core.storage import State
from casetrace_models.features.terms import (
    PAIR_SHARE,
    character_pairs,
    leading_words,
    saturate,
    telling_names,
    word_weights,
)
from casetrace_models.features.text import Text
from casetrace_models.text.vocabulary import PADDING, Vocabulary

NAME_WEIGHT = 1.25
BACKGROUND_TEXTS = 10  # imagined texts about other things, so that a handful can share its words
_BLOCK = 10_000  # texts whose characters are held as arrays at once


class Focus(NamedTuple):
    """How well terms tell cases apart."""

    known: Floats  # for each term
    unknown: float  # for any term that no other text has


class Bags(NamedTuple):
    """Weighted terms before any focus. Known and unknown terms together have length 1 at most."""

    known: csr_array  # (texts, terms)
    unknown: Floats  # each text's squared length over the terms that no other text has

    def focused(self, focus: Focus) -> csr_array:
        """Reweigh the terms. A row falls short of length 1 by its unknown terms."""
        scaled = self.known.copy()
        scaled.data *= focus.known[scaled.indices]
        lengths = np.sqrt(scaled.power(2).sum(axis=1) + self.unknown * focus.unknown**2)
        return scale_rows(scaled, 1 / lengths.clip(min=1e-12)).sorted_indices()


@dataclass(frozen=True)
class TermSpace:
    """The terms that at least two texts share, words first, and the weight of each one's rarity."""

    words: Vocabulary
    pairs: Ints  # sorted; each holds two code points
    rarity: Floats

    @classmethod
    def learn(cls, texts: Sequence[Text]) -> Self:
        holders = Counter(chain.from_iterable(dict.fromkeys(leading_words(text)) for text in texts))
        words = Vocabulary(word for word, count in holders.items() if count > 1)
        seen = []
        for start in range(0, len(texts), _BLOCK):
            codes, rows, _ = character_pairs(texts[start : start + _BLOCK])
            seen.append(np.unique(codes * _BLOCK + rows, return_counts=True)[0] // _BLOCK)
        pairs, pair_counts = np.unique(np.concatenate(seen), return_counts=True)
        counts = np.r_[[holders[word] for word in words.terms], pair_counts[pair_counts > 1]]
        # The root of IDF: the names of a large case are common words in its corpus.
        rarity = np.sqrt(np.log((len(texts) + BACKGROUND_TEXTS) / (counts + 0.5)))
        names = [list(set(chain.from_iterable(map(telling_names, texts))))]
        rarity[words.counts(names).indices] *= NAME_WEIGHT
        return cls(words, pairs[pair_counts > 1], rarity.astype(np.float32))

    def bags(self, texts: Sequence[Text]) -> Bags:
        blocks = [self._block(texts[at : at + _BLOCK]) for at in range(0, len(texts), _BLOCK)]
        known, unknown = zip(*blocks, strict=True)
        return Bags(vstack(known, format="csr").sorted_indices(), np.concatenate(unknown))

    def _block(self, texts: Sequence[Text]) -> Bags:
        numbers, rows = self.words.encode([leading_words(text) for text in texts])
        weights = word_weights(texts, rows)
        rarity = self.rarity[: len(self.words)]
        words = _weigh(rows, numbers, weights, len(texts), rarity, 1 - PAIR_SHARE)

        codes, rows, weights = character_pairs(texts)
        numbers = np.searchsorted(self.pairs, codes)
        numbers[np.append(self.pairs, 0)[numbers] != codes] = PADDING
        rarity = self.rarity[len(self.words) :]
        pairs = _weigh(rows, numbers, weights, len(texts), rarity, PAIR_SHARE)
        return Bags(hstack([words.known, pairs.known], format="csr"), words.unknown + pairs.unknown)

    def save(self, state: State) -> None:
        state.values["terms.words"] = self.words.terms
        state.arrays |= {"terms.pairs": self.pairs, "terms.rarity": self.rarity}

    @classmethod
    def load(cls, state: State) -> Self:
        words = Vocabulary(state.values["terms.words"])
        return cls(words, state.arrays["terms.pairs"], state.arrays["terms.rarity"])


def _weigh(
    rows: Ints, numbers: Ints, weights: Floats, n_texts: int, rarity: Floats, share: float
) -> Bags:
    """One kind of term, each text's squared length being `share`."""
    is_known = numbers != PADDING
    coordinates = (rows[is_known], numbers[is_known].astype(np.int32))
    known = csr_array((weights[is_known], coordinates), (n_texts, len(rarity)), dtype=np.float32)
    known.data = saturate(known.data) * rarity[known.indices]
    squares = np.square(saturate(weights[~is_known]) * np.median(rarity if len(rarity) else 1))
    unknown = np.bincount(rows[~is_known], squares, n_texts)
    scale = share / (known.power(2).sum(axis=1) + unknown).clip(min=1e-12)
    return Bags(scale_rows(known, np.sqrt(scale)), unknown * scale)
