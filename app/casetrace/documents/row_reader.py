"""Turns one row of a file into a document."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from cachetools import LRUCache

from casetrace.core.counts import COUNTS, read_count
from casetrace.core.dates import Order, with_clock
from casetrace.core.errors import Invalid, coded
from casetrace.core.settings import Settings
from casetrace.core.zones import is_ambiguous, read_zone
from casetrace.documents.intake import (
    IDENTIFYING_FIELDS,
    RAW_DATE_KEY,
    REFERENCES,
    NewDocument,
    admit,
    content_id,
)
from casetrace.documents.release_0_1 import FormerIds
from casetrace.files.columns import DocumentColumns
from casetrace.files.exports.layout import RESULT_COLUMNS, are_export_columns
from casetrace.files.ids import LONG_ID, tidy_id
from casetrace.files.names import ColumnNames, hinted
from casetrace.files.reader import Warn
from casetrace.files.rows import Row, Table
from casetrace.files.values import (
    SOME_PROSE,
    is_client,
    is_sentence,
    parse_literal,
    paths_in,
    plain_value,
    prose_in,
    text_at,
    value_at,
)

_STRUCTURES: dict[str, type] = {"elements": list, "metadata": dict, "engagement": dict}
_MAY_BE_NUMBERS = ("label", "published_at", *REFERENCES)
_PLAIN_TEXTS = frozenset({"title", "text", "url", "author", "published_at", "label"})
_SEPARATORS = {"text": "\n", "author": ", ", "source": ", "}  # between the strings of a list
_NO_ID = {"0", "-1", "none", "null", "nan", "无"}
_REDDIT_KIND = re.compile(r"^t[13]_")
_SOURCE_AFTER_DATE = re.compile(r"[来來]源\s*[:：]\s*([^\s|]+(?: [A-Za-z]+)*)")
_MOST_COLUMNS_TRIED = 100
_OFTEN_OTHER_THINGS = ("source", "author", "title", "engagement")
_ALSO_IN_METADATA = frozenset({"timezone", *COUNTS})
_UNFIT = object()  # a cell that is of another kind than its field takes

Sources = dict[str, list[str]]


class _Origin(NamedTuple):
    id_column: str | None
    has_lasting_id: bool
    given: dict[str, Any]
    row: Row
    former_ids: FormerIds
    order: Order | None

    def content_ids(self) -> list[str]:
        given = ((field, self.given.get(field)) for field in (*IDENTIFYING_FIELDS, "comment_of"))
        written = {field: str(value) for field, value in given if value is not None}
        former = [
            each for each in self.former_ids.contents(self.row, self.order) if each != written
        ]
        return list(map(content_id, [written, *former]))

    def former_column_ids(self) -> list[str]:
        return self.former_ids.of_columns(self.row)


class RowReader:
    id_column: str | None = None
    date_order: Order | None = None

    def __init__(
        self,
        table: Table,
        found: DocumentColumns,
        names: ColumnNames,
        timezone: str,
        settings: Settings,
        former_ids: FormerIds,
    ) -> None:
        self._table, self._found, self._names = table, found, names
        self._zone, self._settings, self._former_ids = ZoneInfo(timezone), settings, former_ids
        is_utc = found.by_field.get("published_at", [""])[0].lower().endswith(("utc", "gmt"))
        self._default_zone = UTC if is_utc else self._zone
        self._may_name_itself = bool(hinted("parent_id", found.by_field.get("comment_of", ())))
        self._known = frozenset(table.columns)
        self._with_new_columns: LRUCache[frozenset[str], Sources] = LRUCache(100)
        # An empty cell is no sign that another column has the date, but an absent key is.
        self._sources = {
            field: columns if table.is_json or field == "text" else columns[:1]
            for field, columns in found.by_field.items()
        }

    def peek(self, row: Row) -> tuple[str, ...]:
        """Its title, text and date, unchecked."""
        sources, found = self._sources_of(row), []
        for field in ("title", "text", "published_at"):
            text = ""
            for column in sources.get(field, ()):
                text = text or text_at(row.values, column)
            found.append(text)
        return tuple(found)

    def id_in(self, row: Row, column: str) -> str | float:
        value = row.values.get(column)
        if type(value) is not str:
            value = plain_value(value_at(row.values, column))
        return "" if value is None else self._as_id(value)

    def read(self, row: Row, warn: Warn) -> NewDocument:
        given, others = self._split(row, warn)
        zone = self._complete_date(given, others, warn)
        counts = {name: count for name in COUNTS if (count := given.pop(name, None)) is not None}
        id_column = self.id_column if "id" in given else None
        is_vouched_for = id_column is not None and self._names.is_chosen("id")
        is_lasting = self._table.is_export or len(str(given.get("id"))) >= LONG_ID
        origin = _Origin(id_column, is_lasting, given, row, self._former_ids, self.date_order)

        def admit_with(metadata: dict[str, Any]) -> NewDocument:
            if own := given.get("metadata"):
                renamed = {
                    f"{key} (column)" if key in own else key: metadata[key] for key in metadata
                }
                metadata = own | renamed
            return admit(
                given | {"metadata": metadata},
                zone,
                self._settings,
                date_order=self.date_order,
                keep_unreadable_date=True,
                counts=counts,
                origin=None if is_vouched_for else origin,
            )

        try:
            document = admit_with(others)
        except Invalid as error:
            if not others:
                raise
            document = _admit_with_fewer(admit_with, others, error, warn)
        if others and (self._found.spare or not document.text):
            self._warn_of_leftovers(given, others, warn)
        if document.date_doubt:
            text = (
                f"A date {document.date_doubt}, so the document has none; "
                f"the value is kept in metadata.{RAW_DATE_KEY}. Write dates like 2025-05-02 14:30"
            )
            doubt = document.date_doubt.name.lower()
            warn(coded("date_left_out", text, doubt=doubt), document.user_metadata[RAW_DATE_KEY])
        elif document.published_at and is_ambiguous(written := str(given["published_at"])):
            text = f"A zone's name stands for several, and was read as {zone}"
            warn(coded("ambiguous_zone", text, zone=str(zone)), written)
        return document

    def _sources_of(self, row: Row) -> Sources:
        """Columns that the file's first rows lacked are known by their names alone."""
        if self._known.issuperset(row.values):
            return self._sources
        keys = frozenset(row.values.keys() - self._known)
        if keys not in self._with_new_columns:
            columns = paths_in([{key: row.values[key] for key in sorted(keys)}])
            named = self._names.by_usual_name(columns)
            named["text"] += hinted("lesser_text", set(columns) - set(named["comments"]))
            self._with_new_columns[keys] = self._sources | {
                field: [*self._sources.get(field, ()), *new]
                for field, new in named.items()
                if new and field != "id" and not self._names.is_chosen(field)
            }
        return self._with_new_columns[keys]

    def _split(self, row: Row, warn: Warn) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values of the document's fields, and those of the other columns."""
        values, others = row.values, row.values.copy()
        is_exact = self._table.is_export or are_export_columns(values.keys())
        if is_exact:
            others = {key: value for key, value in others.items() if key not in RESULT_COLUMNS}
        given: dict[str, Any] = {}
        for field, columns in self._sources_of(row).items():
            for column in columns:
                if column in values:
                    cell = values[column]
                elif (cell := value_at(values, column)) is None:
                    continue
                is_ready = type(cell) is str and field in _PLAIN_TEXTS and cell[:1] not in "[{"
                value = cell
                if not is_ready and cell is not None:
                    value = self._as_field(field, column, cell, is_exact)
                if value is _UNFIT:
                    if field not in _OFTEN_OTHER_THINGS:
                        where = f"A value of {column[:60]!r} cannot be the {field}"
                        text = f"{where}, and went to the metadata"
                        warn(coded("unfit_value", text, f"columns.{field}", column=column), None)
                    continue
                if value or field not in given:
                    given[field] = value
                if field not in _ALSO_IN_METADATA:
                    others.pop(column, None)
                if value or field != "text":
                    break
        if self.id_column and (own_id := self.id_in(row, self.id_column)) != "":
            given["id"] = own_id
        if self.id_column in others and ("id" in given or not others[self.id_column]):
            del others[self.id_column]
        if self._may_name_itself and str(given.get("comment_of")) == str(given.get("id")):
            given["comment_of"] = None  # as Weibo marks a comment that answers no other
        return given, others

    def _as_field(self, field: str, column: str, cell: Any, is_exact: bool) -> Any:
        if field in COUNTS:
            return read_count(plain_value(cell))
        if field in _STRUCTURES:
            return _as_structure(field, cell)
        value = _as_scalar(field, cell, may_be_literal=not (is_exact or self._table.is_json))
        if is_exact or value is _UNFIT:
            return value
        if field in REFERENCES:
            if str(value).lower() in _NO_ID and column != field and not hinted("post_id", [column]):
                return None
            value = self._as_id(value)
            return _REDDIT_KIND.sub("", value) if isinstance(value, str) else value
        if field == "source" and not self._names.is_chosen("source") and is_client(value):
            return _UNFIT
        return value

    def _as_id(self, value: str | float) -> str | float:
        is_exact = self._table.is_json or self._table.is_export
        return value if is_exact else tidy_id(str(value))

    def _complete_date(self, given: dict[str, Any], others: dict[str, Any], warn: Warn) -> tzinfo:
        """With what other columns say of it. Returns the zone to read it in."""
        written, column = str(given.get("published_at")), self._found.time_of_day
        if column in others and (
            whole := with_clock(written, str(others[column]), self.date_order)
        ):
            given["published_at"] = whole
            del others[column]
        if (source := _SOURCE_AFTER_DATE.search(written)) and not self._names.is_chosen("source"):
            given["source"] = given.get("source") or source[1]
        if not (named := given.pop("timezone", None)):
            return self._default_zone
        if (zone := read_zone(named, self._zone)) is None:
            text = f"A time zone is unknown, so {self._zone} was used for dates that name none"
            warn(coded("unknown_zone", text, zone=str(self._zone)), named)
        return zone or self._zone

    def _warn_of_leftovers(self, given: dict[str, Any], others: dict[str, Any], warn: Warn) -> None:
        left = {
            field: column
            for field, column in self._found.spare.items()
            if not given.get(field) and value_at(others, column)
        }
        if not given.get("text") and not self._names.is_chosen("text"):
            left |= _leftover_prose(others, given.get("title") or "")
        for field, column in left.items():
            choice = json.dumps({field: column[:60]}, ensure_ascii=False)
            text = (
                f"The {field} was not found, but {column[:60]!r} in the metadata looks like it. "
                f"To use that, give {choice} in `columns`"
            )
            warn(coded("likely_column", text, f"columns.{field}", column=column), None)


