from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from casetrace.core.pagination import Page, page_of_list
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.jobs.service import cancel
from casetrace.runs import exporting, methods, results, service
from casetrace.runs.schemas import (
    AssignmentRead,
    ClusterRead,
    MethodRead,
    Metrics,
    RunRead,
    TopicRead,
)
from casetrace.web.dependencies import (
    AppDatabase,
    CorpusName,
    Paging,
)
from casetrace.web.downloads import DOWNLOAD, Format, download
from casetrace.web.guards import ANY_CORPUS, CORPUS, deletes, owner_of, reads
from casetrace.web.waiting import Waiting

router = APIRouter(tags=["runs"])

RUN = owner_of("run_id", lambda session, id_: service.get_run(session, id_).corpus.name)


@router.get("/methods", dependencies=reads(ANY_CORPUS))
def list_methods(page: Paging) -> Page[MethodRead]:
    """The ways to cluster, with their presets and parameters."""
    return page_of_list(methods.describe_methods(), page)


@router.get("/corpora/{name}/runs", dependencies=reads(CORPUS))
def list_runs(name: CorpusName, page: Paging, database: AppDatabase) -> Page[RunRead]:
    """Newest first."""
    with database.read() as session:
        return service.list_runs(session, get_corpus(session, name), page)


@router.get("/runs/{run_id}", dependencies=reads(RUN))
async def get_run(run_id: str, waiter: Waiting, database: AppDatabase) -> RunRead:
    await waiter.until_finished(run_id)
    return await run_in_threadpool(read_run, database, run_id)


@router.post("/runs/{run_id}/cancel", dependencies=deletes(RUN))
def cancel_run(run_id: str, database: AppDatabase) -> RunRead:
    """Safe to repeat. A run that has succeeded or failed is a 409."""
    with database.write() as session:
        run = service.lock_run(session, run_id)
        cancel(run)
        return RunRead.model_validate(run)


@router.get("/runs/{run_id}/assignments", dependencies=reads(RUN))
def list_assignments(
    run_id: str,
    page: Paging,
    database: AppDatabase,
    cluster: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
) -> Page[AssignmentRead]:
    """Every document of the run once, with its cluster."""
    with database.read() as session:
        return results.list_assignments(session, run_id, cluster, page)


@router.get("/runs/{run_id}/clusters", dependencies=reads(RUN))
def list_clusters(run_id: str, page: Paging, database: AppDatabase) -> Page[ClusterRead]:
    """Numbered from 0, largest first."""
    with database.read() as session:
        return results.list_clusters(session, run_id, page)


@router.get("/runs/{run_id}/topics", dependencies=reads(RUN))
def list_topics(run_id: str, page: Paging, database: AppDatabase) -> Page[TopicRead]:
    """Empty for a method that has no topic model."""
    with database.read() as session:
        return results.list_topics(session, run_id, page)


@router.get("/runs/{run_id}/metrics", dependencies=reads(RUN))
def get_metrics(run_id: str, database: AppDatabase) -> Metrics:
    """Scored against the labels that the documents had when the run started."""
    with database.read() as session:
        return results.get_metrics(session, run_id)


@router.get(
    "/runs/{run_id}/export",
    dependencies=reads(RUN),
    response_class=StreamingResponse,
    responses=DOWNLOAD,
)
async def export_run(
    run_id: str, database: AppDatabase, file_format: Format = "csv"
) -> StreamingResponse:
    """The run's documents with their clusters, as a file that can be imported again."""
    return await download(partial(exporting.export_run, database, run_id), file_format)


def read_run(database: Database, run_id: str) -> RunRead:
    with database.read() as session:
        return RunRead.model_validate(service.get_run(session, run_id))
