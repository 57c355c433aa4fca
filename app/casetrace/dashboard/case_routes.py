"""The routes below one case."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Query, Request

from casetrace.cases.routes import CASE, AppIndexes
from casetrace.cases.schemas import GrowingCase
from casetrace.core.pagination import Page, page_of_list
from casetrace.core.times import parse_window
from casetrace.dashboard import documents, related, timeline
from casetrace.dashboard.filters import Kind, QueryText
from casetrace.dashboard.growth import AsOf, Growth, GrowthWindow
from casetrace.dashboard.redirects import case_router, get_unmerged_case
from casetrace.dashboard.schemas import (
    AuthorRead,
    CaseDocument,
    DocumentSort,
    Interval,
    RelatedCase,
    SourceRead,
    Timeline,
)
from casetrace.documents.queries import QueryBuilder
from casetrace.documents.routes import Since, Until
from casetrace.web.dependencies import AppDatabase, Paging
from casetrace.web.guards import reads

# A chart wants all of it, and a few wrong dates spread many a real case over years.
_TIMELINE_PAGE_SIZE = 5000

router = case_router()


@router.get("", dependencies=reads(CASE))
def get_case(
    case_id: str, window: GrowthWindow, database: AppDatabase, as_of: AsOf = None
) -> GrowingCase:
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        growth = Growth.up_to(session, case.corpus, window, as_of)
        return growth.read_cases(session, [case.key])[0]


@router.get("/documents", dependencies=reads(CASE))
def list_case_documents(
    case_id: str,
    page: Paging,
    database: AppDatabase,
    sort: DocumentSort = "time",
    order: Literal["asc", "desc"] = "asc",
    collapse: Annotated[
        bool, Query(description="Show only the original of each set of copies and reposts.")
    ] = False,
    copies_of: Annotated[
        str | None, Query(description="A document's id: only it, its copies and its reposts.")
    ] = None,
    query: QueryText = "",
    kind: Kind = None,
    source: str | None = None,
    since: Since = None,
    until: Until = None,
) -> Page[CaseDocument]:
    """The oldest or the least confident first, unless `order` is `desc`. Undated ones come last."""
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        return documents.list_members(
            session,
            case,
            page,
            window=parse_window(since, until, case.corpus.timezone),
            words=QueryBuilder(case.corpus.aliases).parse(query),
            source=source,
            kind=kind,
            copies_of=copies_of,
            sort=sort,
            descending=order == "desc",
            collapse=collapse,
        )


@router.get("/timeline", dependencies=reads(CASE))
def get_timeline(
    case_id: str,
    page: Paging,
    request: Request,
    database: AppDatabase,
    interval: Interval = "day",
    skip_empty: Annotated[bool, Query(description="Leave out intervals with no report.")] = False,
    since: Since = None,
    until: Until = None,
) -> Timeline:
    """From the first report to the last, in the corpus's zone.

    Without `limit`, a page has 5,000 intervals.
    """
    if "limit" not in request.query_params:
        page = replace(page, limit=_TIMELINE_PAGE_SIZE)
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        window = parse_window(since, until, case.corpus.timezone)
        return timeline.read_timeline(
            session, case, page, interval=interval, window=window, skip_empty=skip_empty
        )


@router.get("/related", dependencies=reads(CASE))
def list_related_cases(
    case_id: str, page: Paging, window: GrowthWindow, indexes: AppIndexes
) -> Page[RelatedCase]:
    """Up to 20 other cases, the most similar first."""
    with indexes.database.read() as session:
        corpus_name = get_unmerged_case(session, case_id).corpus.name
    with indexes.reading(corpus_name) as reading:
        case = get_unmerged_case(reading.session, case_id)
        return page_of_list(related.related_cases(reading, case, window), page)


@router.get("/sources", dependencies=reads(CASE))
def list_case_sources(
    case_id: str, page: Paging, database: AppDatabase, since: Since = None, until: Until = None
) -> Page[SourceRead]:
    """The source of the most documents first."""
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        window = parse_window(since, until, case.corpus.timezone)
        return documents.list_contributors(session, case, page, window, SourceRead)


@router.get("/authors", dependencies=reads(CASE))
def list_case_authors(
    case_id: str, page: Paging, database: AppDatabase, since: Since = None, until: Until = None
) -> Page[AuthorRead]:
    """The author of the most reports first."""
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        window = parse_window(since, until, case.corpus.timezone)
        return documents.list_contributors(session, case, page, window, AuthorRead)
