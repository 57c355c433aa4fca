"""Names a case as an analyst would: by who or where, and what."""

import re
from collections.abc import Sequence

from casetrace_models.core.documents import Document
from casetrace_models.stories.naming.chinese import chinese_names
from casetrace_models.stories.naming.choices import TUNING, merged
from casetrace_models.stories.naming.english import english_names
from casetrace_models.stories.naming.wording import Subject, Wording
from casetrace_models.text.cleaning import HAN, strip_markup
from casetrace_models.text.tokenizer import is_han

_WORD = re.compile(rf"[{HAN}]{{1,{TUNING.most_characters}}}|[^\W_{HAN}]{{1,40}}")
_CHINESE_WORD = re.compile(f"[{HAN}]{{1,{TUNING.most_characters}}}")


def short_names(reports: Sequence[Document], subject: Subject) -> list[str]:
    """The best first. A case that has one of the others keeps it, and so keeps a steady name.

    Each is made of words that the reports say, with at most a closing 案, 事件 or `case`. The
    list is empty only if no report has a word.
    """
    wording = Wording(reports)
    namer = chinese_names if wording.is_chinese else english_names
    names = merged(namer(wording, subject)) if wording.headlines else {}
    return list(names) or _first_words(reports)


def _first_words(reports: Sequence[Document]) -> list[str]:
    """For reports that say too little to be named, such as 哈哈 or 转发微博."""
    texts = sorted(f"{each.title} {each.text}" for each in reports)
    for text in texts:
        if words := _WORD.findall(strip_markup(text)):
            chinese = next(filter(is_han, words), None)
            return [chinese or " ".join(words[: TUNING.most_words])]
    return [word[0] for word in map(_CHINESE_WORD.search, texts) if word][:1]
