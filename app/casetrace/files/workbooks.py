"""Excel's xlsx and xls."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from casetrace.core.errors import Coded, Invalid, coded
from casetrace.files.exports.layout import DOCUMENTS_SHEET
from casetrace.files.grids import grid_table
from casetrace.files.header import Header, Line, filled_sample, find_header
from casetrace.files.ids import float_as_text
from casetrace.files.names import ColumnNames
from casetrace.files.rows import Table, invalid_file, listed, not_data
from casetrace.files.unpacking import CHUNK_BYTES, ZIP_MARK, Source

_MARKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\b(?>[^<>]*?\sr\s*=\s*["']([A-Z]{1,3})(\d{1,9}))[^<>]*+(?<!/)>"""
)
_OTHER_OFFICE_FILES = {
    "word/document.xml": ("docx", "a Word document (docx)"),
    "ppt/presentation.xml": ("pptx", "a PowerPoint presentation (pptx)"),
}
_LONGEST_TAG = 1000
_BYTES_PER_CELL = 32  # what calamine holds for each cell of a sheet's rectangle, filled or not


def is_workbook(source: Source) -> bool:
    return source.first_bytes(8).startswith(_MARKS)


def workbook_table(source: Source, names: ColumnNames, wanted: str | None) -> Table:
    with TemporaryFile() as copy:
        with source.open() as content:
            shutil.copyfileobj(content, copy)
        with _damage_as_error(source):
            _check_unpacked_size(copy, source)
            copy.seek(0)
            with CalamineWorkbook.from_filelike(copy) as workbook:
                sheet, header = _choose_sheet(workbook, names, wanted)
                sheet_names = workbook.sheet_names
    others = [name for name in sheet_names if name != sheet.name]
    warnings: dict[Coded, None] = {}
    if others and not wanted and sheet.name != DOCUMENTS_SHEET:
        warning = f"Read the sheet {sheet.name!r}, not {listed(others)}. `sheet` picks another."
        warnings[coded("sheet_guessed", warning, "sheet", sheet=sheet.name, others=others)] = None
    table = grid_table(partial(_read_lines, sheet), header, names, "workbook", warnings)
    return replace(table, sheet=sheet.name, sheet_names=sheet_names)


@contextmanager
def _damage_as_error(source: Source) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        damage = (
            CalamineError,
            BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            RuntimeError,
            ValueError,
        )
        # A panic in Rust arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        detail = f"{source.name} is not a workbook that can be read: {str(error)[:200]}."
        detail += " Save it as xlsx or CSV, with no password."
        raise invalid_file("unreadable_workbook", detail, file=source.name) from None


def _check_unpacked_size(file: IO[bytes], source: Source) -> None:
    if not is_zipfile(file):
        return
    with ZipFile(file) as archive:
        for part_name, (kind, what) in _OTHER_OFFICE_FILES.items():
            if part_name in archive.namelist():
                raise not_data(source.name, kind, what)
        if not any(part.startswith(("xl/", "content.xml")) for part in archive.namelist()):
            raise not_data(source.name, "zip", "a zip that is packed again, or is no workbook")
        source.check_size(sum(part.file_size for part in archive.infolist()), unpacked=True)
        # Reading a part through also proves that it is no larger than it says.
        for part in archive.infolist():
            rows = columns = 0
            with archive.open(part) as content:
                chunk = b""
                while more := content.read(CHUNK_BYTES):
                    chunk = chunk[-_LONGEST_TAG:] + more
                    if cells := _FILLED_CELL.findall(chunk):
                        widest = max({letters.rjust(3) for letters, _ in cells}).strip().decode()
                        rows = max(rows, *(int(number) for _, number in cells))
                        columns = max(columns, xl_cell_to_rowcol(f"{widest}1")[1] + 1)
            if rows * columns * _BYTES_PER_CELL > source.max_bytes:
                detail = f"{source.name} has a sheet of {rows:,} rows by {columns:,} columns"
                advice = "Delete any stray cell far from the table, or save it as CSV."
                limit = "more than CASETRACE_MAX_UPLOAD_BYTES allows"
                values = {"file": source.name, "rows": rows, "columns": columns}
                message = coded("sheet_too_large", f"{detail}, {limit}. {advice}", None, **values)
                raise Invalid("limit_exceeded", message)


def _choose_sheet(
    workbook: CalamineWorkbook, names: ColumnNames, wanted: str | None
) -> tuple[CalamineSheet, Header]:
    """The first whose header names a text column, or else the longest."""
    if wanted:
        choices = [_find_wanted(workbook.sheet_names, wanted)]
    else:
        sheets = workbook.sheets_metadata
        choices = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    longest = None
    for name in choices:
        sheet = workbook.get_sheet_by_name(name)
        header = find_header(filled_sample(_read_lines(sheet)), names)
        if names.names_content(header.columns):
            return sheet, header
        if longest is None or sheet.height > longest[0].height:
            longest = sheet, header
    if longest is None:
        detail = "The workbook has no visible sheet. Give `sheet`."
        raise invalid_file(
            "no_visible_sheet", detail, field="sheet", sheet_names=workbook.sheet_names
        )
    return longest


def _find_wanted(sheets: list[str], wanted: str) -> str:
    by_position = {str(position): name for position, name in enumerate(sheets, 1)}
    by_name = by_position | {name.strip().casefold(): name for name in sheets}
    if found := by_name.get(wanted.strip().casefold()):
        return found
    detail = f"sheet: None is named {wanted[:60]!r}. There are: {listed(sheets)}."
    message = coded("unknown_sheet", detail, "sheet", name=wanted, sheet_names=sheets)
    raise Invalid("invalid_request", message)


def _read_lines(sheet: CalamineSheet) -> Iterator[Line]:
    # calamine gives the empty rows above the first cell, but not the columns to its left.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        texts = [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]
        yield Line(number, margin + texts)


def _as_text(cell: object) -> str:
    """As it would stand in a CSV file."""
    if isinstance(cell, float):
        return float_as_text(cell)
    if isinstance(cell, datetime):
        return cell.isoformat(" ")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
