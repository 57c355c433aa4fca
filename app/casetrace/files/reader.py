"""What the readers of documents and of pairs share: the walk over the rows, and its account."""

import logging
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from casetrace.core.errors import Coded, Invalid, LimitExceeded, causes_of, coded, with_causes
from casetrace.core.settings import Settings
from casetrace.files.decoding import check_encoding
from casetrace.files.formats import open_table
from casetrace.files.names import Chosen, ColumnNames, Kind
from casetrace.files.rows import EMPTY_ROW, Row, Skip, Table, listed, sample_of
from casetrace.files.unpacking import Source, zip_members

Item = TypeVar("Item")
Warn = Callable[[Coded, str | None], None]
"""Takes what is amiss with the row that is being read, and the value that shows it."""

_PROBLEMS_KEPT = 1000
_EMPTY_ROWS_KEPT = 100  # apart, so that they crowd out no real problem
_WARNINGS_KEPT = 50
_NOT_DATA = re.compile(
    r"(?i)(^|/)(read_?me|licen[cs]e|requirements|(使用)?说明|\w*stop_?words?|\w*停用词|\w*id_list)"
    r"(\.txt)?$|(^|/)(package(-lock)?|config)\.json$"
    r"|\.(md|py|ipynb|sh|bat|log|ini|cfg|toml|ya?ml|css)$"
)
_NOT_READ = coded("member_not_data", "A file is no data, and was not read.")
_ROW_FAILED = coded("unreadable_row", "The row cannot be read. The log has the cause.")
_MORE_WARNINGS = coded("more_warnings", "There are more warnings than are listed")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    columns: Chosen = field(default_factory=dict)
    """For a field, its column's name, path or position from 1, or None for no column."""

    def check(self, kind: Kind) -> None:
        """Refuses what is wrong whatever the file."""
        ColumnNames(kind, self.columns)
        if self.encoding:
            check_encoding(self.encoding)


class TableReader(ABC, Generic[Item]):
    """Reads one table: a file, or one of the files in a zip. Making one goes through it once."""

    name: str
    table: Table
    columns: dict[str, str]
    """The column of each field that has one."""
    total_rows: int

    @abstractmethod
    def read(self, row: Row, warn: Warn) -> Item:
        """Raises `Invalid` to skip the row."""


