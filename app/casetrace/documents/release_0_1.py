"""The ids that 0.1.0 gave a file's rows, so that a file that it imported adds nothing now.

An id made from the content changes when more columns are read.
"""

from collections.abc import Sequence
from typing import Any

from casetrace.core.dates import Order, is_time_of_day, with_clock
from casetrace.documents.intake import IDENTIFYING_FIELDS
from casetrace.files.columns import dominant
from casetrace.files.formats import PLAIN_TEXT_SUFFIXES
from casetrace.files.ids import tidy_id
from casetrace.files.names import Chosen, ColumnNames, read_names
from casetrace.files.rows import Row, Table
from casetrace.files.values import prose_in

_NAMES = read_names("release_0_1.toml")


class FormerIds:
    def __init__(self, table: Table, suffix: str, sample: Sequence[Row], chosen: Chosen) -> None:
        columns = [key for key in table.columns if not table.is_json or _has_key(sample, key)]
        # A choice that 0.1.0 would have refused is new, and so cannot have been in force then.
        chosen = {
            field: wanted
            for field, wanted in chosen.items()
            if field in _NAMES and (wanted in columns or "." not in str(wanted))
        }
        texts = {column: _texts(sample, column) for column in columns}
        found = ColumnNames("documents", chosen, _NAMES).candidates(columns)
        for candidates in found.values():
            candidates.sort(key=lambda column: not texts[column])
        dates = found["published_at"]
        clocks = [each for each in dates if texts[each] and all(map(is_time_of_day, texts[each]))]
        found["published_at"] = [each for each in dates if each not in clocks] or clocks
        self._clock = clocks[0] if clocks and len(clocks) < len(dates) else None
        self._id_columns = found.pop("id")
        by_field = {field: each[0] for field, each in found.items() if each}
        if "text" not in by_field and not (
            "title" in by_field and (table.is_json or "text" in chosen)
        ):
            prose = {key: sum(map(prose_in, values)) for key, values in texts.items() if values}
            best = dominant(prose, len(sample))
            if best and best not in (*by_field.values(), *self._id_columns):
                by_field["text"] = best
        own_names = [each for each in _NAMES if each not in (*chosen, *by_field.values())]
        sources = [*((each, each) for each in own_names if table.is_json), *by_field.items()]
        self._sources = [source for source in sources if source[0] in IDENTIFYING_FIELDS]
        # It read some tables as plain text, a document a line.
        self._separator = table.separator if suffix in PLAIN_TEXT_SUFFIXES else None

    def contents(self, row: Row, order: Order | None) -> list[dict[str, Any]]:
        """The fields that it would have made an id of."""
        given: dict[str, Any] = {}
        for field, column in self._sources:
            value = row.values.get(column)
            if not given.get(field) and type(value) in (str, int, float):
                given[field] = str(value)
                if field == "published_at" and type(value) is float:
                    given[field] = given[field].removesuffix(".0")
        if self._clock and (clock := row.values.get(self._clock)):
            written = given.get("published_at")
            given["published_at"] = with_clock(str(written), str(clock), order) or written
        if self._separator and row.cells:
            return [given, {"text": self._separator.join(row.cells).strip()}]
        return [given]

    def of_columns(self, row: Row) -> list[str]:
        """It took the first that was fit, which only the whole file shows."""
        return [tidy_id(text) for column in self._id_columns for text in _texts([row], column)]


def _has_key(sample: Sequence[Row], key: str) -> bool:
    return any(key in row.values for row in sample)


def _texts(sample: Sequence[Row], column: str) -> list[str]:
    values = (row.values.get(column) for row in sample)
    return [str(value) for value in values if type(value) in (str, int, float) and value != ""]
