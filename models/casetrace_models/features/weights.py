"""How well each term tells cases apart, learned from a run's clusters."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import itemgetter, mul
from typing import ClassVar, Self

import numpy as np

from casetrace_models.features.signature import Signature
from casetrace_models.features.vectors import Vector, dot
from casetrace_models.text.vocabulary import stable_hash, stable_hashes

LEAST_ECHO = 0.1
UNKNOWN_ECHO = 0.35
BACKGROUND_CASES = 10  # imagined ones, so that a corpus of two cases still has rare words
SPREAD_FLOOR = 0.3
RARITY_POWER = 1.5
VECTOR_TERMS = 80
_STORED = np.dtype([("hash", "<u4"), ("weight", "<f4")])


class TermWeights:
    """A term weighs much if it recurs within its cases and is in few others. Unknown ones weigh 1.

    Terms are held as hashes, so that no word of a deleted document stays behind.
    """

    SAMPLE: ClassVar[int] = 100

    def __init__(self, by_hash: dict[int, float]) -> None:
        self._by_hash = by_hash

    @classmethod
    def learn(cls, cases: Iterable[Sequence[Signature]]) -> Self:
        shares: dict[str, list[tuple[int, int]]] = defaultdict(list)
        n_cases = 0
        for case in cases:
            sample = spread_evenly(distinct(case), cls.SAMPLE)
            n_cases += 1
            for term, count in Counter(chain.from_iterable(each.terms for each in sample)).items():
                shares[term].append((count, len(sample)))
        unknown = _weight(UNKNOWN_ECHO, 0, n_cases)
        by_hash = {}
        for term, counts in shares.items():
            if (n_holders := sum(count for count, _ in counts)) > 1:
                # The chance that another report of its case has it too, doubting a few holders.
                echoes = sum(count * (count - 1) / max(size - 1, 1) for count, size in counts)
                echo = (echoes + UNKNOWN_ECHO) / (n_holders + 1)
                parts = [count / (size + 1) for count, size in counts]
                weight = _weight(echo, sum(parts) - max(parts), n_cases) / unknown
                by_hash[stable_hash(term)] = float(np.float32(weight))
        return cls(by_hash)

    def vector(self, signature: Signature) -> Vector:
        """The heaviest terms of a vector of length 1."""
        learned = map(self._by_hash.get, stable_hashes(signature.terms), repeat(1.0))
        weights = list(map(mul, signature.terms.values(), learned))
        factor = 1 / max(math.hypot(*weights), 1e-12)
        ranked = sorted(zip(signature.terms, weights, strict=True), key=itemgetter(1), reverse=True)
        return {term: weight * factor for term, weight in ranked[:VECTOR_TERMS]}

    def similarity(self, one: Signature, other: Signature) -> float:
        """From 0 to 1."""
        return min(dot(self.vector(one), self.vector(other)), 1.0)

    def to_bytes(self) -> bytes:
        return np.array(sorted(self._by_hash.items()), _STORED).tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        return cls(dict(np.frombuffer(stored, _STORED).tolist()))


def _weight(echo: float, other_cases: float, n_cases: int) -> float:
    rarity = math.log((n_cases + BACKGROUND_CASES) / (other_cases + SPREAD_FLOOR))
    return float(math.sqrt(echo + LEAST_ECHO) * rarity**RARITY_POWER)


def distinct(signatures: Iterable[Signature]) -> list[Signature]:
    """One of each set of copies, and none that is silent."""
    return list({each.copy_key: each for each in signatures if each.terms}.values())


def spread_evenly(signatures: Sequence[Signature], most: int) -> Sequence[Signature]:
    if len(signatures) <= most:
        return signatures
    return [signatures[at * len(signatures) // most] for at in range(most)]
