"""Lets reads into the application a few at a time, in the order in which they came.

Python runs one thread at a time. With dozens of them, time goes to switching, some reads are
unlucky, and the thread that holds the write lock hardly gets a turn.
"""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

from casetrace.web.overload import asks_to_wait, is_never_held_up

_AT_ONCE = 6
_LONGEST_TURN_SECONDS = 0.5  # a search or an export then goes on beside the others


class ReadLimiter:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "GET" or is_never_held_up(scope) or asks_to_wait(scope):
            await self._app(scope, receive, send)
            return
        await self._turns.acquire()
        turn = asyncio.ensure_future(asyncio.sleep(_LONGEST_TURN_SECONDS))
        turn.add_done_callback(lambda _: self._turns.release())
        try:
            await self._app(scope, receive, send)
        finally:
            turn.cancel()
