"""Pages of a corpus's or a case's documents, and of where they come from."""

from datetime import datetime
from typing import TypeVar

from sqlalchemy import ColumnElement, Text, cast, false, func, literal, select
from sqlalchemy import case as sql_case
from sqlalchemy.orm import Session, selectinload

from casetrace.cases.tables import Case, Membership
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.times import Window
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.filters import members_of
from casetrace.dashboard.ordering import Ordering
from casetrace.dashboard.parameters import DocumentParameters
from casetrace.dashboard.schemas import (
    AuthorRead,
    CaseDocument,
    DocumentKind,
    DocumentSort,
    SourceRead,
)
from casetrace.documents.queries import AllOf, occurs_in
from casetrace.documents.schemas import DocumentRead
from casetrace.documents.tables import Document

Contributor = TypeVar("Contributor", SourceRead, AuthorRead)

_ORIGINAL_FIRST = (
    Membership.silent,
    Document.repost_of.is_not(None),
    Membership.published_at.asc().nulls_last(),
    Membership.document_key,
)
# A comment has no copy key, and stands for itself.
_COPY_GROUP = func.coalesce(Membership.copy_key, cast(Membership.document_key, Text))
_FOLDED = (
    func.count().over(partition_by=_COPY_GROUP).label("copies"),
    func.row_number().over(partition_by=_COPY_GROUP, order_by=_ORIGINAL_FIRST).label("rank"),
)
# Null sorts last in both directions.
_OWN_CONFIDENCE = sql_case((~Membership.is_comment, Membership.confidence)).label("own_confidence")
_UNFOLDED = (literal(1).label("copies"), literal(1).label("rank"))


def list_documents(
    session: Session, corpus: Corpus, page: PageRequest, wanted: DocumentParameters
) -> Page[DocumentRead]:
    query = select(Document).where(*wanted.of_documents(session, corpus))
    present = DocumentRead.model_validate
    if not (standing := wanted.of_memberships()):
        return page_of_rows(session, query, Document.key, page, present)
    # Paged by the memberships, whose index leads straight to those that pass, few or many.
    members = query.with_only_columns(Membership).join_from(Membership, Document)
    members = members.where(Membership.corpus_key == corpus.key, *standing)
    members = members.options(selectinload(Membership.document))
    order = Membership.document_key
    return page_of_rows(session, members, order, page, lambda member: present(member.document))


def list_members(
    session: Session,
    case: Case,
    page: PageRequest,
    *,
    window: Window,
    words: AllOf,
    source: str | None,
    kind: DocumentKind | None,
    copies_of: str | None,
    sort: DocumentSort,
    descending: bool,
    collapse: bool,
) -> Page[CaseDocument]:
    members = select(Membership.document_key, Membership.published_at, Membership.confidence)
    members = members.add_columns(_OWN_CONFIDENCE).where(members_of(case.key, window, kind))
    if collapse or words.parts or source is not None:
        members = members.join(Membership.document)
    if words.parts:
        members = members.where(words.condition(occurs_in(Document.search_text)))
    if source is not None:
        members = members.where(Document.source == source)
    if copies_of is not None:
        members = members.where(_is_copy_of(session, case, copies_of))
    ranked = members.add_columns(*(_FOLDED if collapse else _UNFOLDED)).subquery()

    key = ranked.c.document_key
    if sort == "time":
        ordering = Ordering(sort, ranked.c.published_at, datetime, key, descending, nullable=True)
    else:
        ordering = Ordering(sort, ranked.c.own_confidence, float, key, descending, nullable=True)
    rows, cursor = ordering.page(session, select(ranked).where(ranked.c.rank == 1), page)
    # Texts are read only now, so that the database does not sort them.
    shown = select(Document).where(Document.key.in_([row.document_key for row in rows]))
    documents = {each.key: DocumentRead.model_validate(each) for each in session.scalars(shown)}
    items = [
        CaseDocument(
            **dict(documents[row.document_key]), confidence=row.confidence, count=row.copies
        )
        for row in rows
    ]
    return Page(items=items, next_cursor=cursor)


def _is_copy_of(session: Session, case: Case, document_id: str) -> ColumnElement[bool]:
    query = select(Membership).join(Membership.document)
    query = query.where(Document.corpus_key == case.corpus_key, Document.id == document_id)
    if (original := session.scalar(query)) is None:
        return false()
    if original.copy_key is None:
        return Membership.document_key == original.document_key
    return Membership.copy_key == original.copy_key


def list_contributors(
    session: Session, case: Case, page: PageRequest, window: Window, kind: type[Contributor]
) -> Page[Contributor]:
    """The sources or the authors of its reports."""
    name = Document.source if kind is SourceRead else Document.author
    sources = (
        select(
            name,
            func.count().label("count"),
            func.count(Membership.copy_key.distinct()).label("distinct_count"),
            func.min(Membership.published_at).label("first_published_at"),
            func.max(Membership.published_at).label("last_published_at"),
            func.min(Membership.document_key).label("first_key"),
        )
        .join_from(Membership, Membership.document)
        .where(members_of(case.key, window))
        .group_by(name)
        .subquery()
    )
    ordering = Ordering(f"{name.key}s", sources.c["count"], int, sources.c.first_key)
    rows, cursor = ordering.page(session, select(sources), page)
    items = [kind.model_validate(row._asdict()) for row in rows]
    return Page(items=items, next_cursor=cursor)
