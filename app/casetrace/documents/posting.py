"""Stores a batch of documents in one transaction."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.database import Database
from casetrace.documents.conversion import for_library
from casetrace.documents.intake import NewDocument, admit, usable_id
from casetrace.documents.schemas import BatchReceipt, DocumentReceipt
from casetrace.documents.tables import Document
from casetrace.errors import Invalid, LimitExceeded
from casetrace.schemas import Failure, canonical_json
from casetrace.settings import Settings
from casetrace.times import now
from casetrace_models import fold

_IDS_PER_QUERY = 1000

Rows = dict[str, dict[str, Any]]
"""Column values by document id."""


def post_documents(
    settings: Settings,
    database: Database,
    corpus_name: str,
    given: Sequence[object],
    *,
    skip_bad: bool,
) -> BatchReceipt:
    if len(given) > settings.max_request_documents:
        what = f"The request has {len(given):,} documents"
        raise LimitExceeded(what, settings.max_request_documents, "max_request_documents")
    with database.read() as session:
        timezone = get_corpus(session, corpus_name).timezone

    receipt, admitted = BatchReceipt(), []
    for position, item in enumerate(given):
        try:
            admitted.append(admit(item, timezone, settings))
            receipt.items.append(DocumentReceipt(id=admitted[-1].id, warning=admitted[-1].warning))
        except Invalid as error:
            detail = f"documents[{position}]: {error.detail}"
            if not skip_bad:
                advice = "Nothing was stored; ?on_error=skip stores the good documents."
                raise Invalid(error.code, f"{detail} {advice}") from None
            failure = Failure(code=error.code, detail=detail)
            receipt.items.append(DocumentReceipt(id=usable_id(item), error=failure))

    rows = prepare_rows(admitted)
    with database.write() as session:
        corpus = get_corpus(session, corpus_name, lock=True)
        receipt.created, receipt.updated = store_rows(session, corpus, rows)
    receipt.unchanged = len(admitted) - receipt.created - receipt.updated
    receipt.skipped = len(given) - len(admitted)
    return receipt


def prepare_rows(documents: Iterable[NewDocument]) -> Rows:
    """The slow part, to do before the write transaction. The last document of each id wins."""
    return {
        document.id: {name: value for name, value in vars(document).items() if name != "date_doubt"}
        | {"search_text": fold(f"{document.title or ''}\n{document.text or ''}")}
        for document in documents
    }


def store_rows(session: Session, corpus: Corpus, rows: Rows) -> tuple[int, int]:
    """Returns the numbers created and updated. The caller holds the corpus's lock."""
    new, updated = dict(rows), 0
    for stored in _find_stored(session, corpus, list(rows)):
        updated += _replace(stored, new.pop(stored.id))
    if new:
        # On the connection, as the ORM would spend as long on each row as the database does.
        statement = insert(Document).values(corpus_key=corpus.key, version=1, received_at=now())
        session.connection().execute(statement, list(new.values()))
    corpus.document_count += len(new)
    return len(new), updated


def count_changes(session: Session, corpus: Corpus, rows: Rows) -> tuple[int, int]:
    """What `store_rows` would return."""
    found = _find_stored(session, corpus, list(rows))
    changes = [_differs(stored, rows[stored.id]) for stored in found]
    return len(rows) - len(changes), sum(changes)


def _find_stored(session: Session, corpus: Corpus, ids: list[str]) -> Iterator[Document]:
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some_ids = ids[start : start + _IDS_PER_QUERY]
        query = select(Document).where(Document.corpus_key == corpus.key, Document.id.in_(some_ids))
        yield from session.scalars(query)


def _differs(stored: Document, row: dict[str, Any]) -> bool:
    return not all(_same(getattr(stored, name), row[name]) for name in row.keys() - {"search_text"})


def _replace(stored: Document, row: dict[str, Any]) -> bool:
    if not _differs(stored, row):
        return False
    before = for_library(stored)
    for name, value in row.items():
        setattr(stored, name, value)
    flag_modified(stored, "user_metadata")  # SQLAlchemy, too, takes true for 1
    if for_library(stored) != before:
        stored.version += 1
    return True


def _same(old: object, new: object) -> bool:
    # In Python, true equals 1.
    return canonical_json(old) == canonical_json(new) if isinstance(new, dict) else old == new
