"""Looks in a comment for the words of `lists/reactions.toml`."""

import re
from functools import cache

from casetrace_models.text.word_lists import table

_IDIOM_LENGTH = 4


def themes_of(text: str) -> list[str]:
    lower = text.lower()
    return [name for name, listed in _themes().items() if _pattern(listed).search(lower)]


def set_phrases(text: str, themes: list[str]) -> list[str]:
    """Those of its `themes`, such as 一路走好 or `rest in peace`, which words would cut apart."""
    found = (each for name in themes for each in _pattern(_themes()[name]).findall(text.lower()))
    return [cue for cue in found if (" " in cue if cue.isascii() else len(cue) >= _IDIOM_LENGTH)]


def count_advert_words(text: str) -> int:
    return len(set(_pattern(table("reactions")["advert"]).findall(text.lower())))


def is_coarse(text: str) -> bool:
    return _pattern(table("reactions")["coarse"]).search(text.lower()) is not None


@cache
def _themes() -> dict[str, str]:
    return dict(table("reactions")["themes"])


@cache
def _pattern(listed: str) -> re.Pattern[str]:
    longest_first = sorted(listed.split(), key=len, reverse=True)
    return re.compile("|".join(map(_entry_pattern, longest_first)))


def _entry_pattern(entry: str) -> str:
    start, rest = entry[0], re.escape(entry[1:].removesuffix("*").replace("_", " "))
    if not entry.isascii():
        return start + rest
    # The letter comes before the look back, so that the search can skip to it.
    return f"{start}(?<![a-z].){rest}{'' if entry.endswith('*') else '(?![a-z])'}"
