"""Names that one living worker at a time can hold. The system frees those of a dead one."""

import itertools
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from casetrace.core.settings import Settings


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
