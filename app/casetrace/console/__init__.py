"""Serves the web console's files. The console itself uses only the public API."""

from fastapi import FastAPI
from fastapi.responses import RedirectResponse


def serve_console(app: FastAPI) -> None:
    app.get("/", include_in_schema=False, name="home")(lambda: RedirectResponse("docs"))
