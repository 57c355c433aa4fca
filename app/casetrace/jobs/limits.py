"""The memory and the time that one attempt may take."""

from contextlib import suppress

import psutil

from casetrace.core.errors import LimitExceeded
from casetrace.core.settings import Settings


def exceeded_limit(settings: Settings, pid: int, seconds: float) -> LimitExceeded | None:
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
