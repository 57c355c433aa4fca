"""What the readers of documents and of pairs share: the walk over the rows, and its account."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from casetrace.core.errors import Invalid
from casetrace.core.settings import Settings
from casetrace.files.decoding import check_encoding
from casetrace.files.formats import open_table
from casetrace.files.names import ColumnNames, Kind
from casetrace.files.rows import EMPTY_ROW, Row, Skip, sample_of
from casetrace.files.unpacking import Source

Item = TypeVar("Item")

_PROBLEMS_KEPT = 1000
_EMPTY_ROWS_KEPT = 100  # apart, so that they crowd out no real problem

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str | int | None] = field(default_factory=dict)
    """For a field, its column's name or position from 1, or None for no column."""

    def check(self, kind: Kind) -> None:
        """Refuses what is wrong whatever the file."""
        ColumnNames(kind, self.columns)
        if self.encoding:
            check_encoding(self.encoding)


class Reader(ABC, Generic[Item]):
    """Gives each row's item or `Skip`, lazily, and the same ones every time.

    Making a reader goes through the file once, so whatever makes the file as a whole unusable is
    raised, as `Invalid`, before anything is stored. `rows`, `skipped`, `problems` and `warnings`
    tell of the rows that the latest iteration has given so far.
    """

    columns: dict[str, str]
    """The column of each field that has one."""
    total_rows: int

    def __init__(
        self, path: Path, name: str, settings: Settings, options: ReadOptions, names: ColumnNames
    ) -> None:
        source = Source(path, name, settings.max_upload_bytes)
        source.check_whole()
        self._table = open_table(source, names, options.encoding, options.sheet)
        self._sample = sample_of(self._table.rows())
        if not self._sample:
            skips = (row for row in islice(self._table.rows(), 1000) if isinstance(row, Skip))
            first = next((skip for skip in skips if skip.reason != EMPTY_ROW), None)
            cause = f" Row {first.row}: {first.reason}" if first else ""
            raise Invalid(f"no_{names.kind}", f"{name} holds no {names.kind}.{cause}")
        self.format = self._table.format
        self.encoding = self._table.encoding
        self.column_names = self._table.columns
        self._file_warnings = list(self._table.warnings)
        self._start_account()

    def __iter__(self) -> Iterator[Item | Skip]:
        self._start_account()
        for row in self._table.rows():
            self.rows += 1
            outcome = row if isinstance(row, Skip) else self._read_or_skip(row)
            if isinstance(outcome, Skip):
                self._count_skip(outcome)
            yield outcome

    @property
    def progress(self) -> float:
        return self.rows / max(self.total_rows, 1)

    @property
    def warnings(self) -> list[str]:
        """One for each kind of trouble, however many rows have it."""
        warnings = self._file_warnings.copy()
        for text, first in self._first_warned.items():
            count = self._warned[text]
            place = f"{count:,} rows, first {first}" if count > 1 else first
            warnings.append(f"{text} ({place}).")
        if unlisted := self.skipped - len(self.problems):
            warnings.append(f"{unlisted:,} more rows were skipped than are listed.")
        return warnings

    @abstractmethod
    def _read(self, row: Row) -> Item:
        """Raises `Invalid` to skip the row."""

    def _warn(self, text: str, row: Row, value: str | None = None) -> None:
        self._warned[text] += 1
        if text not in self._first_warned:
            example = "" if value is None else f": {value[:50]!r}"
            self._first_warned[text] = f"row {row.number}{example}"

    def _start_account(self) -> None:
        self.rows = self.skipped = self._empty_rows = 0
        self.problems: list[Skip] = []
        self._warned: Counter[str] = Counter()
        self._first_warned: dict[str, str] = {}

    def _read_or_skip(self, row: Row) -> Item | Skip:
        if row.has_stray_quote:
            self._warn("A quote does not enclose a whole cell, and was read as text", row)
        try:
            return self._read(row)
        except Invalid as error:
            return Skip(row.number, error.detail)
        except Exception:  # one row must not cost the rest of the file
            logger.exception("Row %d of a file cannot be read, and is skipped.", row.number)
            return Skip(row.number, "The row cannot be read. The log has the cause.")

    def _count_skip(self, skip: Skip) -> None:
        self.skipped += 1
        if skip.reason == EMPTY_ROW:
            self._empty_rows += 1
            has_room = self._empty_rows <= _EMPTY_ROWS_KEPT
        else:
            has_room = self.skipped - self._empty_rows <= _PROBLEMS_KEPT
        if has_room:
            self.problems.append(skip)
