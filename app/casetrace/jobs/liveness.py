"""Which workers are alive, and rescuing the jobs of those that are not. DBOS does neither."""

import itertools
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from dbos import DBOS
from filelock import FileLock, Timeout
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.outages import DATABASE_ERRORS, cause_of
from casetrace.db.tables import UtcDateTime
from casetrace.jobs import folders, service
from casetrace.jobs.tables import UNFINISHED, Heartbeat, Job

_SIGNED_OFF = datetime.fromtimestamp(0, UTC)
_BEATS_PER_TIMEOUT = 6
_ENDED_WORKFLOWS = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

logger = logging.getLogger(__name__)


def record_beat(session: Session, worker_id: str, devices: list[str]) -> None:
    session.merge(Heartbeat(worker_id=worker_id, devices=devices, beat_at=_clock(session)))


def mark_dead(session: Session, worker_id: str) -> None:
    session.execute(update(Heartbeat).filter_by(worker_id=worker_id).values(beat_at=_SIGNED_OFF))


def live_devices(session: Session, settings: Settings) -> set[str]:
    """Empty when no worker is alive."""
    live = select(Heartbeat.devices).where(Heartbeat.beat_at >= _cutoff(session, settings))
    return {device for devices in session.scalars(live) for device in devices}


def _live_workers(session: Session, settings: Settings) -> set[str]:
    live = select(Heartbeat.worker_id).where(Heartbeat.beat_at >= _cutoff(session, settings))
    return set(session.scalars(live))


def _signed_off_workers(session: Session) -> set[str]:
    return set(session.scalars(select(Heartbeat.worker_id).filter_by(beat_at=_SIGNED_OFF)))


def _forget_silent(session: Session, settings: Settings) -> None:
    """One that is alive after all is back with its next beat."""
    session.execute(delete(Heartbeat).where(Heartbeat.beat_at < _cutoff(session, settings)))


def _cutoff(session: Session, settings: Settings) -> datetime:
    return _clock(session) - timedelta(seconds=settings.worker_timeout_seconds)


def _clock(session: Session) -> datetime:
    """The database's time, since the clocks of two hosts may differ."""
    return session.execute(select(func.current_timestamp(type_=UtcDateTime))).scalar_one()


class HeartbeatMonitor:
    """Sends a worker's heartbeats, and looks for the jobs of workers that have died."""

    def __init__(
        self, settings: Settings, database: Database, worker_id: str, devices: list[str]
    ) -> None:
        self._settings, self._database = settings, database
        self._worker_id, self._devices = worker_id, devices
        self._timeout = settings.worker_timeout_seconds
        self._last_beat = self._steady_since = time.monotonic()

    def keep(self, stopping: threading.Event) -> None:
        while not stopping.wait(self._timeout / _BEATS_PER_TIMEOUT):
            try:
                self.beat()
                _requeue_jobs(self.find_dead)
                _fail_abandoned_jobs(self._settings, self._database)
            except DATABASE_ERRORS as error:
                logger.warning("The heartbeat waits for the database: %s", cause_of(error))
            except Exception:
                logger.exception("The worker's heartbeat failed. It will try again.")

    def beat(self) -> None:
        with self._database.write() as session:
            record_beat(session, self._worker_id, self._devices)
            if self._could_hear_others():
                _forget_silent(session, self._settings)
        if self._has_skipped_beats():
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()

    def find_dead(self, worker_ids: set[str]) -> set[str]:
        with self._database.read() as session:
            silent = worker_ids - _live_workers(session, self._settings)
            signed_off = worker_ids & _signed_off_workers(session)
        return silent if self._could_hear_others() else signed_off

    def sign_off(self) -> None:
        """Let another worker take over now, not after the timeout."""
        with suppress(*DATABASE_ERRORS), self._database.write() as session:
            mark_dead(session, self._worker_id)

    def _could_hear_others(self) -> bool:
        """A database that was locked or away has silenced everyone, which proves no death."""
        is_settled = time.monotonic() - self._steady_since >= self._timeout
        return is_settled and not self._has_skipped_beats()

    def _has_skipped_beats(self) -> bool:
        return time.monotonic() - self._last_beat > self._timeout / 2


def _requeue_jobs(find_dead: Callable[[set[str]], set[str]]) -> None:
    """Of the dead among the workers that have one. If this fails, the next call finds them."""
    taken = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
    for worker_id in find_dead({job.executor_id for job in taken if job.executor_id}):
        logger.warning("Worker %s is gone. Its jobs go back to the queue.", worker_id)
        DBOS.recover_workflows([worker_id])


def _fail_abandoned_jobs(settings: Settings, database: Database) -> None:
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


@contextmanager
def claim_first(settings: Settings, names: Iterable[str]) -> Iterator[str | None]:
    """The first of the names that is free, if any."""
    folder = settings.data_dir / "workers"
    folder.mkdir(exist_ok=True)
    for name in names:
        try:
            held = FileLock(folder / f"{name}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield name
        return
    yield None


@contextmanager
def claim_worker_id(settings: Settings) -> Iterator[str]:
    """The host's name and the lowest number that no living worker on it holds.

    At launch DBOS restarts the unfinished jobs of its id. The lock proves that their owner is
    dead, so a worker that comes back resumes at once, and never takes a job from a living one.
    """
    ids = (f"{socket.gethostname()}-{number}" for number in itertools.count(1))
    with claim_first(settings, ids) as worker_id:
        assert worker_id is not None  # the numbers never run out
        yield worker_id
