"""Names a case as an analyst would: by who or where, and what."""

import re
from collections.abc import Sequence

from casetrace_models.core.documents import Document
from casetrace_models.stories.naming.chinese import chinese_names
from casetrace_models.stories.naming.choices import TUNING, merged
from casetrace_models.stories.naming.english import english_names
from casetrace_models.stories.naming.wording import Subject, Wording

__all__ = ["Subject", "short_names"]

_WORD = re.compile(r"[^\W_]{1,40}")


def short_names(reports: Sequence[Document], subject: Subject) -> list[str]:
    """The best first. A case that has one of the others keeps it, and so keeps a steady name."""
    wording = Wording(reports)
    if not wording.headlines:
        return []
    names = (chinese_names if wording.is_chinese else english_names)(wording, subject)
    return list(merged(names)) or _first_words(wording)


def _first_words(wording: Wording) -> list[str]:
    for line in wording.cased:
        if words := _WORD.findall(line):
            if wording.is_chinese:
                return [words[0][: TUNING.most_characters]]
            return [" ".join(words[: TUNING.most_words])]
    return []
