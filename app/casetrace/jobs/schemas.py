from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from casetrace.core.schemas import Failure, Input, Output, ShortText
from casetrace.jobs.tables import Status

Device = Literal["auto", "cpu", "cuda"]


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


class TrainingRead(JobRead):
    preset: str
    seed: int
    params: dict[str, Any] = Field(description="All of them: the preset's and the request's.")
    requested_device: Device
    device: str | None = Field(description="Where it was trained; null until it has succeeded.")
    stage_seconds: dict[str, float]
    peak_memory_bytes: int | None
    loss_history: dict[str, list[float]]


class TrainingCreate(Input):
    preset: ShortText = "default"
    # The library checks its range.
    seed: int = Field(default=0, json_schema_extra={"minimum": 0, "maximum": 2**32 - 1})
    device: Device = "auto"
    params: dict[str, Any] = Field(default={}, description="Changes to the preset's parameters.")
