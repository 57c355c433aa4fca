"""Finds a report's case, and the reports without one that agree with each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from casetrace_models.cases.evidence import Conflict, Context, Evidence
from casetrace_models.cases.groups import GROUP_TERMS, Groups
from casetrace_models.cases.profile import Episode, Profile, as_groups, readable_words
from casetrace_models.cases.score import Score, fitted_score
from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.core.documents import Element
from casetrace_models.features.signature import TERM_KEYS, Signature
from casetrace_models.features.vectors import InvertedIndex, Vector, dot, heaviest
from casetrace_models.features.weights import TermWeights, distinct

_Part = tuple[int, int]  # a case's key and a number, which for the case as a whole is 0
_OUTSIDE = -1  # in place of a case's key
_AT_ONCE = 500
_SHARED_WORDS = 10


@dataclass(frozen=True)
class Placing:
    least_logit: float = 0.0  # for a report to join a case
    candidates: int = 4  # the cases and episodes that are scored: the closest in words
    search_terms: int = 60  # of a report, by which those are found
    look_alike: float = 0.5  # the cosine with a pinned report at which the user's word decides
    loose_terms: int = 40  # by which a report without a case is found
    least_link: float = 0.05  # the product of two such reports that are worth scoring
    loose_candidates: int = 200  # not counting copies
    copy_cosine: float = 0.95
    related_temperature: float = 3  # or the similarity of any two distinct cases would round to 0


class Placement(NamedTuple):
    """`case` is None, and `confidence` 0, for a report of no known case.

    `runner_up` is then the case that it resembles most.
    """

    case: int | None
    confidence: float
    runner_up: int | None


class Candidates(NamedTuple):
    """Pairs of a report and a case, or an episode of one. A report's closest in words is first."""

    reports: Ints
    cases: list[int]
    evidence: Evidence


