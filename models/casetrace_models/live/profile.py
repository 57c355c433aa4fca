"""What a case is about, summed from its reports."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from casetrace_models.live.signature import PAIR_MARK, Signature
from casetrace_models.live.vectors import Vector, add_to, dot, heaviest, pack, scaled_to, unpack
from casetrace_models.live.weights import TermWeights, distinct, spread_evenly
from casetrace_models.summaries import ELEMENTS, KEYWORDS, READABLE_WORD, ElementCount

EPISODE_TERMS = 150
MOST_EPISODES = 8
SAME_EPISODE = 0.25
MOST_PINS = 50
_ELEMENTS_COUNTED = 100


class Episode(NamedTuple):
    """Reports of a case that resemble each other, such as those of its trial."""

    total: Vector  # of their vectors
    size: int


@dataclass(frozen=True)
class Profile:
    """A case that users merged, or that runs for months, is far from the mean of its reports."""

    SAMPLE: ClassVar[int] = 400

    episodes: tuple[Episode, ...] = ()
    pins: tuple[Vector, ...] = ()  # reports that users put here; each draws its look-alikes
    counted: tuple[ElementCount, ...] = ()

    @classmethod
    def of(
        cls, signatures: Sequence[Signature], weights: TermWeights, pinned: Sequence[Signature] = ()
    ) -> Self:
        pins = tuple(unpack(pack(weights.vector(each))) for each in distinct(pinned)[-MOST_PINS:])
        return cls(pins=pins).extended(spread_evenly(signatures, cls.SAMPLE), weights)

    def extended(self, signatures: Sequence[Signature], weights: TermWeights) -> Self:
        """With each report added to its episode, or starting one if it resembles none."""
        totals = [dict(episode.total) for episode in self.episodes]
        sizes = [episode.size for episode in self.episodes]
        squares = [dot(total, total) for total in totals]
        for vector in map(weights.vector, distinct(signatures)):
            products = [dot(vector, total) for total in totals]
            cosines = [p / math.sqrt(s + 1e-12) for p, s in zip(products, squares, strict=True)]
            if len(totals) < MOST_EPISODES and max(cosines, default=0) < SAME_EPISODE:
                totals.append(vector)
                sizes.append(1)
                squares.append(dot(vector, vector))
                continue
            at = cosines.index(max(cosines))
            squares[at] += 2 * products[at] + dot(vector, vector)
            sizes[at] += 1
            add_to(totals[at], vector)
        kept = (unpack(pack(heaviest(total, EPISODE_TERMS))) for total in totals)
        return type(self)(tuple(map(Episode, kept, sizes)), self.pins, self._count(signatures))

    @property
    def center(self) -> Vector:
        """Of length 1, with its heaviest term first."""
        total: Vector = {}
        for episode in self.episodes:
            add_to(total, episode.total)
        return scaled_to(heaviest(total, EPISODE_TERMS))

    @property
    def keywords(self) -> list[str]:
        return readable_words(self.center)[:KEYWORDS]

    @property
    def elements(self) -> list[ElementCount]:
        return list(self.counted[:ELEMENTS])

    def most_typical(self, signatures: Sequence[Signature], weights: TermWeights) -> int:
        center = self.center
        likeness = [dot(weights.vector(each), center) for each in signatures]
        return likeness.index(max(likeness))

    def to_bytes(self) -> bytes:
        episodes = [(pack(episode.total), episode.size) for episode in self.episodes]
        values = [episodes, list(map(pack, self.pins)), self.counted]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        episodes, pins, counted = json.loads(stored)
        return cls(
            tuple(Episode(unpack(total), size) for total, size in episodes),
            tuple(map(unpack, pins)),
            tuple(map(ElementCount._make, counted)),
        )

    def _count(self, signatures: Sequence[Signature]) -> tuple[ElementCount, ...]:
        counts = Counter({element.text: element.count for element in self.counted})
        types = {element.text: element.type for element in self.counted}
        for signature in signatures:
            for name, kind in signature.elements:
                counts[name] += 1
                types.setdefault(name, kind)
        commonest = counts.most_common(_ELEMENTS_COUNTED)
        return tuple(ElementCount(name, types[name], count) for name, count in commonest)


def readable_words(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if not term.startswith(PAIR_MARK) and READABLE_WORD.match(term)]
