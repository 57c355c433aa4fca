"""Runs that are cancelled, deleted, changed under or killed, on the shared server."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.reports import ids_of, reports
from tests.support.service import eventually, problem


@pytest.fixture
def corpus(api):
    corpus = api.new_corpus(reports())
    yield corpus
    api.delete(corpus)


def test_cancel_ends_the_process_and_a_queued_run_never_starts(api, server, shared_site, corpus):
    running = api.start_run(corpus)
    child = server.hold(running)
    queued = api.start_run(corpus)
    assert api.read(running, wait=0.2)["status"] == "running"
    assert api.read(queued)["status"] == "queued"
    problem(api.get(f"{running}/clusters"), 409, "run_not_succeeded")

    for run in (queued, running, running):
        assert api.post(f"{run}/cancel").json()["status"] == "cancelled"
    eventually(lambda: not child.is_running())
    server.child_of(api.start_run(corpus))  # the worker has moved on, past the queued run

    assert api.finish(running, "cancelled")["finished_at"]
    assert api.finish(queued, "cancelled")["started_at"] is None
    assert not shared_site.files_of(running).exists()
    problem(api.post(f"{running}/activate"), 409, "run_not_succeeded")


def test_waiting_requests_hold_no_thread_or_connection(api, server, corpus):
    run = api.start_run(corpus)
    server.hold(run)
    with ThreadPoolExecutor(60) as pool:  # more than the server has of either
        waiting = [pool.submit(api.read, run, wait=600) for _ in range(60)]
        assert api.read(run, wait=1)["status"] == "running"
        assert not any(request.done() for request in waiting)
        api.post(f"{run}/cancel")
    assert {request.result()["status"] for request in waiting} == {"cancelled"}


def test_deleting_the_corpus_ends_its_run(api, server, shared_site, corpus):
    run = api.start_run(corpus)
    child = shared_site.hold_while_fitting(server, run)
    assert api.delete(corpus).status_code == 204
    eventually(lambda: not child.is_running())
    problem(api.get(run), 404, "run_not_found")
    assert not shared_site.files_of(run).exists()


def test_a_killed_child_costs_one_run(api, server, corpus):
    run = api.start_run(corpus)
    server.hold(run).kill()
    error = api.finish(run, "failed")["error"]
    assert error["code"] == "crashed"
    assert "memory" in error["detail"]
    assert api.read("/readyz")["status"] == "ok"


def test_documents_posted_or_deleted_during_training_stay_out(api, server, shared_site, corpus):
    run = api.start_run(corpus)
    child = shared_site.hold_while_fitting(server, run)
    body = api.read(run)
    assert body["status"] == "running"
    assert body["progress"]["stage"] not in ("starting", "loading")
    assert body["progress"]["fraction"] < 1
    problem(api.get(f"{run}/assignments"), 409, "run_not_succeeded")

    deleted = ids_of("ferry") | (ids_of("fire") - {"fire-3"})
    api.add(corpus, [reports()[5] | {"id": "late"}])
    for document_id in deleted:
        api.delete(f"{corpus}/documents/{document_id}")
    child.resume()

    api.finish(run)
    assert api.clusters_by_id(run).keys() == ids_of("fraud") | {"fire-3"}
    small, large = sorted(api.read_all(f"{run}/clusters"), key=lambda cluster: cluster["size"])
    assert (small["size"], large["size"]) == (1, 5)
    assert small["name"] == reports()[3]["title"]
