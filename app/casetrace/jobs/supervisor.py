"""Starts the child process of an attempt, and ends it when the job no longer wants it."""

import logging
import os
import signal
import subprocess
import sys
import threading

from sqlalchemy.exc import OperationalError

from casetrace.jobs.attempt import Attempt

_CHECK_EVERY_SECONDS = 0.5

logger = logging.getLogger(__name__)


def supervise(attempt: Attempt, child_module: str, lane: str, stopping: threading.Event) -> None:
    """Return once the child is gone. If the worker is `stopping`, the job is left queued."""
    logger.info("Job %s: attempt %d starts on %s.", attempt.job_id, attempt.number, lane)
    # A worker with a GPU has other jobs going too, which must leave the GPU alone.
    hidden_gpus = {} if lane == "cuda" else {"CUDA_VISIBLE_DEVICES": ""}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", child_module, attempt.job_id, str(attempt.number)],
        stdin=subprocess.PIPE,
        env=os.environ | hidden_gpus,
        start_new_session=True,
    ) as child:
        while child.poll() is None:
            if stopping.wait(_CHECK_EVERY_SECONDS) or not _is_wanted(attempt):
                # There is nothing for it to tidy up: an open transaction rolls back.
                os.killpg(child.pid, signal.SIGKILL)
                break
    # Neither call changes a job that has ended.
    if stopping.is_set():
        attempt.put_back()
    elif child.returncode != os.EX_TEMPFAIL:  # it lost the database; the worker tries again
        attempt.fail("crashed", _describe_crash(child.returncode))
    attempt.remove_unused_files()
    logger.info("Job %s: attempt %d has ended.", attempt.job_id, attempt.number)


def _is_wanted(attempt: Attempt) -> bool:
    try:
        return attempt.is_current()
    except OperationalError:  # the database may be back before the child needs it
        return True


def _describe_crash(exit_code: int) -> str:
    if exit_code == -signal.SIGKILL:
        return (
            "The job's process was killed, most likely for lack of memory. "
            "Give the worker more memory, or the job less data."
        )
    return f"The job's process ended with code {exit_code}. See the worker's log."
