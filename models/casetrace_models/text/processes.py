"""Spreads the reading of texts over processes. Threads would not help: jieba holds the GIL.

`multiprocessing` runs the caller's script again in each process, and its workers outlive a parent
that is killed, as loky 3.7's did when tried. These import only the library, and end when their
pipe closes.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from threading import Thread
from typing import IO, Any, TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")

logger = logging.getLogger(__name__)

# Holds a whole task or result, as a thread waits its turn for the GIL after every read and write.
_BUFFER_SIZE = 2**20
# The package's __init__ is not run, as importing every method would double a helper's start.
_HELPER_SCRIPT = f"""
import importlib.util as util, sys
sys.modules["casetrace_models"] = util.module_from_spec(util.find_spec("casetrace_models"))
from {__name__} import _serve
_serve()
"""


def map_in_processes(
    function: Callable[[T], R], tasks: Sequence[T], n_processes: int
) -> Generator[R, None, None]:
    """`map(function, tasks)`, in this process and some helpers, which end when it is closed.

    This one never waits for a helper, so one that is slow to start, or fails, costs nothing.
    """
    waiting = deque(enumerate(tasks))
    results: dict[int, R] = {}
    with ExitStack() as stack:
        try:
            for _ in range(n_processes - 1 if sys.executable else 0):
                stack.enter_context(closing(_Helper(function, waiting, results)))
        except OSError as error:
            logger.warning("Reading goes on without a process that did not start: %r", error)
        for wanted in range(len(tasks)):
            while wanted not in results:
                at, task = _take(waiting) or (wanted, tasks[wanted])
                results[at] = function(task)
            yield results.pop(wanted)


def _take(waiting: deque[T]) -> T | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


class _Helper:
    """A process, and a thread that hands it the waiting tasks one at a time."""

    def __init__(
        self, function: Callable[[T], R], waiting: deque[tuple[int, T]], results: dict[int, R]
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _HELPER_SCRIPT],
            bufsize=_BUFFER_SIZE,
            pipesize=_BUFFER_SIZE,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A task that fails there is tried again here, which raises the real error.
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._is_closed = False
        self._thread = Thread(target=self._feed, args=(function, waiting, results), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed = True
        self._process.kill()
        self._process.wait()
        self._thread.join()
        self._answers.close()
        with suppress(OSError):  # closing flushes what a failed write left behind
            self._requests.close()

    def _feed(
        self, function: Callable[[T], R], waiting: deque[tuple[int, T]], results: dict[int, R]
    ) -> None:
        taken = None
        try:
            self._ask(function)
            while taken := _take(waiting):
                results[taken[0]] = self._ask(taken[1])
        except (OSError, EOFError, pickle.PickleError) as error:
            if taken:
                waiting.appendleft(taken)
            if not self._is_closed:
                logger.warning("Reading goes on without a process that failed: %r", error)

    def _ask(self, message: object) -> Any:
        _write(message, self._requests)
        return pickle.load(self._answers)


def _serve() -> None:
    with suppress(EOFError):
        function = pickle.load(sys.stdin.buffer)
        _write("ready", sys.stdout.buffer)
        while True:
            _write(function(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _write(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
