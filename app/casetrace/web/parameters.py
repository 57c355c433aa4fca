"""Names the query parameters that a route does not know, so that a typo does not pass unseen."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from fastapi import Request
from fastapi.dependencies.models import Dependant
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.core.errors import Invalid

IGNORED_HEADER = "Ignored-Parameters"

_IGNORED = "casetrace.ignored_parameters"
_STRICT = re.compile(r'(?:^|,)\s*handling\s*=\s*"?strict"?\s*(?:[,;]|$)', re.IGNORECASE)
# Proxies refuse an answer whose headers take more than a few thousand bytes.
_MOST_NAMED = 10
_LONGEST_NAME = 24


async def check_parameters(request: Request) -> None:
    """A dependency of every route."""
    if not request.query_params:
        return
    known = set(_query_names(request.scope["route"].dependant))
    unknown = [name[:_LONGEST_NAME] for name in request.query_params if name and name not in known]
    if unknown := unknown[:_MOST_NAMED]:
        if any(map(_STRICT.search, request.headers.getlist("prefer"))):
            raise Invalid(
                "invalid_request",
                f"Unknown query parameters: {', '.join(unknown)}. "
                f"This route takes: {', '.join(sorted(known)) or 'none'}.",
            )
        request.scope[_IGNORED] = ", ".join(quote(name, safe="[]") for name in unknown)


class IgnoredParameters:
    """Adds the header to every kind of answer: errors, downloads and redirects too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_header(message: Message) -> None:
            if message["type"] == "http.response.start" and _IGNORED in scope:
                MutableHeaders(scope=message)[IGNORED_HEADER] = scope[_IGNORED]
            await send(message)

        await self._app(scope, receive, send_with_header)


def _query_names(dependant: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from _query_names(dependency)
