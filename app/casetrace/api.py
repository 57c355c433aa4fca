"""Assembles the HTTP application from each feature's routes."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from casetrace import __version__
from casetrace.cases.routes import router as cases
from casetrace.console import serve_console
from casetrace.corpora.routes import router as corpora
from casetrace.dashboard.routes import router as dashboard
from casetrace.documents.routes import router as documents
from casetrace.imports.routes import router as imports
from casetrace.matchers.routes import router as matchers
from casetrace.pairs.routes import router as pairs
from casetrace.purges.routes import router as purges
from casetrace.runs.routes import router as runs
from casetrace.web.dependencies import Resources
from casetrace.web.gate import Gate
from casetrace.web.health import router as health
from casetrace.web.problems import Problem, answer_errors_as_problems, documented

_DESCRIPTION = """
Sorts Chinese and English news and posts into cases, one real incident each.

Create a corpus, post documents or import a file, start a run with `{}`, and read its cases.
To ask whether two texts are about the same thing, train a matcher and score them with it.
"""


def create_app(resources: Resources) -> FastAPI:
    app = FastAPIOffline(
        title="casetrace",
        version=__version__,
        description=_DESCRIPTION,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},  # an outside service
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.resources = resources
    app.add_middleware(Gate, settings=resources.settings)
    answer_errors_as_problems(app)

    v1 = APIRouter(
        prefix="/v1",
        # Only tells OpenAPI about the key. `Gate` checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={
            "4XX": documented("The request was refused; `code` and `detail` say why."),
            "5XX": documented("The service or its database failed."),
        },
    )
    for router in (corpora, documents, imports, purges, runs, dashboard, cases, pairs, matchers):
        v1.include_router(router)
    app.include_router(v1)
    app.include_router(health)
    serve_console(app)
    # FastAPI keeps the document, and can list an error's schema only as plain JSON.
    app.openapi()["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    return app
