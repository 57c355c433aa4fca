from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response, status
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from casetrace import deletion
from casetrace.cases import activation
from casetrace.core.pagination import Page, page_of_list
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.jobs.service import cancel
from casetrace.runs import exporting, methods, results, service, starting
from casetrace.runs.schemas import (
    AssignmentRead,
    ClusterRead,
    MethodRead,
    Metrics,
    RunCreate,
    RunRead,
    TopicRead,
)
from casetrace.web.dependencies import (
    AppDatabase,
    AppQueue,
    AppSettings,
    CorpusName,
    IdempotencyKey,
    Paging,
    RequestGrant,
)
from casetrace.web.downloads import DOWNLOAD, Format, download
from casetrace.web.permissions import check_named_matcher
from casetrace.web.waiting import Waiting

router = APIRouter(tags=["runs"])


@router.get("/methods")
def list_methods(page: Paging) -> Page[MethodRead]:
    """The ways to cluster, with their presets and parameters."""
    return page_of_list(methods.describe_methods(), page)


@router.post("/corpora/{name}/runs", status_code=status.HTTP_202_ACCEPTED)
async def start_run(
    name: CorpusName,
    waiter: Waiting,
    response: Response,
    settings: AppSettings,
    database: AppDatabase,
    queue: AppQueue,
    grant: RequestGrant,
    body: RunCreate | None = None,
    idempotency_key: IdempotencyKey = None,
) -> RunRead:
    """Queue a run over the documents that are present when it starts. `{}` is a good request."""

    def start() -> str:
        check_named_matcher(database, grant, body.params if body else {})
        with database.write() as session:
            corpus = get_corpus(session, name, lock=True)
            request = body or RunCreate()
            return starting.start_run(settings, session, queue, corpus, request, idempotency_key)

    run_id = await run_in_threadpool(start)
    response.headers["Location"] = f"/v1/runs/{run_id}"
    return await get_run(run_id, waiter, database)


@router.get("/corpora/{name}/runs")
def list_runs(name: CorpusName, page: Paging, database: AppDatabase) -> Page[RunRead]:
    """Newest first."""
    with database.read() as session:
        return service.list_runs(session, get_corpus(session, name), page)


@router.get("/runs/{run_id}")
async def get_run(run_id: str, waiter: Waiting, database: AppDatabase) -> RunRead:
    await waiter.until_finished(run_id)
    return await run_in_threadpool(_read_run, database, run_id)


@router.delete("/runs/{run_id}", status_code=status.HTTP_204_NO_CONTENT)
def delete_run(run_id: str, settings: AppSettings, database: AppDatabase) -> None:
    """Stops it if it is under way, and removes its saved model. The active run is a 409."""
    deletion.delete_run(settings, database, run_id)


@router.post("/runs/{run_id}/cancel")
def cancel_run(run_id: str, database: AppDatabase) -> RunRead:
    """Safe to repeat. A run that has succeeded or failed is a 409."""
    with database.write() as session:
        run = service.lock_run(session, run_id)
        cancel(run)
        return RunRead.model_validate(run)


@router.post("/runs/{run_id}/activate")
def activate_run(run_id: str, database: AppDatabase) -> RunRead:
    """Make a finished run's clusters its corpus's cases. An older run rolls the cases back."""
    activation.activate_run(database, run_id)
    return _read_run(database, run_id)


@router.get("/runs/{run_id}/assignments")
def list_assignments(
    run_id: str,
    page: Paging,
    database: AppDatabase,
    cluster: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
) -> Page[AssignmentRead]:
    """Every document of the run once, with its cluster."""
    with database.read() as session:
        return results.list_assignments(session, run_id, cluster, page)


@router.get("/runs/{run_id}/clusters")
def list_clusters(run_id: str, page: Paging, database: AppDatabase) -> Page[ClusterRead]:
    """Numbered from 0, largest first."""
    with database.read() as session:
        return results.list_clusters(session, run_id, page)


@router.get("/runs/{run_id}/topics")
def list_topics(run_id: str, page: Paging, database: AppDatabase) -> Page[TopicRead]:
    """Empty for a method that has no topic model."""
    with database.read() as session:
        return results.list_topics(session, run_id, page)


@router.get("/runs/{run_id}/metrics")
def get_metrics(run_id: str, database: AppDatabase) -> Metrics:
    """Scored against the labels that the documents had when the run started."""
    with database.read() as session:
        return results.get_metrics(session, run_id)


@router.get("/runs/{run_id}/export", response_class=StreamingResponse, responses=DOWNLOAD)
async def export_run(
    run_id: str, database: AppDatabase, file_format: Format = "csv"
) -> StreamingResponse:
    """The run's documents with their clusters, as a file that can be imported again."""
    return await download(partial(exporting.export_run, database, run_id), file_format)


def _read_run(database: Database, run_id: str) -> RunRead:
    with database.read() as session:
        return RunRead.model_validate(service.get_run(session, run_id))
