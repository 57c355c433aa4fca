from datetime import datetime

from pydantic import Field

from casetrace.jobs.tables import Status
from casetrace.schemas import Failure, Output


class Progress(Output):
    stage: str = Field(examples=["text"])
    fraction: float = Field(description="The share of the whole work that is done, 0 to 1.")


class JobRead(Output):
    id: str
    status: Status
    progress: Progress
    error: Failure | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
