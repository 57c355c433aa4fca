"""What a case is about, summed from its reports."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from casetrace_models.cases.groups import GROUP_MARKS, GROUP_TERMS, Bags, Groups
from casetrace_models.cases.summaries import keywords_of
from casetrace_models.cases.tally import ElementCount, Tally
from casetrace_models.core.documents import Element
from casetrace_models.features.marks import name_marks
from casetrace_models.features.signature import (
    MARK_KEYS,
    TERM_KEYS,
    USUAL_LENGTH,
    Signature,
)
from casetrace_models.features.vectors import (
    Vector,
    add_to,
    dot,
    heaviest,
    pack,
    unit_vector,
    unpack,
)
from casetrace_models.features.weights import TermWeights, distinct, spread_evenly

MOST_EPISODES = 8
SAME_EPISODE = 0.25
MOST_PINS = 50
_USUAL_WEIGHT = 0.15  # of a term in a report


class Episode(NamedTuple):
    """Reports of a case that resemble each other, such as those of its trial."""

    total: Vector  # of their vectors
    size: int
    # How many of them have each term of `total`, each mark and each day.
    terms: Mapping[str, int] = MappingProxyType({})
    marks: Mapping[str, int] = MappingProxyType({})
    days: Mapping[int, int] = MappingProxyType({})
    log_length: float = math.log(USUAL_LENGTH)  # the mean

    @classmethod
    def of(cls, signature: Signature, weights: TermWeights) -> Self:
        vector, days = weights.vector(signature), {signature.day: 1} if signature.day else {}
        terms, marks = dict.fromkeys(vector, 1), dict.fromkeys(signature.marks, 1)
        return cls(vector, 1, terms, marks, days, math.log1p(signature.length))

    def extended(self, total: Vector, reports: Sequence["Episode"]) -> "Episode":
        """`total` has them in it already."""
        terms, marks, days = Counter(self.terms), Counter(self.marks), Counter(self.days)
        terms.update(chain.from_iterable(each.terms for each in reports))
        marks.update(chain.from_iterable(each.marks for each in reports))
        days.update(chain.from_iterable(each.days for each in reports))
        kept, size = unpack(pack(heaviest(total, GROUP_TERMS))), self.size + len(reports)
        lengths = self.size * self.log_length + sum(each.log_length for each in reports)
        counts = {term: terms[term] or 1 for term in kept}, dict(marks.most_common(GROUP_MARKS))
        return Episode(kept, size, *counts, dict(days), round(lengths / size, 3))


def as_groups(episodes: Sequence[Episode], weights: TermWeights) -> Groups:
    terms = _bags(
        [list(map(TERM_KEYS.__getitem__, each.total)) for each in episodes],
        (each.total.values() for each in episodes),
        ([each.terms.get(term, 1) for term in each.total] for each in episodes),
    )
    counts = [each.marks.values() for each in episodes]
    marks = _bags(
        [list(map(MARK_KEYS.__getitem__, each.marks)) for each in episodes], counts, counts
    )
    counts = [each.days.values() for each in episodes]
    return Groups(
        terms._replace(holders=weights.holders(terms.keys)),
        marks._replace(weights=marks.counts * weights.of_marks(marks.keys)),
        _bags([list(each.days) for each in episodes], counts, counts),
        np.array([each.size for each in episodes], float),
        np.array([each.log_length for each in episodes], float),
    )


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
        episodes, totals = list(self.episodes), [dict(each.total) for each in self.episodes]
        added: list[list[Episode]] = [[] for _ in totals]
        squares = [dot(total, total) for total in totals]
        for report in (Episode.of(each, weights) for each in distinct(signatures)):
            products = [dot(report.total, total) for total in totals]
            cosines = [p / math.sqrt(s + 1e-12) for p, s in zip(products, squares, strict=True)]
            if len(totals) < MOST_EPISODES and max(cosines, default=0) < SAME_EPISODE:
                episodes.append(Episode({}, 0))
                totals.append(dict(report.total))
                added.append([report])
                squares.append(dot(report.total, report.total))
                continue
            at = cosines.index(max(cosines))
            squares[at] += 2 * products[at] + dot(report.total, report.total)
            added[at].append(report)
            add_to(totals[at], report.total)
        grown = tuple(
            episode.extended(total, reports) if reports else episode
            for episode, total, reports in zip(episodes, totals, added, strict=True)
        )
        tally = self._tally.extended((signature, 1) for signature in signatures)
        return type(self)(grown, self.pins, tally.counted, tally.links, tally.regions)

    @property
    def center(self) -> Vector:
        """Of length 1, with its heaviest term first."""
        total: Vector = {}
        for episode in self.episodes:
            add_to(total, episode.total)
        return unit_vector(heaviest(total, GROUP_TERMS))

    @property
    def keywords(self) -> list[str]:
        return list(keywords_of(self.center))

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
        episodes = list(map(_packed, self.episodes))
        values = [episodes, list(map(pack, self.pins)), self.counted, self.links, self.regions]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        episodes, pins, counted, *rest = json.loads(stored)
        links, regions = rest or ((), ())  # which 0.1.0 did not write
        elements = tuple(map(ElementCount._make, counted))
        size = sum(each[1] for each in episodes)
        return cls(
            tuple(
                _unpacked(*each) if each[2:] else _of_0_1(unpack(each[0]), each[1], elements, size)
                for each in episodes
            ),
            tuple(map(unpack, pins)),
            elements,
            tuple((name, tuple(others)) for name, others in links),
            tuple((tuple(region), count) for region, count in regions),
        )


def _bags(
    keys: list[list[int]], weights: Iterable[Iterable[float]], counts: Iterable[Iterable[float]]
) -> Bags:
    sizes = np.array(list(map(len, keys)), np.int64)
    flat = np.fromiter(chain.from_iterable(keys), np.int64)
    order = np.lexsort((flat, np.repeat(np.arange(len(keys)), sizes)))
    summed, counted = (
        np.fromiter(chain.from_iterable(each), np.float32)[order] for each in (weights, counts)
    )
    return Bags(sizes, flat[order], summed, counted, counted)


def _packed(episode: Episode) -> list[Any]:
    total, size, terms, marks, days, log_length = episode
    counts = [terms.get(term, 1) for term in total]
    return [pack(total), size, counts, dict(marks), list(days.items()), log_length]


def _unpacked(packed: Any, size: int, counts: Any, marks: Any, days: Any, length: float) -> Episode:
    total = unpack(packed)
    return Episode(total, size, dict(zip(total, counts, strict=True)), marks, dict(days), length)


def _of_0_1(total: Vector, size: int, elements: Sequence[ElementCount], case_size: int) -> Episode:
    """It has no counts, so they are estimated until its case is described again."""
    terms = {term: min(math.ceil(weight / _USUAL_WEIGHT), size) for term, weight in total.items()}
    marks = {
        mark: min(math.ceil(count * size / case_size), size)
        for text, kind, count in elements
        for mark in name_marks([Element(text, kind)])
    }
    return Episode(total, size, terms, marks)
