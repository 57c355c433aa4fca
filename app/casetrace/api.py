"""Assembles the HTTP application from each feature's routes."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from casetrace import __version__
from casetrace.briefings.routes import router as briefings
from casetrace.briefings.routes import story_router as stories
from casetrace.cases.placement.indexes import Indexes
from casetrace.cases.routes import router as cases
from casetrace.channels import Channel
from casetrace.console import serve_console
from casetrace.core.settings import Settings
from casetrace.corpora.routes import router as corpora
from casetrace.dashboard.case_routes import router as one_case
from casetrace.dashboard.routes import router as dashboard
from casetrace.documents.routes import router as documents
from casetrace.imports.routes import router as imports
from casetrace.keys.authentication import Authentication
from casetrace.keys.keyring import Keyring
from casetrace.keys.routes import router as keys
from casetrace.matchers.routes import router as matchers
from casetrace.matchers.scoring import Scorer
from casetrace.monitoring.health import router as health
from casetrace.monitoring.metrics import Metrics
from casetrace.monitoring.metrics import router as metrics
from casetrace.monitoring.requests import REQUEST_ID_HEADER, RequestRecorder
from casetrace.pairs.routes import router as pairs
from casetrace.purges.routes import router as purges
from casetrace.runs.routes import router as runs
from casetrace.watches.routes import router as watches
from casetrace.web.bodies import BodyLimits
from casetrace.web.dependencies import Resources
from casetrace.web.guards import Permission
from casetrace.web.head import HeadAsGet
from casetrace.web.overload import OverloadGuard
from casetrace.web.parameters import IGNORED_HEADER, IgnoredParameters, check_parameters
from casetrace.web.problems import (
    ErrorsAsProblems,
    Problem,
    answer_framework_errors_as_problems,
    documented,
)
from casetrace.web.read_limiter import ReadLimiter
from casetrace.web.urls import PathPrefix, UrlCheck
from casetrace.workflows.routes import router as workflows

_DESCRIPTION = """
Sorts Chinese and English news and posts into cases, one real incident each.

Create a corpus, post documents or import a file, start a run with `{}`, and read its cases.
To ask whether two texts are about the same thing, train a matcher and score them with it.
"""


def create_app(
    resources: Resources, keyring: Keyring, indexes: Indexes, channels: Mapping[str, Channel]
) -> FastAPI:
    measures = Metrics(resources.settings, resources.database)
    app = FastAPIOffline(
        title="casetrace",
        version=__version__,
        description=_DESCRIPTION,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},  # an outside service
        generate_unique_id_function=lambda route: route.name,
        dependencies=[Depends(check_parameters)],
        middleware=_middleware(resources.settings, keyring, measures),
    )
    app.state.resources, app.state.metrics, app.state.channels = resources, measures, channels
    app.state.indexes, app.state.scorer = indexes, Scorer(resources.settings, resources.database)
    answer_framework_errors_as_problems(app)

    # Side by side: FastAPI goes through a router's routes again for each one that it is nested in.
    features = (corpora, workflows, documents, dashboard, one_case, cases, imports, purges, runs)
    for router in (*features, briefings, stories, watches, pairs, matchers, keys):
        _include_guarded(app, router, prefix="/v1")
    _include_guarded(app, metrics)
    app.include_router(health)
    serve_console(app)
    app.openapi = cache(partial(_describe, app))  # type: ignore[method-assign]
    return app


def _include_guarded(app: FastAPI, router: APIRouter, prefix: str = "") -> None:
    for route in router.routes:
        assert isinstance(route, APIRoute)
        if not any(isinstance(each.dependency, Permission) for each in route.dependencies):
            raise TypeError(f"The route {route.name} must declare `reads`, `writes` or `deletes`.")
    app.include_router(
        router,
        prefix=prefix,
        # It only tells OpenAPI about the key, which `Authentication` has checked.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={
            "4XX": documented("The request was refused; `code` and `detail` say why."),
            "5XX": documented("The service or its database failed."),
        },
    )


def _describe(app: FastAPI) -> dict[str, Any]:
    """FastAPI can list an error's schema only as plain JSON."""
    document = FastAPI.openapi(app)
    document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    return document


def _middleware(settings: Settings, keyring: Keyring, measures: Metrics) -> list[Middleware]:
    """The outermost first. They expect HTTP only: the server passes on no other kind of scope."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "HEAD", "POST", "PATCH", "DELETE"],
        allow_headers=["Authorization", "Idempotency-Key", "Prefer", REQUEST_ID_HEADER],
        expose_headers=[
            "Content-Disposition",
            "Location",
            "Retry-After",
            IGNORED_HEADER,
            REQUEST_ID_HEADER,
        ],
    )
    return [
        Middleware(PathPrefix, settings),
        Middleware(RequestRecorder, measures),
        *([cors] if settings.cors_origins else []),
        Middleware(HeadAsGet),
        Middleware(IgnoredParameters),
        Middleware(ErrorsAsProblems),
        Middleware(Authentication, settings, keyring),
        Middleware(UrlCheck),
        Middleware(OverloadGuard, settings),
        Middleware(ReadLimiter),
        Middleware(BodyLimits, settings),
    ]
