"""The query parameters that choose cases or documents, which a list and its export share."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case_of, heir_of
from casetrace.cases.tables import CaseStatus, Membership
from casetrace.core.times import parse_time, parse_window
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.filters import CaseFilter, Kind, QueryText, Region, Tags
from casetrace.dashboard.schemas import SearchScope
from casetrace.documents.queries import QueryBuilder, occurs_in
from casetrace.documents.routes import Since, Until
from casetrace.documents.service import IS_REPORT, within
from casetrace.documents.tables import AssignmentState, Document, PinnedBy
from casetrace_models import Stage, fold

Conditions = list[ColumnElement[bool]]


@dataclass(frozen=True)
class CaseParameters:
    q: Annotated[
        str, Query(max_length=200, description="Words that must all occur, in any case or script.")
    ] = ""
    query: QueryText = ""
    search_in: Annotated[
        SearchScope,
        Query(
            description="`summary` is a case's name, keywords and elements. `documents` adds its "
            "documents' text. `auto` does so for `query`, and for `q` if no summary matches."
        ),
    ] = "auto"
    element: Annotated[
        list[str] | None, Query(max_length=20, description="An element, in any of its forms.")
    ] = None
    region: Region = ""
    tag: Tags = None
    stage: Stage | None = None
    muted: Annotated[bool | None, Query(description="Only muted cases, or only others.")] = None
    known: Annotated[bool | None, Query(description="Only known cases, or only others.")] = None
    created_since: Annotated[str | None, Query(description="By `created_at`.")] = None
    min_size: Annotated[int, Query(ge=0, le=10**12)] = 0
    since: Since = None
    until: Until = None
    status: CaseStatus = "open"

    def filter_for(self, corpus: Corpus) -> CaseFilter:
        return CaseFilter(
            status=self.status,
            words=self.q,
            query=QueryBuilder(corpus.aliases).parse(self.query),
            scope=self.search_in,
            elements=self.element or [],
            region=self.region,
            tags=self.tag or [],
            stage=self.stage,
            muted=self.muted,
            known=self.known,
            created_since=parse_time("created_since", self.created_since, corpus.timezone),
            min_size=self.min_size,
            window=parse_window(self.since, self.until, corpus.timezone),
        )


@dataclass(frozen=True)
class DocumentParameters:
    ids: Annotated[list[str] | None, Query(alias="id", max_length=1000)] = None
    q: Annotated[
        str | None,
        Query(max_length=500, description="A phrase of the title or text, in any case or script."),
    ] = None
    query: QueryText = ""
    source: str | None = None
    case_id: Annotated[str | None, Query(description="A merged id stands for its heir.")] = None
    has_case: Annotated[
        bool | None, Query(description="Only those in a case, or only those in none.")
    ] = None
    assignment: AssignmentState | None = None
    pinned_by: PinnedBy | None = None
    kind: Kind = None
    comment_of: Annotated[str | None, Query(description="Only this document's comments.")] = None
    since: Since = None
    until: Until = None

    def of_documents(self, session: Session, corpus: Corpus) -> Conditions:
        window = parse_window(self.since, self.until, corpus.timezone)
        words = QueryBuilder(corpus.aliases).parse(self.query)
        conditions = [*within(corpus, window), words.condition(occurs_in(Document.search_text))]
        if self.kind is not None:
            conditions.append(IS_REPORT if self.kind == "report" else ~IS_REPORT)
        if self.comment_of is not None:
            conditions.append(Document.comment_of == self.comment_of)
        if self.ids:
            conditions.append(Document.id.in_(self.ids))
        if self.q:
            conditions.append(Document.search_text.contains(fold(self.q), autoescape=True))
        if self.source is not None:
            conditions.append(Document.source == self.source)
        if self.case_id is not None:
            case = heir_of(session, get_case_of(session, corpus, self.case_id))
            held = select(Membership.document_key).filter_by(case_key=case.key).correlate(None)
            conditions.append(Document.key.in_(held))
        return conditions

    def of_memberships(self) -> Conditions:
        conditions = []
        if self.has_case is not None:
            conditions.append(Membership.case_key.is_not(None) == self.has_case)
        if self.assignment is not None:
            conditions.append(Membership.assignment == self.assignment)
        if self.pinned_by is not None:
            conditions += [Membership.assignment == "pinned", Document.pinned_by == self.pinned_by]
        return conditions


WantedCases = Annotated[CaseParameters, Depends()]
WantedDocuments = Annotated[DocumentParameters, Depends()]