def _leftover_prose(others: dict[str, Any], title: str) -> dict[str, str]:
    for column in paths_in([others]):
        text = text_at(others, column)
        is_title = title in text and len(text) < 2 * len(title)
        is_other = hinted("account", column.split(".")) or hinted("replies", [column.split(".")[0]])
        is_prose = prose_in(text) >= (SOME_PROSE if is_sentence(text) else 3 * SOME_PROSE)
        if is_prose and not is_title and not is_other:
            return {"text": column}
    return {}


def _as_scalar(field: str, cell: Any, *, may_be_literal: bool) -> Any:
    value = parse_literal(cell) if may_be_literal and type(cell) is str else cell
    if type(value) is str:
        return value
    if isinstance(value, dict) and value is not cell and field in ("source", "author"):
        value = value.get("name")
    elif isinstance(value, list) and field == "url":
        value = value[:1]
    if (value := plain_value(value, _SEPARATORS.get(field, " "))) is None:
        return cell if type(cell) is str else _UNFIT
    return value if field in _MAY_BE_NUMBERS else str(value)


def _as_structure(field: str, cell: Any) -> Any:
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if not isinstance(cell, _STRUCTURES[field]):
        return _UNFIT
    if field == "engagement" and isinstance(cell, dict):  # another program's stays in the metadata
        is_ours = all(
            key in COUNTS and (n is None or read_count(n) is not None) for key, n in cell.items()
        )
        return cell if is_ours else _UNFIT
    return cell


def _admit_with_fewer(
    admit_with: Callable[[dict[str, Any]], NewDocument],
    others: dict[str, Any],
    cause: Invalid,
    warn: Warn,
) -> NewDocument:
    """A column that the metadata cannot hold, such as a whole web page, costs no document."""
    document = admit_with({})
    kept: dict[str, Any] = {}
    for key in sorted(others, key=lambda key: len(str(others[key])))[:_MOST_COLUMNS_TRIED]:
        with suppress(Invalid):
            document = admit_with(kept | {key: others[key]})
            kept[key] = others[key]
    lost = next(key for key in others if key not in kept)
    too_large = cause.code == "limit_exceeded"
    why = "is too large" if too_large else "has a NUL or half a character"
    text = f"A column's value {why} for the metadata, and was left out"
    warn(coded("value_left_out", text, too_large=too_large), lost)
    return document
