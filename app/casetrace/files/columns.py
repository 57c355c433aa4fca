"""Chooses the column for each field of a document."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from casetrace.core.dates import is_time_of_day
from casetrace.core.errors import Invalid
from casetrace.files.names import ColumnNames
from casetrace.files.rows import Row, Table, listed

_DOMINANCE = 2.5  # times the prose of the next column
_LEAST_PROSE = 4  # a row: two Chinese words, or four English ones
_PROSE = re.compile(r"[\u3400-\u9fff]|(?<!\S)[^\W\d_]{2,}(?=[\s,.!?]|$)")


@dataclass
class DocumentColumns:
    by_field: dict[str, str]
    """All but the id, which needs a look at the whole file."""
    id_candidates: list[str]
    time_of_day: str | None
    """A column that completes the date."""
    warnings: list[str]


def find_columns(table: Table, sample: Sequence[Row], names: ColumnNames) -> DocumentColumns:
    candidates = names.candidates(table.columns)
    for columns in candidates.values():
        columns.sort(key=lambda column: not _texts(sample, column))
    clocks = [column for column in candidates["published_at"] if _holds_clocks(sample, column)]
    dates = [column for column in candidates["published_at"] if column not in clocks]
    candidates["published_at"] = dates or clocks
    id_candidates = candidates.pop("id")
    by_field = {field: columns[0] for field, columns in candidates.items() if columns}
    found = DocumentColumns(by_field, id_candidates, clocks[0] if dates and clocks else None, [])

    has_title = "title" in by_field
    # In JSON, a long value beside a title is as often the page's HTML.
    if "text" in by_field or (has_title and (table.is_json or names.is_chosen("text"))):
        return found
    column = _dominant_text(table.columns, sample)
    if column and column not in (*by_field.values(), *id_candidates):
        by_field["text"] = column
        found.warnings.append(
            f"No column has a usual name for the text, so {column[:60]!r} was taken, which holds "
            "the most. `columns` picks another."
        )
    elif not has_title:
        example = json.dumps({"text": (column or table.columns[0])[:60]}, ensure_ascii=False)
        raise Invalid(
            "columns_not_found",
            f"Cannot tell which column holds the text. There are: {listed(table.columns)}. "
            f"Name it in `columns`, such as {example}.",
        )
    return found


def _texts(sample: Sequence[Row], column: str) -> list[str]:
    values = (row.values.get(column) for row in sample)
    return [str(value) for value in values if type(value) in (str, int, float) and value != ""]


def _holds_clocks(sample: Sequence[Row], column: str) -> bool:
    texts = _texts(sample, column)
    return bool(texts) and all(map(is_time_of_day, texts))


def _dominant_text(columns: Sequence[str], sample: Sequence[Row]) -> str | None:
    prose = {
        column: sum(len(_PROSE.findall(text[:2000])) for text in texts)
        for column in columns
        if (texts := _texts(sample, column))
    }
    if not prose:
        return None
    first, *others = sorted(prose, key=prose.__getitem__, reverse=True)
    if not others:
        return first if prose[first] else None
    least = max(_DOMINANCE * prose[others[0]], _LEAST_PROSE * len(sample))
    return first if prose[first] >= least else None
