"""Looks in a folded text for the words of one list in `summary.toml`."""

import re
from functools import cache

from casetrace_models.stories.steps import is_chinese
from casetrace_models.text.word_lists import word_list


def has_cue(name: str, folded: str) -> bool:
    return summary_cues(name, is_chinese(folded)).search(folded) is not None


def begins_with_cue(name: str, folded: str) -> bool:
    return summary_cues(name, is_chinese(folded)).match(folded) is not None


def count_cues(name: str, folded: str) -> int:
    return len(summary_cues(name, is_chinese(folded)).findall(folded))


@cache
def summary_cues(name: str, chinese: bool) -> re.Pattern[str]:
    """The languages are kept apart, for `re` is far quicker if every word starts with a literal."""
    key = name if chinese else f"{name}_en"
    words = set(word_list(f"summary.{key}"))
    if name == "deeds":
        incidents = {word for word in word_list("cues.incidents") if word.isascii() != chinese}
        words |= incidents if chinese else {rf"{word}\w*" for word in incidents}
    either = "|".join(sorted(words, key=lambda word: (-len(word), word)))
    return re.compile(either if chinese else rf"\b(?:{either})(?![\w'])")
