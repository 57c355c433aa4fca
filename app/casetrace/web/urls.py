"""A request's URL: the prefix that a proxy gives it, its limits, and which paths need no key."""

import re
from urllib.parse import urlsplit, urlunsplit

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.core.errors import Invalid
from casetrace.core.schemas import LONGEST_PARAMETER
from casetrace.core.settings import PATH_PREFIX, Settings

HEALTH_PATHS = {"/healthz", "/readyz"}
_OPEN_PATHS = HEALTH_PATHS | {"", "/", "/openapi.json", "/docs", "/console"}
_LONGEST_PATH = 2 * LONGEST_PARAMETER


def route_path(scope: Scope) -> str:
    """The path without a proxy's prefix."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


def is_open(scope: Scope) -> bool:
    path = route_path(scope)
    return path in _OPEN_PATHS or path.startswith(("/docs/", "/console/"))


class PathPrefix:
    """Serves under the prefix of the setting, or else of `X-Forwarded-Prefix`.

    A proxy may strip the prefix or pass it on. Either way, every `Location` gets it.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._root_path = app, settings.root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        forwarded = Headers(scope=scope).get("x-forwarded-prefix", "").rstrip("/")
        prefix = self._root_path or (forwarded if PATH_PREFIX.fullmatch(forwarded) else "")
        if not prefix:
            await self._app(scope, receive, send)
            return

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if location := headers.get("location"):
                    # Starlette's own redirects have the prefix, but maybe an inner host.
                    url = urlsplit(location)
                    path = url.path if url.netloc else prefix + url.path
                    headers["location"] = urlunsplit(("", "", path, url.query, ""))
            await send(message)

        path = scope["path"]
        if not f"{path}/".startswith(f"{prefix}/"):
            path = prefix + path
        await self._app({**scope, "root_path": prefix, "path": path}, receive, send_with_prefix)


class UrlCheck:
    """Refuses an unusable URL before its body is read."""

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
