"""Holds bodies to their limits as they arrive. Starlette's own limit does not name its setting."""

import anyio
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.core.errors import TimedOut, TooLarge, Unavailable
from casetrace.core.settings import Settings
from casetrace.web.json_counter import JsonCounter

_LIMIT_LIFTED = "casetrace.body_limit_lifted"
_LARGEST_BODIES_AT_ONCE = 4


class BodyLimits:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._limit = settings.max_body_bytes
        self._patience = settings.body_timeout_seconds
        self._bytes_held = 0  # by all requests; only the event loop touches it

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        announced = int(Headers(scope=scope).get("content-length", 0))
        received, is_complete, counter = 0, False, JsonCounter(self._settings)

        async def receive_within_limits() -> Message:
            nonlocal received, is_complete
            if is_complete:  # the caller listens for the client's leaving, however long it takes
                return await receive()
            is_held_in_memory = not scope.get(_LIMIT_LIFTED)
            if is_held_in_memory:
                self._check_size(announced)
            message = await self._receive_in_time(receive)
            is_complete = not message.get("more_body")
            if is_held_in_memory and (size := len(message.get("body", b""))):
                self._check_size(received + size)
                self._hold(size)
                received += size
                counter.feed(message["body"])
            return message

        try:
            await self._app(scope, receive_within_limits, send)
        finally:
            self._bytes_held -= received

    async def _receive_in_time(self, receive: Receive) -> Message:
        with anyio.move_on_after(self._patience):
            return await receive()
        raise TimedOut(
            "body_timeout",
            f"No more of the body came for {self._patience:g} seconds "
            "(CASETRACE_BODY_TIMEOUT_SECONDS). Send the request again.",
        )

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise TooLarge(
                "body_too_large",
                f"The body is over the limit of {self._limit:,} bytes (CASETRACE_MAX_BODY_BYTES). "
                "Send it in smaller batches.",
            )

    def _hold(self, size: int) -> None:
        if self._bytes_held + size > _LARGEST_BODIES_AT_ONCE * self._limit:
            raise Unavailable(
                "overloaded",
                f"The bodies in hand add up to {_LARGEST_BODIES_AT_ONCE} times "
                "CASETRACE_MAX_BODY_BYTES. Try again shortly.",
            )
        self._bytes_held += size


def lift_body_limit(request: Request) -> None:
    """For a route that streams its body to disk, and holds it to a limit of its own."""
    request.scope[_LIMIT_LIFTED] = True
