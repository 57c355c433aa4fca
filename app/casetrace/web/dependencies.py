"""What routes ask for in their signatures."""

import threading
from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, Header, Path, Query, Request

from casetrace.core.errors import LimitExceeded
from casetrace.core.pagination import PageRequest
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.jobs.queue import Queue
from casetrace.web.write_queues import WriteQueues

_DEFAULT_PAGE_SIZE = 100

PageLimit = Annotated[
    int | None, Query(ge=1, description=f"Items per page; {_DEFAULT_PAGE_SIZE} by default.")
]


@dataclass(frozen=True)
class Resources:
    settings: Settings
    database: Database
    queue: Queue
    write_queues: WriteQueues
    stopping: threading.Event  # set when the server has been told to stop


def resources_of(request: Request) -> Resources:
    return cast(Resources, request.app.state.resources)


# These are async only so that FastAPI does not send each to a thread.
async def _settings(request: Request) -> Settings:
    return resources_of(request).settings


async def _database(request: Request) -> Database:
    return resources_of(request).database


async def _queue(request: Request) -> Queue:
    return resources_of(request).queue


async def page_request(
    request: Request,
    limit: PageLimit = None,
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None,
) -> PageRequest:
    largest = resources_of(request).settings.max_page_size
    if limit is not None and limit > largest:
        raise LimitExceeded(f"limit: Asks for {limit:,} items", largest, "max_page_size")
    return PageRequest.from_cursor(limit or min(_DEFAULT_PAGE_SIZE, largest), cursor)


AppSettings = Annotated[Settings, Depends(_settings)]
AppDatabase = Annotated[Database, Depends(_database)]
AppQueue = Annotated[Queue, Depends(_queue)]
Paging = Annotated[PageRequest, Depends(page_request)]
CorpusName = Annotated[str, Path(examples=["news"])]
PairSetName = Annotated[str, Path(examples=["questions"])]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="Repeat it to get the same work back."),
]
