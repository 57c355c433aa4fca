"""The warm process, which has loaded torch before a job comes. Other tests do without it."""

import os
import signal
import socket
import sys
from contextlib import closing, contextmanager

import psutil
import pytest

from casetrace.jobs.launcher import Launcher
from tests.support.reports import reports
from tests.support.service import COMMAND, PATIENCE_SECONDS, eventually, has_ended

# Notes what it was given, and ends with the attempt's number.
NOTING_JOB = """
import os, pathlib, sys
from casetrace.jobs.launcher import receive_job
job_id, number = receive_job()
pathlib.Path(job_id).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
sys.exit(number)
"""


def test_a_server_that_cannot_start_leaves_no_warm_process(sqlite_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ["serve", "--port", str(taken.getsockname()[1])]
        environment = sqlite_site.environment(preload_training=True)
        server = sqlite_site.start(arguments, environment, program=COMMAND)
        [warm] = eventually(psutil.Process(server.popen.pid).children, pause=0.01)
        eventually(lambda: "casetrace.workflows.tasks" in warm.cmdline(), pause=0.01)
        warm.suspend()  # or it would end by itself, on finding the worker gone
        assert server.popen.wait(PATIENCE_SECONDS) == 1
    assert "Cannot listen" in server.log.read_text()
    assert not warm.is_running()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
def test_runs_are_forked_from_one_process_which_outlasts_them_but_not_the_worker(sqlite_site):
    server = sqlite_site.serve(preload_training=True)
    api, worker = server.api, psutil.Process(server.popen.pid)
    corpus = api.new_corpus(reports())
    [first] = worker.children()
    first.kill()
    eventually(lambda: has_ended(first))
    api.train(corpus, method="fusion")
    [warm] = worker.children()
    assert any("libtorch" in each.path for each in warm.memory_maps())

    @contextmanager
    def holding_the_lock():
        """So the child can neither finish nor be frozen in the middle of a write."""
        with sqlite_site.database().write() as session:
            session.connection()  # which begins the transaction
            yield

    def start_and_hold():
        eventually(lambda: not warm.children())
        warm.suspend()
        run = api.start_run(corpus)
        eventually(lambda: api.read(run)["status"] == "running")
        with holding_the_lock():
            warm.resume()
            [child] = eventually(warm.children)
            eventually(lambda: child.num_threads() > 1)  # it has told the worker of itself
            child.suspend()
            eventually(lambda: child.status() == psutil.STATUS_STOPPED)
        return run, child

    run, child = start_and_hold()
    child.kill()
    assert "memory" in api.finish(run, "failed")["error"]["detail"]

    run, child = start_and_hold()
    api.post(f"{run}/cancel")
    eventually(lambda: has_ended(child))

    run, child = start_and_hold()
    assert worker.children() == [warm]
    with holding_the_lock():
        server.kill()
        child.resume()
        eventually(lambda: has_ended(child) and has_ended(warm))


@pytest.fixture
def noting_job(tmp_path, monkeypatch):
    (tmp_path / "noting.py").write_text(NOTING_JOB)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
def test_a_waiting_process_that_stops_answering_is_replaced(noting_job, tmp_path, monkeypatch):
    monkeypatch.setattr("casetrace.jobs.launcher._LONGEST_ANSWER_SECONDS", 0.1)
    os.mkfifo(tmp_path / "unread")  # which the job waits to write to
    with closing(Launcher("noting", warm=True)) as launcher:
        launcher.launch(str(tmp_path / "unread"), 1)
        warm = psutil.Process(launcher.pid)
        eventually(lambda: launcher.wait(0.1) is None and launcher.pid != warm.pid)
        warm.suspend()
        eventually(lambda: warm.status() == psutil.STATUS_STOPPED)
        assert launcher.end_job() == -signal.SIGKILL
        assert has_ended(warm)
        launcher.launch(str(tmp_path / "next"), 2)
        assert launcher.wait(None) == 2


def test_with_a_gpu_the_waiting_process_does_one_job_itself(noting_job, tmp_path):
    with closing(Launcher("noting", "3", warm=True)) as launcher:
        for number in (1, 2):
            before = set(psutil.Process().children())
            launcher.get_ready()
            [waiting] = set(psutil.Process().children()) - before
            launcher.launch(str(tmp_path / str(number)), number)
            assert (launcher.wait(None), launcher.end_job()) == (number, number)
            assert (launcher.pid, (tmp_path / str(number)).read_text()) == (waiting.pid, "3")
