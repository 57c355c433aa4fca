"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from casetrace.files.decoding import CUT, LONGEST_ROW, TextFile
from casetrace.files.header import Header, Line, filled_sample, find_header
from casetrace.files.names import ColumnNames
from casetrace.files.rows import CUT_FILE

_SEPARATORS = "\t,;|"
_VALUE = re.compile(r"\d[-\d/.: T年月日+Z]*|https?://\S+")
_ONE_COLUMN = "\x1f"  # a separator that texts do not hold
# What a separator has to beat: commas in a single column of prose agree less than this.
_ONE_COLUMN_AGREEMENT = 0.6


@dataclass(frozen=True)
class Delimited:
    separator: str
    header: Header
    agreement: float
    """The share of the first rows that have as many cells as the header."""
    has_values: bool = False
    """Some column of those rows is all numbers, dates or addresses, as no part of prose is."""


def find_layout(file: TextFile, names: ColumnNames) -> Delimited:
    """By the separator that shows the most known names, then the most regular table."""
    layouts = []
    for separator in (*_SEPARATORS, _ONE_COLUMN):
        sample = filled_sample(read_lines(file, separator))
        header = find_header(sample, names)
        width = len(header.columns)
        if separator == _ONE_COLUMN:
            layouts.append(Delimited(separator, header, _ONE_COLUMN_AGREEMENT))
        elif width > 1:
            rows = [row.trimmed for row in sample if row.number >= header.first_data_row]
            regular = [cells for cells in rows if len(cells) == width]
            has_values = len(regular) > 1 and any(
                all(map(_VALUE.fullmatch, column)) for column in zip(*regular, strict=True)
            )
            agreement = len(regular) / len(rows) if rows else 1
            layouts.append(Delimited(separator, header, agreement, has_values))
    return max(layouts, key=lambda layout: (layout.header.known_fields, layout.agreement))


def read_lines(file: TextFile, separator: str) -> Iterator[Line]:
    """A line with a stray quote is split as it stands, so that it swallows none after it."""
    csv.field_size_limit(LONGEST_ROW)
    unread, put_back, taken = file.lines(), deque[str](), list[str]()

    def take() -> Iterator[str]:
        while put_back:
            taken.append(put_back.popleft())
            yield taken[-1]
        for line in unread:
            taken.append(line)
            yield line

    def start() -> Iterator[list[str]]:
        return csv.reader(take(), delimiter=separator, skipinitialspace=True, strict=True)

    records, widths = start(), deque[int](maxlen=20)  # of the latest rows
    for number in count(1):
        taken.clear()
        cells: list[str] | None
        try:
            cells = next(records)
        except StopIteration:
            return
        except csv.Error as error:
            cells = (
                []
                if "end of data" in str(error) and _is_open_cell(taken, widths, separator)
                else None
            )
        if cells is None or (separator == "\t" and _joins_whole_rows(taken, len(cells))):
            first, *others = taken
            put_back.extendleft(reversed(others))
            records = start()
            yield Line(number, first.rstrip("\r\n").split(separator), True, is_cut=CUT in first)
        elif CUT in taken[-1] or (taken[-1][-1] not in "\r\n" and _lacks_cells(cells, widths)):
            file.warn(CUT_FILE)
            yield Line(number, [], is_cut=True)
        else:
            if len(cells) > 1:
                widths.append(len(cells))
            yield Line(number, cells)


def _is_open_cell(lines: list[str], widths: Sequence[int], separator: str) -> bool:
    """Of the lines from an open quote to the file's end: whether they are one row, and cut off."""
    if not widths or lines[-1].endswith(("\n", "\r")):
        return False
    return len(lines) == 1 or '""' in lines[-1] or lines[1].count(separator) != widths[-1] - 1


def _lacks_cells(cells: list[str], widths: Sequence[int]) -> bool:
    """Of a last row with no line end, below a header and rows that show how many it should have."""
    return not cells or (len(widths) > 2 and len(cells) < min(widths))


def _joins_whole_rows(lines: list[str], width: int) -> bool:
    """TSV is often written with no quoting, and then two stray quotes can look like a pair."""
    return len(lines) > 1 and all(line.count("\t") == width - 1 > 0 for line in lines)
