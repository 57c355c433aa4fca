"""How common a word is in the language, whatever the corpus."""

from functools import cache

import rjieba

from casetrace_models.text.tokenizer import is_han
from casetrace_models.text.word_lists import word_list

_COMMON_IN_ENGLISH = 20_000  # about that of 发生 or 人员


def frequency(word: str) -> int | None:
    """Its count in jieba's dictionary: 0 for a Chinese word that is not there.

    A listed English word gets a count to match. Of other words nothing is known.
    """
    if is_han(word):
        return int(rjieba.suggest_freq(word)) if rjieba.has_word(word) else 0
    return _COMMON_IN_ENGLISH if word in _common_english() else None


@cache
def _common_english() -> frozenset[str]:
    words = word_list("common_words_en")
    stems = (
        stem
        for word in words
        for stem in (word, word.removesuffix("e"), word + word[-1], word[:-1] + "i")
    )
    inflected = {stem + ending for stem in stems for ending in ("es", "ed", "ing")}
    return words | {f"{word}s" for word in words} | inflected
