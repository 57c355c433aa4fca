"""The process in which one attempt runs, so that whatever it does costs one job and no more."""

import logging
import os
import re
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from casetrace.database import Database
from casetrace.errors import CasetraceError
from casetrace.jobs.attempt import Attempt, Superseded
from casetrace.jobs.tables import Job
from casetrace.settings import Settings
from casetrace.times import now

Task = Callable[[Attempt], None]
"""Does one kind of job, and calls `succeed` in the transaction that stores the result."""

_REPORT_EVERY_SECONDS = 0.5
_SHARE_OF_FITTING = 0.98  # the rest is saving

logger = logging.getLogger(__name__)


def perform(tasks: Mapping[str, Task], job_id: str, attempt_number: int) -> None:
    # A service manager signals all processes at once. The worker must put the job back first.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_worker, daemon=True).start()
    settings = Settings()
    attempt = Attempt(settings, Database(settings), job_id, attempt_number)
    try:
        with attempt.database.read() as session:
            kind = session.scalar(select(Job.kind).filter_by(id=job_id))
        if kind is not None:
            tasks[kind](attempt)
    except Superseded:
        pass
    except OperationalError as error:
        logger.warning("Job %s lost the database: %s", job_id, error.orig)
        sys.exit(os.EX_TEMPFAIL)
    except CasetraceError as error:
        attempt.fail(error.code, error.detail, peak_memory_bytes=_peak_memory_bytes())
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        cause = repr(error)[:300]
        detail = f"The work stopped on {cause}. See the worker's log."
        attempt.fail("internal_error", detail, peak_memory_bytes=_peak_memory_bytes())


def succeed(attempt: Attempt, session: Session) -> None:
    attempt.update(
        session,
        status="succeeded",
        stage="done",
        fraction=1.0,
        finished_at=now(),
        peak_memory_bytes=_peak_memory_bytes(),
    )


class ProgressWriter:
    """Stores each new stage at once, and progress within a stage now and then."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._stage = ""
        self._due = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if stage == self._stage and time.monotonic() < self._due:
            return
        # A database that is away for a moment is no reason to lose the work so far.
        with suppress(OperationalError), self._attempt.database.write() as session:
            self._attempt.update(
                session, stage=stage, fraction=fraction, peak_memory_bytes=_peak_memory_bytes()
            )
        self._stage, self._due = stage, time.monotonic() + _REPORT_EVERY_SECONDS

    def fitting(self, stage: str, fraction: float) -> None:
        self(stage, fraction * _SHARE_OF_FITTING)

    def saving(self) -> None:
        self("saving", _SHARE_OF_FITTING)


def _exit_with_worker() -> None:
    """Standard input is a pipe from the worker, so it ends even if the worker is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _peak_memory_bytes() -> int:
    if sys.platform == "linux":
        # Here getrusage would start from the peak of the process that spawned this one.
        return int(re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
