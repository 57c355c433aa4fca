"""Names a case that has no listed event by the phrase of a headline that says most of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from casetrace_models.stories.naming.chinese_words import QUOTES, TOLL, Cutter, listed, piece
from casetrace_models.stories.naming.choices import TUNING, Names
from casetrace_models.stories.naming.wording import Wording
from casetrace_models.text.boilerplate import is_outlet

_CLAUSE = re.compile(r"(?:[^\W_]|(?<=\w)[·.\-](?=\w)|(?<=\d)%)+")
_DROPPED = frozenset(["一", "某", "正式", "今日", "今天", "昨日", "近日", "已", "将"])
_SHORTEST = 4
_MOST_PHRASES = 30


class Phrases:
    def __init__(self, wording: Wording, cutter: Cutter, keywords: Sequence[str]) -> None:
        self._wording, self._cutter, self._keywords = wording, cutter, keywords

    def names(self) -> Names:
        return iter(self._ranked)

    def coverage(self, name: str) -> float:
        """What a name says of the case, against what the best phrase says."""
        if len(self._wording.headlines) > TUNING.phrase_headlines or not self._ranked:
            return 10.0
        return self._said(name) / (self._said(self._ranked[0][0]) or 1)

    def _said(self, name: str) -> float:
        return sum(worth for word, worth in self._worths.items() if word in name)

    @cached_property
    def _clauses(self) -> list[list[list[str]]]:
        """The words of each clause of each headline."""
        lines = dict.fromkeys(self._wording.headlines[: TUNING.phrase_headlines])
        return [
            [self._cutter.words[each] for each in _CLAUSE.findall(_plain(line))] for line in lines
        ]

    @cached_property
    def _worths(self) -> dict[str, float]:
        """Of the words that tell what the case is about. The commonest has 1."""
        counts = Counter(
            word
            for clauses in self._clauses
            for word in dict.fromkeys(word for clause in clauses for word in clause)
            if len(word) > 1 and piece(word).word and not _is_empty(word)
        )
        words = [word for word, _ in counts.most_common(_MOST_PHRASES)]
        worths = {
            word: self._wording.share(word) * (1 if word in self._keywords else 0.6)
            for word in words
        }
        most = max(worths.values(), default=0) or 1
        return {word: worth / most for word, worth in worths.items()}

    @cached_property
    def _ranked(self) -> list[tuple[str, float]]:
        scores: dict[str, float] = {}
        for clauses in self._clauses:
            for clause in clauses:
                for words, cuts in self._spans(clause):
                    name = "".join(words)
                    worth = sum(self._worths.get(word, 0) for word in dict.fromkeys(words))
                    score = (worth - TUNING.word_cost * len(words)) * TUNING.cut_cost**cuts
                    scores[name] = max(scores.get(name, 0), score)
        ranked = sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:_MOST_PHRASES]
        return [(name, score / ranked[0][1]) for name, score in ranked if score > 0]

    def _spans(self, clause: list[str]) -> Iterator[tuple[list[str], float]]:
        """Each with the number of its ends that are not the clause's."""
        words = [word for word in clause if word not in _DROPPED]
        for start, first in enumerate(words):
            if not _may_end(first) or (start and first not in self._worths):
                continue
            is_start = not start or _is_empty(words[start - 1])
            length = 0
            for end in range(start, len(words)):
                length += len(words[end])
                if length > TUNING.most_characters or words[end] in listed("unprintable"):
                    break
                is_end = end + 1 == len(words) or words[end + 1] in listed("unprintable")
                if length >= _SHORTEST and end > start and _may_end(words[end]):
                    yield words[start : end + 1], (not is_start) + (not is_end)


def _plain(line: str) -> str:
    return TOLL.sub(" ", QUOTES.sub("", line))


def _is_empty(word: str) -> bool:
    return word in listed("unprintable") or word in listed("vague") or is_outlet(word)


def _may_end(word: str) -> bool:
    return word not in listed("loose_ends") and word not in listed("unprintable")
