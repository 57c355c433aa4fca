"""A name at one spot of a text, and the words beside it that tell its type."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from casetrace_models.text.word_lists import word_list

PERSON, PLACE, ORGANIZATION, CHARGE, TOPIC = "person", "place", "organization", "charge", "topic"
LIKELY = 0.5
"""The least confidence at which one text alone makes a mention an element."""


class Role(IntEnum):
    NAME = 0
    WORD = 1  # a name that also counts as one word, however jieba cut it
    PART = 2  # a place inside a longer name: it tells where, but is no element
    CREDIT = 3  # of a dateline, a reporter or a quoted outlet: it says who tells, not what happened
    FIXED = 4  # on one of the user's lists, so nothing that is learned may overrule it


class Mention(NamedTuple):
    """`text` is the name as an element spells it, which may differ from the span's."""

    start: int
    end: int
    text: str
    type: str
    confidence: float = 1.0
    role: int = Role.NAME


class Cues:
    """A list of words, to look for just before or just after a spot."""

    def __init__(self, words: Iterable[str]) -> None:
        by_first: dict[str, list[str]] = {}
        by_last: dict[str, list[str]] = {}
        for word in sorted(words):
            by_first.setdefault(word[0], []).append(word)
            by_last.setdefault(word[-1], []).append(word)
        self._by_first = {key: tuple(each) for key, each in by_first.items()}
        self._by_last = {key: tuple(each) for key, each in by_last.items()}

    def precede(self, text: str, start: int) -> bool:
        return text.endswith(self._by_last.get(text[start - 1 : start], ()), 0, start)

    def follow(self, text: str, end: int) -> bool:
        return text.startswith(self._by_first.get(text[end : end + 1], ()), end)


@cache
def cues(*names: str) -> Cues:
    return Cues(word for name in names for word in word_list(f"cues.{name}"))
