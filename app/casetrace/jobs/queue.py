"""Puts jobs on DBOS's queues, and the names that the API and the workers must agree on."""

from collections.abc import Sequence
from contextlib import suppress

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error
from sqlalchemy import event, func, select
from sqlalchemy.orm import Session

from casetrace.core.errors import Busy
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.jobs.tables import Job

# DBOS matches stored jobs by all of these. Changing one strands the jobs that are under way.
APPLICATION = "casetrace"
APPLICATION_VERSION = "jobs-1"
WORKFLOW = "job"
QUEUE_OF_DEVICE = {"cpu": "training", "cuda": "training-cuda"}
# A worker does one job at a time in each lane: one for each of its devices, and this one.
IMPORT_LANE = "imports"
QUEUE_OF_LANE = QUEUE_OF_DEVICE | {IMPORT_LANE: "imports"}
_POLL_EVERY_SECONDS = 0.25  # for jobs that another process added, or that had to wait


class Queue:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._most_waiting = settings.max_queued_jobs
        self._client = DBOSClient(
            system_database_url=database.queue_url,
            application_name=APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            lazy=True,
        )

    def register(self, names: Sequence[str]) -> None:
        """Before DBOS is launched, or it takes a second to notice a new queue."""
        for name in names:
            self._client.register_queue(
                name, worker_concurrency=1, polling_interval_sec=_POLL_EVERY_SECONDS
            )

    def add(self, session: Session, job: Job, lane: str) -> None:
        """Store and enqueue a job in the caller's transaction, so that both happen or neither."""
        if self.is_full(session, job.kind):
            raise Busy(
                "queue_full",
                f"The queue holds its limit of {self._most_waiting:,} jobs of the kind {job.kind} "
                "(CASETRACE_MAX_QUEUED_JOBS). Try again later, or cancel one.",
            )
        session.add(job)
        session.flush()
        options = EnqueueOptions(
            workflow_name=WORKFLOW,
            queue_name=QUEUE_OF_LANE[lane],
            workflow_id=job.id,
            app_version=APPLICATION_VERSION,
        )
        self._client.enqueue_in_transaction(session, options, job.id, lane)
        event.listen(session, "after_commit", lambda _: _wake_worker(lane))

    def is_full(self, session: Session, kind: str) -> bool:
        """Each kind has its own count, so that a backlog of imports keeps no run out."""
        waiting = select(func.count(Job.key)).filter_by(kind=kind, status="queued")
        return session.scalars(waiting).one() >= self._most_waiting

    def ever_had(self, job_ids: Sequence[str]) -> set[str]:
        """DBOS remembers a job after its deletion."""
        known = self._client.list_workflows(
            workflow_ids=list(job_ids), load_input=False, load_output=False
        )
        return {workflow.workflow_id for workflow in known}


def _wake_worker(lane: str) -> None:
    with suppress(dbos_error.DBOSException):  # this process has no worker, or none for that lane
        DBOS.wake_queue(QUEUE_OF_LANE[lane])
