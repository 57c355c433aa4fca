"""Tells a file's format from its content and its name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from casetrace.files.decoding import TextFile
from casetrace.files.delimited import Delimited, find_layout, read_lines
from casetrace.files.grids import grid_table
from casetrace.files.json_files import json_table
from casetrace.files.names import ColumnNames
from casetrace.files.rows import EMPTY_ROW, Row, Skip, Table, invalid_file
from casetrace.files.unpacking import Source
from casetrace.files.workbooks import is_workbook, workbook_table

_PLAIN_TEXT_SUFFIXES = ("", ".txt", ".text")
_OTHER_FORMAT = re.compile(r"(?i)<(\?xml|!doctype|html|table)|%PDF-|\{\\rtf")
_LEAST_AGREEMENT = 0.8


def open_table(
    source: Source, names: ColumnNames, encoding: str | None, sheet: str | None
) -> Table:
    if is_workbook(source):
        return workbook_table(source, names, sheet)
    file = TextFile(source, encoding)
    table = _text_table(file, names)
    return replace(table, warnings=file.warnings + table.warnings)


def _text_table(file: TextFile, names: ColumnNames) -> Table:
    source, opening = file.source, file.opening()
    if _OTHER_FORMAT.match(opening):
        detail = f"{source.name} is HTML, XML, PDF or RTF. Save it as xlsx, CSV or JSON Lines."
        raise invalid_file(detail)
    if table := json_table(file, opening, names):
        return table
    layout = find_layout(file, names)
    may_be_prose = names.kind == "documents" and source.suffix in _PLAIN_TEXT_SUFFIXES
    if may_be_prose and not names.is_chosen("text") and not _is_clearly_table(layout, names):
        rows = partial(_text_rows, file)
        return Table(format="text", encoding=file.encoding, columns=["text"], rows=rows)
    lines = partial(read_lines, file, layout.separator)
    return grid_table(lines, layout.header, "csv", file.encoding)


def _is_clearly_table(layout: Delimited, names: ColumnNames) -> bool:
    header = layout.header
    if len(header.columns) == 1:
        return header.first_data_row == 2 and names.names_content(header.columns)
    if header.line and layout.separator == "\t" and layout.agreement >= _LEAST_AGREEMENT:
        return True  # Excel saves "Unicode text" so
    return header.known_fields > 1 or names.names_content(header.columns)


def _text_rows(file: TextFile) -> Iterator[Row | Skip]:
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        yield Row(number, {"text": line}) if line else Skip(number, EMPTY_ROW)
