"""A worker's heartbeat, and its lookout for the jobs of workers that have died."""

import logging
import threading
import time
from contextlib import suppress

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.outages import DATABASE_ERRORS, cause_of
from casetrace.jobs import heartbeats, recovery

_BEATS_PER_TIMEOUT = 6

logger = logging.getLogger(__name__)


class Watch:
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
                recovery.requeue_jobs(self.find_dead)
                recovery.fail_abandoned_jobs(self._settings, self._database)
            except DATABASE_ERRORS as error:
                logger.warning("The heartbeat waits for the database: %s", cause_of(error))
            except Exception:
                logger.exception("The worker's heartbeat failed. It will try again.")

    def beat(self) -> None:
        with self._database.write() as session:
            heartbeats.beat(session, self._worker_id, self._devices)
            if self._could_hear_others():
                heartbeats.forget_silent(session, self._settings)
        if self._has_skipped_beats():
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()

    def find_dead(self, worker_ids: set[str]) -> set[str]:
        with self._database.read() as session:
            silent = worker_ids - heartbeats.live_workers(session, self._settings)
            signed_off = worker_ids & heartbeats.signed_off_workers(session)
        return silent if self._could_hear_others() else signed_off

    def sign_off(self) -> None:
        """Let another worker take over now, not after the timeout."""
        with suppress(*DATABASE_ERRORS), self._database.write() as session:
            heartbeats.mark_dead(session, self._worker_id)

    def _could_hear_others(self) -> bool:
        """A database that was locked or away has silenced everyone, which proves no death."""
        is_settled = time.monotonic() - self._steady_since >= self._timeout
        return is_settled and not self._has_skipped_beats()

    def _has_skipped_beats(self) -> bool:
        return time.monotonic() - self._last_beat > self._timeout / 2
