"""Runs outlive the processes that were training them."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import update

from casetrace.jobs.attempt import MOST_CRASHES
from casetrace.jobs.tables import Job
from tests.support.reports import reports
from tests.support.service import eventually, has_ended, name_in, problem


def test_a_run_starts_again_after_a_clean_stop(site):
    server = site.serve()
    run = server.api.start_run(server.api.new_corpus(reports()))
    child = server.hold(run)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.api.read, run, wait=600)
        server.api.read(run, wait=1)  # time for the other request to arrive
        assert server.stop() == 0
    assert waiting.result()["status"] == "running"
    assert has_ended(child)
    assert site.job_state(run) == ("queued", 1, 0)

    api = site.serve().api
    assert api.finish(run)["active"]
    assert site.job_state(run) == ("succeeded", 2, 0)
    assert len(api.read_all(f"{run}/assignments")) == 15
    assert [folder.name for folder in site.files_of(run).iterdir()] == ["2"]


def test_workers_start_together_share_the_queue_and_take_over_until_too_many_have_died(site):
    environment = site.environment(worker_timeout_seconds=5)
    workers = [site.start(["worker"], environment) for _ in range(2)]
    api = site.serve("--no-worker", worker_timeout_seconds=5).api
    corpus = api.new_corpus(reports())

    def start_and_hold():
        run = api.start_run(corpus)
        worker = eventually(lambda: next((w for w in workers if w.find_child(run)), None))
        return run, worker, worker.hold(run)

    (run, first, child), (other_run, second, other_child) = start_and_hold(), start_and_hold()
    assert first is not second
    with site.database().write() as session:
        session.execute(update(Job).filter_by(id=name_in(run)).values(crashes=MOST_CRASHES - 1))
    first.kill()
    child.kill()
    other_child.resume()

    api.finish(other_run)
    assert api.finish(run, "failed")["error"]["code"] == "worker_lost"
    assert site.job_state(run) == ("failed", 1, MOST_CRASHES)
    assert second.stop() == 0
    assert api.get("/readyz").status_code == 503


def test_a_run_and_a_stop_both_get_through_a_restart_of_postgresql(site_and_outage):
    site, outage = site_and_outage
    server = site.serve()
    corpus = server.api.new_corpus(reports())
    run = server.api.start_run(corpus)
    child = site.hold_while_fitting(server, run)
    with outage():
        child.resume()
        # The heartbeat and upkeep log a wait too. Once the server is up, only a child says this.
        server.wait_for_log("This process waits for the database")
        problem(server.api.get(run), 503, "database_unavailable")
    assert server.api.finish(run)["active"]
    assert site.job_state(run) == ("succeeded", 1, 0)  # so nothing was trained twice
    assert server.api.clusters_by_id(run).keys() == {each["id"] for each in reports()}

    child = server.hold(server.api.start_run(corpus))
    with outage():
        assert server.stop() == 0
    assert has_ended(child)
