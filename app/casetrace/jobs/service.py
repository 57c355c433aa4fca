"""Changes to a job's state that the API and the workers share."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from casetrace.errors import Conflict, Invalid
from casetrace.jobs.tables import UNFINISHED, Job
from casetrace.settings import Settings
from casetrace.times import now


def find_repeated(session: Session, idempotency_digest: str, request_digest: str) -> str | None:
    """The id of the job that an earlier request with this Idempotency-Key started."""
    earlier = session.execute(
        select(Job.id, Job.request_digest).where(Job.idempotency_digest == idempotency_digest)
    ).first()
    if earlier and earlier.request_digest != request_digest:
        raise Invalid(
            "idempotency_key_reused",
            "This Idempotency-Key came with another request before. Use a new key.",
        )
    return earlier.id if earlier else None


def is_unfinished(session: Session, job_id: str) -> bool:
    return session.scalar(select(Job.status).where(Job.id == job_id)) in UNFINISHED


def cancel(job: Job) -> None:
    """Final at once. A worker that has the job sees this within a second and ends its child."""
    if job.status in UNFINISHED:
        job.status, job.finished_at = "cancelled", now()
    elif job.status != "cancelled":
        raise Conflict(
            "already_finished", f"This {job.kind} has {job.status}, so there is nothing to cancel."
        )


def fail(session: Session, job_id: str, code: str, detail: str) -> None:
    session.execute(
        update(Job)
        .where(Job.id == job_id, Job.status.in_(UNFINISHED))
        .values(status="failed", error={"code": code, "detail": detail}, finished_at=now())
    )


def job_folder(settings: Settings, job_id: str) -> Path:
    """Holds a folder for each attempt, named by its number."""
    return settings.data_dir / "jobs" / job_id


def remove_files(settings: Settings, job_ids: Iterable[str]) -> None:
    for job_id in job_ids:
        shutil.rmtree(job_folder(settings, job_id), ignore_errors=True)
