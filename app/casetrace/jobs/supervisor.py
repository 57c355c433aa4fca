"""Starts the child process of an attempt, and ends it if it is not wanted or passes a limit."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from casetrace.core.errors import LimitExceeded, coded
from casetrace.core.settings import Settings
from casetrace.db.outages import DATABASE_ERRORS
from casetrace.jobs.attempt import Attempt

_CHECK_EVERY_SECONDS = 0.5

logger = logging.getLogger(__name__)


def supervise(
    attempt: Attempt, child_module: str, gpu: str | None, stopping: threading.Event
) -> None:
    """Return once the child is gone. If the worker is `stopping`, the job is left queued."""
    job_id, number, about = attempt.job_id, attempt.number, {"run_id": attempt.job_id}
    device = "the CPU" if gpu is None else f"GPU {gpu}"
    logger.info("Job %s: attempt %d starts on %s.", job_id, number, device, extra=about)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", child_module, job_id, str(number)],
        stdin=subprocess.PIPE,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": gpu or ""},  # other jobs have the other GPUs
        process_group=0,  # not a session, which Linux gives an equal share whatever its niceness
    ) as child:
        try:
            excess = _watch(attempt, child, stopping)
        finally:
            # With all that it started. There is nothing to tidy up: a transaction rolls back.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
    # None of these calls changes a job that has ended.
    if excess:
        attempt.fail(excess.code, excess.detail)
    elif stopping.is_set():
        attempt.put_back()
    elif child.returncode != os.EX_TEMPFAIL:  # it lost the database; the worker tries again
        attempt.fail("crashed", _describe_crash(child.returncode))
    attempt.remove_unused_files()
    logger.info("Job %s: attempt %d has ended.", job_id, number, extra=about)


def _watch(
    attempt: Attempt, child: subprocess.Popen[bytes], stopping: threading.Event
) -> LimitExceeded | None:
    """Until the child has ended or must end. Returns the limit that it passed, if any."""
    started = time.monotonic()
    while not stopping.wait(_CHECK_EVERY_SECONDS) and child.poll() is None and _is_wanted(attempt):
        if excess := _exceeded_limit(attempt.settings, child.pid, time.monotonic() - started):
            return excess
    return None


def _is_wanted(attempt: Attempt) -> bool:
    try:
        return attempt.is_current()
    except DATABASE_ERRORS:  # the database may be back before the child needs it
        return True


def _describe_crash(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return coded(
            "out_of_memory",
            "The job's process was killed, most likely for lack of memory. "
            "Give the worker more memory, or the job less data.",
        )
    return f"The job's process ended with code {exit_code}. See the worker's log."


def _exceeded_limit(settings: Settings, pid: int, seconds: float) -> LimitExceeded | None:
    if seconds > settings.max_job_seconds:
        what = f"The job was stopped after {seconds:,.0f} seconds"
        return LimitExceeded(what, settings.max_job_seconds, "max_job_seconds")
    # Watched from outside: CUDA reserves far more addresses than RLIMIT_AS could allow.
    if (most := settings.max_job_memory_bytes) and (used := _resident_bytes(pid)) > most:
        what = f"The job was stopped with {used:,} bytes in memory"
        return LimitExceeded(what, most, "max_job_memory_bytes")
    return None


def _resident_bytes(pid: int) -> int:
    """Of a process and of all that it has started."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total
