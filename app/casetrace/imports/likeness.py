"""Whether a stored document and a file's row are one report. A wrong yes loses the stored one."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise
from typing import Any

from sqlalchemy import Row

from casetrace.documents.intake import CONTENT_ID_LENGTH, NewDocument
from casetrace.files.ids import LONG_ID

StoredRow = Row[*tuple[Any, ...]]

_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_COMPARED = 3000  # characters of a text
# Shares of the shorter text's pairs of neighbouring words or Chinese characters.
_MOST, _NEARLY_ALL = 0.7, 0.85
_TELLING_TITLE, _TELLING_TEXT = 8, 20  # characters
_SAME_DAY = timedelta(hours=18)


def is_same(old: StoredRow, new: NewDocument) -> bool:
    """Its words are in the row, though an earlier release may have read other columns for them."""
    values = (None, "", new.title, new.text, *new.user_metadata.values())
    if old.title not in values or old.text not in values:
        return False
    return len(old.text or old.title) >= _TELLING_TEXT or not _is_another_post(old, new)


def is_slight_edit(old: StoredRow, new: NewDocument) -> bool:
    first, second = (each.text or each.title or "" for each in (old, new))
    shorter, longer = sorted(map(len, (first, second)))
    is_alike = shorter >= _MOST * longer and _shared(first, second) >= _NEARLY_ALL
    return is_alike and old.published_at == new.published_at and not _is_another_post(old, new)


class EditFinder:
    """For a batch of rows: a link, a title or a text tells a report only if no other row has it."""

    def __init__(self, documents: Iterable[NewDocument]) -> None:
        self._counts = Counter(
            value for each in documents for value in (each.url, _pattern(each.title), each.text)
        )

    def is_edit(self, old: StoredRow, new: NewDocument) -> bool:
        """Of two documents that files gave the same id."""
        if new.url and old.url == new.url and self._counts[new.url] == 1:
            return True
        dates = old.published_at, new.published_at
        if _is_another_post(old, new) or (all(dates) and abs(dates[0] - dates[1]) > _SAME_DAY):
            return False
        if old.title == new.title:
            title = _pattern(new.title)
            if len(title) >= _TELLING_TITLE and self._counts[title] == 1:
                return True
        elif old.title and new.title and _shared(old.title, new.title) < _MOST:
            # Two outlets can quote one notice at length, and one site gives every video one text.
            return self._counts[new.text] == 1 and is_slight_edit(old, new)
        if old.text and new.text:
            return _shared(old.text, new.text) >= _MOST
        return _shared(old.title or old.text, new.title or new.text or "") >= _MOST


def _is_another_post(old: StoredRow, new: NewDocument) -> bool:
    if len(new.id) >= LONG_ID:
        return False
    # An import may have changed the stored parent to an id that was made from its content.
    has_parents = old.comment_of and new.comment_of and len(old.comment_of) != CONTENT_ID_LENGTH
    pairs = ((old.url, new.url), (old.author, new.author), (old.published_at, new.published_at))
    differences = sum(bool(a and b and a != b) for a, b in pairs)
    # Two people can write 加油, and two files give them the same number.
    is_commonplace = len(old.text or old.title) < _TELLING_TEXT
    is_anothers = is_commonplace and old.author and new.author and old.author != new.author
    return differences > 1 or bool(
        is_anothers or (has_parents and old.comment_of != new.comment_of)
    )


def _pattern(title: str | None) -> str:
    return re.sub(r"\d", "", title or "")


def _shared(first: str, second: str) -> float:
    a, b = (set(pairwise(_TOKEN.findall(text[:_COMPARED].lower()))) for text in (first, second))
    return len(a & b) / (min(len(a), len(b)) + 1)
