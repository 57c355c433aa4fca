"""Serves the web console's files. The console itself uses only the public API."""

from os import PathLike, stat_result
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}


class _ConsoleFiles(StaticFiles):
    def file_response(
        self,
        full_path: str | PathLike[str],
        stat_result: stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        response.headers.update(_HEADERS)
        if Path(full_path).suffix == ".js":  # which some systems' own tables call plain text
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def serve_console(app: FastAPI) -> None:
    files = _ConsoleFiles(directory=STATIC)

    @app.get("/", include_in_schema=False)
    async def home(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    app.mount("/console", GZipMiddleware(files, compresslevel=1))
