"""Sets aside a document that makes the text code fail, so that it stops no other.

It stays stored, listed and exported like any other, and counts as a document with no words.
"""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.core.errors import CasetraceError
from casetrace.documents.tables import Document, UnreadableDocument
from casetrace.jobs.attempt import Superseded

# Trying again later is the answer to these, and setting documents aside is not.
NOT_A_DOCUMENTS_FAULT = (CasetraceError, MemoryError, OSError, SQLAlchemyError, Superseded)

logger = logging.getLogger(__name__)


def stand_in(document: casetrace_models.Document) -> casetrace_models.Document:
    """What the library is given in its place."""
    return replace(document, title="", text="", elements=())


def log_unreadable(corpus_name: str, document_id: str | None, error: Exception) -> None:
    logger.error(
        "Document %r of corpus %r cannot be read, and is set aside.",
        document_id,
        corpus_name,
        exc_info=error,
        extra={"corpus": corpus_name, "document_id": document_id},
    )


def record_unreadable(
    session: Session, read_keys: Sequence[int], failed_keys: Collection[int]
) -> None:
    """After reading some documents. One that failed before may have been edited since."""
    connection = session.connection()
    connection.execute(
        delete(UnreadableDocument).where(UnreadableDocument.document_key.in_(read_keys))
    )
    if failed_keys:
        connection.execute(
            insert(UnreadableDocument), [{"document_key": key} for key in failed_keys]
        )


def unreadable_keys(session: Session, corpus_key: int) -> set[int]:
    query = select(UnreadableDocument.document_key).join(Document)
    return set(session.scalars(query.where(Document.corpus_key == corpus_key)))


def converted(convert: Callable[[str], str], text: str) -> str:
    """The text as it is, if it cannot be converted for searching."""
    try:
        return convert(text)
    except Exception:
        logger.exception("A text cannot be prepared for searching, and is searched as it is.")
        return text


def headline_of(document: casetrace_models.Document) -> str:
    try:
        return casetrace_models.headline(document)
    except Exception:
        logger.exception("Document %r gives no headline.", document.id)
        return ""
