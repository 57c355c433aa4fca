"""Recognises columns by their names."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, TypeGuard

from casetrace.core.errors import Invalid
from casetrace.files.rows import listed

Kind = Literal["documents", "pairs"]

_CONTENT_FIELDS = {"text", "title", "text_a", "text_b"}
_LONGEST_NAME = 200


class ColumnNames:
    """The usual names of each field's column, and those that the user chose."""

    def __init__(self, kind: Kind, chosen: Mapping[str, str | int | None]) -> None:
        self.kind = kind
        self._usual = _usual_names()[kind]
        self._chosen = chosen
        if unknown := [field for field in chosen if field not in self._usual]:
            detail = f"columns: {listed(unknown)} is no field. Use: {', '.join(self._usual)}."
            raise Invalid("invalid_columns", detail)
        self._field_by_name = {
            name: field for field, names in self._usual.items() for name in names
        } | {_plain(name): field for field, name in chosen.items() if _is_name(name)}

    @property
    def fields(self) -> list[str]:
        return list(self._usual)

    def fields_in(self, cells: Iterable[str]) -> set[str]:
        return {field for cell in cells if (field := self._field_by_name.get(_plain(cell)))}

    def names_content(self, cells: Iterable[str]) -> bool:
        return bool(self.fields_in(cells) & _CONTENT_FIELDS)

    def is_chosen(self, field: str) -> bool:
        return field in self._chosen

    def candidates(self, columns: Sequence[str]) -> dict[str, list[str]]:
        """For each field, the columns that may hold it, the best first."""
        chosen = {
            field: [] if wanted in (None, "") else [_find_chosen(field, str(wanted), columns)]
            for field, wanted in self._chosen.items()
        }
        taken = {column for found in chosen.values() for column in found}
        free: dict[str, list[str]] = {}
        for column in sorted(columns, key=lambda column: column not in self._usual):
            if column not in taken:
                free.setdefault(_plain(column), []).append(column)
        usual = {
            field: [column for name in names for column in free.get(name, [])]
            for field, names in self._usual.items()
        }
        return usual | chosen


def _is_name(wanted: str | int | None) -> TypeGuard[str]:
    return isinstance(wanted, str) and bool(_plain(wanted)) and not wanted.isdecimal()


def _find_chosen(field: str, wanted: str, columns: Sequence[str]) -> str:
    by_position = {str(position): column for position, column in enumerate(columns, 1)}
    by_name = by_position | {_plain(column): column for column in reversed(columns)}
    if found := wanted if wanted in columns else by_name.get(_plain(wanted)):
        return found
    detail = f"columns.{field}: No column is named {wanted[:60]!r}. There are: {listed(columns)}."
    raise Invalid("invalid_columns", detail)


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name.strip()[:_LONGEST_NAME]).casefold()
    plain = re.sub(r"[\s_.\-\ufeff]", "", folded)
    return "_id" if folded == "_id" else plain  # MongoDB's key, which ranks below an `id`


@cache
def _usual_names() -> dict[str, dict[str, list[str]]]:
    kinds = tomllib.loads(Path(__file__).with_name("column_names.toml").read_text("utf-8"))
    return {
        kind: {field: [_plain(name) for name in (field, *names)] for field, names in fields.items()}
        for kind, fields in kinds.items()
    }
