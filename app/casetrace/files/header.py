"""Finds the header among a spreadsheet's first rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median_high
from typing import NamedTuple

from casetrace.files.names import ColumnNames, hinted
from casetrace.files.rows import SAMPLE_ROWS

_ROWS_SEARCHED = 30


class Line(NamedTuple):
    """A spreadsheet's row as it stands."""

    number: int
    cells: list[str]
    has_stray_quote: bool = False
    is_cut: bool = False

    @property
    def trimmed(self) -> list[str]:
        # Fixed-width exports pad with NUL, and an appended file brings its byte-order mark.
        return [cell.strip("\0\ufeff").strip() for cell in self.cells]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.trimmed if cell]


@dataclass(frozen=True)
class Header:
    line: Line | None
    """None if the data begin with no header."""
    first_data_row: int
    columns: list[str]
    known_fields: int = 0


def filled_sample(lines: Iterable[Line]) -> list[Line]:
    return list(islice((line for line in lines if line.filled), SAMPLE_ROWS))


def find_header(sample: Sequence[Line], names: ColumnNames) -> Header:
    """The row that names the most fields, or else the first that is as wide as the data."""
    if not sample:
        return Header(None, 1, [])
    usual_width = median_high(len(line.filled) for line in sample[len(sample) // 2 :])
    first_wide = next(line for line in sample if len(line.filled) > 0.6 * usual_width)

    def strength(line: Line) -> tuple[int, bool, int]:
        cells = line.filled
        fields = names.fields_in(cells)
        # One known word is weak evidence: it may head a note, or be a value.
        plausible = len(fields) > 1 or (
            len(cells) >= usual_width * (0.5 if names.names_content(cells) else 0.6)
            and (line is first_wide or all(map(_looks_like_name, cells)))
        )
        return (len(fields), "text" in fields, len(cells)) if plausible else (0, False, 0)

    searched = sample[:_ROWS_SEARCHED]
    best = max(searched, key=strength)
    # An earlier header with its own rows is not lost to a later one that names more.
    for line, below in pairwise(searched[: searched.index(best)]):
        if (
            later_header(line.number, line.trimmed, names)
            and len(below.filled) > 1
            and not names.fields_in(below.filled)
        ):
            best = line
            break
    if known_fields := strength(best)[0]:
        return Header(best, best.number + 1, _column_names(best.trimmed), known_fields)
    if all(map(_looks_like_name, first_wide.filled)):
        return Header(first_wide, first_wide.number + 1, _column_names(first_wide.trimmed))
    widths = Counter(len(line.cells) for line in sample if line.number >= first_wide.number)
    return Header(None, first_wide.number, _column_names([""] * widths.most_common(1)[0][0]))


def later_header(number: int, cells: list[str], names: ColumnNames) -> Header | None:
    """Where files were joined, or a crawler went on in another layout. `cells` are trimmed."""
    if (
        all(map(_looks_like_name, filter(None, cells)))
        and len(fields := names.fields_in(cells)) > 1
    ):
        has_text = names.names_content(cells) or hinted("lesser_text", cells)
        if has_text and 3 * len(fields) >= min(len(cells), 9):
            return Header(Line(number, cells), number + 1, _column_names(cells), len(fields))
    return None


def _looks_like_name(cell: str) -> bool:
    if cell[0].isdigit() or cell[-1] in "。！？.!?":
        return False
    return len(cell) <= 40 and len(cell.split()) <= 3 if cell.isascii() else len(cell) <= 8


def _column_names(cells: Sequence[str]) -> list[str]:
    """All different, and none empty."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = cell or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
