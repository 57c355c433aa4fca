"""An export as bytes."""

import codecs
import csv
import io
import json
from collections.abc import Generator
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Literal

from casetrace.files.exports.cells import EMPTY_FIELDS, document_cells, guard_formula
from casetrace.files.exports.layout import Export
from casetrace.files.exports.workbook import write_workbook

ExportFormat = Literal["csv", "xlsx", "jsonl"]
Chunks = Generator[bytes, None, None]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
}

_CHUNK_SIZE = 2**17


def stream_export(export: Export, file_format: ExportFormat) -> Chunks:
    """CSV and JSON Lines read the export as their bytes are asked for. A workbook is complete, in
    a temporary file, when this returns, so that it can be refused before any byte is sent."""
    if file_format != "xlsx":
        return _csv(export) if file_format == "csv" else _json_lines(export)
    file = TemporaryFile()  # noqa: SIM115 - _read_and_close closes it
    try:
        write_workbook(export, file)
    except BaseException:
        file.close()
        raise
    chunks = _read_and_close(file)
    next(chunks)  # once it has started, closing it closes the file
    return chunks


def _csv(export: Export) -> Chunks:
    yield codecs.BOM_UTF8  # without it, Chinese Excel reads the file as GBK
    buffer = io.StringIO()
    csv.writer(buffer).writerow([*export.columns, EMPTY_FIELDS])
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)  # quotes keep leading spaces
    for cells in map(document_cells, export.document_records()):
        writer.writerow(guard_formula(cell) if isinstance(cell, str) else cell for cell in cells)
        if buffer.tell() >= _CHUNK_SIZE:
            yield _take(buffer)
    yield _take(buffer)


def _json_lines(export: Export) -> Chunks:
    buffer = io.StringIO()
    for record in export.document_records():
        print(json.dumps(record, ensure_ascii=False), file=buffer)
        if buffer.tell() >= _CHUNK_SIZE:
            yield _take(buffer)
    yield _take(buffer)


def _take(buffer: io.StringIO) -> bytes:
    chunk = buffer.getvalue().encode()
    buffer.seek(0)
    buffer.truncate()
    return chunk


def _read_and_close(file: IO[bytes]) -> Chunks:
    with file:
        file.seek(0)
        yield b""
        yield from iter(partial(file.read, _CHUNK_SIZE), b"")
