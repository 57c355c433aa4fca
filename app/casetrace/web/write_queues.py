"""Queues the requests that wait for a corpus's lock, so that they hold no thread or connection.

A corpus takes one writer at a time. Left to wait in the database, its writers would use up the
threads and connections that readers and other corpora need.
"""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from casetrace.core.errors import Unavailable
from casetrace.core.settings import Settings
from casetrace.db.outages import DATABASE_ERRORS, DatabaseUnavailable

_AT_ONCE = 2  # of one queue: while one writes, the next reads its texts
_IN_ALL = 30  # of the server's 40 threads
_LONGEST_QUEUE = 0.75  # of the requests that may be under way


@dataclass
class _Queue:
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))
    length: int = 0
    failures: int = 0


class WriteQueues:
    """Only the event loop touches it."""

    def __init__(self, settings: Settings) -> None:
        self._longest = _LONGEST_QUEUE * settings.max_active_requests
        self._queues: dict[Hashable, _Queue] = {}
        self._threads = asyncio.Semaphore(_IN_ALL)

    @asynccontextmanager
    async def turn(self, key: Hashable) -> AsyncIterator[None]:
        """When the database fails one request, all that wait behind it are refused too."""
        queue = self._queues.setdefault(key, _Queue())
        if queue.length >= self._longest:
            raise Unavailable(
                "overloaded",
                f"{queue.length:,} requests wait to write here already, which is most of "
                "CASETRACE_MAX_ACTIVE_REQUESTS. Try again shortly.",
            )
        failures_before = queue.failures
        queue.length += 1
        try:
            async with queue.turns, self._threads:
                if queue.failures > failures_before:
                    raise DatabaseUnavailable
                yield
        except DATABASE_ERRORS:
            queue.failures += 1
            raise
        finally:
            queue.length -= 1
            if not queue.length:
                del self._queues[key]
