"""Puts jobs on DBOS's queues, and the names that the API and the workers must agree on."""

from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy.orm import Session

from casetrace.database import Database
from casetrace.jobs.tables import Job

# DBOS matches stored jobs by all of these. Changing one strands the jobs that are under way.
APPLICATION = "casetrace"
APPLICATION_VERSION = "jobs-1"
WORKFLOW = "job"
QUEUE_OF_DEVICE = {"cpu": "training", "cuda": "training-cuda"}
# A worker does one job at a time in each lane: one for each of its devices, and this one.
IMPORT_LANE = "imports"
QUEUE_OF_LANE = QUEUE_OF_DEVICE | {IMPORT_LANE: "imports"}


class Queue:
    def __init__(self, database: Database) -> None:
        self._client = DBOSClient(
            system_database_url=database.url,
            application_name=APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            lazy=True,
        )

    def add(self, session: Session, job: Job, lane: str) -> None:
        """Store and enqueue a job in the caller's transaction, so that both happen or neither."""
        session.add(job)
        session.flush()
        options = EnqueueOptions(
            workflow_name=WORKFLOW,
            queue_name=QUEUE_OF_LANE[lane],
            workflow_id=job.id,
            app_version=APPLICATION_VERSION,
        )
        self._client.enqueue_in_transaction(session, options, job.id, lane)
