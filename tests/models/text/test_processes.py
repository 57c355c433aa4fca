"""Helper processes give the same results, and never outlive their use or their parent."""

import math
import operator
import os
import subprocess
import sys
import time
from functools import partial
from itertools import islice

import psutil
import pytest

from casetrace_models.text.processes import map_in_processes

# No `__main__` guard: a helper that ran the script again would never take a task.
UNGUARDED_SCRIPT = """
import sys
from tests.models.text.test_processes import helper_in, process_ids

ids = process_ids()
print(helper_in(ids), flush=True)
sys.stdin.read()
"""


def slowly(function, task):
    """So that a helper has started before this process has done everything."""
    time.sleep(0.02)
    return os.getpid(), function(task)


def process_ids():
    for process_id, _ in map_in_processes(partial(slowly, abs), range(3000), 2):
        yield process_id


def helper_in(ids):
    return next(each for each in ids if each != os.getpid())


def test_results_keep_their_order_though_they_overfill_a_pipe():
    letters, helped = "abc" * 1000, 0
    tasks = [letter * 1_500_000 for letter in "abc"] * 1000
    results = map_in_processes(partial(slowly, str.upper), tasks, 2)
    for letter, (process_id, result) in zip(letters, results, strict=True):
        assert result == letter.upper() * 1_500_000
        if (helped := helped + (process_id != os.getpid())) == 5:
            break
    assert helped == 5


def test_one_process_means_this_one():
    assert list(map_in_processes(operator.call, [os.getpid], 1)) == [os.getpid()]


def test_closing_early_ends_the_helper(caplog):
    ids = process_ids()
    helper = helper_in(ids)
    ids.close()
    assert not psutil.pid_exists(helper)
    assert caplog.text == ""


def test_the_work_of_a_killed_helper_is_done_here(caplog):
    results = map_in_processes(partial(slowly, abs), range(3000), 2)
    helper, last = next(each for each in results if each[0] != os.getpid())
    psutil.Process(helper).kill()
    assert [value for _, value in islice(results, 30)] == list(range(last + 1, last + 31))
    assert "a process that failed" in caplog.text


def test_a_failing_task_raises_its_own_error():
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        list(map_in_processes(math.sqrt, [4, -1], 2))


def test_the_work_is_done_here_if_no_helper_can_start(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert list(map_in_processes(abs, [-1, -2], 2)) == [1, 2]
    assert "did not start" in caplog.text


def test_a_killed_script_without_a_main_guard_leaves_no_orphans(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, script], env=environment, **pipes) as parent:
        helper = psutil.Process(int(parent.stdout.readline()))
        assert helper.ppid() == parent.pid
        parent.kill()
    for _ in range(300):
        if not _is_working(helper):
            break
        psutil.wait_procs([helper], timeout=0.1)
    assert not _is_working(helper)


def _is_working(process):
    """A container's first process may never reap the dead."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
