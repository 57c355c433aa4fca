"""Answers HEAD wherever there is a GET, which FastAPI does not."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class HeadAsGet:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "HEAD":
            await self._app(scope, receive, send)
            return

        async def send_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                await send(message)
                await send({"type": "http.response.body"})  # a download takes this as a hang-up

        as_get = {**scope, "method": "GET"}  # a copy, as the server goes by the original
        try:
            await self._app(as_get, receive, send_headers)
        finally:
            scope.update(as_get, method="HEAD")  # the log names the route and the key
