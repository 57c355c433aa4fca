"""Words joined by AND, OR and NOT: what a list's `query`, a watch and a known case ask of a text.

A query is answered in SQL for stored texts, and in memory for many queries at once. Both take
their meaning of a word from `_pattern`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from ahocorasick_rs import AhoCorasick
from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, SQLColumnExpression, and_, false, or_, true

from casetrace.core.errors import Invalid, coded
from casetrace_models import Lexicon, fold

T = TypeVar("T")

_TOKEN = re.compile(r'["“＂][^"“”＂]*["”＂]|-(?=[^\s\d])|[|｜()（）"“”＂]|[^\s|｜()（）"“”＂]+')
_SIGNS = {"|": "OR", "｜": "OR", "-": "NOT"}
_MOST_WORDS = 100
_QUOTES = '"“”＂'
_OPENING, _CLOSING = ("(", "（"), (")", "）")
_DEEPEST = 10
_CHINESE = re.compile("[\u3400-\u9fff]")
_LETTERS = "a-zß-öø-ÿ"


def _check_term(term: str) -> str:
    if not any(letter.isprintable() for letter in "".join(fold(term).split())):
        raise ValueError(coded("empty_text", "A word needs a visible character"))
    return " ".join(term.split())


def _check_count(terms: list[str]) -> list[str]:
    if (count := sum(len(_words_of(term)) for term in terms)) > _MOST_WORDS:
        text = f"Has {count:,} words, and may have at most {_MOST_WORDS}"
        raise ValueError(coded("too_many_words", text, words=count, limit=_MOST_WORDS))
    return terms


def _words_of(term: str) -> list[str]:
    """Chinese has no spaces in a phrase, so one that is typed parts two words."""
    return term.split() if _CHINESE.search(term) else [term]


Term = Annotated[str, Field(max_length=100), AfterValidator(_check_term)]
Terms = Annotated[
    list[Term], Field(max_length=_MOST_WORDS, fail_fast=True), AfterValidator(_check_count)
]
Occurs = Callable[[str], ColumnElement[bool]]


@dataclass(frozen=True)
class Word:
    """Also a phrase or a name. Any of its folded spellings will do."""

    spellings: frozenset[str]

    def holds(self, found: Set[str]) -> bool:
        return not self.spellings.isdisjoint(found)

    def condition(self, occurs: Occurs) -> ColumnElement[bool]:
        # Kept apart by IS TRUE: SQLite refuses a chain of a thousand ORs.
        return or_(false(), *map(occurs, sorted(self.spellings))).is_(true())


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Query", ...] = ()

    def holds(self, found: Set[str]) -> bool:
        return all(part.holds(found) for part in self.parts)

    def condition(self, occurs: Occurs) -> ColumnElement[bool]:
        return and_(true(), *(part.condition(occurs) for part in self.parts))


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]

    def holds(self, found: Set[str]) -> bool:
        return any(part.holds(found) for part in self.parts)

    def condition(self, occurs: Occurs) -> ColumnElement[bool]:
        return or_(false(), *(part.condition(occurs) for part in self.parts))


class NoneOf(AnyOf):
    def holds(self, found: Set[str]) -> bool:
        return not super().holds(found)

    def condition(self, occurs: Occurs) -> ColumnElement[bool]:
        return ~super().condition(occurs)


Query = Word | AllOf | AnyOf
ANYTHING = AllOf()


def spellings_in(query: Query) -> Iterator[str]:
    if isinstance(query, Word):
        yield from query.spellings
    else:
        yield from (spelling for part in query.parts for spelling in spellings_in(part))


def occurs_in(*texts: SQLColumnExpression[str]) -> Occurs:
    """In any of these folded columns."""

    def occurs(spelling: str, text: SQLColumnExpression[str]) -> ColumnElement[bool]:
        quick = text.contains(_first_word(spelling), autoescape=True)
        pattern = _pattern(spelling)
        return quick if pattern is None else quick & text.regexp_match(pattern)

    return lambda spelling: or_(*(occurs(spelling, text) for text in texts))


class WordFinder:
    """Finds the words of any number of queries in one pass over a text."""

    def __init__(self, queries: Iterable[Query]) -> None:
        self._by_first_word: dict[str, list[tuple[str, str | None]]] = {}
        for spelling in {each for query in queries for each in spellings_in(query)}:
            candidates = self._by_first_word.setdefault(_first_word(spelling), [])
            candidates.append((spelling, _pattern(spelling)))
        self._automaton = AhoCorasick(self._by_first_word)
        self._compiled: dict[str, re.Pattern[str]] = {}

    def find(self, folded: str) -> set[str]:
        hits = set(self._automaton.find_matches_as_strings(folded, overlapping=True))
        return {
            spelling
            for hit in hits
            for spelling, pattern in self._by_first_word[hit]
            if pattern is None or self._compile(pattern).search(folded)
        }

    def _compile(self, pattern: str) -> re.Pattern[str]:
        """`re` itself remembers only a few hundred."""
        if pattern not in self._compiled:
            self._compiled[pattern] = re.compile(pattern)
        return self._compiled[pattern]


class QueryIndex(Generic[T]):
    """Finds queries by their words, so a text costs little more among a thousand than among ten."""

    def __init__(self, askers: Iterable[tuple[AllOf, T]]) -> None:
        by_query: dict[AllOf, list[T]] = defaultdict(list)
        for query, asker in askers:
            by_query[query].append(asker)
        self._entries = list(by_query.items())
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._wordless: list[int] = []
        for number, query in enumerate(by_query):
            needed = next(filter(_needs_a_word, query.parts), None)
            if needed is None:
                self._wordless.append(number)
            for spelling in spellings_in(needed) if needed else ():
                self._by_word[spelling].append(number)

    def answered_by(self, found: Set[str]) -> list[T]:
        near = {number for word in found for number in self._by_word.get(word, ())}
        entries = map(self._entries.__getitem__, (*near, *self._wordless))
        return [asker for query, askers in entries if query.holds(found) for asker in askers]


def _needs_a_word(query: Query) -> bool:
    return not query.holds(frozenset())


class QueryBuilder:
    """Makes queries whose words know a corpus's aliases, and the usual forms of places."""

    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        self._lexicon = Lexicon().with_aliases(aliases)

    def of_lists(
        self, all_of: Iterable[str] = (), any_of: Sequence[str] = (), none_of: Sequence[str] = ()
    ) -> AllOf:
        parts = list(map(self._term, all_of))
        if any_of:
            parts.append(self.any_of(any_of))
        if none_of:
            parts.append(NoneOf(self.any_of(none_of).parts))
        return AllOf(tuple(parts))

    def any_of(self, terms: Iterable[str]) -> AnyOf:
        return AnyOf(tuple(map(self._term, terms)))

    def parse(self, text: str) -> AllOf:
        """OR binds tighter than the space, as in a web search: `北京 OR 上海 火灾` needs 火灾."""
        tokens = [_SIGNS.get(token, token) for token in reversed(_TOKEN.findall(text))]
        query = self._all(tokens, 0)
        if tokens:
            raise _malformed("unopened_bracket", "Has a ) with no ( before it")
        return query

    def regions(self, name: str) -> frozenset[str]:
        return frozenset(self._lexicon.spellings(name, as_region=True))

    def _term(self, term: str) -> Query:
        words = _words_of(term)
        return AllOf(tuple(map(self._word, words))) if words[1:] else self._word(term)

    def _word(self, word: str) -> Word:
        return Word(frozenset(self._lexicon.spellings(word)))

    def _all(self, tokens: list[str], depth: int) -> AllOf:
        parts: list[Query] = []
        while tokens and tokens[-1] not in _CLOSING:
            if parts and tokens[-1] == "AND":
                tokens.pop()
            choices = [self._operand(tokens, depth)]
            while tokens and tokens[-1] == "OR":
                tokens.pop()
                choices.append(self._operand(tokens, depth))
            parts.append(AnyOf(tuple(choices)) if choices[1:] else choices[0])
        return AllOf(tuple(parts))

    def _operand(self, tokens: list[str], depth: int) -> Query:
        if depth > _DEEPEST:
            raise _malformed("nested_too_deep", f"Nests brackets or NOT more than {_DEEPEST} deep")
        if not tokens or tokens[-1] in ("AND", "OR", *_CLOSING):
            raise _malformed(
                "lone_operator", "AND and OR need a word on each side, and NOT one after it"
            )
        token = tokens.pop()
        if token == "NOT":
            return NoneOf((self._operand(tokens, depth + 1),))
        if token in _OPENING:
            inner = self._all(tokens, depth + 1)
            if not tokens or not inner.parts:
                raise _malformed(
                    "unclosed_bracket",
                    "Has a ( with no ) after it, or with no word between the two",
                )
            tokens.pop()
            return inner
        if not token.strip(_QUOTES).strip():
            raise _malformed(
                "unclosed_quote", "Has a quotation mark that is not closed, or an empty phrase"
            )
        return self._word(token.strip(_QUOTES))


def _malformed(cause: str, text: str) -> Invalid:
    example = '(北京 OR 上海) 火灾 NOT "消防演练"'
    return Invalid("invalid_query", coded(cause, f"query: {text}. Write it like {example}."))


def _first_word(spelling: str) -> str:
    return spelling.partition(" ")[0]


def _pattern(spelling: str) -> str | None:
    """None if it may occur anywhere. Python and PostgreSQL read these patterns alike.

    "Li" is not in "police", nor 3人 in 13人, but "fire" is in "fires".
    """
    pattern = r"\s+".join(map(re.escape, spelling.split(" ")))
    plain = re.escape(spelling)
    for edge, ending in ((f"[{_LETTERS}]", "(?:e?s)?" * (len(spelling) > 2)), ("[0-9]", "")):
        if re.match(edge, spelling[0]):
            pattern = f"(?<!{edge}){pattern}"
        if re.match(edge, spelling[-1]):
            pattern = f"{pattern}{ending}(?!{edge})"
    return None if pattern == plain else pattern