class Reader(Generic[Item]):
    """Gives each row's item or `Skip`, lazily, and the same ones every time.

    Making a reader goes through the file once, so whatever makes the file as a whole unusable is
    raised, as `Invalid`, before anything is stored. `rows`, `skipped`, `problems` and `warnings`
    tell of the rows that the latest iteration has given so far.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        settings: Settings,
        options: ReadOptions,
        names: ColumnNames,
        start: Callable[[str, Table, Sequence[Row]], TableReader[Item]],
    ) -> None:
        """`start` takes a table's name, the table and its first rows."""

        def open_source(source: Source) -> TableReader[Item]:
            table = open_table(source, names, options.encoding, options.sheet)
            try:
                if not (sample := sample_of(table.rows())):
                    raise _nothing_in(source.name, table, names.kind)
                return start(source.name, table, sample)
            except Invalid as error:  # with what there is to choose from
                error.detail = with_causes(
                    error.detail,
                    causes_of(error.detail),
                    column_names=table.columns,
                    sheet_names=table.sheet_names,
                    sheet=table.sheet,
                )
                raise

        self._file_warnings, self._survey_warnings = _Warnings("files"), _Warnings("rows")
        source = Source.of_file(path, name, settings.max_upload_bytes)
        source.unpacked_size()
        members = zip_members(source, path)
        self._is_zip = members is not None
        if members is None:
            self._tables = [open_source(source)]
        else:
            self._tables = self._open_members(members, open_source, name, names.kind)
        self._settle()
        for each in self._tables:
            for warning in each.table.warnings:
                self._file_warnings.add(warning, each.name if self._is_zip else None)

        first = self._tables[0].table
        self.format = "zip" if self._is_zip else first.format
        self.encoding = first.encoding
        workbook = next((each.table for each in self._tables if each.table.sheet), first)
        self.sheet, self.sheet_names = workbook.sheet, workbook.sheet_names
        self.total_rows = sum(each.total_rows for each in self._tables)
        self.columns: dict[str, str] = {}
        """The column of each field that has one. In a zip, that of the first file with one."""
        for each in self._tables:
            self.columns = each.columns | self.columns
        self.column_names = list(
            {column: None for each in self._tables for column in each.table.columns}
        )
        self._start_account()

    def __iter__(self) -> Iterator[Item | Skip]:
        self._start_account()
        for each in self._tables:
            member = each.name if self._is_zip else None
            for row in each.table.rows():
                self.rows += 1
                outcome = row if isinstance(row, Skip) else self._read_or_skip(each, row, member)
                if isinstance(outcome, Skip):
                    self._count_skip(outcome, member)
                yield outcome

    @property
    def progress(self) -> float:
        return self.rows / max(self.total_rows, 1)

    @property
    def warnings(self) -> list[Coded]:
        """One for each kind of trouble, however many rows have it."""
        warnings = [*self._file_warnings, *self._survey_warnings, *self._row_warnings]
        if unlisted := self.skipped - len(self.problems):
            text = f"{unlisted:,} more rows were skipped than are listed."
            warnings.append(coded("more_rows_skipped", text, rows=unlisted))
        return warnings

    def warn(self, text: Coded) -> None:
        """Of the file as a whole."""
        self._file_warnings.add(text)

    def _settle(self) -> None:
        """For what can be decided only once all the tables have been gone through."""

    def _open_members(
        self,
        members: Sequence[Source],
        open_source: Callable[[Source], TableReader[Item]],
        name: str,
        kind: Kind,
    ) -> list[TableReader[Item]]:
        tables, errors = [], []
        for member in members:
            try:
                if _NOT_DATA.search(member.name):
                    self._file_warnings.add(_NOT_READ, member.name)
                else:
                    tables.append(open_source(member))
            except LimitExceeded:
                raise
            except Invalid as error:
                causes = causes_of(error.detail)
                detail = f"In {name}, {member.name}: {error.detail}"
                errors.append(Invalid(error.code, with_causes(detail, causes, member=member.name)))
                warning = f"A file was not read. {error.detail.replace(member.name, 'It', 1)}"
                self._file_warnings.add(
                    coded("member_not_read", warning, reasons=causes), member.name
                )
        if not tables:
            held = [member.name for member in members]
            detail = f"{name} holds only {listed(held) or 'nothing'}."
            message = coded("no_data_in_zip", detail, file=name, members=held)
            raise errors[0] if errors else Invalid(f"no_{kind}", message)
        return tables

    def _start_account(self) -> None:
        self.rows = self.skipped = self._empty_rows = 0
        self.problems: list[Skip] = []
        self._row_warnings = _Warnings("rows")

    def _read_or_skip(self, table: TableReader[Item], row: Row, member: str | None) -> Item | Skip:
        def warn(text: Coded, value: str | None) -> None:
            self._row_warnings.add(text, member, row.number, value)

        if row.warning:
            warn(row.warning, None)
        try:
            return table.read(row, warn)
        except Invalid as error:
            return Skip(
                row.number, with_causes(error.detail, causes_of(error.detail) or _ROW_FAILED.causes)
            )
        except Exception:  # one row must not cost the rest of the file
            logger.exception("Row %d of a file cannot be read, and is skipped.", row.number)
            return Skip(row.number, _ROW_FAILED)

    def _count_skip(self, skip: Skip, member: str | None) -> None:
        self.skipped += 1
        if skip.reason == EMPTY_ROW:
            self._empty_rows += 1
            has_room = self._empty_rows <= _EMPTY_ROWS_KEPT
        else:
            has_room = self.skipped - self._empty_rows <= _PROBLEMS_KEPT
        if has_room and member:
            reason = with_causes(f"{member}: {skip.reason}", skip.reason.causes, member=member)
            self.problems.append(Skip(skip.row, reason))
        elif has_room:
            self.problems.append(skip)


class _Warnings:
    """Each text once, with the number of rows or files that it is about, and the first of them."""

    def __init__(self, unit: str) -> None:
        self._unit, self._counts = unit, Counter[str]()
        self._first: dict[Coded, dict[str, Any]] = {}

    def add(
        self,
        text: Coded,
        member: str | None = None,
        row: int | None = None,
        example: str | None = None,
    ) -> None:
        """`member` is a file in a zip, and `example` the value that shows what is amiss."""
        if text not in self._first and len(self._first) >= _WARNINGS_KEPT:
            text = _MORE_WARNINGS
        self._counts[text] += 1
        if text not in self._first:
            first = {"member": member, "first_row": row, "example": example and example[:50]}
            self._first[text] = {name: each for name, each in first.items() if each is not None}

    def __iter__(self) -> Iterator[Coded]:
        for text, first in self._first.items():
            yield self._with_place(text, first) if first else text

    def _with_place(self, text: Coded, first: dict[str, Any]) -> Coded:
        row = f"row {first['first_row']}" if "first_row" in first else None
        place = ", ".join(filter(None, (first.get("member"), row)))
        if "example" in first:
            place += f": {first['example']!r}"
        if (count := self._counts[text]) > 1:
            place = f"{count:,} {self._unit}, first {place}"
        return with_causes(
            f"{text.removesuffix('.')} ({place}).", text.causes, count=count, **first
        )


def _nothing_in(name: str, table: Table, kind: Kind) -> Invalid:
    skips = (row for row in islice(table.rows(), 1000) if isinstance(row, Skip))
    first = next((skip for skip in skips if skip.reason != EMPTY_ROW), None)
    detail, values = f"{name} holds no {kind}.", dict[str, Any]()
    if first:
        detail += f" Row {first.row}: {first.reason}"
        values = {"row": first.row, "reasons": first.reason.causes}
    return Invalid(f"no_{kind}", coded("no_rows", detail, file=name, **values))
