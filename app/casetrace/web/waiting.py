"""`?wait=`: holds an answer until there is news, with no thread or connection held in between."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from casetrace.jobs.service import is_unfinished
from casetrace.web.dependencies import resources_of

_LOOK_EVERY_SECONDS = 0.25


@dataclass(frozen=True)
class Waiter:
    request: Request
    deadline: float

    def has_time(self) -> bool:
        return time.monotonic() < self.deadline

    async def until(self, is_ready: Callable[[], bool]) -> None:
        """Also returns when the time is up, the client has left or the server is stopping."""
        while (
            self.has_time()
            and not resources_of(self.request).stopping.is_set()
            and not await self.request.is_disconnected()
            and not await run_in_threadpool(is_ready)
        ):
            await asyncio.sleep(min(_LOOK_EVERY_SECONDS, self.deadline - time.monotonic()))

    async def until_finished(self, job_id: str) -> None:
        def is_finished() -> bool:
            with resources_of(self.request).database.read() as session:
                return not is_unfinished(session, job_id)

        await self.until(is_finished)


async def _waiter(
    request: Request,
    wait: Annotated[
        float, Query(ge=0, le=600, description="Seconds to hold the answer until there is news.")
    ] = 0,
) -> Waiter:
    return Waiter(request, time.monotonic() + wait)


Waiting = Annotated[Waiter, Depends(_waiter)]
