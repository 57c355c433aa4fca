"""The health checks, which need no key."""

from typing import Literal

from fastapi import APIRouter

from casetrace.core.errors import Unavailable
from casetrace.core.schemas import Output
from casetrace.jobs.liveness import live_devices
from casetrace.web.dependencies import AppDatabase, AppSettings
from casetrace.web.problems import documented

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"] = "ok"


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def check_alive() -> Health:
    """The process is answering."""
    return Health()


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz", responses={503: documented("The database or a worker is missing.")})
def check_ready(settings: AppSettings, database: AppDatabase) -> Health:
    """The database answers and a worker is alive."""
    with database.read() as session:
        if not live_devices(session, settings):
            raise Unavailable("no_worker", "No worker is alive. Start one with: casetrace worker")
    return Health()
