"""Cuts a cleaned text into words and collects its elements."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import rjieba

from casetrace_models.documents import Element
from casetrace_models.text import elements, names
from casetrace_models.text.cleaning import HAN, fold, without_accents
from casetrace_models.text.english import spell_out_tags
from casetrace_models.text.lists import word_list

_LETTER = rf"[^\W_{HAN}]"
_SPACED_WORD = rf"{_LETTER}++(?:['.\-·]{_LETTER}++|(?<=\d),\d{{3}}(?!\d))*+"
# Too new for jieba's dictionary, so it would glue them to their neighbours: 条微博, 微博热/搜.
_NEW_WORDS = "微博|微信|热搜|点赞|抖音|推特|网红|新冠|原标题"
_ELISION = re.compile(r"^(?:[cdjlmnst]|qu|(?:a|da|de|ne|su)ll)'")
_IS_HAN = re.compile(f"[{HAN}]")
_MOST_ENTRIES = 300_000
_LONGEST_WORD = 40
# In a script without spaces, what is longer than this and in no dictionary is a phrase.
_LONGEST_GUESS = 8
_UNSPACED_PHRASE = re.compile(
    f"[\u0e00-\u0eff\u3040-\u30ff]{{{_LONGEST_GUESS + 1}}}"
)  # Thai, Lao, kana
# Of single characters only nouns, verbs and adjectives (枪, 砍, 毒) say what happened.
_CONTENT_TAGS = ("n", "v", "a", "j")


class Tokens(NamedTuple):
    words: list[str]
    elements: list[Element]


@dataclass(frozen=True, slots=True)
class _Entry:
    """What is known of one piece of text, worked out once however often it occurs."""

    word: str  # empty for punctuation and stop words
    element: Element | None = None
    proper_name: str = ""  # the piece itself, if it may be the name in front of 公司
    ends_organization: bool = False
    name_start: str = ""  # likewise, if it may begin a person's name that jieba cut in two
    name_end: str = ""


_NOTHING = _Entry("")


class Tokenizer:
    """Chinese goes through jieba; other scripts split at spaces and punctuation.

    `user_words` stay whole and are never stop words; `stop_words` add to the built-in ones.
    """

    def __init__(self, stop_words: Iterable[str] = (), user_words: Iterable[str] = ()) -> None:
        self._user_words = {" ".join(fold(word).split()) for word in user_words} - {""}
        self._own_stop_words = {" ".join(fold(word).split()) for word in stop_words} - {""}
        built_in = frozenset().union(*(word_list(f"stop_words_{n}") for n in ("zh", "en", "other")))
        self._stop_words = (built_in - self._user_words) | self._own_stop_words
        self._whole = re.compile("|".join(self._whole_patterns()))
        self._entries: dict[str, _Entry] = {}

    def __call__(self, cleaned: str) -> Tokens:
        if not cleaned:
            return Tokens([], [])
        found = [
            element
            for element in elements.pattern_elements(cleaned)
            if element.text not in self._own_stop_words
        ]
        words: list[str] = []
        known = self._entries.get
        previous = _NOTHING
        for piece in self._cut(spell_out_tags(cleaned).lower()):
            entry = known(piece) or self._look_up(piece)
            if entry.name_end and len(previous.name_start + entry.name_end) == 3:
                if previous.word:
                    words.pop()
                if previous.element:
                    found.pop()
                entry = self._person(previous.name_start + entry.name_end)
            if entry.word:
                words.append(entry.word)
                if entry.ends_organization and previous.proper_name:
                    found.append(Element(previous.proper_name + entry.word, "organization"))
                elif entry.element:
                    found.append(entry.element)
            previous = entry
        return Tokens(words, list(dict.fromkeys(found)))

    def _whole_patterns(self) -> list[str]:
        """What jieba must not see, because it would cut it apart or glue it to something."""
        phrases = self._user_words | {word for word in self._own_stop_words if len(word) > 1}
        longest_first = sorted(phrases, key=lambda word: (-len(word), word))
        built_in = [names.masked_name_pattern(), _NEW_WORDS, "(?P<case>案)", _SPACED_WORD]
        return [*map(_phrase_pattern, longest_first), *built_in]

    def _cut(self, text: str) -> list[str]:
        pieces: list[str] = []
        done = 0
        for match in self._whole.finditer(text):
            start, end = match.span()
            if match.lastgroup == "given" and _is_word(text, end - 1):  # 王某/安排
                end -= 1
            elif match.lastgroup == "case" and (_is_word(text, start - 1) or _is_word(text, start)):
                continue  # 方案 and 案件 are words; the 案 of 江歌案 only hides the name
            between = text[done:start]
            pieces += [between] if between.isascii() else rjieba.cut(between)
            pieces.append(text[start:end])
            done = end
        return pieces + rjieba.cut(text[done:])

    def _look_up(self, piece: str) -> _Entry:
        if len(self._entries) >= _MOST_ENTRIES:  # a service keeps one tokenizer for months
            self._entries.clear()
        entry = self._entries[piece] = self._describe(piece)
        return entry

    def _describe(self, piece: str) -> _Entry:
        if piece in self._stop_words:
            return _NOTHING
        if piece in self._user_words:
            return _Entry(piece, Element(piece, _user_word_type(piece)), proper_name=piece)
        if not piece[:1].isalnum() or len(piece) > _LONGEST_WORD:
            return _NOTHING
        if not _IS_HAN.match(piece):
            word = without_accents(_ELISION.sub("", piece.removesuffix("'s")).replace(",", ""))
            is_usable = len(word) > 1 and word not in self._stop_words
            return _Entry(word) if is_usable and not _UNSPACED_PHRASE.search(word) else _NOTHING
        if names.is_masked(piece):
            return self._person(piece)
        return self._describe_chinese(piece)

    def _describe_chinese(self, piece: str) -> _Entry:
        known = rjieba.has_word(piece)
        if not known and (name := names.without_tail(piece)) != piece:
            return self._person(name)
        if not known and (len(piece) > _LONGEST_GUESS or self._stop_words.issuperset(piece)):
            return _NOTHING  # a bad guess of jieba's, such as 名是
        tag = rjieba.tag(piece)[0][1]
        kind = elements.word_type(piece, tag, in_dictionary=known)
        word = elements.short_place(piece) if kind == "place" else piece
        if word in self._stop_words:
            return _NOTHING
        is_person = kind == "person"
        starts = names.may_begin(piece, in_dictionary=known, is_person=is_person)
        ends = names.may_end(piece, tag, in_dictionary=known, is_person=is_person)
        is_usable = len(piece) > 1 or tag.startswith(_CONTENT_TAGS)
        return _Entry(
            word if is_usable else "",
            Element(word, kind) if kind else None,
            piece if elements.is_proper(piece, tag, in_dictionary=known) else "",
            elements.is_organization_ending(piece),
            piece if starts and kind != "place" else "",
            piece if ends else "",
        )

    def _person(self, name: str) -> _Entry:
        return _NOTHING if name in self._stop_words else _Entry(name, Element(name, "person"))


def _user_word_type(word: str) -> str:
    last_word, tag = rjieba.tag(word)[-1]
    if elements.is_organization_ending(last_word):
        return "organization"
    return elements.word_type(word, tag, in_dictionary=False) or "topic"


def _phrase_pattern(phrase: str) -> str:
    """Match a phrase, but not inside a longer spaced word (`art` in `artist`)."""
    ends_in_letter = re.match(_LETTER, phrase[-1])
    return re.escape(phrase) + (f"(?!{_LETTER})" if ends_in_letter else "")


def _is_word(text: str, start: int) -> bool:
    """Whether the two characters from `start` are a word in jieba's dictionary."""
    return 0 <= start < len(text) - 1 and bool(rjieba.has_word(text[start : start + 2]))
