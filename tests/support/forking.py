"""Starts `casetrace serve` and `casetrace worker` without their imports, which are most of a start.

Each is forked from a process that has imported what those commands do, and has done nothing else.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["casetrace.cli.processes"])


class ForkedCommand(_CONTEXT.Process):
    """It has as much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, environment, log):
        super().__init__()
        self.arguments, self.environment, self.log = arguments, environment, log
        log.touch()
        self.start()

    def run(self):
        from casetrace.cli import app

        os.environ.clear()
        os.environ.update(self.environment)
        with self.log.open("w") as output:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(output.fileno(), stream.fileno())
        try:
            app(self.arguments, prog_name="casetrace")
        finally:
            atexit._run_exitfuncs()  # which multiprocessing leaves out

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        if self.exitcode is None:
            raise subprocess.TimeoutExpired(self.arguments, timeout)
        return self.exitcode
