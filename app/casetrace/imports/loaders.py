"""What differs between importing documents and importing pairs."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol, TypeVar

from sqlalchemy.orm import Session

from casetrace.cases.placement.receiving import store_documents
from casetrace.core.settings import Settings
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.tables import Rows
from casetrace.documents import storing as documents
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.intake import NewDocument
from casetrace.files import Reader, Skip
from casetrace.imports.recognition import Batch, Recogniser
from casetrace.imports.results import Counts, show_document
from casetrace.imports.schemas import ImportForm, PairImportForm
from casetrace.imports.service import uploaded_file
from casetrace.imports.tables import Import
from casetrace.jobs.attempt import Superseded
from casetrace.pairs import posting as pairs
from casetrace.pairs.file_reader import PairReader
from casetrace.pairs.schemas import PairRead
from casetrace.pairs.tables import PairSet

D = TypeVar("D", Corpus, PairSet)


class Loader(Protocol):
    """Making one goes through the file, and raises `Invalid` if it cannot be used."""

    destination_column: str
    """The one that says which corpus or pair set a stored row is in."""

    @property
    def reader(self) -> Reader[Any]: ...

    def prepare_from(self, position: int) -> Iterator[Rows]:
        """For each of the file's rows from there, what to store: one item or none."""

    def store(self, session: Session, rows: Rows) -> Counts:
        """Locks the destination."""

    def count_changes(self, session: Session, rows: Rows) -> Counts:
        """What `store` would return."""

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        """As it could be posted."""


def open_loader(settings: Settings, database: Database, job: Import) -> Loader:
    return (
        _DocumentLoader(settings, database, job) if job.corpus_key else _PairLoader(settings, job)
    )


class _DocumentLoader:
    destination_column = "documents (corpus_key)"

    def __init__(self, settings: Settings, database: Database, job: Import) -> None:
        assert job.timezone
        assert job.corpus_key
        path, options = uploaded_file(settings, job), ImportForm(**job.options).read_options()
        self.reader = DocumentReader(path, job.file_name, job.timezone, settings, options)
        self._corpus_key, self._import_key = job.corpus_key, job.key
        with database.read() as session:
            self._recogniser = Recogniser(session, job.corpus_key)
        self._documents: dict[str, NewDocument] = {}  # of the batch that is being gathered
        self._expects_changes = not job.dry_run

    def prepare_from(self, position: int) -> Iterator[Rows]:
        for document in islice(self.reader.last_of_each(), position, None):
            if document is None:
                yield {}
                continue
            self._documents[document.id] = document
            rows = {document.id: documents.columns_of(document)}
            yield documents.make_searchable(rows) if self._expects_changes else rows

    def store(self, session: Session, rows: Rows) -> Counts:
        corpus = _still_there(session.get(Corpus, self._corpus_key, with_for_update=True))
        batch = self._match(session, rows)
        # A file that comes again is mostly unchanged, and those rows need no preparing.
        self._expects_changes = 10 * len(batch.rows) > len(rows)
        documents.make_searchable(batch.rows)
        created, updated = store_documents(
            session, corpus, batch.rows, self._import_key, batch.new_ids
        )
        self._recogniser.remember(session, batch)
        return Counts(created, updated, batch.displaced)

    def count_changes(self, session: Session, rows: Rows) -> Counts:
        _still_there(session.get(Corpus, self._corpus_key))
        batch = self._match(session, rows)
        return Counts(len(batch.new_ids), len(batch.rows) - len(batch.new_ids), batch.displaced)

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        return show_document(row)

    def _match(self, session: Session, rows: Rows) -> Batch:
        documents, self._documents = self._documents, {}
        batch = self._recogniser.match(session, rows, documents)
        for warning in sorted(batch.warnings):
            self.reader.warn(warning)
        return batch


class _PairLoader:
    destination_column = "pairs (pair_set_key)"

    def __init__(self, settings: Settings, job: Import) -> None:
        path, form = uploaded_file(settings, job), PairImportForm(**job.options)
        options = form.read_options()
        self.reader = PairReader(path, job.file_name, settings, options, split=form.split)
        self._set_key = job.pair_set_key

    def prepare_from(self, position: int) -> Iterator[Rows]:
        # The rows before are prepared too: a pair's identity counts its earlier repeats.
        seen: Counter[str] = Counter()
        rows = ({} if isinstance(o, Skip) else pairs.prepare_rows([o], seen) for o in self.reader)
        return islice(rows, position, None)

    def store(self, session: Session, rows: Rows) -> Counts:
        pair_set = _still_there(session.get(PairSet, self._set_key, with_for_update=True))
        return Counts(*pairs.store_rows(session, pair_set, rows))

    def count_changes(self, session: Session, rows: Rows) -> Counts:
        pair_set = _still_there(session.get(PairSet, self._set_key))
        return Counts(*pairs.count_changes(session, pair_set, rows))

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        return PairRead.model_validate(row).model_dump()


def _still_there(destination: D | None) -> D:
    if destination is None:
        raise Superseded  # the import was deleted with it
    return destination
