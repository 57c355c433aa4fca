"""Refuses at once the requests that the server has no room for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from casetrace.core.errors import Busy, CasetraceError, Unavailable
from casetrace.core.settings import Settings
from casetrace.web.urls import is_open, route_path


def is_never_held_up(scope: Scope) -> bool:
    """A busy server must not look dead, and strangers must not take its places."""
    return is_open(scope) or route_path(scope) == "/metrics"


def asks_to_wait(scope: Scope) -> bool:
    return "wait" in QueryParams(scope["query_string"])


@dataclass
class _Room:
    places: int
    setting: str
    refusal: type[CasetraceError]
    code: str
    taken: int = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.taken >= self.places:
            detail = f"{self.places:,} requests are under way ({self.setting}). Try again shortly."
            raise self.refusal(self.code, detail)
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class OverloadGuard:
    """Requests with `?wait=` have a room of their own, so that long polls lock nobody out."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._working = _Room(
            settings.max_active_requests, "CASETRACE_MAX_ACTIVE_REQUESTS", Unavailable, "overloaded"
        )
        self._waiting = _Room(
            settings.max_waiting_requests,
            "CASETRACE_MAX_WAITING_REQUESTS",
            Busy,
            "too_many_waiting",
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if is_never_held_up(scope):
            await self._app(scope, receive, send)
            return
        room = self._waiting if asks_to_wait(scope) else self._working
        with room.place():
            await self._app(scope, receive, send)
