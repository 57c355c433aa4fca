"""Spreads the reading of texts over processes. Threads would not help: jieba holds the GIL.

`multiprocessing` runs the caller's script again in each process, and its pools and joblib's outlive
a parent that is killed. These processes import only the library, and end when their pipe closes.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import IO, Any, TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")

logger = logging.getLogger(__name__)


def map_in_processes(
    function: Callable[[T], R], tasks: Sequence[T], n_processes: int
) -> Generator[R, None, None]:
    """`map(function, tasks)`. Close the generator, and the processes end at once.

    With fewer than two processes, or from the moment that one fails, the work is done here.
    """
    done = 0
    if n_processes > 1 and sys.executable:
        try:
            with ExitStack() as stack:
                helpers = [stack.enter_context(closing(_Helper())) for _ in tasks[:n_processes]]
                for helper, task in zip(helpers, tasks, strict=False):
                    helper.send(function)
                    helper.send(task)
                while done < len(tasks):
                    helper = helpers[done % len(helpers)]
                    result = helper.receive()
                    # One task at a time, so that the two never wait on each other's full pipe.
                    if done + len(helpers) < len(tasks):
                        helper.send(tasks[done + len(helpers)])
                    done += 1
                    yield result
        except (OSError, EOFError, pickle.PickleError) as error:
            logger.warning("Reading goes on in one process, as another failed: %r", error)
    yield from map(function, tasks[done:])


class _Helper:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A task that fails there is tried again here, which raises the real error.
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def send(self, message: object) -> None:
        _write(message, self._requests)

    def receive(self) -> Any:
        return pickle.load(self._answers)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):  # closing flushes what a failed write left behind
            self._requests.close()


def _serve() -> None:
    with suppress(EOFError):
        function = pickle.load(sys.stdin.buffer)
        while True:
            _write(function(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


def _write(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
