"""`?wait=`: holds an answer until there is news, with no thread or connection held in between."""

import asyncio
import time
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Protocol, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from casetrace.core.pagination import PageRequest
from casetrace.jobs.service import is_unfinished
from casetrace.web.dependencies import PageLimit, page_request, resources_of

_LOOK_EVERY_SECONDS = 0.25
# For a job's end, the pauses start short and grow, so that a short job is not much delayed.
_FIRST_PAUSE_SECONDS = 0.02
_PAUSE_GROWTH = 1.01
_LOOKING_THREADS = CapacityLimiter(4)  # so that many waiting requests open few connections


@dataclass(frozen=True)
class Waiter:
    request: Request
    deadline: float

    def has_time(self) -> bool:
        return time.monotonic() < self.deadline

    async def until(self, is_ready: Callable[[], bool], pause: float = _LOOK_EVERY_SECONDS) -> None:
        """Also returns when the time is up, the client has left or the server is stopping."""
        while (
            self.has_time()
            and not resources_of(self.request).stopping.is_set()
            and not await self.request.is_disconnected()
            and not await to_thread.run_sync(is_ready, limiter=_LOOKING_THREADS)
        ):
            await asyncio.sleep(min(pause, self.deadline - time.monotonic()))
            pause = min(pause * _PAUSE_GROWTH, _LOOK_EVERY_SECONDS)

    async def until_finished(self, job_id: str) -> None:
        def is_finished() -> bool:
            with resources_of(self.request).database.read() as session:
                return not is_unfinished(session, job_id)

        await self.until(is_finished, _FIRST_PAUSE_SECONDS)


async def _waiter(
    request: Request,
    wait: Annotated[
        float, Query(ge=0, le=600, description="Seconds to hold the answer until there is news.")
    ] = 0,
) -> Waiter:
    return Waiter(request, time.monotonic() + wait)


Waiting = Annotated[Waiter, Depends(_waiter)]


class _FeedPage(Protocol):
    @property
    def items(self) -> Sized: ...


P = TypeVar("P", bound=_FeedPage)


@dataclass(frozen=True)
class Poll:
    """A request for the next items of a feed."""

    waiter: Waiter
    page: PageRequest
    from_latest: bool

    async def next_page(self, last: Callable[[], int], read: Callable[[int | None, int], P]) -> P:
        """`last` gives the newest item's number. `read` takes one to start after, and a limit."""
        after = await run_in_threadpool(last) if self.from_latest else self.page.after
        read_next = partial(read, after, self.page.limit)
        page = await run_in_threadpool(read_next)
        if not page.items and self.waiter.has_time():
            await self.waiter.until(lambda: bool(read_next().items))
            page = await run_in_threadpool(read_next)
        return page


async def _poll(
    request: Request,
    waiter: Waiting,
    limit: PageLimit = None,
    cursor: Annotated[
        str | None, Query(description="The last answer's `next_cursor`, or `latest` to start now.")
    ] = None,
) -> Poll:
    from_latest = cursor == "latest"
    page = await page_request(request, limit, None if from_latest else cursor)
    return Poll(waiter, page, from_latest)


Polling = Annotated[Poll, Depends(_poll)]
