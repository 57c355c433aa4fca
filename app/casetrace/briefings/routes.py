from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from casetrace.briefings import CASES_LISTED, MOST_DAYS, MOST_LISTED
from casetrace.briefings.composing import BriefingRequest, read_briefing
from casetrace.briefings.pages import MEDIA_TYPES, file_stem, write_page
from casetrace.briefings.schemas import (
    Briefing,
    CaseReport,
    Language,
    MilestoneRead,
    PageFormat,
    ReactionRead,
    Summary,
)
from casetrace.briefings.stories import Teller, read_report
from casetrace.cases.routes import CASE
from casetrace.core.pagination import Page, page_of_list
from casetrace.corpora.service import get_corpus
from casetrace.dashboard.filters import Region, Tags
from casetrace.dashboard.growth import Growth, GrowthWindow
from casetrace.dashboard.redirects import case_router, get_unmerged_case
from casetrace.web.dependencies import AppDatabase, CorpusName, Paging
from casetrace.web.downloads import content_disposition
from casetrace.web.guards import CORPUS, reads

router, story_router = APIRouter(), case_router()

Format = Annotated[PageFormat, Query(alias="format")]
Wording = Annotated[
    Language | None,
    Query(description="Of the headings in `md` and `docx`. By default, that of the cases."),
]
_FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {MEDIA_TYPES[each]: {} for each in ("md", "docx")}}
}


@router.get(
    "/corpora/{name}/briefing",
    dependencies=reads(CORPUS),
    tags=["cases"],
    response_model=Briefing,
    responses=_FILES,
)
def get_briefing(
    name: CorpusName,
    database: AppDatabase,
    date: Annotated[
        str | None,
        Query(description="Its last day, in the corpus's zone. By default, the newest report's."),
    ] = None,
    days: Annotated[int, Query(ge=1, le=MOST_DAYS)] = 1,
    region: Region = "",
    tag: Tags = None,
    limit: Annotated[
        int, Query(ge=1, le=MOST_LISTED, description="The most cases in each list.")
    ] = CASES_LISTED,
    page_format: Format = "json",
    language: Wording = None,
) -> Response:
    """What is new, what is rising and what has developed, with each case as it stood that day."""
    with database.read() as session:
        corpus = get_corpus(session, name)
        briefing = read_briefing(
            session, corpus, BriefingRequest(date, days, region, tag or [], limit)
        )
    return _page(briefing, page_format, language)


@story_router.get("/milestones", dependencies=reads(CASE))
def list_case_milestones(case_id: str, page: Paging, database: AppDatabase) -> Page[MilestoneRead]:
    """Its main developments, oldest first."""
    with database.read() as session:
        teller = Teller(session)
        course = teller.course(get_unmerged_case(session, case_id))
        return page_of_list(teller.milestones(course), page)


@story_router.get("/summary", dependencies=reads(CASE))
def get_case_summary(case_id: str, database: AppDatabase) -> Summary:
    """What happened, and the latest toll or sentence, in its reports' own words."""
    with database.read() as session:
        case, teller = get_unmerged_case(session, case_id), Teller(session)
        return teller.summary(case, teller.course(case))


@story_router.get("/reactions", dependencies=reads(CASE))
def list_case_reactions(case_id: str, page: Paging, database: AppDatabase) -> Page[ReactionRead]:
    """The main things that its comments and posts say, the most said first."""
    with database.read() as session:
        return page_of_list(Teller(session).reactions(get_unmerged_case(session, case_id)), page)


@story_router.get("/report", dependencies=reads(CASE), response_model=CaseReport, responses=_FILES)
def get_case_report(
    case_id: str,
    window: GrowthWindow,
    database: AppDatabase,
    page_format: Format = "json",
    language: Wording = None,
) -> Response:
    """The case with its summary, milestones, reactions, sources and authors."""
    with database.read() as session:
        case = get_unmerged_case(session, case_id)
        [shown] = Growth.up_to(session, case.corpus, window).read_cases(session, [case.key])
        report = read_report(session, case, shown)
    return _page(report, page_format, language)


def _page(
    content: Briefing | CaseReport, page_format: PageFormat, language: Language | None
) -> Response:
    name = content_disposition(f"{file_stem(content, language)}.{page_format}")
    return Response(
        write_page(content, page_format, language),
        media_type=MEDIA_TYPES[page_format],
        headers={} if page_format == "json" else {"Content-Disposition": name},
    )
