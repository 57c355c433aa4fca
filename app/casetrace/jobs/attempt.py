"""One try at a job. Its writes count only while the job is running and still belongs to it."""

import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, and_, select, update
from sqlalchemy.orm import Session

from casetrace.core.schemas import Failure
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.db.database import Database
from casetrace.jobs import folders, service
from casetrace.jobs.tables import UNFINISHED, Job

MOST_CRASHES = 3

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled or deleted, or another worker has taken it over."""


@dataclass(frozen=True)
class Attempt:
    settings: Settings
    database: Database
    job_id: str
    number: int

    @property
    def folder(self) -> Path:
        """For this attempt's files, which are kept only if it succeeds."""
        return folders.attempt_folder(self.settings, self.job_id, self.number)

    @property
    def model_folder(self) -> Path:
        return folders.model_folder(self.settings, self.job_id, self.number)

    def is_current(self) -> bool:
        with self.database.read() as session:
            return session.scalar(select(Job.key).where(self._owns("running"))) is not None

    def update(self, session: Session, **values: Any) -> None:
        """Change the job's row and lock it, or raise `Superseded` to undo the transaction."""
        change = update(Job).where(self._owns("running")).values(values).returning(Job.key)
        if session.scalar(change) is None:
            raise Superseded

    def fail(self, code: str, detail: str, **values: Any) -> None:
        error = Failure.of(code, detail).model_dump()
        self._end(status="failed", error=error, finished_at=now(), **values)

    def put_back(self) -> None:
        """Leave the job to a later attempt, without counting a crash."""
        self._end(status="queued", stage="queued", fraction=0.0)

    def remove_unused_files(self) -> None:
        with self.database.read() as session:
            kept = session.scalar(select(Job.key).where(self._owns("succeeded")))
            has_ended = not service.is_unfinished(session, self.job_id)
        if has_ended:
            folders.remove_input(self.settings, self.job_id)
        if kept is None:
            shutil.rmtree(self.folder, ignore_errors=True)
            with suppress(OSError):  # another attempt's files may be there
                self.folder.parent.rmdir()

    def _end(self, **values: Any) -> None:
        with suppress(Superseded), self.database.write() as session:
            self.update(session, **values)

    def _owns(self, status: str) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.number, Job.status == status)


def begin_attempt(settings: Settings, database: Database, job_id: str) -> Attempt | None:
    """Take a job from whoever had it. None if there is nothing left to do."""
    with database.write() as session:
        job = session.scalar(select(Job).filter_by(id=job_id).with_for_update())
        if job is not None and job.status == "succeeded":
            folders.remove_input(settings, job_id)
            return None
        if job is None or job.status not in UNFINISHED:
            folders.remove_files(settings, [job_id])
            return None
        folders.remove_attempts(settings, job_id, job.attempt)  # whose worker died
        if job.status == "running":
            job.crashes += 1
        if job.crashes >= MOST_CRASHES:
            detail = (
                f"Its worker died or lost the database {job.crashes} times during this {job.kind}. "
                "See the worker's log and memory, then start a new one."
            )
            service.fail(session, job_id, "worker_lost", detail)
            logger.error("Job %s: %s", job_id, detail, extra={"run_id": job_id})
            folders.remove_files(settings, [job_id])
            return None
        job.attempt += 1
        job.status, job.stage, job.fraction = "running", "starting", 0.0
        job.started_at = job.started_at or now()
        return Attempt(settings, database, job_id, job.attempt)
