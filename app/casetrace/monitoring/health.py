"""The health checks, which need no key."""

from typing import Literal

from fastapi import APIRouter

from casetrace.core.errors import Unavailable
from casetrace.core.schemas import Output
from casetrace.db.disk_space import require_room, require_room_in_folder
from casetrace.jobs.liveness import live_devices
from casetrace.web.dependencies import AppDatabase, AppSettings
from casetrace.web.problems import documented

router = APIRouter(tags=["health"])


class Health(Output):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_alive() -> Health:
    """The process is answering."""
    return Health()


@router.get("/readyz", responses={503: documented("The database, room or a worker is missing.")})
def check_ready(settings: AppSettings, database: AppDatabase) -> Health:
    """The database answers, its disk and the data folder's have room, and a worker is alive."""
    require_room(database)
    require_room_in_folder(settings.data_dir)
    with database.read() as session:
        if not live_devices(session, settings):
            raise Unavailable("no_worker", "No worker is alive. Start one with: casetrace worker")
    return Health()
