"""Turns a file's rows into documents."""

import json
from array import array
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any

from casetrace.core.dates import Order, is_time_of_day, possible_orders, read_date
from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.documents.intake import RAW_DATE_KEY, NewDocument, admit
from casetrace.files.columns import find_columns
from casetrace.files.exports.layout import DOCUMENT_COLUMNS, RESULT_COLUMNS
from casetrace.files.ids import IdCheck, repeated, tidy_id
from casetrace.files.names import ColumnNames
from casetrace.files.reader import Reader, ReadOptions
from casetrace.files.rows import Row

_STRUCTURES: dict[str, type] = {"elements": list, "metadata": dict}
_ID_FIELDS = ("id", "repost_of")
_NUMBER_FIELDS = (*_ID_FIELDS, "label", "published_at")
_TEXT_FIELDS = {"title", "text", "url", "source", "author", "published_at", "label"}
_TELLING_FIELDS = ("title", "text", "published_at")
_ALL_FIELDS = frozenset(DOCUMENT_COLUMNS)
_MOST_COLUMNS_TRIED = 100


class DocumentReader(Reader[NewDocument]):
    """`name` is the user's name for the file. With `trust_json_ids`, the `id` of JSON Lines is
    used even if it repeats, for a caller to whom every line is a document of its own."""

    def __init__(
        self,
        path: Path,
        name: str,
        timezone: str,
        settings: Settings,
        options: ReadOptions | None = None,
        *,
        trust_json_ids: bool = False,
    ) -> None:
        options = options or ReadOptions()
        names = ColumnNames("documents", options.columns)
        super().__init__(path, name, settings, options, names)
        self._timezone, self._settings = timezone, settings
        found = find_columns(self._table, self._sample, names)
        self.columns, self._time_of_day = found.by_field, found.time_of_day
        self._file_warnings += found.warnings
        # JSON rows differ, so a key that is a field's own name counts wherever it turns up.
        self._own_names = [
            field
            for field in names.fields
            if self._table.is_json
            and not names.is_chosen(field)
            and field not in self.columns.values()
        ]
        id_candidates = found.id_candidates
        if "id" in self._own_names:
            self._own_names.remove("id")
            id_candidates = ["id", *(column for column in id_candidates if column != "id")]

        id_checks, self._date_order = self._survey(id_candidates)
        if trust_json_ids and self.format == "jsonl" and "id" in id_checks:
            self.columns = {"id": "id"} | self.columns
        else:
            self._choose_id(id_checks, is_chosen=names.is_chosen("id"))
        self._sources = [*((field, field) for field in self._own_names), *self.columns.items()]

    def find_replaced(self) -> set[int]:
        """The positions, from 0, of the rows whose document a later row gives again.

        To call before iterating. It goes through the file only if the survey saw signs of repeats.
        """
        id_column = self.columns.get("id")
        suspects = repeated(self._identities[id_column])
        replaced: set[int] = set()
        latest: dict[str, int] = {}
        for position, row in enumerate(self._table.rows() if suspects else ()):
            if isinstance(row, Row) and self._identity(row, id_column) in suspects:
                with suppress(Invalid):
                    document_id = self._read(row).id
                    if document_id in latest:
                        replaced.add(latest[document_id])
                    latest[document_id] = position
        return replaced

    def _survey(self, id_candidates: list[str]) -> tuple[dict[str, IdCheck], Order | None]:
        """Counts the rows, and learns what only a whole column shows."""
        checks: dict[str, IdCheck] = {}
        orders, needs_order = set(Order), False
        self.total_rows = 0
        self._identities = {column: array("q") for column in (*id_candidates, None)}
        for row in self._table.rows():
            self.total_rows += 1
            if not isinstance(row, Row):
                continue
            title, text = self._peek(row, "title"), self._peek(row, "text")
            if not (title or text):
                continue
            for id_column, identities in self._identities.items():
                identities.append(self._identity(row, id_column))
            for column in id_candidates:
                value = row.values.get(column)
                if _is_scalar(value) and value != "":
                    if column not in checks:
                        checks[column] = IdCheck()
                    checks[column].add(self._as_id(row.values[column]), (title, text))
            if possible := possible_orders(self._peek(row, "published_at")):
                orders &= possible
                needs_order |= len(possible) > 1
        order = orders.pop() if len(orders) == 1 and needs_order else None
        if order:
            self._file_warnings.append(
                f"Dates were read as {order}, the only order that fits the whole column."
            )
        return {column: checks[column] for column in id_candidates if column in checks}, order

    def _identity(self, row: Row, id_column: str | None) -> int:
        """A quick hash that rows with the same id share, as a few others may."""
        value = row.values.get(id_column) if id_column else None
        if _is_scalar(value) and value != "":
            return hash(tidy_id(str(value)))
        return hash(tuple(self._peek(row, field) for field in _TELLING_FIELDS))

    def _peek(self, row: Row, field: str) -> str:
        value = row.values.get(self.columns[field]) if field in self.columns else None
        if not value and field in self._own_names:
            value = row.values.get(field)
        return str(value) if _is_scalar(value) else ""

    def _choose_id(self, checks: dict[str, IdCheck], *, is_chosen: bool) -> None:
        faults = []
        outcome = "Ids were made from the content instead."
        for column, check in checks.items():
            if fault := check.fault():
                faults.append(f"The column {column[:60]!r} {fault}.")
            if is_chosen or not fault:
                self.columns = {"id": column} | self.columns
                outcome = f"The id is {column[:60]!r} instead."
                break
        if is_chosen:
            outcome = "It is the id, as `columns` asks, so of rows with one id the last wins."
        if faults:
            self._file_warnings.append(" ".join([*faults, outcome]))

    def _read(self, row: Row) -> NewDocument:
        given, others = self._split(row)
        try:
            document = self._admit(given, others)
        except Invalid as error:
            if not others:
                raise
            document = self._admit_with_fewer(given, others, row, error)
        if document.date_doubt:
            text = (
                f"A date {document.date_doubt}, so the document has none; "
                f"the value is kept in metadata.{RAW_DATE_KEY}. Write dates like 2025-05-02 14:30"
            )
            self._warn(text, row, document.user_metadata[RAW_DATE_KEY])
        return document

    def _split(self, row: Row) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values of the document's fields, and those of the other columns."""
        others = row.values.copy()
        if self._table.is_export or others.keys() >= _ALL_FIELDS:
            others = {key: value for key, value in others.items() if key not in RESULT_COLUMNS}
        given: dict[str, Any] = {}
        for field, column in self._sources:
            if column not in others or given.get(field):
                continue
            value = others[column]
            is_ready = value is None or (type(value) is str and field in _TEXT_FIELDS)
            if not is_ready and (value := self._as_field(field, value)) is None:
                text = f"A value of {column[:60]!r} cannot be the {field}, and went to the metadata"
                self._warn(text, row)
                continue
            given[field] = value
            del others[column]
        if given.get("id") == "":
            del given["id"]
        clock = self._time_of_day and others.get(self._time_of_day)
        if clock and (completed := self._with_clock(str(given.get("published_at")), str(clock))):
            given["published_at"] = completed
            others = {key: value for key, value in others.items() if key != self._time_of_day}
        return given, others

    def _with_clock(self, written: str, clock: str) -> str | None:
        """None unless it is a day alone, which a spreadsheet may write as its midnight."""
        day = read_date(written, self._date_order)
        is_bare = isinstance(day, datetime) and day.timetz() == time()
        return f"{day:%Y-%m-%d} {clock}" if is_bare and is_time_of_day(clock) else None

    def _as_field(self, field: str, value: Any) -> Any:
        """None if the value is of another kind than the field takes."""
        if field in _STRUCTURES:
            if isinstance(value, str):
                with suppress(ValueError, RecursionError):
                    value = json.loads(value)
            return value if isinstance(value, _STRUCTURES[field]) else None
        if not _is_scalar(value):
            return None
        if field in _ID_FIELDS:
            return self._as_id(value)
        return value if field in _NUMBER_FIELDS else str(value)

    def _as_id(self, value: str | float) -> str | float:
        is_exact = self._table.is_json or self._table.is_export
        return value if is_exact else tidy_id(str(value))

    def _admit(self, given: dict[str, Any], others: dict[str, Any]) -> NewDocument:
        if own := given.get("metadata"):
            others = own | {f"{key} (column)" if key in own else key: others[key] for key in others}
        return admit(
            given | {"metadata": others},
            self._timezone,
            self._settings,
            date_order=self._date_order,
            keep_unreadable_date=True,
        )

    def _admit_with_fewer(
        self, given: dict[str, Any], others: dict[str, Any], row: Row, cause: Invalid
    ) -> NewDocument:
        """A column that the metadata cannot hold, such as a whole web page, costs no document."""
        document = self._admit(given, {})
        kept: dict[str, Any] = {}
        for key in sorted(others, key=lambda key: len(str(others[key])))[:_MOST_COLUMNS_TRIED]:
            with suppress(Invalid):
                document = self._admit(given, kept | {key: others[key]})
                kept[key] = others[key]
        lost = next(key for key in others if key not in kept)
        why = "is too large" if cause.code == "limit_exceeded" else "has a NUL or half a character"
        self._warn(f"A column's value {why} for the metadata, and was left out", row, lost)
        return document


def _is_scalar(value: object) -> bool:
    return type(value) in (str, int, float)
