"""The one place where errors become HTTP answers (RFC 9457)."""

import logging
from collections.abc import Mapping
from http import HTTPMethod, HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.core.errors import CasetraceError, causes_of
from casetrace.core.schemas import Causes, describe_errors
from casetrace.db.disk_space import DiskFull
from casetrace.db.outages import DATABASE_ERRORS, DatabaseUnavailable, is_full

MEDIA_TYPE = "application/problem+json"

_LONGEST_DETAIL = 4000  # it may quote a value of any length
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "30"},
    503: {"Retry-After": "5"},
}
_FRAMEWORK_CODES = {404: "route_not_found", 405: "method_not_allowed"}

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    code: str = Field(description="Stable, for programs.", examples=["corpus_not_found"])
    detail: str = Field(
        description="What is wrong, where, and what to do.",
        examples=["No corpus is named 'news'. Create it with POST /v1/corpora."],
    )
    causes: Causes = []
    merged_into: str | None = Field(
        default=None,
        exclude_if=lambda heir: heir is None,
        description="With `case_merged`: the case to use instead.",
    )


def documented(description: str) -> dict[str, Any]:
    """An entry for a route's `responses`."""
    schema = {"$ref": "#/components/schemas/Problem"}
    return {"description": description, "content": {MEDIA_TYPE: {"schema": schema}}}


def problem_response(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **fields: str
) -> Response:
    text = detail[:_LONGEST_DETAIL].encode(errors="backslashreplace").decode()  # lone surrogates
    problem = Problem.model_validate(
        {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
        | {"code": code, "detail": text, "causes": causes_of(detail), **fields}
    )
    return Response(problem.model_dump_json(), status, headers or _HEADERS.get(status), MEDIA_TYPE)


class ErrorsAsProblems:
    """Unlike an exception handler, also sees the errors of the middleware within it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def send_and_note(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except Exception as error:
            response = _answer_to(error)
            if not has_begun:  # or else the server cuts the connection, which the client notices
                await response(scope, receive, send)


def answer_framework_errors_as_problems(app: FastAPI) -> None:
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(_framework_refusal)


def _answer_to(error: Exception) -> Response:
    if isinstance(error, CasetraceError):
        return problem_response(error.status, error.code, error.detail, None, **error.fields)
    if isinstance(error, DATABASE_ERRORS):
        logger.error("The database did not answer: %s", error)
        return _answer_to(DiskFull("the database") if is_full(error) else DatabaseUnavailable())
    logger.error("A request failed.", exc_info=error)
    return problem_response(500, "internal_error", "The service failed. Its log has the cause.")


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        detail = "The body must be JSON. Send the header Content-Type: application/json."
        return problem_response(415, "unsupported_media_type", detail)
    if error.errors()[0]["type"] == "json_invalid":
        return _unreadable_body(error.__cause__)
    # A place starts with "body", "query" or the like, which says little when a name follows.
    errors = [each | {"loc": each["loc"][1:] or each["loc"]} for each in error.errors()]
    return problem_response(422, "invalid_request", describe_errors(errors))


async def _framework_refusal(request: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, CasetraceError):  # FastAPI wraps what reading a body raises
        return _answer_to(error.__cause__)
    if error.status_code == 400:
        return _unreadable_body(error.__cause__)
    detail = error.detail
    if error.status_code in (404, 405):
        detail = f"There is no {request.method} {request.url.path}. /docs lists the routes."
    code = _FRAMEWORK_CODES.get(error.status_code, "request_refused")
    headers = error.headers
    if error.status_code == 405 and (allowed := _allowed_methods(request)):
        headers = {"Allow": ", ".join(allowed)}
    return problem_response(error.status_code, code, detail, headers)


def _allowed_methods(request: Request) -> list[str]:
    """Starlette names only the methods of the first route that has this path."""

    def is_allowed(method: str) -> bool:
        scope = {**request.scope, "method": "GET" if method == "HEAD" else method}
        return any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)

    return [method.value for method in HTTPMethod if is_allowed(method.value)]


def _unreadable_body(cause: BaseException | None) -> Response:
    return problem_response(422, "invalid_json", f"The body is not valid JSON in UTF-8: {cause}.")
