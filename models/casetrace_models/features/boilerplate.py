"""A corpus's own boilerplate: a head or a tail that recurs on texts which share nothing else.

A title or a body is a row of segments, parted by punctuation. They are peeled from both ends.
"""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from casetrace_models.features.extractor import Features
from casetrace_models.text.boilerplate import is_outlet
from casetrace_models.text.mentions import LIKELY, TOPIC
from casetrace_models.text.phrases import Phrases
from casetrace_models.text.word_lists import word_list

Span = tuple[int, int]

# It reads the same backwards, so a tail is found as the head of the reversed text.
_SEGMENT = re.compile(r"(?:[a-z0-9]++(?:[ \-'.:][a-z0-9]++)*+|[^\W_a-z0-9]++|[、#])++")
_DIGITS = re.compile(r"[\d \-.:]+")
_LONGEST_SEGMENT = 80
_MOST_PEELED = 200  # segments from one end
_FEWEST_TEXTS = 3
_FEWEST_MID_SENTENCE = 6  # where only a comma or a space parts a head from what follows
_PAIRS_COMPARED = 9
_RELATED = 1 / 3  # of one text's own words, found in the other
_LEAST_AT_THE_EDGE = 0.5  # of a line's segment's occurrences: a topic also stands mid-sentence


class _End(NamedTuple):
    """Of a title or a post, which says what its document is about, or of a body under a title."""

    is_tail: bool
    is_line: bool


def content_spans(features: Features, boilerplate: Container[int]) -> tuple[Span, Span]:
    """What is left of the title and of the body."""
    title, body = (_Part(features, span) for span in _spans(features))
    if boilerplate:
        for part in (title, body):
            for is_tail in (False, True):
                while (key := part.key(is_tail)) and _hash(key) in boilerplate and part.peel(is_tail):
                    pass
    return title.span, body.span


def learn_boilerplate(documents: Sequence[Features]) -> set[int]:
    """The hashes of its segments. The documents are distinct."""
    carriers: dict[tuple[_End, str], list[_Part]] = defaultdict(list)
    found: set[tuple[_End, str]] = set()
    waiting = [
        (_Part(each, span), is_tail)
        for each in documents
        for span in _spans(each)
        for is_tail in (False, True)
        if span[0] < span[1] and not (is_tail and each.quotes)
    ]
    lines = [(each.title or each.body).lower() for each in documents]
    for _ in range(_MOST_PEELED):
        touched = set()
        for part, is_tail in waiting:
            if key := part.key(is_tail):
                carriers[key].append(part)
                touched.add(key)
        suspects = [key for key in touched - found if _is_boilerplate(key[0], carriers[key])]
        found |= _at_the_edge(suspects, carriers, lines)
        waiting = [
            (part, key[0].is_tail)
            for key in sorted(touched & found)
            for part in carriers.pop(key)
            if part.peel(key[0].is_tail)
        ]
        if not waiting:
            break
    return set(map(_hash, found))


@dataclass(slots=True)
class _Part:
    """A title or a body, less what has been peeled from it."""

    features: Features
    span: Span

    @property
    def is_line(self) -> bool:
        return self.span[0] < len(self.features.title) or not self.features.title

    def edge(self, is_tail: bool) -> tuple[Span, str] | None:
        """The outermost segment that is more than a number, and its letters."""
        (start, end), (title, body) = self.span, (self.features.title, self.features.body)
        text, offset = (title, 0) if start <= len(title) else (body, len(title) + 1)
        if is_tail:
            text = text[max(start, end - _LONGEST_SEGMENT) - offset : end - offset][::-1]
        else:
            text = text[start - offset : min(end, start + _LONGEST_SEGMENT) - offset]
        for match in _SEGMENT.finditer(text.lower()):
            if letters := _DIGITS.sub("", match[0]):
                if is_tail:
                    return (end - match.end(), end - match.start()), letters[::-1]
                return (start + match.start(), start + match.end()), letters
        return None

    def key(self, is_tail: bool) -> tuple[_End, str] | None:
        edge = self.edge(is_tail)
        return edge and (_End(is_tail, self.is_line), edge[1])

    def peel(self, is_tail: bool) -> bool:
        """Whether it could: a line keeps its last segment."""
        (start, end), edge = self.span, self.edge(is_tail)
        assert edge
        rest = (start, edge[0][0]) if is_tail else (edge[0][1], end)
        if self.is_line and not _Part(self.features, rest).edge(is_tail):
            return False
        self.span = rest
        return True


