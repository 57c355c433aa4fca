from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select
from sqlalchemy.orm import Session, selectinload

from casetrace.cases.service import get_case_of, heir_of
from casetrace.cases.tables import AssignmentState, Membership
from casetrace.core.errors import NotFound
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.times import Window, now
from casetrace.corpora.tables import Corpus
from casetrace.documents.schemas import DocumentRead
from casetrace.documents.tables import Document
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
    case_id: str | None,
    assignment: AssignmentState | None,
) -> Page[DocumentRead]:
    query = select(Document).where(*within(corpus, window))
    if ids:
        query = query.where(Document.id.in_(ids))
    if phrase:
        query = query.where(Document.search_text.contains(fold(phrase), autoescape=True))
    if source is not None:
        query = query.where(Document.source == source)
    if case_id is not None:
        case = heir_of(session, get_case_of(session, corpus, case_id))
        held = select(Membership.document_key).filter_by(case_key=case.key).correlate(None)
        query = query.where(Document.key.in_(held))
    present = DocumentRead.model_validate
    if assignment is None:
        return page_of_rows(session, query, Document.key, page, present)
    # Paged by the memberships, whose index leads straight to those that pass, few or many.
    members = query.with_only_columns(Membership).join_from(Membership, Document)
    members = members.where(
        Membership.corpus_key == corpus.key, Membership.assignment == assignment
    )
    members = members.options(selectinload(Membership.document))
    order = Membership.document_key
    return page_of_rows(session, members, order, page, lambda member: present(member.document))


def within(corpus: Corpus, window: Window) -> list[ColumnElement[bool]]:
    """Picks a corpus's documents."""
    return [Document.corpus_key == corpus.key, *in_window(Document.published_at, window)]


def in_window(
    date: SQLColumnExpression[datetime | None], window: Window
) -> list[ColumnElement[bool]]:
    """A row with no date is only in a window that is open both ways."""
    conditions = []
    if window.since:
        conditions.append(date >= window.since)
    if window.until:
        conditions.append(date < window.until)
    return conditions


def newest_date(session: Session, corpus_key: int) -> datetime | None:
    """Of the reports that are not dated in the future."""
    newest = select(func.max(Document.published_at)).where(Document.corpus_key == corpus_key)
    return session.scalar(newest.where(Document.published_at <= now()))
