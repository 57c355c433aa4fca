"""JSON Lines, and JSON arrays."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import ijson

from casetrace.files.decoding import TextFile
from casetrace.files.rows import EMPTY_ROW, Row, Skip, Table, invalid_file, sample_of
from casetrace.files.unpacking import CHUNK_BYTES

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_OBJECT = re.compile(r'\{\s*["}]')
_ARRAY = re.compile(r'\[\s*(\{\s*["}]|\]\s*$)')
_WRAPPED_ARRAY = re.compile(r'\{\s*"(documents|pairs|items|data|records)"\s*:\s*\[\s*\{')
_INDENTED_OBJECT = re.compile(r"\{[ \t]*[\r\n]")
_ADVICE = 'Each row must be one JSON object, such as {"text": "…"}.'

# Python and pandas write NaN for a missing value.
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode


def json_table(file: TextFile, opening: str) -> Table | None:
    """None if the file is not JSON."""
    suffix = file.source.suffix
    is_named_json = suffix in (".json", *_LINES_SUFFIXES)
    file_format: Literal["json", "jsonl"] = "json"
    if _ARRAY.match(opening) or (suffix == ".json" and opening.startswith("[")):
        rows = partial(_streamed_rows, file, "item")
    elif (wrapped := _WRAPPED_ARRAY.match(opening)) and suffix not in _LINES_SUFFIXES:
        rows = partial(_streamed_rows, file, f"{wrapped[1]}.item")
    elif _INDENTED_OBJECT.match(opening):
        rows = partial(_streamed_rows, file, "")
    elif is_named_json or _OBJECT.match(opening):
        file_format, rows = "jsonl", partial(_line_rows, file)
    else:
        return None
    columns = list({key: None for row in sample_of(rows()) for key in row.values})
    return Table(format=file_format, encoding=file.encoding, columns=columns, rows=rows)


def _line_rows(file: TextFile) -> Iterator[Row | Skip]:
    for number, line in enumerate(file.lines(), 1):
        # Joined files keep their byte-order marks, and some crawlers end each line with a comma.
        text = line.lstrip("\ufeff").rstrip().removesuffix(",")
        try:
            yield _row(number, _decode(text)) if text else Skip(number, EMPTY_ROW)
        except json.JSONDecodeError as error:
            yield Skip(number, f"{error.msg}, column {error.pos + 1}. {_ADVICE}")
        except (ValueError, RecursionError) as error:
            yield Skip(number, f"{error}.")


def _streamed_rows(file: TextFile, prefix: str) -> Iterator[Row | Skip]:
    number = 0
    try:
        items = ijson.items(_Utf8(file), prefix, multiple_values=True)
        for number, item in enumerate(items, 1):
            # ijson gives decimals; its own option for floats fails on long ids.
            yield _row(number, _decode(json.dumps(item, default=float)))
    except (ijson.JSONError, ValueError, ArithmeticError, RecursionError) as error:
        cause = str(error).partition("\n")[0][:100].rstrip(".")
        detail = f"{file.source.name} is not valid JSON at item {number + 1}: {cause}."
        raise invalid_file(detail) from None


def _row(number: int, value: Any) -> Row | Skip:
    if not isinstance(value, dict):
        return Skip(number, _ADVICE)
    return Row(number, value) if value else Skip(number, EMPTY_ROW)


class _Utf8:
    """The text as ijson wants it."""

    def __init__(self, file: TextFile) -> None:
        self._pieces = file.lines(cut_at=CHUNK_BYTES // 16)

    def read(self, size: int) -> bytes:
        return next(self._pieces, "").encode() if size else b""
