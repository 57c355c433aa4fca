"""Removes the files that a process was killed too soon to remove."""

import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import select

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks
from casetrace.jobs import folders
from casetrace.jobs.queue import Queue
from casetrace.jobs.tables import UNFINISHED, Job

_LONGEST_REQUEST_SECONDS = 24 * 3600


def remove_leftovers(settings: Settings, database: Database, queue: Queue) -> None:
    for job_ids in in_chunks(folders.jobs_with_files(settings)):
        _remove_unused(settings, database, queue, job_ids)


def _remove_unused(
    settings: Settings, database: Database, queue: Queue, job_ids: Sequence[str]
) -> None:
    # Asked first, so that a job that is being stored does not look like a deleted one.
    once_queued = queue.ever_had(job_ids)
    with database.read() as session:
        states = select(Job.id, Job.status, Job.attempt).where(Job.id.in_(job_ids))
        jobs = {job.id: job for job in session.execute(states)}
    for job_id in job_ids:
        job = jobs.get(job_id)
        if job is None:
            # Any other folder may be another database's, or newer than a restored backup.
            if job_id in once_queued or _was_never_stored(settings, job_id):
                folders.remove_files(settings, [job_id])
        elif job.status == "succeeded":
            folders.remove_attempts(settings, job_id, job.attempt - 1)
            folders.remove_input(settings, job_id)
        elif job.status not in UNFINISHED:
            folders.remove_files(settings, [job_id])


def _was_never_stored(settings: Settings, job_id: str) -> bool:
    """A request puts a job's input in place just before it commits the job."""
    given = folders.input_folder(settings, job_id)
    with suppress(FileNotFoundError):
        is_old = time.time() - given.parent.stat().st_mtime > _LONGEST_REQUEST_SECONDS
        return is_old and list(given.parent.iterdir()) == [given]
    return False
