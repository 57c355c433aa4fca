"""The one place where errors become HTTP answers (RFC 9457)."""

import logging
from collections.abc import Mapping
from http import HTTPMethod, HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy import exc
from starlette.exceptions import HTTPException
from starlette.routing import Match

from casetrace.errors import CasetraceError
from casetrace.schemas import describe_errors

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "30"},
    503: {"Retry-After": "5"},
}
_FRAMEWORK_CODES = {404: "route_not_found", 405: "method_not_allowed", 413: "body_too_large"}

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
    detail = detail.encode(errors="backslashreplace").decode()  # it may quote a lone surrogate
    title = HTTPStatus(status).phrase
    problem = Problem(
        type="about:blank", title=title, status=status, code=code, detail=detail, **fields
    )
    return Response(problem.model_dump_json(), status, headers or _HEADERS.get(status), MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    app.exception_handler(CasetraceError)(_refusal)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(_framework_refusal)
    app.exception_handler(exc.OperationalError)(_database_unavailable)
    app.exception_handler(exc.TimeoutError)(_database_unavailable)
    app.exception_handler(Exception)(_bug)


async def _refusal(request: Request, error: CasetraceError) -> Response:
    return problem_response(error.status, error.code, error.detail, None, **error.fields)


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
    scopes = ({**request.scope, "method": method.value} for method in HTTPMethod)
    return [
        scope["method"]
        for scope in scopes
        if any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
    ]


def _unreadable_body(cause: BaseException | None) -> Response:
    return problem_response(422, "invalid_json", f"The body is not valid JSON in UTF-8: {cause}.")


async def _database_unavailable(request: Request, error: Exception) -> Response:
    logger.error("The database did not answer: %s", error)
    detail = "The database is busy, full or out of reach. Try again shortly."
    return problem_response(503, "database_unavailable", detail)


async def _bug(request: Request, error: Exception) -> Response:
    return problem_response(500, "internal_error", "The service failed. Its log has the cause.")
