from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Text
from sqlalchemy.orm import Mapped, mapped_column

from casetrace.core.times import now
from casetrace.db.tables import NEVER_REUSE_KEYS, Table

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")


class Job(Table):
    """The state of one piece of long work. A feature subclasses it, with a table of its own."""

    __tablename__ = "jobs"
    __table_args__ = NEVER_REUSE_KEYS
    __mapper_args__ = {"polymorphic_on": "kind"}  # noqa: RUF012

    key: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    status: Mapped[Status] = mapped_column(Text, default="queued", index=True)
    stage: Mapped[str] = mapped_column(default="queued")
    fraction: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    peak_memory_bytes: Mapped[int | None]
    # Raised at each start. Only the newest attempt may write, whatever else is still alive.
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    idempotency_digest: Mapped[str | None] = mapped_column(unique=True)
    request_digest: Mapped[str | None]

    @property
    def progress(self) -> dict[str, Any]:
        return {"stage": self.stage, "fraction": self.fraction}


class Training(Job):
    """The columns of every job that fits a model. Each kind has them in its own table."""

    __abstract__ = True

    preset: Mapped[str]
    seed: Mapped[int]
    requested_device: Mapped[str]
    requested_params: Mapped[dict[str, Any]]
    params: Mapped[dict[str, Any]]  # the preset's, with the requested ones over them

    device: Mapped[str | None]
    metrics: Mapped[dict[str, Any] | None]
    stage_seconds: Mapped[dict[str, Any]] = mapped_column(default=dict)
    loss_history: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Heartbeat(Table):
    """A worker's last sign of life, by the database's clock."""

    __tablename__ = "heartbeats"

    worker_id: Mapped[str] = mapped_column(primary_key=True)
    devices: Mapped[list[Any]]
    beat_at: Mapped[datetime]
