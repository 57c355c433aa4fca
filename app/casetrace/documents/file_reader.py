"""Turns a file into documents, and decides which of its columns can be their ids."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from casetrace.core.dates import Order, possible_orders
from casetrace.core.errors import Invalid, coded, with_causes
from casetrace.core.settings import Settings
from casetrace.documents.intake import NewDocument
from casetrace.documents.release_0_1 import FormerIds
from casetrace.documents.row_reader import RowReader
from casetrace.files.columns import find_columns
from casetrace.files.ids import IdCheck, repeated, tidy_id
from casetrace.files.names import ColumnNames, hinted
from casetrace.files.reader import Reader, ReadOptions, TableReader, Warn
from casetrace.files.rows import Row, Skip, Table
from casetrace.files.values import SOME_PROSE, prose_in, text_at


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
        self._readers: list[_DocumentTable] = []
        self._trusts_json_ids = trust_json_ids

        def start(name: str, table: Table, sample: Sequence[Row]) -> _DocumentTable:
            self._readers.append(_DocumentTable(name, table, sample, names, timezone, settings))
            return self._readers[-1]

        super().__init__(path, name, settings, options, names, start)
        self.replaced = self._find_replaced()
        """The positions, from 0, of the rows whose document a later row gives again."""

    def _settle(self) -> None:
        taken: dict[int, int] | None = {} if self._is_zip else None
        # Posts first, so that they keep the ids that their comments name.
        for each in sorted(self._readers, key=lambda each: "comment_of" in each.columns):
            if self._trusts_json_ids and each.table.format == "jsonl" and "id" in each.id_checks:
                each.use_id("id")
            else:
                each.choose_id(taken)

    def last_of_each(self) -> Iterator[NewDocument | None]:
        """For each row its document, unless it is skipped or a later row has its id.

        If both were stored, a second import would undo and redo the change.
        """
        for position, outcome in enumerate(self):
            yield None if isinstance(outcome, Skip) or position in self.replaced else outcome

    def _find_replaced(self) -> set[int]:
        """It goes through the file only if the survey saw signs of repeats."""
        identities = array("q")
        for each in self._readers:
            identities += each.take_identities()
        suspects = repeated(identities)
        replaced: set[int] = set()
        latest: dict[str, tuple[int, dict[str, int]]] = {}
        for position, each, row in self._all_rows() if suspects else ():
            if each.identity(row, each.columns.get("id")) in suspects:
                with suppress(Invalid):
                    document = each.read(row, lambda text, value: None)
                    words = _words_of(document, each.columns)
                    if document.id in latest:
                        earlier, earlier_words = latest[document.id]
                        replaced.add(earlier)
                        if differing := sorted(dict(words.items() ^ earlier_words.items())):
                            self._warn_of_merging(differing[0], row)
                    latest[document.id] = position, words
        return replaced

    def _all_rows(self) -> Iterator[tuple[int, "_DocumentTable", Row]]:
        rows = ((each, row) for each in self._readers for row in each.table.rows())
        return ((at, each, row) for at, (each, row) in enumerate(rows) if isinstance(row, Row))

    def _warn_of_merging(self, column: str, row: Row) -> None:
        warning = (
            f"Rows that are one document differ in the prose of {column[:60]!r}, and only the last "
            "is kept. If they are several, name their text and their id in `columns`"
        )
        self._survey_warnings.add(coded("rows_merged", warning, column=column), row=row.number)


class _DocumentTable(TableReader[NewDocument]):
    id_checks: dict[str, IdCheck]
    _identities: dict[str | None, "array[int]"]

    def __init__(
        self,
        name: str,
        table: Table,
        sample: Sequence[Row],
        names: ColumnNames,
        timezone: str,
        settings: Settings,
    ) -> None:
        self.name, self.table, self._names = name, table, names
        found = find_columns(table, sample, names)
        table.warnings.update(dict.fromkeys(found.warnings))
        self.columns = {field: columns[0] for field, columns in found.by_field.items()}
        former_ids = FormerIds(table, Path(name.lower()).suffix, sample, names.chosen)
        self._rows = RowReader(table, found, names, timezone, settings, former_ids)
        candidates = found.id_candidates
        # JSON rows differ, so the key may first turn up past the sample.
        if table.is_json and not names.is_chosen("id") and "id" not in table.columns:
            candidates = ["id", *candidates]
        self._survey(candidates)

    def read(self, row: Row, warn: Warn) -> NewDocument:
        return self._rows.read(row, warn)

    def use_id(self, column: str) -> None:
        self.columns = {"id": column} | self.columns
        self._rows.id_column = column

    def choose_id(self, taken: dict[int, int] | None) -> None:
        """`taken` are those of the earlier files in the same zip, and gain this one's."""
        faults, is_chosen = [], self._names.is_chosen("id")
        outcome = coded("ids_from_content", "Ids were made from the content instead.")
        for column, check in self.id_checks.items():
            fault = check.fault()
            if not fault and check.has_any(self._post_ids):
                fault = coded("ids_of_posts", "has values that are also the ids of the posts")
            if not fault and taken is not None:
                fault = check.claim(taken)
            if fault:
                text = f"The column {column[:60]!r} {fault}."
                faults.append(with_causes(text, fault.causes, column=column))
            if is_chosen or not fault:
                self.use_id(column)
                text = f"The id is {column[:60]!r} instead."
                outcome = coded("ids_from_other_column", text, column=column)
                break
        if is_chosen:
            text = "It is the id, as `columns` asks, so of rows with one id the last wins."
            outcome = coded("ids_as_chosen", text)
        if faults:
            reasons = [cause for fault in faults for cause in fault.causes]
            warning = with_causes(" ".join([*faults, outcome]), outcome.causes, reasons=reasons)
            self.table.warnings[warning] = None

    def take_identities(self) -> "array[int]":
        """Once the id is chosen. It frees what the survey kept."""
        identities = self._identities[self.columns.get("id")]
        self._identities, self.id_checks = {}, {}
        return identities

    def identity(self, row: Row, id_column: str | None) -> int:
        """A quick hash that rows with the same id share, as a few others may."""
        if id_column and (value := text_at(row.values, id_column)):
            return hash(tidy_id(value))
        return hash(self._rows.peek(row))

    def _survey(self, id_candidates: list[str]) -> None:
        """Counts the rows, and learns what only a whole column shows."""
        checks = {column: IdCheck() for column in id_candidates}
        orders, needs_order = set(Order), False
        self.total_rows, self._post_ids = 0, set[int]()
        posts = hinted("post_id", [self.columns.get("comment_of", "")])
        self._identities = {column: array("q") for column in (*id_candidates, None)}
        for row in self.table.rows():
            self.total_rows += 1
            if not isinstance(row, Row):
                continue
            title, text, date = telling = self._rows.peek(row)
            if not (title or text):
                continue
            self._identities[None].append(by_content := hash(telling))
            for column, check in checks.items():
                value = self._rows.id_in(row, column)
                self._identities[column].append(
                    hash(tidy_id(str(value))) if value != "" else by_content
                )
                if value != "":
                    check.add(value, (title, text))
            for column in posts:
                self._post_ids.add(hash(str(self._rows.id_in(row, column))))
            if possible := possible_orders(date):
                orders &= possible
                needs_order |= len(possible) > 1
        self.id_checks = {column: check for column, check in checks.items() if check}
        if len(orders) == 1 and needs_order:
            self._rows.date_order = order = orders.pop()
            warning = f"Dates were read as {order}, the only order that fits the whole column."
            self.table.warnings[coded("date_order", warning, order=order.name.lower())] = None


def _words_of(document: NewDocument, columns: dict[str, str]) -> dict[str, int]:
    """Hashes of its prose, by column."""
    comments = hinted("comment_text", document.user_metadata)
    texts = document.user_metadata | {columns.get("author", ""): document.author}
    return {columns.get("text", "text"): hash(document.text)} | {
        column: hash(text)
        for column, text in texts.items()
        if isinstance(text, str) and prose_in(text) >= (1 if column in comments else SOME_PROSE)
    }
