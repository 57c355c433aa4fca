"""Names a case that has no listed event by the phrase of a headline that says most of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from casetrace_models.stories.naming.chinese_words import QUOTES, TOLL, Cutter, listed, piece
from casetrace_models.stories.naming.choices import TUNING, Names, merged
from casetrace_models.stories.naming.wording import Wording
from casetrace_models.text.boilerplate import is_outlet

_CLAUSE = re.compile(r"(?:[^\W_]|(?<=\w)·(?=\w)|(?<=[a-z\d])[.\-](?=\d)|(?<=\d)%)+")
_DATE = re.compile(
    r"(?<![\d.])\d{1,2}[·•・]\d{1,2}|(?<!\d)(?:\d{4}年(?=\d))?(?:\d{1,2}月)?\d{1,2}[日岁]起?|(?<=[\u4e00-\u9fff])\.[a-z]{3,4}\b"
)
_SHORTEST = 4
_MOST_WORDS = 40  # that have a worth
_LONGEST_CLAUSE = 30  # in words
_CLAUSES = 5  # read of a headline
# Parts of speech, as jieba tags them.
_NEVER_FIRST = ("u", "c", "q", "f", "k", "y")  # particles, conjunctions, measures, suffixes
_NEVER_LAST = ("u", "c", "p", "d", "y")  # particles, conjunctions, prepositions, adverbs
_NOUNS = ("n", "j", "eng", "vn", "l", "an")


class _Span(NamedTuple):
    words: list[str]
    before: list[str]  # the words of its clause that it leaves out at the start
    fitness: float  # how well it stands alone
    is_whole: bool  # whether it ends where a clause may


class Phrases:
    def __init__(self, wording: Wording, cutter: Cutter, keywords: Sequence[str]) -> None:
        self._wording, self._cutter, self._keywords = wording, cutter, keywords

    def names(self) -> Names:
        yield from self._ranked.items()

    def coverage(self, name: str) -> float:
        """What a name says of the case, against what the best phrase says."""
        most = self._said(next(iter(self._ranked), ""))
        return self._said(name) / most if most else 1

    def _said(self, name: str) -> float:
        return sum(worth**2 for word, worth in self._worths.items() if word in name)

    @cached_property
    def _clauses(self) -> list[list[list[str]]]:
        """The words of each clause, of the headlines that have most keywords."""
        lines = sorted(
            dict.fromkeys(self._wording.headlines),
            key=lambda line: -sum(word in line for word in self._keywords),
        )
        plain = (
            _without_rumors(_DATE.sub("", TOLL.sub(" ", QUOTES.sub("", line)))) for line in lines
        )
        return [
            [
                self._cutter.words[each][:_LONGEST_CLAUSE]
                for each in _CLAUSE.findall(line)[:_CLAUSES]
            ]
            for line in islice(plain, TUNING.phrase_headlines)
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
        worths = {
            word: self._wording.share(word) ** 0.75
            * (1 if word in self._keywords or word in self._cutter.names else TUNING.plain_word)
            * (TUNING.lone_word if count == 1 and len(self._clauses) > 2 else 1)
            for word, count in counts.most_common(_MOST_WORDS)
        }
        most = max(worths.values(), default=0) or 1
        return {word: worth / most for word, worth in worths.items()}

    @cached_property
    def _ranked(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        counts: Counter[str] = Counter()
        whole: Counter[str] = Counter()
        for clauses in self._clauses:
            names = {word for clause in clauses for word in clause if self._is_name(word)}
            for at, clause in enumerate(clauses):
                for span in _spans(clause, names):
                    name = "".join(span.words)
                    if name in self._cutter.names and "事件" in self._wording.text:
                        name += "事件"
                    score = self._score(span, names) * TUNING.later_clause**at
                    scores[name] = max(scores.get(name, 0), score)
                    counts[name] += 1
                    whole[name] += span.is_whole
        for name, count in counts.items():
            # Only another headline that has the same words shows that they can stand alone.
            is_cut = count == 1 and not whole[name]
            repeats = (count + whole[name]) / 2
            scores[name] *= TUNING.cut_cost**4 if is_cut else repeats**TUNING.repetition
        # The square keeps the list to phrases that are truly near the best.
        return merged((name, score**2) for name, score in scores.items())

    def _score(self, span: _Span, names: set[str]) -> float:
        worth = sum(self._worths.get(word, 0) for word in dict.fromkeys(span.words))
        score = max(worth - TUNING.word_cost * len(span.words), worth / 100) * span.fitness
        lost = max((self._worths.get(word, 0) for word in span.before), default=0)
        if span.words[0] not in names:  # a name does without its title
            score *= 1 - TUNING.lost_subject * lost
        if (names and names.isdisjoint(span.words)) or self._is_bare(span.words):
            score *= TUNING.nameless
        return score * (1 if listed("opinions").isdisjoint(span.words) else TUNING.cut_cost)

    def _is_bare(self, words: list[str]) -> bool:
        """Whether they say only who, and not what."""
        return "".join(words) in self._cutter.names or set(words).issubset(self._cutter.names)

    def _is_name(self, word: str) -> bool:
        is_proper = len(word) > 1 and piece(word).tag.startswith(("nr", "ns", "nt", "nz", "eng"))
        return (is_proper or word in self._cutter.names) and not _is_empty(word)


def _without_rumors(line: str) -> str:
    """Of 某人去世？工作室辟谣, the first clause alone would say what the headline denies."""
    denials = [word for word in listed("denials") if word in line]
    if not denials:
        return line
    clauses = _CLAUSE.findall(line)
    return " ".join(each for each in clauses if any(word in each for word in denials))


def _spans(clause: list[str], names: set[str]) -> Iterator[_Span]:
    words = [word for at, word in enumerate(clause) if not _is_padding(clause, at)]
    yield from _runs(words, names)
    # 某人/经15轮表决/当选议长, without its middle
    aside = next((at for at, word in enumerate(words) if word in listed("asides")), 0)
    if aside and words[aside - 1] in names:
        verbs = [at for at in range(aside + 2, len(words)) if piece(words[at]).tag == "v"]
        if verbs and len(shorter := words[:aside] + words[verbs[0] :]) > aside + 1:
            for span in _runs(shorter, names):
                if span.words == shorter:
                    yield span._replace(fitness=span.fitness * TUNING.clean_cut)


def _is_padding(clause: list[str], at: int) -> bool:
    word, after = clause[at], "".join(clause[at + 1 : at + 2])
    if word == "将":  # as `will`, and not as in 将某人列入名单
        return bool(after) and (
            after in listed("asides") or piece(after).tag.startswith(("v", "d"))
        )
    if word == "了":
        return at > 0 and len(clause[at - 1]) > 1
    return word in listed("padding")


def _runs(words: list[str], names: set[str]) -> Iterator[_Span]:
    is_barred = [word in listed("unprintable") for word in words]
    for start in range(len(words)):
        is_negated = not listed("negations").isdisjoint(words[max(start - 2, 0) : start])
        is_negated = is_negated or not listed("denials").isdisjoint(words[:start])
        if is_barred[start] or is_negated or not (opening := _opening(words, start, names)):
            continue
        length = 0
        for end in range(start, len(words)):
            length += len(words[end])
            if length > TUNING.most_characters or is_barred[end]:
                break
            if length >= _SHORTEST and (closing := _closing(words, end)):
                span = words[start : end + 1]
                if words[end] in listed("closers") and end > start:
                    yield _Span(span, words[:start], opening * TUNING.own_name, is_whole=True)
                else:
                    has_verb = any(piece(word).tag.startswith(("v", "i", "l")) for word in span)
                    fitness = opening * closing * (1 if has_verb else TUNING.cut_cost**1.5)
                    is_whole = closing == 1 or (has_verb and closing > TUNING.cut_cost)
                    yield _Span(span, words[:start], fitness, is_whole)


def _opening(words: list[str], at: int, names: set[str]) -> float:
    word, tag = words[at], piece(words[at]).tag
    if (word in listed("loose_ends") and word != "前") or tag.startswith(_NEVER_FIRST):
        return 0
    # A phrase that opens with a verb has lost whoever did it.
    is_verb = tag.startswith(("v", "d", "p")) and tag != "vn" and word not in names
    fitness = TUNING.cut_cost**2 if is_verb and word not in ("传", "曝") else 1
    if not at or _is_empty(words[at - 1]) or words[at - 1] in listed("reporting"):
        return fitness
    if piece(words[at - 1]).tag == "m" and tag in ("m", "q"):
        return 0
    if len(word) == 1 or (len(words[at - 1]) == 1 and words[at - 1] not in listed("loose_ends")):
        return 0  # jieba may have cut a word here
    is_after_a_title = word in names and piece(words[at - 1]).tag.startswith(_NOUNS)
    return fitness * (TUNING.clean_cut if is_after_a_title else TUNING.cut_cost)


def _closing(words: list[str], at: int) -> float:
    word, tag = words[at], piece(words[at]).tag
    if word in listed("loose_ends") or tag.startswith(_NEVER_LAST):
        return 0
    if at + 1 == len(words) or word in listed("closers"):
        return 1
    after = words[at + 1]
    if after in listed("unprintable"):
        return TUNING.clean_cut if tag.startswith(_NOUNS) else TUNING.cut_cost**2
    if after in listed("joints"):
        return TUNING.clean_cut
    if len(after) == 1 and after not in listed("loose_ends"):
        return 0  # jieba may have cut a word here
    is_open = not tag.startswith(_NOUNS) or piece(after).tag.startswith(_NOUNS)
    return TUNING.cut_cost ** (4 if is_open else 1) if len(word) > 1 and tag != "m" else 0


def _is_empty(word: str) -> bool:
    return word in listed("unprintable") or word in listed("vague") or is_outlet(word)
