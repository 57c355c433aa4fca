"""Helper processes give the same results, and never outlive their use or their parent."""

import math
import operator
import os
import subprocess
import sys
from itertools import islice

import psutil
import pytest

from casetrace_models.text.processes import map_in_processes

# No `__main__` guard: a helper that ran the script again would print a second line.
UNGUARDED_SCRIPT = """
import operator, os, sys
from casetrace_models.text.processes import map_in_processes

results = map_in_processes(operator.call, [os.getpid] * 8, 2)
print(next(results), next(results), flush=True)
sys.stdin.read()
"""


def test_results_keep_their_order_though_they_overfill_a_pipe():
    tasks = [letter * 200_000 for letter in "abcde"]
    assert list(map_in_processes(str.upper, tasks, 2)) == [task.upper() for task in tasks]


def test_one_process_means_this_one():
    assert list(map_in_processes(operator.call, [os.getpid], 1)) == [os.getpid()]


def test_closing_early_ends_the_helpers():
    results = map_in_processes(operator.call, [os.getpid] * 8, 2)
    helpers = set(islice(results, 2))
    results.close()
    assert len(helpers - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, helpers))


def test_the_work_of_a_killed_helper_is_done_here():
    results = map_in_processes(operator.call, [os.getpid] * 8, 2)
    psutil.Process(next(results)).kill()
    rest = list(results)
    assert len(rest) == 7
    assert rest[-1] == os.getpid()


def test_a_failing_task_raises_its_own_error():
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        list(map_in_processes(math.sqrt, [4, -1], 2))


def test_the_work_is_done_here_if_no_helper_can_start(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert list(map_in_processes(abs, [-1, -2], 2)) == [1, 2]
    assert "one process" in caplog.text


def test_a_killed_script_without_a_main_guard_leaves_no_orphans(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        helpers = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        assert [helper.ppid() for helper in helpers] == [parent.pid] * 2
        parent.kill()
    for _ in range(300):
        if not any(map(_is_working, helpers)):
            break
        psutil.wait_procs(helpers, timeout=0.1)
    assert not any(map(_is_working, helpers))


def _is_working(process):
    """A container's first process may never reap the dead."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
