"""Runs outlive the processes that were training them."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select, update

from casetrace.jobs.attempt import MOST_CRASHES
from casetrace.jobs.tables import Job
from tests.reports import reports
from tests.service import eventually, has_ended, problem


def the_job(site):
    with site.database().read() as session:
        return session.execute(select(Job.status, Job.attempt, Job.crashes)).one()


def test_a_run_starts_again_after_a_clean_stop_and_after_a_kill(site):
    server = site.serve()
    run = server.api.start_run(server.api.new_corpus(reports()))
    child = server.hold(run)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.api.read, run, wait=600)
        server.api.read(run, wait=1)  # time for the other request to arrive
        assert server.stop() == 0
    assert waiting.result()["status"] == "running"
    assert has_ended(child)
    assert the_job(site) == ("queued", 1, 0)

    server = site.start(["serve", "--port", "0"], site.environment())
    child = server.hold(run)
    server.kill()
    child.resume()
    eventually(lambda: has_ended(child))
    assert the_job(site) == ("running", 2, 0)  # so the orphan quit, and did not finish the run

    api = site.serve().api
    assert api.finish(run)["active"]
    assert the_job(site) == ("succeeded", 3, 1)
    assert len(api.read_all(f"{run}/assignments")) == 15
    assert [folder.name for folder in site.files_of(run).iterdir()] == ["3"]


def test_a_worker_takes_over_from_a_dead_one_until_too_many_have_died(site):
    api = site.serve("--no-worker").api
    run = api.start_run(api.new_corpus(reports()))
    first = site.start(["worker"], site.environment(worker_timeout_seconds=5))
    child = first.hold(run)
    with site.database().write() as session:
        session.execute(update(Job).values(crashes=MOST_CRASHES - 1))
    second = site.work(worker_timeout_seconds=5)
    first.kill()
    child.kill()

    assert api.finish(run, "failed")["error"]["code"] == "worker_lost"
    assert the_job(site) == ("failed", 1, MOST_CRASHES)
    api.train(api.new_corpus(reports()))
    assert second.stop() == 0
    assert api.get("/readyz").status_code == 503


def test_a_run_and_a_stop_both_get_through_a_database_outage(site, outage):
    server = site.serve()
    corpus = server.api.new_corpus(reports())
    run = server.api.start_run(corpus)
    child = server.hold(run)
    with outage():
        child.resume()
        server.wait_for_log("waits for the database")
        problem(server.api.get(run), 503, "database_unavailable")
    server.api.finish(run)
    assert the_job(site) == ("succeeded", 2, 1)

    child = server.hold(server.api.start_run(corpus))
    with outage():
        assert server.stop() == 0
    assert has_ended(child)
