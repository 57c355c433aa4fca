"""kill -9 loses nothing that was acknowledged, and shows nothing that is half done."""

import itertools
import os
import re
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import update

from casetrace.jobs.tables import Job
from tests.support.incidents import Desk, ids
from tests.support.service import PATIENCE_SECONDS, eventually, has_ended, problem

# A kill costs two process starts, so CI takes one stage before the model is saved and one after.
STAGES = ["neighbors", "done"]
if os.environ.get("CASETRACE_TEST_EVERY_STAGE"):
    STAGES = ["loading", "text", "neighbors", "communities", "merging", "summaries"]
    STAGES += ["saving", "activating", "done"]


def kill_a_worker_at(site, stage):
    """Returns once the worker and its child are both gone."""
    environment = site.environment() | {"KILL_AT_STAGE": stage}
    paths = [str(Path(__file__).parents[2]), environment.get("PYTHONPATH", "")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    worker = site.start(["-m", "tests.jobs.doomed_worker"], environment, program=sys.executable)
    assert worker.popen.wait(PATIENCE_SECONDS) == -signal.SIGKILL, worker.log.read_text()
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int(re.search(r"Child (\d+) kills", worker.log.read_text())[1]))
        eventually(lambda: has_ended(child))


def test_a_run_whose_workers_are_killed_shows_nothing_until_it_is_whole(site):
    api = site.serve("--no-worker").api
    desk = Desk(site, api, ids("a", 6) + ids("b", 5))
    run = api.start_run(desk.path)
    for stage in STAGES:
        kill_a_worker_at(site, stage)
        body = api.read(run)
        shown = "activating" if stage == "done" else stage
        assert (body["status"], body["progress"]["stage"]) == ("running", shown)
        problem(api.get(f"{run}/clusters"), 409, "run_not_succeeded")
        assert api.read(desk.path)["active_run_id"] is None
        assert (desk.changes(), set(desk.homes().values())) == ([], {None})
        with site.database().write() as session:  # or the third kill would fail the run
            session.execute(update(Job).values(crashes=0))

    site.work()
    assert api.finish(run)["active"]
    assert site.job_state(run) == ("succeeded", len(STAGES) + 1, 1)
    assert sorted(Counter(desk.check().values()).values()) == [5, 6]
    assert [folder.name for folder in site.files_of(run).iterdir()] == [str(len(STAGES) + 1)]


def test_killing_the_api_among_posts_keeps_each_acknowledged_one_and_no_part_of_another(
    shared_site, desk
):
    doomed, acknowledged = shared_site.serve("--no-worker"), []
    doomed_desk = Desk(shared_site, doomed.api)
    doomed_desk.path, batches = desk.path, itertools.count(1)

    def batch(number):
        return ids("a", number * 100, number * 100 + 20)

    def post_until_killed():
        with suppress(httpx.TransportError):
            for number in batches:
                doomed_desk.post(*batch(number))
                acknowledged.append(number)

    with ThreadPoolExecutor() as pool:
        posters = [pool.submit(post_until_killed) for _ in range(3)]  # so one is always writing
        eventually(lambda: len(acknowledged) >= 3 or any(each.done() for each in posters))
        doomed.kill()
    assert [poster.exception() for poster in posters] == [None] * 3

    desk.post("b9")  # no lock has outlived the process
    stored = desk.check()
    for number in range(1, next(batches)):
        found = len(stored.keys() & batch(number))
        assert found == 20 or (found == 0 and number not in acknowledged)
    assert desk.api.read(desk.path)["document_count"] == len(stored)
