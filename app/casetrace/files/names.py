"""Recognises columns by their names."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeGuard

from casetrace.core.counts import COUNTS
from casetrace.core.errors import Invalid, coded
from casetrace.files.rows import listed

Kind = Literal["documents", "pairs"]
Chosen = Mapping[str, str | int | None]

CONTENT_FIELDS = {"text", "title", "text_a", "text_b"}

_LONGEST_NAME = 200


@lru_cache(maxsize=10_000)
def _folded(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    plain = re.sub(r"[\s_.\-\ufeff]", "", folded)
    return "_id" if folded == "_id" else plain  # MongoDB's key, which ranks below an `id`


def _plain(name: str) -> str:
    return _folded(name.strip()[:_LONGEST_NAME])


def read_names(file_name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(file_name).read_text("utf-8"))


_NAMES = read_names("column_names.toml")
_HINTS = {hint: list(map(_plain, names)) for hint, names in _NAMES["hints"].items()}
VALUES = _NAMES["values"]


class ColumnNames:
    """The usual names of each field's column, and those that the user chose."""

    def __init__(
        self, kind: Kind, chosen: Chosen, usual: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.kind, self.chosen = kind, chosen
        self._usual = {
            field: [_plain(name) for name in (field, *names)]
            for field, names in (usual or _NAMES[kind]).items()
        }
        if unknown := [field for field in chosen if field not in self._usual]:
            detail = f"columns: {listed(unknown)} is no field. Use: {', '.join(self._usual)}."
            raise unusable_choice(detail)
        self._field_by_name = {
            name: field for field, names in self._usual.items() for name in names
        } | {
            _plain(part): field
            for field, name in chosen.items()
            if _is_name(name)
            for part in (name.rpartition(".")[2], name)
        }

    def field_of(self, cell: str) -> str | None:
        return self._field_by_name.get(_plain(cell))

    def fields_in(self, cells: Iterable[str]) -> set[str]:
        """But for the counts, whose names are everyday words: 转发, 评论, 点赞."""
        return {field for cell in cells if (field := self.field_of(cell))}.difference(COUNTS)

    def names_content(self, cells: Iterable[str]) -> bool:
        return bool(self.fields_in(cells) & CONTENT_FIELDS)

    def is_chosen(self, field: str) -> bool:
        return field in self.chosen

    def candidates(self, columns: Sequence[str]) -> dict[str, list[str]]:
        """For each field, the columns that may hold it, the best first."""
        chosen = {
            field: [] if wanted in (None, "") else [_find_chosen(field, str(wanted), columns)]
            for field, wanted in self.chosen.items()
        }
        taken = {column for found in chosen.values() for column in found}
        return self.by_usual_name([column for column in columns if column not in taken]) | chosen

    def by_usual_name(self, columns: Iterable[str]) -> dict[str, list[str]]:
        by_name = _by_name(sorted(columns, key=lambda column: column not in self._usual))
        return {
            field: [column for name in dict.fromkeys(names) for column in by_name.get(name, [])]
            for field, names in self._usual.items()
        }


def unusable_choice(detail: str) -> Invalid:
    """For `columns` that suit no file, so that none has been opened to list its own."""
    message = coded(
        "unusable_choice", detail, "columns", column_names=[], sheet_names=[], sheet=None
    )
    return Invalid("invalid_columns", message)


def hinted(hint: str, columns: Iterable[str]) -> list[str]:
    """The columns that have one of a hint's names, the best first."""
    by_name = _by_name(columns)
    return [column for name in _HINTS[hint] for column in by_name.get(name, [])]


def _by_name(columns: Iterable[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for column in columns:
        by_name.setdefault(_plain(column), []).append(column)
    return by_name


def _is_name(wanted: str | int | None) -> TypeGuard[str]:
    return isinstance(wanted, str) and bool(_plain(wanted)) and not wanted.isdecimal()


def _find_chosen(field: str, wanted: str, columns: Sequence[str]) -> str:
    """A path may begin outside the record, as `_source.body` does."""
    if wanted in columns:
        return wanted
    by_position = {str(position): column for position, column in enumerate(columns, 1)}
    by_name = {_plain(column): column for column in reversed(columns)}
    steps = wanted[:_LONGEST_NAME].split(".")
    endings = (by_name.get(_plain(".".join(steps[start:]))) for start in range(len(steps)))
    if found := next(filter(None, endings), by_position.get(wanted.strip())):
        return found
    detail = f"columns.{field}: No column is named {wanted[:60]!r}. There are: {listed(columns)}."
    message = coded("unknown_column", detail, f"columns.{field}", column=wanted)
    raise Invalid("invalid_columns", message)
