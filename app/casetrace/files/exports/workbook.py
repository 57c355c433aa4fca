"""An export as an Excel workbook: a sheet of clusters and a sheet of documents."""

import json
from collections.abc import Iterable, Sequence
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from xlsxwriter import Workbook

from casetrace.core.errors import Invalid, coded
from casetrace.files.exports.cells import (
    EMPTY_FIELDS,
    Cell,
    document_cells,
    group_cells,
    guard_escapes,
    part_name,
    split_into_parts,
)
from casetrace.files.exports.layout import DOCUMENTS_SHEET, Export

MOST_ROWS = 1_048_575  # Excel's limit, less the header

_WIDE_COLUMNS = {"title", "text", "name", "cluster_name", "case_name", "keywords", "elements"}


def write_workbook(export: Export, file: IO[bytes]) -> None:
    with (
        TemporaryDirectory() as folder,
        Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as workbook,
    ):
        groups = map(group_cells, export.group_records())
        _write_sheet(workbook, export.grouping.sheet, export.grouping.group_columns, groups)
        documents = map(document_cells, export.document_records())
        _write_sheet(workbook, DOCUMENTS_SHEET, (*export.columns, EMPTY_FIELDS), documents)


def _write_sheet(
    workbook: Workbook, name: str, columns: Sequence[str], rows: Iterable[list[Cell]]
) -> None:
    sheet = workbook.add_worksheet(name)
    # As text, a cell stays what it is even after someone edits it.
    as_text = workbook.add_format({"num_format": "@"})
    # The header goes first, but the longest texts decide how many columns it has.
    with TemporaryFile("w+", encoding="utf-8") as spool:
        part_counts = _spool(rows, spool, len(columns))
        header, starts = list[str](), list[int]()
        for column, count in zip(columns, part_counts, strict=True):
            starts.append(len(header))
            sheet.set_column(len(header), len(header), 50 if column in _WIDE_COLUMNS else 20)
            header += [column, *(part_name(column, part) for part in range(2, count + 1))]
        sheet.write_row(0, 0, header, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        row = 0
        for row, line in enumerate(spool, 1):
            for start, cell in zip(starts, json.loads(line), strict=True):
                if isinstance(cell, list):
                    for position, part in enumerate(cell, start):
                        sheet.write_string(row, position, part, as_text)
                elif cell not in (None, ""):
                    sheet.write_number(row, start, cell)
        sheet.autofilter(0, 0, row, len(header) - 1)


def _spool(rows: Iterable[list[Cell]], spool: IO[str], width: int) -> list[int]:
    """Stores the rows with each text in parts. Returns the most parts in each column."""
    part_counts = [1] * width
    for number, row in enumerate(rows, 1):
        if number > MOST_ROWS:
            detail = f"A sheet holds at most {MOST_ROWS:,} rows. Export as csv or jsonl."
            raise Invalid(
                "limit_exceeded", coded("too_many_rows_for_excel", detail, limit=MOST_ROWS)
            )
        cells = [
            split_into_parts(guard_escapes(cell)) if cell and isinstance(cell, str) else cell
            for cell in row
        ]
        for position, cell in enumerate(cells):
            if isinstance(cell, list):
                part_counts[position] = max(part_counts[position], len(cell))
        print(json.dumps(cells, ensure_ascii=False), file=spool)
    spool.seek(0)
    return part_counts
