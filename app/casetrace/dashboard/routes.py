"""The routes below a corpus. Those below one case are in `case_routes`."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from casetrace.cases.routes import AppIndexes
from casetrace.cases.tables import CorrectionType
from casetrace.core.pagination import Page
from casetrace.corpora.service import get_corpus
from casetrace.dashboard import corrections, documents, explanations, exporting, listing, mapping
from casetrace.dashboard.growth import AsOf, GrowthWindow
from casetrace.dashboard.parameters import WantedCases, WantedDocuments
from casetrace.dashboard.schemas import (
    CaseSort,
    CorpusMap,
    Explanation,
    Facets,
    ListedCase,
    ListedCorrection,
    SparklineStart,
)
from casetrace.documents.routes import DocumentId
from casetrace.documents.schemas import DocumentRead
from casetrace.web.dependencies import AppDatabase, CorpusName, Paging
from casetrace.web.downloads import DOWNLOAD, Format, download
from casetrace.web.guards import CORPUS, reads

router = APIRouter()


@router.get("/corpora/{name}/cases", dependencies=reads(CORPUS), tags=["cases"])
def list_cases(
    name: CorpusName,
    page: Paging,
    window: GrowthWindow,
    database: AppDatabase,
    wanted: WantedCases,
    sort: CaseSort = "size",
    as_of: AsOf = None,
    sparkline: Annotated[
        int | None, Query(ge=1, le=100, description="Add a `sparkline` of this many counts.")
    ] = None,
    sparkline_from: SparklineStart = "first_published_at",
) -> Page[ListedCase]:
    """The largest, fastest growing, latest, hottest or newest first.

    A case passes `since` and `until` if one of its documents does.
    """
    with database.read() as session:
        corpus = get_corpus(session, name)
        return listing.list_cases(
            session,
            corpus,
            page,
            wanted=wanted.filter_for(corpus),
            sort=sort,
            window=window,
            as_of=as_of,
            sparkline_parts=sparkline,
            sparkline_from=sparkline_from,
        )


@router.get("/corpora/{name}/facets", dependencies=reads(CORPUS), tags=["cases"])
def get_facets(name: CorpusName, database: AppDatabase) -> Facets:
    """The regions, stages and tags that its cases have, for the menus of a list's filters."""
    with database.read() as session:
        return listing.read_facets(session, get_corpus(session, name))


@router.get("/corpora/{name}/corrections", dependencies=reads(CORPUS), tags=["cases"])
def list_corrections(
    name: CorpusName,
    page: Paging,
    database: AppDatabase,
    kind: Annotated[CorrectionType | None, Query(alias="type")] = None,
    effect: Annotated[bool, Query(description="Add what each does, as `effect`.")] = False,
) -> Page[ListedCorrection]:
    """Those in force, newest first."""
    with database.read() as session:
        corpus = get_corpus(session, name)
        return corrections.list_corrections(session, corpus, page, kind, with_effect=effect)


@router.get("/corpora/{name}/map", dependencies=reads(CORPUS), tags=["cases"])
def get_map(
    name: CorpusName,
    database: AppDatabase,
    limit: Annotated[int, Query(ge=1, le=10_000, description="The most documents to show.")] = 2000,
) -> CorpusMap:
    """Documents as points on a plane, on which each case is an island beside similar ones."""
    with database.read() as session:
        return mapping.read_map(session, get_corpus(session, name), limit)


@router.get(
    "/corpora/{name}/explanations/{document_id:document_id}",
    dependencies=reads(CORPUS),
    tags=["cases"],
)
def explain_document(name: CorpusName, document_id: DocumentId, indexes: AppIndexes) -> Explanation:
    """Why the document is in its case, or in none."""
    return explanations.explain(indexes, name, document_id)


@router.get(
    "/corpora/{name}/export",
    dependencies=reads(CORPUS),
    tags=["cases"],
    response_class=StreamingResponse,
    responses=DOWNLOAD,
)
async def export_corpus(
    name: CorpusName, database: AppDatabase, wanted: WantedDocuments, file_format: Format = "csv"
) -> StreamingResponse:
    """The documents that pass these filters, with their cases. The file can be imported again."""
    return await download(partial(exporting.export_documents, database, name, wanted), file_format)


@router.get(
    "/corpora/{name}/cases/export",
    dependencies=reads(CORPUS),
    tags=["cases"],
    response_class=StreamingResponse,
    responses=DOWNLOAD,
)
async def export_cases(
    name: CorpusName, database: AppDatabase, wanted: WantedCases, file_format: Format = "csv"
) -> StreamingResponse:
    """All the documents of the cases that pass these filters."""
    return await download(partial(exporting.export_cases, database, name, wanted), file_format)


@router.get("/corpora/{name}/documents", dependencies=reads(CORPUS), tags=["documents"])
def list_documents(
    name: CorpusName, page: Paging, database: AppDatabase, wanted: WantedDocuments
) -> Page[DocumentRead]:
    """In the order in which they were first received."""
    with database.read() as session:
        return documents.list_documents(session, get_corpus(session, name), page, wanted)
