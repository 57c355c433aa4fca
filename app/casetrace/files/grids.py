"""Turns the cells of a CSV file or a sheet into rows of values by column."""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from casetrace.files.exports.cells import restore_values, unguard_escapes, unguard_formula
from casetrace.files.exports.layout import DOCUMENT_COLUMNS
from casetrace.files.header import Header, Line
from casetrace.files.rows import EMPTY_ROW, Row, Skip, Table

_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|[合总總][计計][:：]?")
_NUMBER = re.compile(r"[-+\d.,E %]+")


def grid_table(
    lines: Callable[[], Iterator[Line]],
    header: Header,
    file_format: Literal["csv", "workbook"],
    encoding: str | None = None,
    warnings: tuple[str, ...] = (),
) -> Table:
    is_export = set(DOCUMENT_COLUMNS) <= set(header.columns)
    header_row = header.line.number if header.line else None
    header_cells = header.line.trimmed if header.line else None
    if header.line and not header.known_fields:
        warnings += (
            f"Row {header_row} was taken as the header, though it has no usual column name. "
            "If it is data, put a header above it.",
        )

    def read(line: Line) -> Row | Skip:
        cells = line.trimmed
        if not any(cells):
            return Skip(line.number, EMPTY_ROW)
        if line.number < header.first_data_row:
            return Skip(line.number, "The row is above the table.")
        if cells == header_cells:
            return Skip(line.number, "The row repeats the header.")
        if any(cells[len(header.columns) :]):
            return Skip(
                line.number,
                f"The row has {len(cells)} cells, but the table has {len(header.columns)} columns. "
                "Put quotes around a cell that holds the separator.",
            )
        if is_export:
            cells = list(map(unguard_formula, line.cells)) if file_format == "csv" else line.cells
        values = {column: cell for column, cell in zip(header.columns, cells, strict=False) if cell}
        if is_export:
            values = restore_values(values.items())
            if file_format == "workbook":
                values = {column: unguard_escapes(value) for column, value in values.items()}
        elif _is_totals(*values.values()):
            return Skip(line.number, "The row holds totals.")
        return Row(line.number, values, line.has_stray_quote)

    return Table(
        format=file_format,
        encoding=encoding,
        columns=header.columns,
        rows=lambda: (read(line) for line in lines() if line.number != header_row),
        is_export=is_export,
        warnings=warnings,
    )


def _is_totals(first: str, *others: str) -> bool:
    return bool(others and _TOTAL.fullmatch(first) and all(map(_NUMBER.fullmatch, others)))
