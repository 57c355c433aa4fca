from typing import Annotated, cast
from urllib.parse import quote

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Path, Request, Response, status
from fastapi.concurrency import run_in_threadpool

from casetrace.core.pagination import Page
from casetrace.db.database import Database
from casetrace.jobs.service import cancel
from casetrace.matchers import service, starting
from casetrace.matchers.schemas import (
    MatcherCreate,
    MatcherOptions,
    MatcherRead,
    ScoreRequest,
    Scores,
)
from casetrace.matchers.scoring import Scorer
from casetrace.matchers.tables import Matcher
from casetrace.web.dependencies import (
    AppDatabase,
    AppQueue,
    AppSettings,
    IdempotencyKey,
    Paging,
)
from casetrace.web.guards import ANY_CORPUS, RequestGrant, Turn, deletes, owner_of, reads, writes
from casetrace.web.waiting import Waiting

router = APIRouter(tags=["matchers"])

MatcherName = Annotated[str, Path(examples=["demo"])]

_MATCHER = owner_of("name", lambda session, name: service.get_matcher(session, name).corpus)

# Scoring has threads of its own, so that a flood of it leaves the other routes theirs.
_SCORING_THREADS = CapacityLimiter(4)


@router.get("/matcher-options", dependencies=reads(ANY_CORPUS))
def get_matcher_options() -> MatcherOptions:
    """The presets and parameters that a matcher can be trained with."""
    return service.describe_options()


@router.post(
    "/matchers",
    dependencies=writes(ANY_CORPUS, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
)
async def start_matcher(
    body: MatcherCreate,
    waiter: Waiting,
    request: Request,
    response: Response,
    settings: AppSettings,
    database: AppDatabase,
    queue: AppQueue,
    grant: RequestGrant,
    idempotency_key: IdempotencyKey = None,
) -> MatcherRead:
    """Queue a matcher's training. It replaces one of that name that failed or was cancelled."""
    grant.require_corpus(body.corpus)

    def start() -> None:
        with database.write() as session:
            if replaced := service.find_matcher(session, body.name):
                grant.require_corpus(replaced.corpus)
            starting.start_matcher(settings, session, queue, body, idempotency_key)

    await Turn(ANY_CORPUS).run(request, start)
    response.headers["Location"] = f"/v1/matchers/{quote(body.name)}"
    return await get_matcher(body.name, waiter, database, grant)


@router.get("/matchers", dependencies=reads(ANY_CORPUS))
def list_matchers(page: Paging, database: AppDatabase, grant: RequestGrant) -> Page[MatcherRead]:
    """Those that the key reaches, newest first."""
    with database.read() as session:
        return service.list_matchers(session, page, grant.corpora)


@router.get("/matchers/{name}", dependencies=reads(_MATCHER))
async def get_matcher(
    name: MatcherName, waiter: Waiting, database: AppDatabase, grant: RequestGrant
) -> MatcherRead:
    matcher = await run_in_threadpool(_read_matcher, database, name)
    await waiter.until_finished(matcher.id)
    matcher = await run_in_threadpool(_read_matcher, database, name)
    grant.require_corpus(matcher.corpus)  # another may have taken the name during the wait
    return MatcherRead.model_validate(matcher)


@router.delete(
    "/matchers/{name}", dependencies=deletes(_MATCHER), status_code=status.HTTP_204_NO_CONTENT
)
def delete_matcher(name: MatcherName, settings: AppSettings, database: AppDatabase) -> None:
    """Stops its training and removes its saved model. Runs that use it have their own copy."""
    service.delete_matcher(settings, database, name)


@router.post("/matchers/{name}/cancel", dependencies=deletes(_MATCHER))
def cancel_matcher(name: MatcherName, database: AppDatabase) -> MatcherRead:
    """Safe to repeat. A matcher that has succeeded or failed is a 409."""
    with database.write() as session:
        matcher = service.get_matcher(session, name, lock=True)
        cancel(matcher)
        return MatcherRead.model_validate(matcher)


@router.post("/matchers/{name}/score", dependencies=reads(_MATCHER))
async def score_pairs(name: MatcherName, body: ScoreRequest, request: Request) -> Scores:
    """How likely the two texts of each pair are to be about the same thing. Stores nothing."""
    scorer = cast(Scorer, request.app.state.scorer)
    return await to_thread.run_sync(scorer.score, name, body.pairs, limiter=_SCORING_THREADS)


def _read_matcher(database: Database, name: str) -> Matcher:
    with database.read() as session:
        return service.get_matcher(session, name)
