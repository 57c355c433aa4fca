"""Reaches the values in a row, however they are nested, and tells what they look like."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from casetrace.files.names import VALUES

SOME_PROSE = 8
"""By `prose_in`: less is a name, a label or a heading."""

_DEEPEST_PATH = 3
_LONGEST_LITERAL = 200_000
_LITERAL = re.compile(r"""\[\]$|\[["'].*["']\]$|\{["'].*\}$""", re.DOTALL)
_PROSE = re.compile(r"[\u3400-\u9fff]|(?<!\S)[^\W\d_]{2,}(?=[\s,.!?]|$)")
_SENTENCE = re.compile(r"[^，。！？]{5}[，。！？].{4}|.{9}[。！？]|([a-z]+,? ){6}")
_PROSE_COUNTED = 2000  # characters of a value
_CLIENT = re.compile(VALUES["client"])


def paths_in(records: Iterable[Mapping[str, Any]]) -> list[str]:
    """Their keys, and then the dotted paths to what is inside their objects."""
    paths = {path: None for record in records for path in _paths(record, _DEEPEST_PATH)}
    return sorted(paths, key=lambda path: "." in path)


def value_at(values: Any, path: str) -> Any:
    """None if there is none. A path through a list of objects gives a list."""
    if isinstance(values, dict):
        if path in values:
            return values[path]
        key, dot, rest = path.partition(".")
        return value_at(values.get(key), rest) if dot else None
    if isinstance(values, list):
        return [value_at(item, path) for item in values if isinstance(item, dict)] or None
    return None


def plain_value(value: Any, separator: str = "\n") -> str | int | float | None:
    """Unwraps `{"$oid": …}` and joins a list of strings. None for any other structure."""
    if type(value) is str:
        return value
    while isinstance(value, dict):
        value = next((value[key] for key in VALUES["wrappers"] if key in value), None)
    if isinstance(value, list):
        items = [item for item in value if item is not None]
        if len(items) == 1 and type(items[0]) in (int, float):
            value = items[0]
        elif all(type(item) is str for item in items):
            value = separator.join(filter(None, map(str.strip, items)))
    return value if type(value) in (str, int, float) else None


def text_at(values: Mapping[str, Any], path: str) -> str:
    value = values.get(path)
    if type(value) is not str:
        value = plain_value(value_at(values, path))
    return "" if value is None else str(value)


def parse_literal(cell: str) -> Any:
    """The list or the object that pandas or mongoexport wrote into a cell, or else the cell."""
    if cell.startswith(("[", "{")) and len(cell) < _LONGEST_LITERAL and _LITERAL.match(cell):
        for parse in (json.loads, ast.literal_eval):
            with (
                suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
                warnings.catch_warnings(action="ignore"),  # about backslashes
            ):
                return parse(cell)
    return cell


def prose_in(text: str) -> int:
    """Its Chinese characters and other languages' words."""
    return len(_PROSE.findall(text, 0, _PROSE_COUNTED))


def is_sentence(text: str) -> bool:
    """As no name, place or list of tags is."""
    return bool(_SENTENCE.search(text, 0, _PROSE_COUNTED))


def is_client(source: str) -> bool:
    return _is_client(source[:200])


@lru_cache(maxsize=10_000)
def _is_client(source: str) -> bool:
    return bool(_CLIENT.search(source))


def _paths(record: Mapping[str, Any], depth: int) -> Iterator[str]:
    for key, value in record.items():
        yield key
        inner = value[0] if isinstance(value, list) and value else value
        if depth > 1 and isinstance(inner, dict) and plain_value(inner) is None:
            inside = (path for path in _paths(inner, depth - 1) if re.search(r"[^\W_]", path))
            yield from (f"{key}.{path}" for path in inside)