class CaseIndex:
    """The cases of one corpus, by whole-number keys of the caller's. Not thread-safe."""

    MOST_LOOSE: ClassVar[int] = 5000

    def __init__(
        self, weights: TermWeights, *, score: Score | None = None, placing: Placing | None = None
    ) -> None:
        self.weights = weights
        self._score, self._placing = score or fitted_score(), placing or Placing()
        self._context = Context.between_runs(weights)
        self._parts: dict[int, list[Groups]] = {}
        self._words: InvertedIndex[_Part, int] = InvertedIndex()
        self._pins: InvertedIndex[_Part, str] = InvertedIndex()
        self._loose: dict[int, tuple[str, Groups]] = {}  # each with its copy key
        self._loose_words: InvertedIndex[int, int] = InvertedIndex()

    def put_case(self, key: int, profile: Profile) -> None:
        self._put_episodes(key, as_groups(profile.episodes, self.weights))
        self._put_pins(key, profile.pins)

    def drop_case(self, key: int) -> None:
        for number in range(len(self._parts.pop(key, ()))):
            self._words.drop((key, number))
        self._put_pins(key, [])

    def put_outsiders(self, signatures: Sequence[Signature]) -> None:
        """Reports that users took out of every case. Their look-alikes get none either."""
        self._put_pins(_OUTSIDE, [self.weights.vector(each) for each in distinct(signatures)])

    def place(self, signature: Signature) -> Placement:
        return self.place_all([signature])[0]

    def place_all(self, signatures: Sequence[Signature]) -> list[Placement]:
        """The same as `place` for each, but several times as fast."""
        placements: list[Placement] = []
        for start in range(0, len(signatures), _AT_ONCE):
            reports = [
                Episode.of(each, self.weights) for each in signatures[start : start + _AT_ONCE]
            ]
            found = self._candidates(reports)
            logits: list[dict[int, float]] = [{} for _ in reports]
            scored = self._score.logits(found.evidence).tolist()
            for at, case, logit in zip(found.reports.tolist(), found.cases, scored, strict=True):
                logits[at][case] = max(logit, logits[at].get(case, logit))
            placements += map(self._decide, reports, logits)
        return placements

    def put_loose(self, key: int, signature: Signature) -> None:
        """Remember a report that has no case. Past `MOST_LOOSE`, the oldest is forgotten."""
        self.drop_loose(key)
        report = Episode.of(signature, self.weights)
        group = as_groups([report], self.weights)
        self._loose[key] = signature.copy_key, group
        self._loose_words.put(key, _by_key(report.total, self._placing.loose_terms))
        if len(self._loose) > self.MOST_LOOSE:
            self.drop_loose(next(iter(self._loose)))

    def drop_loose(self, key: int) -> None:
        self._loose.pop(key, None)
        self._loose_words.drop(key)

    def gather(self, key: int, min_size: int) -> list[int]:
        """The loose reports that are of one case with this, if `min_size` are more than copies."""
        words = self._loose_words.vectors.get(key)
        if not words or self._is_outsider(words):
            return []
        copies = self._near_loose(key)
        if len(copies) < min_size:
            return []
        reports = Groups.stack([self._loose[each[0]][1] for each in copies])
        is_in = np.arange(len(copies)) == 0
        while not is_in.all():
            rest = np.flatnonzero(~is_in)
            logits = self._against(reports.take(np.flatnonzero(is_in)).joined(), reports.take(rest))
            # The likeliest first: the others are then judged by more than one report.
            joining = (logits > self._placing.least_logit) & (logits >= logits.max() / 2)
            if not joining.any():
                break
            is_in[rest[joining]] = True
        gathered = [each for each, is_it in zip(copies, is_in, strict=True) if is_it]
        if len(list(islice(self._originals([each[0] for each in gathered]), min_size))) < min_size:
            return []
        return sorted(other for each in gathered for other in each)

    def related(self, key: int, count: int) -> list[tuple[int, float]]:
        """The other cases that are closest in words, with similarities from 0 to 1.

        The likeliest to be the same case is first. At 0.5, that is as likely as not.
        """
        products: dict[int, float] = defaultdict(float)
        for (other, _), product in self._words.products(
            self._words.vectors.get((key, 0), {})
        ).items():
            products[other] = max(products[other], product)
        products.pop(key, None)
        if not (others := _highest(products, count)):
            return []
        logits = self._against(
            self._parts[key][0], Groups.stack([self._parts[each][0] for each in others])
        )
        similarities = expit(logits / self._placing.related_temperature).tolist()
        return sorted(zip(others, similarities, strict=True), key=lambda item: (-item[1], item[0]))

    def shared(self, signature: Signature, key: int) -> tuple[list[Element], list[str]]:
        """The report's elements and words that tie it to the case, the strongest first."""
        center = self._words.vectors.get((key, 0), {})
        ties = {
            term: weight * center[TERM_KEYS[term]]
            for term, weight in self.weights.vector(signature).items()
            if TERM_KEYS[term] in center
        }
        words, types = readable_words(heaviest(ties, len(ties))), dict(signature.elements)
        elements = [Element(word, types[word]) for word in words if word in types]
        return elements, words[:_SHARED_WORDS]

    def conflicts(self, signature: Signature, key: int) -> list[Conflict]:
        """Where the report differs from the case: in `place`, `person` or `time`."""
        if key not in self._parts:
            return []
        report = as_groups([Episode.of(signature, self.weights)], self.weights)
        found = self._evidence(report, self._parts[key][0]).conflicts
        return [name for name, differs in found.items() if differs[0]]

    def _put_episodes(self, key: int, episodes: Groups) -> None:
        self.drop_case(key)
        if not len(episodes):
            return
        parts = Groups.stack([episodes.joined(), episodes]) if len(episodes) > 1 else episodes
        self._parts[key] = [parts.take(np.array([row])) for row in range(len(parts))]
        for number, words in enumerate(parts.words(GROUP_TERMS)):
            self._words.put((key, number), words)

    def _put_pins(self, key: int, vectors: Sequence[Vector]) -> None:
        for number, vector in enumerate(vectors):
            self._pins.put((key, number), vector)
        number = len(vectors)
        while (key, number) in self._pins.vectors:
            self._pins.drop((key, number))
            number += 1

    def _candidates(self, reports: Sequence[Episode]) -> Candidates:
        pairs: list[tuple[int, _Part]] = []
        for at, report in enumerate(reports):
            products = self._words.products(_by_key(report.total, self._placing.search_terms))
            pairs += ((at, part) for part in self._closest(products))
        rows = {part: row for row, part in enumerate(dict.fromkeys(part for _, part in pairs))}
        parts = [self._parts[key][number] for key, number in rows]
        groups = Groups.stack([*parts, as_groups(reports, self.weights)])
        left = np.array([at for at, _ in pairs], np.int64)
        right = np.array([rows[part] for _, part in pairs], np.int64)
        evidence = Evidence(groups, left + len(rows), right, self._context)
        return Candidates(left, [key for _, (key, _) in pairs], evidence)

    def _closest(self, products: dict[_Part, float]) -> Iterator[_Part]:
        """Of each of the closest cases, the whole and the closest episode."""
        best: dict[int, int] = {}
        for key, number in sorted(products, key=lambda part: (-products[part], part)):
            best.setdefault(key, number)
            if len(best) == self._placing.candidates:
                break
        for key, number in best.items():
            yield from dict.fromkeys([(key, 0), (key, number)])

    def _decide(self, report: Episode, logits: dict[int, float]) -> Placement:
        """`logits` are by case, the closest in words first."""
        ranked = _highest(logits, len(logits))
        if pinned := self._look_alikes(report.total):  # the user's word counts for more
            key = max(pinned, key=lambda key: (pinned[key], -key))
            rival = next((each for each in ranked if each != key), None)
            if key == _OUTSIDE:
                return Placement(None, 0.0, rival)
            return Placement(key, max(min(pinned[key], 1), expit(logits.get(key, 0.0))), rival)
        if not ranked or logits[ranked[0]] <= self._placing.least_logit:
            return Placement(None, 0.0, next(iter(logits), None))
        chances = softmax([*map(logits.__getitem__, ranked), 0])  # the last is of a new case
        return Placement(ranked[0], float(chances[0]), next(iter(ranked[1:]), None))

    def _look_alikes(self, vector: Vector) -> dict[int, float]:
        """The cases that have a pinned report like this one, and how like."""
        found: dict[int, float] = {}
        for (key, _), product in self._pins.products(vector).items():
            if product >= self._placing.look_alike:
                found[key] = max(product, found.get(key, 0))
        return found

    def _is_outsider(self, words: dict[int, float]) -> bool:
        pins = (vector for (key, _), vector in self._pins.vectors.items() if key == _OUTSIDE)
        return any(dot(words, _by_key(pin, len(pin))) >= self._placing.look_alike for pin in pins)

    def _near_loose(self, key: int) -> list[list[int]]:
        """The loose reports that are near this one, with each one's copies. It is the first."""
        products = self._loose_words.products(self._loose_words.vectors[key])
        near = [other for other, product in products.items() if product >= self._placing.least_link]
        copies: dict[str, list[int]] = defaultdict(list)
        for other in sorted(near, key=lambda other: (other != key, -products[other], other)):
            copies[self._loose[other][0]].append(other)
        return list(copies.values())[: self._placing.loose_candidates]

    def _originals(self, keys: Sequence[int]) -> Iterator[int]:
        """Of these loose reports, each that is not nearly the same as an earlier one."""
        seen: list[dict[int, float]] = []
        least = self._placing.copy_cosine**2
        for key in keys:
            a = self._loose_words.vectors[key]
            if not any(dot(a, b) ** 2 >= least * dot(a, a) * dot(b, b) for b in reversed(seen)):
                seen.append(a)
                yield key

    def _evidence(self, one: Groups, others: Groups) -> Evidence:
        rows = np.arange(len(others))
        return Evidence(Groups.stack([one, others]), rows * 0, rows + 1, self._context)

    def _against(self, one: Groups, others: Groups) -> Floats:
        return self._score.logits(self._evidence(one, others))


def _by_key(vector: Vector, most: int) -> dict[int, float]:
    """Its first terms, which are its heaviest."""
    return {TERM_KEYS[term]: weight for term, weight in islice(vector.items(), most)}


def _highest(scores: dict[int, float], count: int) -> list[int]:
    return nsmallest(count, scores, key=lambda key: (-scores[key], key))
