"""Writes a batch of documents, each in place of the one with its id."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from casetrace.core.schemas import canonical_json
from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.db.tables import Rows, in_chunks
from casetrace.documents.intake import NewDocument
from casetrace.documents.service import for_library
from casetrace.documents.tables import Document
from casetrace.documents.unreadable import converted
from casetrace_models import fold


class Stored(NamedTuple):
    created_ids: list[str]
    updated: int
    edited: list[Document]  # those of the updated whose words, elements or date have changed


def prepare_rows(documents: Iterable[NewDocument]) -> Rows:
    """The slow part, to do before the write transaction. The last document of each id wins."""
    return {
        document.id: {name: value for name, value in vars(document).items() if name != "date_doubt"}
        | {"search_text": converted(fold, f"{document.title or ''}\n{document.text or ''}")}
        for document in documents
    }


def store_rows(session: Session, corpus: Corpus, rows: Rows) -> Stored:
    """The caller holds the corpus's lock, and gives the new documents their memberships."""
    new, updated, edited = dict(rows), 0, []
    for stored in find_stored(session, corpus, list(rows)):
        version = stored.version
        updated += _replace(stored, new.pop(stored.id))
        if stored.version != version:
            edited.append(stored)
    if new:
        # On the connection, as the ORM would spend as long on each row as the database does.
        statement = insert(Document).values(corpus_key=corpus.key, version=1, received_at=now())
        session.connection().execute(statement, list(new.values()))
    corpus.document_count += len(new)
    return Stored(list(new), updated, edited)


def count_changes(session: Session, corpus: Corpus, rows: Rows) -> tuple[int, int]:
    """The numbers that `store_rows` would create and update."""
    found = find_stored(session, corpus, list(rows))
    changes = [_differs(stored, rows[stored.id]) for stored in found]
    return len(rows) - len(changes), sum(changes)


def find_stored(session: Session, corpus: Corpus, ids: list[str]) -> Iterator[Document]:
    for some_ids in in_chunks(ids):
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
