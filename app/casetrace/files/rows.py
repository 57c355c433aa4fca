"""What every format is turned into: numbered rows of values by column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, NamedTuple

from casetrace.core.errors import Coded, Invalid, coded

EMPTY_ROW = coded("empty_row", "The row is empty.")
CUT_ROW = coded("cut_row", "The file ends in the middle of this row.")
CUT_FILE = coded(
    "cut_file", "The file is cut off, as when a crawler is stopped. The whole records were read."
)
SAMPLE_ROWS = 200
"""The header and the columns are found from this many filled rows."""


@dataclass(frozen=True)
class Skip:
    """A row that gave nothing. `row` is its number in a spreadsheet or an editor."""

    row: int
    reason: Coded


class Row(NamedTuple):
    number: int
    values: dict[str, Any]
    warning: Coded | None = None
    cells: Sequence[str] = ()  # as they stand in a CSV file or a sheet


@dataclass(frozen=True, kw_only=True)
class Table:
    format: Literal["csv", "workbook", "json", "jsonl", "feed", "text"]
    encoding: str | None = None
    columns: list[str]
    """In JSON also the paths into objects, such as `user.name`."""
    rows: Callable[[], Iterator[Row | Skip]]
    """Starts from the top at each call."""
    is_export: bool = False
    """A file that casetrace wrote, whose values are exact."""
    separator: str | None = None
    sheet: str | None = None
    sheet_names: list[str] = field(default_factory=list)
    warnings: dict[Coded, None] = field(default_factory=dict)
    """An ordered set, which grows as the rows are gone through for the first time."""

    @property
    def is_json(self) -> bool:
        return self.format in ("json", "jsonl")


def sample_of(rows: Iterable[Row | Skip]) -> list[Row]:
    return list(islice((row for row in rows if isinstance(row, Row)), SAMPLE_ROWS))


def invalid_file(cause: str, detail: str, /, **values: Any) -> Invalid:
    return Invalid("invalid_file", coded(cause, detail, **values))


def not_data(name: str, kind: str, what: str) -> Invalid:
    """`kind` is `what` in a word: mostly, the usual ending of such a file's name."""
    formats = "CSV, Excel, JSON, an RSS or Atom feed, plain text, or a zip of those"
    return invalid_file("not_data", f"{name} is {what}. Give {formats}.", file=name, kind=kind)


def listed(names: Iterable[str], most: int = 40) -> str:
    """Users' names for a message of bounded length."""
    shown = [repr(name[:60]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")
