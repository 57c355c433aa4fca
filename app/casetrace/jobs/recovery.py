"""Rescues the jobs that DBOS by itself would leave hanging."""

import logging
from collections.abc import Callable

from dbos import DBOS
from sqlalchemy import select

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.jobs import folders, service
from casetrace.jobs.tables import UNFINISHED, Job

_ENDED_WORKFLOWS = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

logger = logging.getLogger(__name__)


def requeue_jobs(find_dead: Callable[[set[str]], set[str]]) -> None:
    """Of the dead among the workers that have one. If this fails, the next call finds them."""
    taken = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
    for worker_id in find_dead({job.executor_id for job in taken if job.executor_id}):
        logger.warning("Worker %s is gone. Its jobs go back to the queue.", worker_id)
        DBOS.recover_workflows([worker_id])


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
