"""Changes to a job's state that the API and the workers share."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from casetrace.core.errors import Conflict
from casetrace.core.schemas import Failure
from casetrace.core.times import now
from casetrace.jobs.tables import UNFINISHED, Job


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
        .values(status="failed", error=Failure.of(code, detail).model_dump(), finished_at=now())
    )
