"""Turns requests away before their bodies are read."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.errors import CasetraceError, Invalid
from casetrace.settings import Settings
from casetrace.web.access import check_access
from casetrace.web.problems import problem_response

_LIMIT_LIFTED = "casetrace.body_limit_lifted"


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            receive = _limited(scope, receive, headers, self._settings.max_body_bytes)
            try:
                check_access(self._settings, scope["path"], headers)
                _check_url(scope)
            except CasetraceError as error:
                app = problem_response(error.status, error.code, error.detail)
        await app(scope, receive, send)


def lift_body_limit(request: Request) -> None:
    """For a route that streams its body, and holds it to a limit of its own."""
    request.scope[_LIMIT_LIFTED] = True


def _check_url(scope: Scope) -> None:
    # PostgreSQL cannot compare with NUL, and routing would drop a path's final line break.
    if re.search(r"[\x00-\x1f]", scope["path"]) or b"%00" in scope["query_string"]:
        raise Invalid("invalid_request", "The URL holds a control character. Remove it.")


def _limited(scope: Scope, receive: Receive, headers: Headers, limit: int) -> Receive:
    """Starlette's own limit answers in plain text, and does not name the setting."""
    announced, received = int(headers.get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if scope.get(_LIMIT_LIFTED):
            return await receive()
        if announced <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(
            413,
            f"The body is over the limit of {limit:,} bytes (CASETRACE_MAX_BODY_BYTES). "
            "Send it in smaller batches.",
        )

    return receive_within_limit
