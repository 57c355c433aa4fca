from collections.abc import Mapping
from functools import partial
from typing import Annotated, cast

from fastapi import APIRouter, Depends, Query, Request, Response, status
from fastapi.concurrency import run_in_threadpool

from casetrace.channels import Channel
from casetrace.core.pagination import Page, page_of_list
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.watches import alerts, service
from casetrace.watches.schemas import (
    AlertPage,
    AlertRead,
    ChannelRead,
    WatchCreate,
    WatchRead,
    WatchUpdate,
)
from casetrace.watches.tables import AlertType
from casetrace.web.dependencies import AppDatabase, AppSettings, CorpusName, Paging
from casetrace.web.guards import ANY_CORPUS, CORPUS, Turn, deletes, owner_of, reads, writes
from casetrace.web.problems import documented
from casetrace.web.waiting import Polling, Waiter, Waiting

router = APIRouter(tags=["watches"])


async def _channels(request: Request) -> Mapping[str, Channel]:
    return cast(Mapping[str, Channel], request.app.state.channels)


AppChannels = Annotated[Mapping[str, Channel], Depends(_channels)]
OfWatch = Annotated[str | None, Query(description="Only this watch's.")]
OfType = Annotated[AlertType | None, Query(alias="type")]
_WATCH = owner_of("watch_id", lambda session, id_: service.get_watch(session, id_).corpus.name)
_ALERT = owner_of("alert_id", lambda session, id_: alerts.get_alert(session, id_).corpus.name)


@router.post(
    "/corpora/{name}/watches", dependencies=writes(CORPUS), status_code=status.HTTP_201_CREATED
)
def create_watch(
    name: CorpusName,
    body: WatchCreate,
    response: Response,
    settings: AppSettings,
    database: AppDatabase,
    channels: AppChannels,
) -> WatchRead:
    """It raises alerts for what happens from now on. With no words, it matches everything."""
    with database.write() as session:
        corpus = get_corpus(session, name, lock=True)
        watch = service.create_watch(settings, session, corpus, body, channels)
        response.headers["Location"] = f"/v1/watches/{watch.id}"
        return WatchRead.model_validate(watch)


@router.get("/corpora/{name}/watches", dependencies=reads(CORPUS))
def list_watches(name: CorpusName, page: Paging, database: AppDatabase) -> Page[WatchRead]:
    """Oldest first."""
    with database.read() as session:
        return service.list_watches(session, get_corpus(session, name), page)


@router.get("/watches/{watch_id}", dependencies=reads(_WATCH))
def get_watch(watch_id: str, database: AppDatabase) -> WatchRead:
    with database.read() as session:
        return WatchRead.model_validate(service.get_watch(session, watch_id))


@router.patch("/watches/{watch_id}", dependencies=writes(_WATCH))
def update_watch(
    watch_id: str, body: WatchUpdate, database: AppDatabase, channels: AppChannels
) -> WatchRead:
    """With a new channel, the alerts that are still pending go there."""
    with database.write() as session:
        return WatchRead.model_validate(service.update_watch(session, watch_id, body, channels))


@router.delete(
    "/watches/{watch_id}", dependencies=deletes(_WATCH), status_code=status.HTTP_204_NO_CONTENT
)
def delete_watch(watch_id: str, database: AppDatabase) -> None:
    """Its alerts stay listed, and those that are pending are cancelled."""
    with database.write() as session:
        service.delete_watch(session, watch_id)


@router.post(
    "/watches/{watch_id}/test",
    dependencies=writes(_WATCH, whole_turn=False),
    status_code=status.HTTP_202_ACCEPTED,
)
async def send_sample(
    watch_id: str, request: Request, response: Response, waiter: Waiting, database: AppDatabase
) -> AlertRead:
    """Queue a sample for its channel, which is tried once. `wait` holds the answer until then."""

    def queue() -> str:
        with database.write() as session:
            return service.queue_sample(session, watch_id)

    alert_id = await Turn(_WATCH).run(request, queue)
    response.headers["Location"] = f"/v1/alerts/{alert_id}"
    return await _read_when_settled(database, alert_id, waiter)


@router.get(
    "/corpora/{name}/alerts",
    dependencies=reads(CORPUS),
    responses={410: documented("The alerts after this cursor have been pruned.")},
)
async def list_alerts(
    name: CorpusName,
    poll: Polling,
    database: AppDatabase,
    watch_id: OfWatch = None,
    kind: OfType = None,
) -> AlertPage:
    """Oldest first. `wait` holds the answer until there is an alert."""

    def last() -> int:
        with database.read() as session:
            return get_corpus(session, name).last_alert

    def read(after: int | None, limit: int) -> AlertPage:
        with database.read() as session:
            corpus = get_corpus(session, name)
            return alerts.list_alerts(session, corpus, after, limit, watch_id=watch_id, kind=kind)

    return await poll.next_page(last, read)


@router.get("/corpora/{name}/alerts/history", dependencies=reads(CORPUS))
def list_alert_history(
    name: CorpusName,
    page: Paging,
    database: AppDatabase,
    watch_id: OfWatch = None,
    kind: OfType = None,
) -> Page[AlertRead]:
    """The same alerts, newest first, as a list that ends."""
    with database.read() as session:
        corpus = get_corpus(session, name)
        return alerts.list_newest_first(session, corpus, page, watch_id=watch_id, kind=kind)


@router.get("/alerts/{alert_id}", dependencies=reads(_ALERT))
async def get_alert(alert_id: str, waiter: Waiting, database: AppDatabase) -> AlertRead:
    """`wait` holds the answer while its delivery is pending."""
    return await _read_when_settled(database, alert_id, waiter)


@router.get("/channels", dependencies=reads(ANY_CORPUS))
def list_channels(page: Paging, channels: AppChannels) -> Page[ChannelRead]:
    """Those that the operator has set, without their addresses."""
    return page_of_list([ChannelRead.model_validate(each) for each in channels.values()], page)


async def _read_when_settled(database: Database, alert_id: str, waiter: Waiter) -> AlertRead:
    def is_settled() -> bool:
        with database.read() as session:
            return alerts.get_alert(session, alert_id).status != "pending"

    await waiter.until(is_settled)
    return await run_in_threadpool(partial(_read_alert, database, alert_id))


def _read_alert(database: Database, alert_id: str) -> AlertRead:
    with database.read() as session:
        return alerts.read_alerts(session, [alerts.get_alert(session, alert_id)])[0]
