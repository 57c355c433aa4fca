from fastapi import APIRouter, Request, Response, status
from fastapi.concurrency import run_in_threadpool

from casetrace.core.pagination import Page
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.jobs.service import cancel
from casetrace.purges import service, starting
from casetrace.purges.schemas import PurgeCreate, PurgeRead
from casetrace.web.dependencies import AppDatabase, AppQueue, CorpusName, IdempotencyKey, Paging
from casetrace.web.guards import CORPUS, Turn, deletes, owner_of, reads
from casetrace.web.waiting import Waiting

router = APIRouter(tags=["purges"])

_PURGE = owner_of("purge_id", lambda session, id_: service.get_purge(session, id_).corpus.name)


@router.post(
    "/corpora/{name}/purges",
    dependencies=deletes(CORPUS, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
)
async def start_purge(
    name: CorpusName,
    body: PurgeCreate,
    waiter: Waiting,
    request: Request,
    response: Response,
    database: AppDatabase,
    queue: AppQueue,
    idempotency_key: IdempotencyKey = None,
) -> PurgeRead:
    """Queue the deletion of the documents that are present now and pass the filters."""

    def start() -> str:
        with database.write() as session:
            corpus = get_corpus(session, name, lock=True)
            return starting.start_purge(session, queue, corpus, body, idempotency_key)

    purge_id = await Turn(CORPUS).run(request, start)
    response.headers["Location"] = f"/v1/purges/{purge_id}"
    return await get_purge(purge_id, waiter, database)


@router.get("/corpora/{name}/purges", dependencies=reads(CORPUS))
def list_purges(name: CorpusName, page: Paging, database: AppDatabase) -> Page[PurgeRead]:
    """Newest first."""
    with database.read() as session:
        return service.list_purges(session, get_corpus(session, name), page)


@router.get("/purges/{purge_id}", dependencies=reads(_PURGE))
async def get_purge(purge_id: str, waiter: Waiting, database: AppDatabase) -> PurgeRead:
    await waiter.until_finished(purge_id)
    return await run_in_threadpool(_read_purge, database, purge_id)


@router.post("/purges/{purge_id}/cancel", dependencies=deletes(_PURGE))
def cancel_purge(purge_id: str, database: AppDatabase) -> PurgeRead:
    """What it has deleted stays deleted. One that has succeeded or failed is a 409."""
    with database.write() as session:
        purge = service.get_purge(session, purge_id, lock=True)
        cancel(purge)
        return PurgeRead.model_validate(purge)


def _read_purge(database: Database, purge_id: str) -> PurgeRead:
    with database.read() as session:
        return PurgeRead.model_validate(service.get_purge(session, purge_id))
