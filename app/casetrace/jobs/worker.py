"""Takes jobs off the queues, one at a time in each lane."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.outages import DATABASE_ERRORS, RETRY_EVERY_SECONDS, cause_of, retry_during_outage
from casetrace.jobs import queue, service
from casetrace.jobs.attempt import Attempt, begin_attempt
from casetrace.jobs.devices import claim_gpu
from casetrace.jobs.launcher import Launcher
from casetrace.jobs.liveness import HeartbeatMonitor, claim_worker_id
from casetrace.jobs.supervisor import supervise

_LONGEST_GOODBYE_SECONDS = 5  # DBOS's calls wait for a lost database without end

logger = logging.getLogger(__name__)


class _LeftPending(BaseException):
    """DBOS records a step's result or its `Exception`, but not this, so the job can start again."""


class Worker:
    """The caller closes `cpu`. Its module calls `child.perform`, and does every lane's jobs."""

    def __init__(
        self, settings: Settings, database: Database, jobs: queue.Queue, cpu: Launcher
    ) -> None:
        self._settings = settings
        self._database = database
        self._jobs = jobs
        self._launchers = {"cpu": cpu}  # by lane
        self._busy = {lane: threading.Lock() for lane in queue.QUEUE_OF_LANE}
        self._stopping = threading.Event()
        self._disconnected = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work in the background. On leaving, unfinished jobs go back to the queue."""
        with ExitStack() as stack:
            worker_id = stack.enter_context(claim_worker_id(self._settings))
            self._open_lane(stack, queue.IMPORT_LANE)
            if (gpu := stack.enter_context(claim_gpu(self._settings))) is not None:
                self._open_lane(stack, "cuda", gpu)
            devices = [lane for lane in self._launchers if lane in queue.QUEUE_OF_DEVICE]
            monitor = HeartbeatMonitor(self._settings, self._database, worker_id, devices)
            retry_during_outage(monitor.beat)
            stack.callback(monitor.sign_off)
            stack.callback(self._disconnect)
            queues = [queue.QUEUE_OF_LANE[lane] for lane in self._launchers]
            retry_during_outage(partial(self._jobs.register, queues))
            retry_during_outage(partial(self._connect, worker_id, queues))
            keeper = threading.Thread(target=monitor.keep, args=[self._stopping], daemon=True)
            keeper.start()
            stack.callback(keeper.join, _LONGEST_GOODBYE_SECONDS)
            stack.callback(self._stopping.set)
            logger.info("Worker %s is ready, with: %s.", worker_id, ", ".join(devices))
            yield

    def _open_lane(self, stack: ExitStack, lane: str, gpu: str | None = None) -> None:
        warm = self._settings.preload_training and lane != queue.IMPORT_LANE
        module = self._launchers["cpu"].module
        launcher = stack.enter_context(closing(Launcher(module, gpu, warm=warm)))
        launcher.get_ready()
        self._launchers[lane] = launcher

    def _connect(self, worker_id: str, queues: list[str]) -> None:
        DBOS.destroy(destroy_registry=True)  # what a launch that failed has left
        DBOS(
            config=DBOSConfig(
                name=queue.APPLICATION,
                application_version=queue.APPLICATION_VERSION,
                executor_id=worker_id,
                system_database_url=self._database.queue_url,
                serializer=DBOSPortableJSONSerializer(),
                run_migrations=False,
                use_listen_notify=False,  # nothing is sent, and PgBouncer could not pass it on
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

        DBOS.listen_queues(queues)
        DBOS.launch()

    def _attempt(self, job_id: str, lane: str) -> None:
        with self._busy[lane]:
            has_ended = self._see_through(job_id, self._launchers[lane])
            if not self._stopping.is_set():
                self._launchers[lane].get_ready()
        if self._stopping.is_set():
            # Ending sooner would free the slot, and DBOS would claim the next job.
            self._disconnected.wait()
            raise _LeftPending
        if not has_ended:  # another worker has taken it over
            raise _LeftPending

    def _see_through(self, job_id: str, launcher: Launcher) -> bool:
        """Whether the job has ended. An attempt that lost the database is made again."""
        attempt: Attempt | None = None
        while not self._stopping.is_set():
            try:
                if attempt and not attempt.is_current():
                    with self._database.read() as session:
                        return not service.is_unfinished(session, job_id)
                if not (attempt := begin_attempt(self._settings, self._database, job_id)):
                    return True
                supervise(attempt, launcher, self._stopping)
            except DATABASE_ERRORS as error:
                about = {"run_id": job_id}
                logger.warning(
                    "Job %s waits for the database: %s", job_id, cause_of(error), extra=about
                )
                self._stopping.wait(RETRY_EVERY_SECONDS)
        return False

    def _disconnect(self) -> None:
        self._stopping.set()
        for busy in self._busy.values():
            with busy:  # free once the child is gone and its job is put back
                pass
        try:
            DBOS.destroy()
        finally:
            self._disconnected.set()
