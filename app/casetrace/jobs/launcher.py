"""Starts the process of each job in a lane, and can have its imports made before the job comes.

A warm process that has loaded all that training needs waits for jobs. On Linux it forks a child for
each. Where a fork is unsafe, with a GPU and on macOS, it does one job itself and is then replaced.
`multiprocessing`'s fork server would run the worker's script again in each child, and can have only
one environment.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

_FORK, _ONCE = "--fork", "--once"
_LONGEST_ANSWER_SECONDS = 5  # of the warm process, after a job's end; then it is replaced


class Launcher:
    """`module` is run as `python -m`, and must call `receive_job`. It does one job at a time."""

    _process: subprocess.Popen[bytes]
    _line: Connection | None = None  # to that process, which has it as its standard input
    pid: int
    """The job's process, which leads a group. Until that has been forked, the warm one."""

    def __init__(self, module: str, gpu: str | None = None, *, warm: bool = False) -> None:
        self.gpu, self.module, self._is_warm = gpu, module, warm
        self._exit_code: int | None = None

    def get_ready(self) -> None:
        """Start the warm process, unless it is there."""
        if self._is_warm and (self._line is None or self._process.poll() is not None):
            self._start(_FORK if sys.platform == "linux" and self.gpu is None else _ONCE)

    def launch(self, job_id: str, attempt_number: int) -> None:
        self.get_ready()
        if self._line is None:
            self._start(job_id, str(attempt_number))
        else:
            with suppress(OSError):  # if it has died just now, `wait` says so
                self._line.send((job_id, attempt_number))
        self.pid, self._exit_code = self._process.pid, None

    def wait(self, seconds: float | None) -> int | None:
        """The job's exit code, or None if it goes on."""
        while self._exit_code is None and self._line and self._line.poll(seconds):
            try:
                self.pid, self._exit_code = self._line.recv()
            except (EOFError, OSError):
                self._exit_code = self._process.wait()
        if self._exit_code is None:  # the forks of a process that was killed keep its line open
            self._exit_code = self._process.poll()
        return self._exit_code

    def end_job(self) -> int | None:
        """With all that it started. Returns its exit code."""
        if self.pid != self._process.pid:
            _kill_group(self.pid)
            if (exit_code := self.wait(_LONGEST_ANSWER_SECONDS)) is not None:
                return exit_code
        self.close()
        return self._process.returncode

    def close(self) -> None:
        if self._line is not None:
            _kill_group(self._process.pid)
            self._line.close()
            self._line = None
            self._process.wait()

    def _start(self, *arguments: str) -> None:
        self.close()
        ours, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", self.module, *arguments],
                stdin=theirs.fileno(),
                # Other jobs have the other GPUs.
                env=os.environ | {"CUDA_VISIBLE_DEVICES": self.gpu or ""},
                # Not a session, which Linux gives an equal share whatever its niceness.
                process_group=0,
            )
        self._line = ours


def is_started_ahead() -> bool:
    return sys.argv[1] in (_FORK, _ONCE)


def receive_job() -> tuple[str, int]:
    """Returns a job's id and an attempt's number, in the process that is to do that job.

    From then on, standard input has nothing to read until the worker is gone.
    """
    if not is_started_ahead():
        return sys.argv[1], int(sys.argv[2])
    with suppress(EOFError, ConnectionError), Connection(os.dup(sys.stdin.fileno())) as worker:
        while True:
            job: tuple[str, int] = worker.recv()
            if sys.argv[1] == _ONCE:
                return job
            if not (pid := os.fork()):
                os.setpgid(0, 0)
                worker.send((os.getpid(), None))
                return job
            worker.send((pid, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
    sys.exit()  # the worker is gone


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
