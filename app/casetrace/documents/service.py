from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from casetrace.corpora.tables import Corpus
from casetrace.documents.schemas import DocumentRead
from casetrace.documents.tables import Document
from casetrace.errors import NotFound
from casetrace.pages import Page, PageRequest, page_of_rows
from casetrace.times import Window
from casetrace_models import fold


def get_document(session: Session, corpus: Corpus, document_id: str) -> Document:
    document = session.scalar(select(Document).filter_by(corpus_key=corpus.key, id=document_id))
    if document is None:
        raise NotFound(
            "document_not_found",
            f"Corpus {corpus.name!r} has no document {document_id!r}. "
            "Percent-encode an id that holds ?, # or %.",
        )
    return document


def list_documents(
    session: Session,
    corpus: Corpus,
    page: PageRequest,
    *,
    window: Window,
    ids: Sequence[str] | None,
    phrase: str | None,
    source: str | None,
) -> Page[DocumentRead]:
    query = select(Document).where(*within(corpus, window))
    if ids:
        query = query.where(Document.id.in_(ids))
    if phrase:
        query = query.where(Document.search_text.contains(fold(phrase), autoescape=True))
    if source is not None:
        query = query.where(Document.source == source)
    return page_of_rows(session, query, Document.key, page, DocumentRead.model_validate)


def within(corpus: Corpus, window: Window) -> list[ColumnElement[bool]]:
    """Picks a corpus's documents. One with no date is only in a window that is open both ways."""
    conditions = [Document.corpus_key == corpus.key]
    if window.since:
        conditions.append(Document.published_at >= window.since)
    if window.until:
        conditions.append(Document.published_at < window.until)
    return conditions
