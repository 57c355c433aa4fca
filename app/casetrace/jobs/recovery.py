"""Rescues the jobs that DBOS by itself would leave hanging."""

from dbos import DBOS
from sqlalchemy import select

from casetrace.database import Database
from casetrace.jobs import folders, heartbeats, service
from casetrace.jobs.tables import UNFINISHED, Job
from casetrace.settings import Settings

_ENDED_WORKFLOWS = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def requeue_jobs_of_dead_workers(settings: Settings, database: Database) -> None:
    with database.read() as session:
        dead = heartbeats.dead_workers(session, settings)
    for last_beat in dead:
        DBOS.recover_workflows([last_beat.worker_id])
        with database.write() as session:
            heartbeats.forget(session, last_beat)


def fail_abandoned_jobs(settings: Settings, database: Database) -> None:
    """A job whose supervisor raised an error would otherwise say `running` for ever."""
    with database.read() as session:
        job_ids = list(session.scalars(select(Job.id).where(Job.status.in_(UNFINISHED))))
    if not job_ids:
        return
    for workflow in DBOS.list_workflows(
        workflow_ids=job_ids, status=_ENDED_WORKFLOWS, load_input=False, load_output=False
    ):
        with database.write() as session:
            detail = "The worker could not see this job through. See its log, then start a new one."
            service.fail(session, workflow.workflow_id, "worker_lost", detail)
        folders.remove_input(settings, workflow.workflow_id)
