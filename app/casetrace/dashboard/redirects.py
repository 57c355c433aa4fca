"""Sends whoever reads a merged case to its heir."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response, status
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case, heir_of
from casetrace.cases.tables import Case
from casetrace.dashboard.schemas import MergedCase
from casetrace.web.urls import route_path


class _Merged(Exception):
    def __init__(self, case: MergedCase) -> None:
        self.case = case


def get_unmerged_case(session: Session, case_id: str) -> Case:
    """For a `RedirectingRoute`, which a merged case ends with a redirect."""
    case = get_case(session, case_id)
    if case.status == "merged":
        raise _Merged(MergedCase(id=case.id, merged_into=heir_of(session, case).id))
    return case


class RedirectingRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def answer_or_redirect(request: Request) -> Response:
            try:
                return await answer(request)
            except _Merged as merged:
                return _redirect(request, merged.case)

        return answer_or_redirect


def case_router() -> APIRouter:
    """For the routes that read one case."""
    redirect = {"model": MergedCase, "description": "It was merged; `Location` is its heir."}
    return APIRouter(
        prefix="/cases/{case_id}",
        tags=["cases"],
        route_class=RedirectingRoute,
        responses={307: redirect},
    )


def _redirect(request: Request, case: MergedCase) -> Response:
    path = route_path(request.scope).replace(f"/cases/{case.id}", f"/cases/{case.merged_into}")
    query = request.scope["query_string"].decode("latin-1")
    headers = {
        "Location": f"{path}?{query}" if query else path,
        "Cache-Control": "no-store",  # the merge can be undone
    }
    return JSONResponse(case.model_dump(), status.HTTP_307_TEMPORARY_REDIRECT, headers)
