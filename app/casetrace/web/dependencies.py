"""What routes ask for in their signatures."""

import threading
from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, Header, Path, Query, Request

from casetrace.database import Database
from casetrace.errors import LimitExceeded
from casetrace.jobs.queue import Queue
from casetrace.matchers.scoring import Scorer
from casetrace.pages import PageRequest
from casetrace.settings import Settings

_DEFAULT_PAGE_SIZE = 100


@dataclass(frozen=True)
class Resources:
    settings: Settings
    database: Database
    queue: Queue
    scorer: Scorer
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


async def _page_request(
    request: Request,
    limit: Annotated[
        int | None, Query(ge=1, description=f"Items per page; {_DEFAULT_PAGE_SIZE} by default.")
    ] = None,
    cursor: Annotated[str | None, Query(description="The last page's `next_cursor`.")] = None,
) -> PageRequest:
    largest = resources_of(request).settings.max_page_size
    if limit is not None and limit > largest:
        raise LimitExceeded(f"limit: Asks for {limit:,} items", largest, "max_page_size")
    return PageRequest.from_cursor(limit or min(_DEFAULT_PAGE_SIZE, largest), cursor)


AppSettings = Annotated[Settings, Depends(_settings)]
AppDatabase = Annotated[Database, Depends(_database)]
AppQueue = Annotated[Queue, Depends(_queue)]
Paging = Annotated[PageRequest, Depends(_page_request)]
CorpusName = Annotated[str, Path(examples=["news"])]
PairSetName = Annotated[str, Path(examples=["questions"])]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="Repeat it to get the same work back."),
]
