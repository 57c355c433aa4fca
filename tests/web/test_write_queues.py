"""Writers that wait for one corpus's lock, and everyone else meanwhile."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from casetrace.core.errors import Unavailable
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.web.write_queues import WriteQueues
from tests.support.incidents import Desk, ids, report
from tests.support.service import eventually, name_in, problem

WRITERS = 60  # more than the server has threads or connections


def write_to(desk, number):
    """By the corpus's name, by a case's id, and as the request for a job."""
    method, path, body = [
        ("POST", f"{desk.path}/documents", {"documents": [report(f"a{100 + number}")]}),
        ("PATCH", f"/v1/cases/{desk.first_case}", {"name": str(number)}),
        ("POST", f"{desk.path}/purges", {"source": "none"}),
    ][number % 3]
    return desk.api.request(method, path, json=body)


def new_desk(site, api):
    desk = Desk.with_cases(site, api, ids("a", 4), ids("b", 4))
    desk.first_case = desk.case_of("a0")
    return desk


def test_waiting_writers_hold_up_nobody_else_and_all_get_through(site):
    api = site.serve("--no-worker", lock_timeout_seconds=600).api
    desk, other = new_desk(site, api), new_desk(site, api)
    with ThreadPoolExecutor(WRITERS) as writers, site.database().write() as session:
        get_corpus(session, name_in(desk.path), lock=True)
        answers = [writers.submit(write_to, desk, number) for number in range(WRITERS)]
        eventually(lambda: f"requests_under_way {WRITERS + 1}.0" in api.get("/metrics").text)
        problem(api.get("/readyz"), 503, "no_worker")  # which only the database can tell
        assert len(desk.documents()) == 8
        assert desk.assign(report("a50"))[0]["case_id"] == desk.first_case
        if site.database_url:  # SQLite has one lock for all corpora
            assert other.post("a50") == [other.first_case]
        assert not any(answer.done() for answer in answers)
    assert {answer.result().status_code for answer in answers} == {200, 202}


def test_writers_give_up_on_a_lock_and_workers_go_on_with_other_corpora(site):
    api = site.serve("--no-worker", lock_timeout_seconds=0.5).api
    desk, other = new_desk(site, api), new_desk(site, api)
    api.patch(desk.path, json={"retention_days": 1})
    api.patch(other.path, json={"retention_days": 1})
    with ThreadPoolExecutor(WRITERS) as writers, site.database().write() as session:
        get_corpus(session, name_in(desk.path), lock=True)
        for answer in writers.map(lambda number: write_to(desk, number), range(WRITERS)):
            problem(answer, 503, "database_unavailable")
            assert answer.headers["retry-after"]
        if site.database_url:
            site.work(lock_timeout_seconds=0.5)
            eventually(lambda: not other.documents())
            waiting = text(
                "SELECT count(*) FROM pg_locks WHERE transactionid = xid(pg_current_xact_id()) "
                "AND NOT granted"
            )
            assert session.scalar(waiting) == 0
    if site.database_url:
        eventually(lambda: not desk.documents())


def test_one_failure_refuses_those_behind_it_and_a_long_queue_takes_no_more():
    async def outcomes():
        queues, is_failing = WriteQueues(Settings(max_active_requests=8)), asyncio.Event()

        async def write():
            async with queues.turn("news"):
                await is_failing.wait()
                raise OperationalError("", (), Exception())

        tasks = [asyncio.create_task(write()) for _ in range(6)]
        await asyncio.sleep(0)
        with pytest.raises(Unavailable, match="6 requests wait"):
            await write()
        is_failing.set()
        errors = await asyncio.gather(*tasks, return_exceptions=True)
        async with queues.turn("news"):  # the failure is forgotten
            return [isinstance(error, OperationalError) for error in errors]

    assert asyncio.run(outcomes()) == [True] * 2 + [False] * 4
