"""What a case is about, summed from its reports."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from casetrace_models.cases.summaries import KEYWORDS, READABLE_WORD
from casetrace_models.cases.tally import ElementCount, Tally
from casetrace_models.features.signature import PAIR_MARK, Signature
from casetrace_models.features.vectors import Vector, add_to, dot, heaviest, pack, scaled_to, unpack
from casetrace_models.features.weights import TermWeights, distinct, spread_evenly

EPISODE_TERMS = 150
MOST_EPISODES = 8
SAME_EPISODE = 0.25
MOST_PINS = 50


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
    # The fields of a `Tally`.
    counted: tuple[ElementCount, ...] = ()
    links: tuple[tuple[str, tuple[str, ...]], ...] = ()
    regions: tuple[tuple[tuple[str, ...], int], ...] = ()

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
        tally = self._tally.extended((signature, 1) for signature in signatures)
        episodes = tuple(map(Episode, kept, sizes))
        return type(self)(episodes, self.pins, tally.counted, tally.links, tally.regions)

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
        return self._tally.elements

    @property
    def aliases(self) -> dict[str, list[str]]:
        """Of the `elements` that have any."""
        return self._tally.aliases

    @property
    def names(self) -> list[str]:
        """To find the case by: more elements than are shown, in all their forms."""
        return self._tally.names

    @property
    def region(self) -> list[str]:
        """Where it happened, from the top down."""
        return self._tally.region

    @property
    def _tally(self) -> Tally:
        return Tally(self.counted, self.links, self.regions)

    def most_typical(self, signatures: Sequence[Signature], weights: TermWeights) -> int:
        center = self.center
        likeness = [dot(weights.vector(each), center) for each in signatures]
        return likeness.index(max(likeness))

    def to_bytes(self) -> bytes:
        episodes = [(pack(episode.total), episode.size) for episode in self.episodes]
        values = [episodes, list(map(pack, self.pins)), self.counted, self.links, self.regions]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        episodes, pins, counted, *rest = json.loads(stored)
        links, regions = rest or ((), ())  # which 0.1.0 did not write
        return cls(
            tuple(Episode(unpack(total), size) for total, size in episodes),
            tuple(map(unpack, pins)),
            tuple(map(ElementCount._make, counted)),
            tuple((name, tuple(others)) for name, others in links),
            tuple((tuple(region), count) for region, count in regions),
        )


def readable_words(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if not term.startswith(PAIR_MARK) and READABLE_WORD.match(term)]
