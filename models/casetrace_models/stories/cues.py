"""The cue words of `text/lists`, as patterns for folded text in Chinese or in English."""

import re
from functools import cache

from casetrace_models.text.cleaning import HAN
from casetrace_models.text.word_lists import table, word_list

_HAS_HAN = re.compile(f"[{HAN}]")
_OPENING_CLASS = re.compile(r"\[(\w+)\](?![?*+{])(.*)")
NEVER = re.compile(r"\A(?!)")


def is_chinese(text: str) -> bool:
    return _HAS_HAN.search(text) is not None


class Cues:
    """The lists of one file. `NAME` is for Chinese, and `NAME_en` matches whole words."""

    def __init__(self, file: str) -> None:
        self._file = file
        self.pattern = cache(self._compile)

    def has(self, name: str, folded: str) -> bool:
        return self.pattern(name, is_chinese(folded)).search(folded) is not None

    def begins(self, name: str, folded: str) -> bool:
        return self.pattern(name, is_chinese(folded)).match(folded) is not None

    def count(self, name: str, folded: str) -> int:
        """Of different words."""
        return len(set(self.pattern(name, is_chinese(folded)).findall(folded)))

    def _compile(self, name: str, chinese: bool) -> re.Pattern[str]:
        key = name if chinese else f"{name}_en"
        if key not in table(self._file):
            return NEVER
        words: list[str] = []
        for word in sorted(word_list(f"{self._file}.{key}")):
            # `re` skips through a text many times quicker if every word starts with one character.
            opening = _OPENING_CLASS.fullmatch(word)
            words += [first + opening[2] for first in opening[1]] if opening else [word]
        either = "|".join(sorted(words, key=len, reverse=True))
        return re.compile(either if chinese else rf"\b(?:{either})(?:\b|(?!\w))")


STEP_CUES, SUMMARY_CUES = Cues("steps"), Cues("summary")
