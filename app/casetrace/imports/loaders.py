"""What differs between importing documents and importing pairs."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol, TypeVar

from sqlalchemy.orm import Session

from casetrace.cases.placement.arrivals import store_documents
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.db.tables import Rows
from casetrace.documents import storing as documents
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.schemas import DocumentRead
from casetrace.files import Reader, Skip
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

    def store(self, session: Session, rows: Rows) -> tuple[int, int]:
        """Locks the destination. Returns the numbers created and updated."""

    def count_changes(self, session: Session, rows: Rows) -> tuple[int, int]:
        """What `store` would return."""

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        """As it could be posted."""


def open_loader(settings: Settings, job: Import) -> Loader:
    return _DocumentLoader(settings, job) if job.corpus_key else _PairLoader(settings, job)


class _DocumentLoader:
    destination_column = "documents (corpus_key)"

    def __init__(self, settings: Settings, job: Import) -> None:
        assert job.timezone
        path, options = uploaded_file(settings, job), ImportForm(**job.options).read_options()
        self.reader = DocumentReader(path, job.file_name, job.timezone, settings, options)
        self._corpus_key = job.corpus_key

    def prepare_from(self, position: int) -> Iterator[Rows]:
        # Of rows with one id only the last is stored, or a second import would undo and redo it.
        replaced = self.reader.find_replaced()
        for at, outcome in islice(enumerate(self.reader), position, None):
            if isinstance(outcome, Skip) or at in replaced:
                yield {}
            else:
                yield documents.prepare_rows([outcome])

    def store(self, session: Session, rows: Rows) -> tuple[int, int]:
        corpus = _still_there(session.get(Corpus, self._corpus_key, with_for_update=True))
        return store_documents(session, corpus, rows)

    def count_changes(self, session: Session, rows: Rows) -> tuple[int, int]:
        corpus = _still_there(session.get(Corpus, self._corpus_key))
        return documents.count_changes(session, corpus, rows)

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        document = DocumentRead.model_validate(row | {"received_at": now()})
        return document.model_dump(mode="json", exclude={"received_at", "case_id", "assignment"})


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

    def store(self, session: Session, rows: Rows) -> tuple[int, int]:
        pair_set = _still_there(session.get(PairSet, self._set_key, with_for_update=True))
        return pairs.store_rows(session, pair_set, rows)

    def count_changes(self, session: Session, rows: Rows) -> tuple[int, int]:
        pair_set = _still_there(session.get(PairSet, self._set_key))
        return pairs.count_changes(session, pair_set, rows)

    def show(self, row: dict[str, Any]) -> dict[str, Any]:
        return PairRead.model_validate(row).model_dump()


def _still_there(destination: D | None) -> D:
    if destination is None:
        raise Superseded  # the import was deleted with it
    return destination
