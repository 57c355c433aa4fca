"""Turns the cells of a CSV file or a sheet into rows of values by column."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from casetrace.core.errors import Coded, coded
from casetrace.files.alignment import Aligner
from casetrace.files.exports.cells import restore_values, unguard_escapes, unguard_formula
from casetrace.files.exports.layout import are_export_columns
from casetrace.files.header import Header, Line, later_header
from casetrace.files.names import ColumnNames
from casetrace.files.rows import CUT_ROW, EMPTY_ROW, Row, Skip, Table

_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|[合总總][计計][:：]?")
_NUMBER = re.compile(r"[-+\d.,E %]+")
_STRAY_QUOTE = coded("stray_quote", "A quote does not enclose a whole cell, and was read as text")
_OTHER_LAYOUT = coded(
    "other_layout", "The row has other columns than the header. Put a header of its own above it."
)
_ABOVE_TABLE = coded("above_table", "The row is above the table.")
_REPEATED_HEADER = coded("repeated_header", "The row repeats the header.")
_LATER_HEADER = coded("later_header", "The row is another header, for the rows below it.")
_REALIGNED = coded(
    "row_realigned",
    "A row has other columns than the header, so its cells were matched by what they hold. "
    "Those left over are in the metadata",
)


def grid_table(
    lines: Callable[[], Iterator[Line]],
    header: Header,
    names: ColumnNames,
    file_format: Literal["csv", "workbook"],
    warnings: dict[Coded, None],
) -> Table:
    is_export = are_export_columns(set(header.columns))
    if header.line and not header.known_fields:
        warning = f"Row {header.line.number} was taken as the header, though it has no usual "
        warning += "column name. If it is data, put a header above it."
        warnings[coded("header_guessed", warning, row=header.line.number)] = None

    def rows() -> Iterator[Row | Skip]:
        section = _Section(header, names)
        for line in lines():
            cells = line.trimmed
            if header.line and line.number == header.line.number:
                continue
            if line.is_cut or not any(cells):
                yield Skip(line.number, CUT_ROW if line.is_cut else EMPTY_ROW)
            elif line.number < header.first_data_row:
                yield Skip(line.number, _ABOVE_TABLE)
            elif cells == section.header_cells:
                yield Skip(line.number, _REPEATED_HEADER)
            elif is_export and not any(cells[len(header.columns) :]):
                yield _exported_row(line, header, file_format)
            elif other := later_header(line.number, cells, names):
                section = _Section(other, names)
                yield Skip(line.number, _LATER_HEADER)
            elif section.aligner.fits(cells):
                yield section.as_it_stands(line, cells)
            else:
                yield section.read_odd(line, cells)

    return Table(
        format=file_format,
        columns=header.columns,
        rows=rows,
        is_export=is_export,
        warnings=warnings,
    )


class _Section:
    """The rows under one header."""

    def __init__(self, header: Header, names: ColumnNames) -> None:
        self._columns, self.aligner = header.columns, Aligner(header, names)
        self.header_cells = header.line.trimmed if header.line else None

    def as_it_stands(self, line: Line, cells: list[str]) -> Row | Skip:
        values = {column: cell for column, cell in zip(self._columns, cells, strict=False) if cell}
        if _is_totals(*values.values()):
            return Skip(line.number, coded("totals_row", "The row holds totals."))
        return Row(line.number, values, _STRAY_QUOTE if line.has_stray_quote else None, line.cells)

    def read_odd(self, line: Line, cells: list[str]) -> Row | Skip:
        if values := self.aligner.realign(cells):
            return Row(line.number, values, _REALIGNED)
        width = len(self._columns)
        if self.aligner.has_misplaced_text(cells):
            return Skip(line.number, _OTHER_LAYOUT)
        if any(cells[width:]):
            reason = (
                f"The row has {len(cells)} cells, but the table has {width} columns. Either the "
                "header lacks a name, or a cell that holds the separator lacks quotes."
            )
            return Skip(line.number, coded("extra_cells", reason, cells=len(cells), width=width))
        return self.as_it_stands(line, cells)


def _exported_row(line: Line, header: Header, file_format: str) -> Row:
    cells = map(unguard_formula, line.cells) if file_format == "csv" else line.cells
    values = restore_values(pair for pair in zip(header.columns, cells, strict=False) if pair[1])
    if file_format == "workbook":
        values = {column: unguard_escapes(value) for column, value in values.items()}
    return Row(line.number, values, _STRAY_QUOTE if line.has_stray_quote else None)


def _is_totals(first: str, *others: str) -> bool:
    return bool(others and _TOTAL.fullmatch(first) and all(map(_NUMBER.fullmatch, others)))
