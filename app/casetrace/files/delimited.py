"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from casetrace.files.decoding import LONGEST_ROW, TextFile
from casetrace.files.header import Header, Line, filled_sample, find_header
from casetrace.files.names import ColumnNames

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that texts do not hold
# What a separator has to beat: commas in a single column of prose agree less than this.
_ONE_COLUMN_AGREEMENT = 0.6


@dataclass(frozen=True)
class Delimited:
    separator: str
    header: Header
    agreement: float
    """The share of the first rows that have as many cells as the header."""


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
            fits = [
                len(row.cells) == width for row in sample if row.number >= header.first_data_row
            ]
            layouts.append(Delimited(separator, header, sum(fits) / len(fits) if fits else 1))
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

    records = start()
    for number in count(1):
        taken.clear()
        try:
            cells = next(records)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is None or (separator == "\t" and _joins_whole_rows(taken, len(cells))):
            first, *others = taken
            put_back.extendleft(reversed(others))
            records = start()
            yield Line(number, first.rstrip("\r\n").split(separator), has_stray_quote=True)
        else:
            yield Line(number, cells)


def _joins_whole_rows(lines: list[str], width: int) -> bool:
    """TSV is often written with no quoting, and then two stray quotes can look like a pair."""
    return len(lines) > 1 and all(line.count("\t") == width - 1 > 0 for line in lines)
