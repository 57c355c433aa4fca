"""Finds a report's case, and the reports without one that agree with each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from casetrace_models.cases.profile import Profile, readable_words
from casetrace_models.core.documents import Element
from casetrace_models.features.signature import Signature
from casetrace_models.features.vectors import (
    InvertedIndex,
    Vector,
    add_to,
    dot,
    heaviest,
    scaled_to,
)
from casetrace_models.features.weights import TermWeights, distinct

LEAST_LIKENESS = 0.25
SMALL_DOUBT = 0.6
LOOK_ALIKE = 0.5
AGREEMENT = 0.2  # with the sum of the reports gathered so far
LEAST_LINK = 0.1  # to the first of them
COPY_LIKENESS = 0.95
LOOSE_TERMS = 40
_CANDIDATES = 200  # not counting copies
_SHARED_WORDS = 10
_OUTSIDE = -1  # in place of a case's key


class Placement(NamedTuple):
    """`case` is None, and `confidence` 0, for a report of no known case."""

    case: int | None
    confidence: float
    runner_up: int | None


class CaseIndex:
    """The cases of one corpus, by whole-number keys of the caller's. Not thread-safe."""

    MOST_LOOSE: ClassVar[int] = 5000

    def __init__(self, weights: TermWeights) -> None:
        self.weights = weights
        # By a case's key and a number, which for the case as a whole is 0.
        self._episodes: InvertedIndex[tuple[int, int]] = InvertedIndex()
        self._pins: InvertedIndex[tuple[int, int]] = InvertedIndex()
        self._loose: InvertedIndex[int] = InvertedIndex()
        self._copy_keys: dict[int, str] = {}

    def put_case(self, key: int, profile: Profile) -> None:
        whole = (profile.center, sum(episode.size for episode in profile.episodes))
        parts = [whole, *profile.episodes] if len(profile.episodes) > 1 else [whole]
        # One report alone resembles much by chance.
        vectors = [scaled_to(total, (size / (size + SMALL_DOUBT)) ** 2) for total, size in parts]
        _replace(self._episodes, key, vectors)
        _replace(self._pins, key, profile.pins)

    def drop_case(self, key: int) -> None:
        _replace(self._episodes, key, [])
        _replace(self._pins, key, [])

    def put_outsiders(self, signatures: Sequence[Signature]) -> None:
        """Reports that users took out of every case. Their look-alikes get none either."""
        _replace(self._pins, _OUTSIDE, [self.weights.vector(each) for each in distinct(signatures)])

    def place(self, signature: Signature) -> Placement:
        vector = self.weights.vector(signature)
        likeness = self._likeness(vector)
        for (key, _), product in self._pins.products(vector).items():
            if product >= LOOK_ALIKE:  # then the user's word counts for more than any likeness
                likeness[key] = max(likeness[key], 1 + product)
        ranked = sorted(likeness, key=lambda key: (-likeness[key], key))
        others = [key for key in ranked[:3] if key != _OUTSIDE]
        if not ranked or ranked[0] == _OUTSIDE or likeness[ranked[0]] < LEAST_LIKENESS:
            return Placement(None, 0.0, next(iter(others), None))
        best, second = likeness[ranked[0]], max(map(likeness.__getitem__, ranked[1:2]), default=0)
        confidence = 1 - (max(second, LEAST_LIKENESS / 2) / best) ** 2
        return Placement(ranked[0], confidence, next(iter(others[1:]), None))

    def put_loose(self, key: int, signature: Signature) -> None:
        """Remember a report that has no case. Past `MOST_LOOSE`, the oldest is forgotten."""
        self._loose.put(key, heaviest(self.weights.vector(signature), LOOSE_TERMS))
        self._copy_keys[key] = signature.copy_key
        if len(self._copy_keys) > self.MOST_LOOSE:
            self.drop_loose(next(iter(self._loose.vectors)))

    def drop_loose(self, key: int) -> None:
        self._loose.drop(key)
        self._copy_keys.pop(key, None)

    def gather(self, key: int, min_size: int) -> list[int]:
        """The loose reports that agree with this one, if `min_size` are more than copies."""
        vectors = self._loose.vectors
        if not vectors.get(key) or self._is_outsider(vectors[key]):
            return []
        products = self._loose.products(vectors[key])
        near = [other for other, product in products.items() if product >= LEAST_LINK]
        near.sort(key=lambda other: (other != key, -products[other], other))
        group: list[int] = []
        originals: list[int] = []
        rejected: set[str] = set()
        total: Vector = {}
        for other in near:
            if self._copy_keys[other] in rejected:
                continue
            # The latest first: in this order, a copy comes soon after its original.
            if any(self._is_copy(other, original) for original in reversed(originals)):
                group.append(other)
            elif len(originals) + len(rejected) == _CANDIDATES:
                break
            elif not group or dot(vectors[other], scaled_to(total)) >= AGREEMENT:
                group.append(other)
                originals.append(other)
                add_to(total, vectors[other])
            else:
                rejected.add(self._copy_keys[other])
        return sorted(group) if len(originals) >= min_size else []

    def related(self, key: int, count: int) -> list[tuple[int, float]]:
        """The most similar other cases, with similarities from 0 to 1."""
        likeness = self._likeness(self._episodes.vectors.get((key, 0), {}))
        likeness.pop(key, None)
        return sorted(likeness.items(), key=lambda item: (-item[1], item[0]))[:count]

    def shared(self, signature: Signature, key: int) -> tuple[list[Element], list[str]]:
        """The report's elements and words that tie it to the case, the strongest first."""
        center, vector = self._episodes.vectors.get((key, 0), {}), self.weights.vector(signature)
        ties = {term: weight * center[term] for term, weight in vector.items() if term in center}
        words, types = readable_words(heaviest(ties, len(ties))), dict(signature.elements)
        elements = [Element(word, types[word]) for word in words if word in types]
        return elements, words[:_SHARED_WORDS]

    def _likeness(self, vector: Vector) -> dict[int, float]:
        likeness: dict[int, float] = defaultdict(float)
        for (key, _), product in self._episodes.products(vector).items():
            likeness[key] = max(likeness[key], product)
        return likeness

    def _is_outsider(self, vector: Vector) -> bool:
        products = self._pins.products(vector).items()
        return any(key == _OUTSIDE and product >= LOOK_ALIKE for (key, _), product in products)

    def _is_copy(self, one: int, other: int) -> bool:
        if self._copy_keys[one] == self._copy_keys[other]:
            return True
        a, b = self._loose.vectors[one], self._loose.vectors[other]
        return dot(a, b) ** 2 >= COPY_LIKENESS**2 * dot(a, a) * dot(b, b)


def _replace(index: InvertedIndex[tuple[int, int]], key: int, vectors: Sequence[Vector]) -> None:
    for number, vector in enumerate(vectors):
        index.put((key, number), vector)
    number = len(vectors)
    while (key, number) in index.vectors:
        index.drop((key, number))
        number += 1
