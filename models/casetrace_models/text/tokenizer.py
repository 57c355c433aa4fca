"""Cuts a cleaned text into words and collects its elements."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import rjieba

from casetrace_models.documents import Element
from casetrace_models.text import elements
from casetrace_models.text.cleaning import HAN, fold
from casetrace_models.text.lists import word_list

_LETTER = rf"[^\W_{HAN}]"
_SPACED_WORD = rf"{_LETTER}++(?:['.\-·]{_LETTER}++)*+"
_IS_HAN = re.compile(f"[{HAN}]")
_LONGEST_WORD = 40
# Of single characters only nouns, verbs and adjectives (枪, 砍, 毒) say what happened.
_CONTENT_TAGS = ("n", "v", "a", "j")


class Tokens(NamedTuple):
    words: list[str]
    elements: list[Element]


class _Entry(NamedTuple):
    """What is known of one word, worked out once however often it occurs."""

    word: str  # empty for punctuation and stop words
    element: Element | None = None
    is_proper: bool = False
    ends_organization: bool = False


_NOTHING = _Entry("")


class Tokenizer:
    """Chinese goes through jieba; other scripts split at spaces and punctuation.

    `user_words` stay whole and are never stop words; `stop_words` add to the built-in ones.
    """

    def __init__(self, stop_words: Iterable[str] = (), user_words: Iterable[str] = ()) -> None:
        self._user_words = {" ".join(fold(word).split()) for word in user_words} - {""}
        self._own_stop_words = {fold(word).strip() for word in stop_words}
        built_in = word_list("stop_words_zh") | word_list("stop_words_en")
        self._stop_words = (built_in - self._user_words) | self._own_stop_words
        self._whole = re.compile("|".join(self._whole_patterns()))
        self._entries: dict[str, _Entry] = {}

    def __call__(self, cleaned: str) -> Tokens:
        found = [
            element
            for element in elements.pattern_elements(cleaned)
            if element.text not in self._own_stop_words
        ]
        words = []
        previous = _NOTHING
        for piece in self._cut(cleaned.lower()):
            entry = self._entries.get(piece) or self._look_up(piece)
            if entry.word:
                words.append(entry.word)
                if entry.ends_organization and previous.is_proper:
                    found.append(Element(previous.word + entry.word, "organization"))
                elif entry.element:
                    found.append(entry.element)
            previous = entry
        return Tokens(words, list(dict.fromkeys(found)))

    def _whole_patterns(self) -> list[str]:
        """What jieba must not see, because it would cut it apart."""
        phrases = self._user_words | {word for word in self._own_stop_words if len(word) > 1}
        longest_first = sorted(phrases, key=lambda word: (-len(word), word))
        given_names = "".join(sorted(word_list("given_name_characters")))
        masked = f"[{''.join(sorted(elements.surnames()))}](?:某某|某(?P<given>[{given_names}])?)"
        return [*map(_phrase_pattern, longest_first), masked, _SPACED_WORD]

    def _cut(self, text: str) -> list[str]:
        pieces: list[str] = []
        done = 0
        for match in self._whole.finditer(text):
            start, end = match.span()
            if _takes_the_next_word(match):
                end -= 1
            between = text[done:start]
            pieces += [between] if between.isascii() else rjieba.cut(between)
            pieces.append(text[start:end])
            done = end
        return pieces + rjieba.cut(text[done:])

    def _look_up(self, piece: str) -> _Entry:
        entry = self._entries[piece] = self._describe(piece)
        return entry

    def _describe(self, piece: str) -> _Entry:
        if piece in self._stop_words:
            return _NOTHING
        if piece in self._user_words:
            return _Entry(piece, Element(piece, self._user_word_type(piece)), is_proper=True)
        if not piece[:1].isalnum() or len(piece) > _LONGEST_WORD:
            return _NOTHING
        if not _IS_HAN.match(piece):
            word = piece.removesuffix("'s")
            return _Entry(word) if len(word) > 1 and word not in self._stop_words else _NOTHING
        if piece[1:2] == "某" and piece[0] in elements.surnames():
            return _Entry(piece, Element(piece, "person"))
        tag = rjieba.tag(piece)[0][1]
        if len(piece) == 1:
            return _Entry(piece) if tag.startswith(_CONTENT_TAGS) else _NOTHING
        known = rjieba.has_word(piece)
        kind = elements.word_type(piece, tag, in_dictionary=known)
        return _Entry(
            piece,
            Element(piece, kind) if kind else None,
            elements.is_proper(tag, in_dictionary=known),
            elements.is_organization_ending(piece),
        )

    @staticmethod
    def _user_word_type(word: str) -> str:
        last_word, tag = rjieba.tag(word)[-1]
        if elements.is_organization_ending(last_word):
            return "organization"
        return elements.word_type(word, tag, in_dictionary=False) or "topic"


def _phrase_pattern(phrase: str) -> str:
    """Match a phrase, but not inside a longer spaced word (`art` in `artist`)."""
    ends_in_letter = re.match(_LETTER, phrase[-1])
    return re.escape(phrase) + (f"(?!{_LETTER})" if ends_in_letter else "")


def _takes_the_next_word(match: re.Match[str]) -> bool:
    """Whether a masked name's last character really begins the next word, as in 王某/安排."""
    last = match.end() - 1
    following = match.string[last : last + 2]
    return bool(match["given"]) and len(following) == 2 and bool(rjieba.has_word(following))
