"""Takes jobs off the queues, one at a time in each lane."""

import itertools
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from filelock import FileLock, Timeout
from sqlalchemy.exc import OperationalError

from casetrace.database import Database
from casetrace.jobs import heartbeats, queue, recovery, service
from casetrace.jobs.attempt import Attempt, begin_attempt
from casetrace.jobs.devices import find_devices
from casetrace.jobs.supervisor import supervise
from casetrace.settings import Settings

_BEATS_PER_TIMEOUT = 6
_RETRY_EVERY_SECONDS = 2

logger = logging.getLogger(__name__)


class _LeftPending(BaseException):
    """DBOS records a step's result or its `Exception`, but not this, so the job can start again."""


class Worker:
    """`child_module` is run as `python -m`, with a job's id and an attempt's number."""

    def __init__(self, settings: Settings, database: Database, child_module: str) -> None:
        self._settings = settings
        self._database = database
        self._child_module = child_module
        self._devices = find_devices()
        self._busy = {lane: threading.Lock() for lane in (*self._devices, queue.IMPORT_LANE)}
        self._stopping = threading.Event()
        self._disconnected = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work in the background. On leaving, unfinished jobs go back to the queue."""
        with ExitStack() as stack:
            worker_id = stack.enter_context(_claim_id(self._settings))
            self._beat(worker_id)
            stack.callback(self._sign_off, worker_id)
            stack.callback(self._disconnect)
            self._connect(worker_id)
            keeper = threading.Thread(target=self._keep_watch, args=[worker_id], daemon=True)
            keeper.start()
            stack.callback(keeper.join)
            stack.callback(self._stopping.set)
            logger.info("Worker %s is ready, with: %s.", worker_id, ", ".join(self._devices))
            yield

    def _connect(self, worker_id: str) -> None:
        DBOS(
            config=DBOSConfig(
                name=queue.APPLICATION,
                application_version=queue.APPLICATION_VERSION,
                executor_id=worker_id,
                system_database_url=self._database.url,
                serializer=DBOSPortableJSONSerializer(),
                run_migrations=False,
                enable_otlp=False,
                log_level="WARNING",
            )
        )

        @DBOS.step(name="attempt")
        def attempt(job_id: str, lane: str) -> None:
            self._attempt(job_id, lane)

        # DBOS counts clean restarts too, so its limit only backs up our count of crashes.
        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=100)
        def job(job_id: str, lane: str) -> None:
            attempt(job_id, lane)

        queues = [queue.QUEUE_OF_LANE[lane] for lane in self._busy]
        DBOS.listen_queues(queues)
        DBOS.launch()
        for name in queues:
            DBOS.register_queue(name, worker_concurrency=1)

    def _attempt(self, job_id: str, lane: str) -> None:
        with self._busy[lane]:
            self._see_through(job_id, lane)
        if self._stopping.is_set():
            # Ending sooner would free the slot, and DBOS would claim the next job.
            self._disconnected.wait()
            raise _LeftPending
        with self._database.read() as session:
            if service.is_unfinished(session, job_id):  # another worker has taken it over
                raise _LeftPending

    def _see_through(self, job_id: str, lane: str) -> None:
        """An attempt that lost the database leaves its job running, and is made again."""
        attempt: Attempt | None = None
        while not self._stopping.is_set():
            try:
                if attempt and not attempt.is_current():
                    return
                if not (attempt := begin_attempt(self._settings, self._database, job_id)):
                    return
                supervise(attempt, self._child_module, lane, self._stopping)
            except OperationalError as error:
                logger.warning("Job %s waits for the database: %s", job_id, error.orig)
                self._stopping.wait(_RETRY_EVERY_SECONDS)

    def _keep_watch(self, worker_id: str) -> None:
        while not self._stopping.wait(self._settings.worker_timeout_seconds / _BEATS_PER_TIMEOUT):
            try:
                self._beat(worker_id)
                recovery.requeue_jobs_of_dead_workers(self._settings, self._database)
                recovery.fail_abandoned_jobs(self._settings, self._database)
            except Exception:
                logger.exception("The worker's heartbeat failed. It will try again.")

    def _beat(self, worker_id: str) -> None:
        with self._database.write() as session:
            heartbeats.beat(session, worker_id, self._devices)

    def _disconnect(self) -> None:
        self._stopping.set()
        for busy in self._busy.values():
            with busy:  # free once the child is gone and its job is put back
                pass
        try:
            DBOS.destroy()
        finally:
            self._disconnected.set()

    def _sign_off(self, worker_id: str) -> None:
        """Let another worker take over now, not after the timeout."""
        with suppress(OperationalError), self._database.write() as session:
            heartbeats.mark_dead(session, worker_id)


@contextmanager
def _claim_id(settings: Settings) -> Iterator[str]:
    """The host's name and the lowest number that no living worker on it holds.

    At launch DBOS restarts the unfinished jobs of its id. The lock proves that their owner is
    dead, so a worker that comes back resumes at once, and never takes a job from a living one.
    """
    folder = settings.data_dir / "workers"
    folder.mkdir(exist_ok=True)
    for number in itertools.count(1):
        worker_id = f"{socket.gethostname()}-{number}"
        lock = FileLock(folder / f"{worker_id}.lock", blocking=False)
        with suppress(Timeout):
            lock.acquire()
            break
    try:
        yield worker_id
    finally:
        lock.release()
