"""What every format is turned into: numbered rows of values by column."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

from casetrace.core.errors import Invalid

EMPTY_ROW = "The row is empty."
SAMPLE_ROWS = 200
"""The header and the columns are found from this many filled rows."""


@dataclass(frozen=True)
class Skip:
    """A row that gave nothing. `row` is its number in a spreadsheet or an editor."""

    row: int
    reason: str


class Row(NamedTuple):
    number: int
    values: dict[str, Any]
    has_stray_quote: bool = False


@dataclass(frozen=True, kw_only=True)
class Table:
    format: Literal["csv", "workbook", "json", "jsonl", "text"]
    encoding: str | None
    columns: list[str]
    rows: Callable[[], Iterator[Row | Skip]]
    """Starts from the top at each call."""
    is_export: bool = False
    """A spreadsheet that casetrace wrote, whose cells are exact."""
    warnings: tuple[str, ...] = ()

    @property
    def is_json(self) -> bool:
        return self.format in ("json", "jsonl")


def sample_of(rows: Iterable[Row | Skip]) -> list[Row]:
    return list(islice((row for row in rows if isinstance(row, Row)), SAMPLE_ROWS))


def invalid_file(detail: str) -> Invalid:
    return Invalid("invalid_file", detail)


def listed(names: Iterable[str], most: int = 40) -> str:
    """Users' names for a message of bounded length."""
    shown = [repr(name[:60]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")
