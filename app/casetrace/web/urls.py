"""Says which paths need no key, and refuses unusable URLs before their bodies are read."""

import re

from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from casetrace.core.errors import Invalid
from casetrace.core.schemas import LONGEST_PARAMETER

HEALTH_PATHS = {"/healthz", "/readyz"}
_OPEN_PATHS = HEALTH_PATHS | {"/", "/openapi.json", "/docs", "/console"}
_LONGEST_PATH = 2 * LONGEST_PARAMETER


def is_open(path: str) -> bool:
    return path in _OPEN_PATHS or path.startswith(("/docs/", "/console/"))


class UrlCheck:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _check_url(scope["path"], scope["query_string"])
        await self._app(scope, receive, send)


def _check_url(path: str, query: bytes) -> None:
    # PostgreSQL cannot compare with NUL, and routing would drop a path's final line break.
    if re.search(r"[\x00-\x1f]", path) or b"%00" in query:
        raise Invalid("invalid_request", "The URL holds a control character. Remove it.")
    if len(path) > _LONGEST_PATH:
        raise Invalid("invalid_request", f"The path is over {_LONGEST_PATH:,} characters long.")
    for name, value in QueryParams(query).multi_items():
        if len(value) > LONGEST_PARAMETER:
            detail = f"{name[:80]}: Is over {LONGEST_PARAMETER:,} characters long."
            raise Invalid("invalid_request", detail)
