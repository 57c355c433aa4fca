"""`?wait=`: holds an answer until a job ends, with no thread or connection held in between."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from casetrace.jobs.service import is_unfinished
from casetrace.web.dependencies import resources_of

_LOOK_EVERY_SECONDS = 0.5


@dataclass(frozen=True)
class Waiter:
    request: Request
    deadline: float

    async def until_finished(self, job_id: str) -> None:
        """Also returns when the time is up, the client has left or the server is stopping."""
        while (
            time.monotonic() < self.deadline
            and not resources_of(self.request).stopping.is_set()
            and not await self.request.is_disconnected()
            and await run_in_threadpool(self._is_unfinished, job_id)
        ):
            await asyncio.sleep(min(_LOOK_EVERY_SECONDS, self.deadline - time.monotonic()))

    def _is_unfinished(self, job_id: str) -> bool:
        with resources_of(self.request).database.read() as session:
            return is_unfinished(session, job_id)


async def _waiter(
    request: Request,
    wait: Annotated[
        float, Query(ge=0, le=600, description="Seconds to hold the answer while the work goes on.")
    ] = 0,
) -> Waiter:
    return Waiter(request, time.monotonic() + wait)


Waiting = Annotated[Waiter, Depends(_waiter)]
