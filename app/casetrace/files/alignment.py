"""Matches a row's cells to the header's columns where the row is in another layout.

Crawlers append to a file after an upgrade has added columns, or write a header that lacks one.
"""

import re
from collections.abc import Callable, Sequence
from itertools import product
from operator import itemgetter
from typing import NamedTuple, Self

from casetrace.files.header import Header
from casetrace.files.names import ColumnNames, hinted
from casetrace.files.values import is_sentence

_DATE = re.compile(
    r"(?i)(?!.*//).{0,30}?(\d[-/.:年月] ?\d|\d{8}T|[a-z]{3} \d|前$|刚刚|[今昨前]天|ago)"
    r"|(1\d{9}(\d{3})?|\d{8}|4\d{4}(\.\d+)?)$"
)
_ID = re.compile(r"(?a)(?=\S*\d|\w{8})\S+$")
_COUNT = re.compile(r"(?i)\d[\d,.]{0,11} ?[千万萬亿kwm]?\+?$")
_URL = re.compile(r"(https?:)?//")
_SHAPES = {"id": _ID, "published_at": _DATE, "url": _URL} | dict.fromkeys(
    ("reposts", "comments", "likes", "views"), _COUNT
)
_WORD = re.compile(r"[^\W\d_]")
_NOTHING = {"", "无", "none", "null", "n/a", "nan", "-"}
_LONGER_THAN_A_NAME = 30
_SHIFTS = range(-3, 4)  # besides the one that a row's width shows


class _Layout(NamedTuple):
    """A row's cells under the header's columns, and the positions of those left over."""

    cells: list[str]
    extras: list[int]
    used: list[int | None]

    @classmethod
    def of(cls, cells: list[str], start: int, shift: int, width: int) -> Self | None:
        """From the column `start` on, the cells stand `shift` places further right."""
        if start + shift < 0:
            return None
        used = [
            at + shift if at >= start else at if at < start + shift else None for at in range(width)
        ]
        if shift < 0 and any(cells[width + shift :]):
            return None  # a row that lacks cells has none to spare
        under = [cells[at] if at is not None and at < len(cells) else "" for at in used]
        return cls(under, sorted(set(range(len(cells))) - set(used)), used)

    def keeps_whole(self, cells: list[str], text_at: int) -> bool:
        """The text has its column, and no cell right after it is left over."""
        is_torn = text_at + 1 in self.extras and cells[text_at + 1]
        return text_at in self.used and not is_torn


class Aligner:
    """Judges by the columns whose names say what their cells must look like."""

    def __init__(self, header: Header, names: ColumnNames) -> None:
        self._columns = columns = header.columns
        named = [at for at, cell in enumerate(header.line.trimmed if header.line else ()) if cell]
        self._width = named[-1] + 1 if named else len(columns)
        either = hinted("lesser_text", columns)  # 评论 is a text or a count
        found = names.by_usual_name(column for column in columns if column not in either)
        self._shapes: dict[int, Callable[[str], object]] = {
            columns.index(column): shape.match
            for field, shape in _SHAPES.items()
            for column in found.get(field, [])[: 2 if field == "published_at" else 1]
        }
        texts = found.get("text") or found.get("title") or either
        self._text = columns.index(texts[0]) if texts else None
        self._authors = [columns.index(column) for column in found.get("author", [])[:1]]

    def fits(self, cells: Sequence[str]) -> bool:
        """A quick look, which nearly every row of a regular file passes."""
        if any(cells[len(self._columns) :]):
            return False
        if self._text is None:
            return True
        length = len(cells[self._text]) if self._text < len(cells) else 0
        is_main = length > _LONGER_THAN_A_NAME or length == max(map(len, cells))
        if is_main and len(cells) == self._width:
            return True
        is_too_wide = len(cells) > self._width and _main_text(cells) != self._text
        return not is_too_wide and -1 not in self._verdicts(cells)

    def realign(self, cells: list[str]) -> dict[str, str] | None:
        """The values by column, if another layout fits the row clearly better."""
        text, surplus = self._text, len(cells) - self._width
        is_too_wide = any(cells[len(self._columns) :])
        if text is None:
            return None
        # The surplus may come from separators in a text that has no quotes around it.
        pieces = cells[text : text + surplus + 1]
        if (
            is_too_wide
            and _are_words(pieces)
            and not (cells[0].isdecimal() and 0 not in self._shapes)
        ):
            return None
        main, verdicts = _main_text(cells), self._verdicts(cells)
        own_score = sum(verdicts) + (main == text)
        layouts = []
        for start, shift in product(
            {0, self._width, text, *self._shapes}, {surplus, *_SHIFTS} - {0}
        ):
            layout = _Layout.of(cells, start, shift, self._width)
            text_at = text + shift if start <= text else text
            if layout is None or not layout.keeps_whole(cells, text_at):
                continue
            found = self._verdicts(layout.cells)
            score = sum(found) + (main == text_at)
            # One odd cell beside a fitting one is no reason, unless the width or the text agrees.
            is_explained = start <= text or shift == surplus or 0 < shift < surplus
            least = 2 if is_too_wide else own_score + (2 if is_explained else 4)
            if score >= least and -1 not in found and (start > text or text_at == main):
                layouts.append(((score, shift == surplus, start == 0, start, -shift), layout))
        if not layouts:
            return None
        best = max(layouts, key=itemgetter(0))[1]
        values = dict(zip(self._columns, best.cells, strict=False))
        values |= {f"extra cell {at + 1}": cells[at] for at in best.extras}
        return {column: cell for column, cell in values.items() if cell}

    def has_misplaced_text(self, cells: Sequence[str]) -> bool:
        """Its text is not where the header says, but where no sentence belongs."""
        main = _main_text(cells)
        if main is None or main == self._text or -1 not in self._verdicts(cells):
            return False
        is_too_wide = len(cells) > len(self._columns)
        return is_too_wide or (main in (*self._shapes, *self._authors) and is_sentence(cells[main]))

    def _verdicts(self, cells: Sequence[str]) -> list[int]:
        """For each filled cell that has a shape to keep to, 1 if it does and else -1."""
        return [
            1 if has_shape(cells[at]) else -1
            for at, has_shape in self._shapes.items()
            if at < len(cells) and cells[at].lower() not in _NOTHING
        ] + [-1 for at in self._authors if at < len(cells) and is_sentence(cells[at])]


def _are_words(cells: Sequence[str]) -> bool:
    return all(map(_WORD.search, cells))


def _main_text(cells: Sequence[str]) -> int | None:
    """The position of the longest cell that has words."""

    def length(at: int) -> int:
        cell = cells[at]
        is_token = cell.isascii() and " " not in cell
        is_date = len(cell) < _LONGER_THAN_A_NAME + 10 and cell[:1].isdigit() and _DATE.match(cell)
        return 0 if is_token or is_date or _URL.match(cell) else len(cell)

    longest = max(range(len(cells)), key=length)
    return longest if length(longest) else None