def _spans(features: Features) -> tuple[Span, Span]:
    body_start = len(features.title) + 1
    return (0, body_start - 1), (body_start, body_start + len(features.body))


def _hash(key: tuple[_End, str]) -> int:
    digest = hashlib.blake2b(key[1].encode(), digest_size=8, salt=bytes(key[0])).digest()
    return int.from_bytes(digest)


def _is_boilerplate(end: _End, parts: list[_Part]) -> bool:
    # Two titles that have no word of the body under both are proof enough.
    is_pair = len(parts) == 2 and not end.is_line
    if len(parts) < _FEWEST_TEXTS and not is_pair:
        return False
    if end.is_line and _may_name_a_case(end, parts):
        return False
    sample = [part.features for part in parts[:: max(len(parts) // _PAIRS_COMPARED, 1)]]
    pairs = list(zip(sample, [*sample[1:], sample[0]], strict=True))[: 1 if is_pair else None]
    related = 0
    for one, other in pairs:
        share = max(_share_in(one, other), _share_in(other, one))
        related += share > 0 if is_pair else share >= _RELATED
        if 2 * related >= len(pairs):
            return False
    return True


def _may_name_a_case(end: _End, parts: list[_Part]) -> bool:
    """In `Ferry sinks: two held` and `Ferry sinks: search goes on`, the head is the story."""
    features, edge = parts[0].features, parts[0].edge(end.is_tail)
    assert edge
    start, stop = edge[0]
    segment = features.text[start:stop]
    names = [each for each in features.mentions if each.start < stop and each.end > start]
    if any(each.type == TOPIC for each in names) or _incidents().search(segment.lower()):
        return True
    if is_outlet(segment):
        return False
    runs_on = not end.is_tail and features.text[stop : stop + 1] in ", "
    is_named = any(each.confidence >= LIKELY and not each.text.isascii() for each in names)
    return is_named or (runs_on and len(parts) < _FEWEST_MID_SENTENCE)


def _share_in(one: Features, other: Features) -> float:
    """Of the words that one's title or post has to itself, those that the other has anywhere."""
    line, theirs = (one.title or one.body).lower(), (other.title or other.body).lower()
    shared, offset = set(_SEGMENT.findall(theirs)), 0 if one.title else 1
    own: set[str] = set()
    for match in _SEGMENT.finditer(line):
        if match[0] not in shared:
            first, last = (bisect_left(one.starts, offset + at) for at in match.span())
            own.update(one.words[first:last])
    return len(own.intersection(other.words)) / len(own) if own else 1


def _at_the_edge(
    keys: list[tuple[_End, str]], carriers: dict[tuple[_End, str], list[_Part]], lines: list[str]
) -> set[tuple[_End, str]]:
    """All those of bodies, and those of lines that seldom stand anywhere else in one."""
    doubtful = [key for key in keys if key[0].is_line and len(key[1]) > 1]
    kept = {key for key in keys if not key[0].is_line}
    if doubtful:
        segments = list(_segments(doubtful, carriers))
        distinct = {segment: at for at, segment in enumerate(dict.fromkeys(segments))}
        counts = np.bincount(Phrases.of(distinct).find(lines).numbers, minlength=len(distinct))
        for key, segment in zip(doubtful, segments, strict=True):
            if len(carriers[key]) >= _LEAST_AT_THE_EDGE * counts[distinct[segment]]:
                kept.add(key)
    return kept


def _segments(
    keys: list[tuple[_End, str]], carriers: dict[tuple[_End, str], list[_Part]]
) -> Iterator[str]:
    for key in keys:
        part = carriers[key][0]
        if edge := part.edge(key[0].is_tail):
            yield part.features.text[slice(*edge[0])].lower()


@cache
def _incidents() -> re.Pattern[str]:
    words = sorted(word_list("cues.incidents"))
    return re.compile("|".join(rf"\b{word}" if word.isascii() else word for word in words))
