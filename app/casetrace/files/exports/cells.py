"""Puts documents into a spreadsheet's cells, and takes them out again with nothing lost."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from casetrace.files.exports.layout import DOCUMENT_COLUMNS

Cell = str | float | None

EMPTY_FIELDS = "empty_fields"
"""An empty cell means null. This column names the fields that are the empty string instead."""

_LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units
_PART_NAME = re.compile(r"(\w+) \(part \d+\)")
# Text that has apostrophes before the sign gets one more, so that taking one off is always right.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_CODE = r"\u2060*x[0-9A-Fa-f]{4}"
# A workbook writes a control character as `_x000D_`. XlsxWriter escapes text that looks like that,
# but not where the closing `_` belongs to the next escape: `_x0041` and a line break open as `A`.
_OVERLAPPING_ESCAPE = rf"(?={_CODE}(?:_{_CODE}|[\x00-\x08\x0b-\x1f\ufffe\uffff]))"


def document_cells(record: Mapping[str, Any]) -> list[Cell]:
    """The record's values, then the cell for `EMPTY_FIELDS`."""
    empty = " ".join(column for column in DOCUMENT_COLUMNS if record[column] == "")
    return [*map(_as_cell, record.values()), empty]


def group_cells(record: Mapping[str, Any]) -> list[Cell]:
    return [", ".join(value) if isinstance(value, list) else value for value in record.values()]


def guard_formula(text: str) -> str:
    """CSV has no cell types, so only an apostrophe keeps Excel from running the text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def guard_escapes(text: str) -> str:
    """Parts what a workbook would take for an escape, with an invisible word joiner."""
    return re.sub(f"_{_OVERLAPPING_ESCAPE}", "_\u2060", text) if "_" in text else text


def unguard_escapes(text: str) -> str:
    return re.sub(f"_\u2060{_OVERLAPPING_ESCAPE}", "_", text) if "\u2060" in text else text


def split_into_parts(text: str) -> list[str]:
    """As many cells as Excel needs to hold the text."""
    size = _LONGEST_CELL // 2
    if len(text) <= size or len(text.encode("utf-16-le")) <= 2 * _LONGEST_CELL:
        return [text]
    return [text[start : start + size] for start in range(0, len(text), size)]


def part_name(column: str, number: int) -> str:
    return f"{column} (part {number})"


def restore_values(cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Undoes `EMPTY_FIELDS` and `split_into_parts`, given a row's filled cells by column."""
    values: dict[str, str] = {}
    for column, cell in cells:
        part = _PART_NAME.fullmatch(column)
        name = part[1] if part else column
        values[name] = values.get(name, "") + cell
    return dict.fromkeys(values.pop(EMPTY_FIELDS, "").split(), "") | values


def _as_cell(value: Any) -> Cell:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else None
    cell: Cell = value
    return cell
