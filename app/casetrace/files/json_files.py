"""JSON Lines, and JSON arrays."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, Literal

import ijson

from casetrace.files.decoding import TextFile
from casetrace.files.names import ColumnNames
from casetrace.files.rows import EMPTY_ROW, Row, Skip, Table, invalid_file, sample_of
from casetrace.files.unpacking import CHUNK_BYTES

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_OBJECT = re.compile(r'\{\s*["}]')
_ARRAY = re.compile(r'\[\s*(\{\s*["}]|\]\s*$)')
_WRAPPER_KEYS = ("documents", "pairs", "items", "data", "records")
_INDENTED_OBJECT = re.compile(r"\{[ \t]*[\r\n]")
_ADVICE = 'Each row must be one JSON object, such as {"text": "…"}.'

# Python and pandas write NaN for a missing value.
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode


def json_table(file: TextFile, opening: str, names: ColumnNames) -> Table | None:
    """None if the file is not JSON."""
    suffix = file.source.suffix
    is_named_json = suffix in (".json", *_LINES_SUFFIXES)
    file_format: Literal["json", "jsonl"] = "json"
    if _ARRAY.match(opening) or (suffix == ".json" and opening.startswith("[")):
        rows = partial(_streamed_rows, file, "item")
    elif suffix not in _LINES_SUFFIXES and (key := _wrapper_key(opening, names)):
        rows = partial(_streamed_rows, file, f"{key}.item")
    elif _INDENTED_OBJECT.match(opening):
        rows = partial(_streamed_rows, file, "")
    elif is_named_json or _OBJECT.match(opening):
        file_format, rows = "jsonl", partial(_line_rows, file)
    else:
        return None
    columns = list({key: None for row in sample_of(rows()) for key in row.values})
    return Table(format=file_format, encoding=file.encoding, columns=columns, rows=rows)


def _wrapper_key(opening: str, names: ColumnNames) -> str | None:
    """The key of the rows in `{"total": 2, "data": […]}`. A row's own array is not meant."""
    events: list[tuple[str, str, Any]] = []
    with suppress(ijson.JSONError, ValueError, ArithmeticError):  # the opening ends anywhere
        events.extend(ijson.parse(opening.encode(errors="replace")))
    keys = [key for path, kind, key in events if kind == "map_key" and not path]
    is_row = names.names_content(keys) and keys[0] not in _WRAPPER_KEYS
    for (key, kind, _), (_, next_kind, _) in pairwise(events):
        if kind != "start_array":
            continue
        if key == names.kind and next_kind in ("start_map", "end_array"):
            return key
        if key in _WRAPPER_KEYS and next_kind == "start_map" and not is_row:
            return key
    return None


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
