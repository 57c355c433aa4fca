import pytest

from tests.support.incidents import Desk, ids
from tests.support.service import eventually, name_in, problem

pytestmark = pytest.mark.one_database


def runs_of(desk):
    return desk.api.read_all(f"{desk.path}/runs")


def test_it_starts_the_first_run_and_retrains_on_a_window(shared_site, api):
    rule = {"after_documents": 8, "request": {"method": "graph"}}
    desk = Desk(shared_site, api, ids("a", 4) + ids("b", 4), auto_run=rule)
    assert api.read(desk.path)["auto_run"] == rule
    eventually(lambda: api.read(desk.path)["active_run_id"])
    before = desk.check()
    assert len(set(before.values())) == 2

    api.patch(desk.path, json={"auto_run": {"after_documents": 8, "window_days": 5}})
    desk.post(*ids("a", 20, 24), *ids("c", 20, 24))
    eventually(lambda: len(runs_of(desk)) > 1 and runs_of(desk)[0]["active"])
    [newer, _] = runs_of(desk)
    assert (newer["method"], newer["n_documents"]) == ("graph", 8)
    assert newer["since"] == "2025-03-19T12:00:00Z"
    assert before.items() <= desk.check().items()


def test_a_schedule_starts_one_run_at_a_time(desk, server):
    api = desk.api
    api.patch(desk.path, json={"auto_run": {"every_seconds": 1}})
    eventually(lambda: len(runs_of(desk)) == 2)
    server.hold(runs_of(desk)[0]["id"])
    # By the time that another corpus has got its run, workers have come by this one again.
    witness = Desk(desk.site, api, ids("a", 3), auto_run={"request": {"method": "graph"}})
    eventually(lambda: runs_of(witness))
    assert len(runs_of(desk)) == 2
    assert api.patch(desk.path, json={"auto_run": None}).json()["auto_run"] is None
    for each in (witness, desk):
        api.delete(each.path)


def test_a_run_that_cannot_start_is_logged_and_waits_for_its_next_turn(shared_site, api, server):
    rule = {"after_documents": 3, "request": {"method": "graph", "n_clusters": 5}}
    desk = Desk(shared_site, api, ids("a", 3), auto_run=rule)
    server.wait_for_log(f"{name_in(desk.path)} started no run: n_clusters is 5")
    assert runs_of(desk) == []
    desk.post(*ids("b", 3))
    eventually(lambda: runs_of(desk))
    api.delete(desk.path)


def test_settings_that_could_never_work_are_refused(api):
    corpus = api.new_corpus()
    before = api.read(corpus)
    assert (before["min_case_size"], before["retention_days"], before["auto_run"]) == (
        3,
        None,
        None,
    )
    for body, code in [
        ({"auto_run": {"request": {"method": "magic"}}}, "unknown_method"),
        ({"auto_run": {"request": {"since": "soon"}}}, "invalid_request"),
        ({"auto_run": {"after_documents": 0}}, "invalid_request"),
        ({"auto_run": {"nightly": True}}, "invalid_request"),
        ({"min_case_size": 0}, "invalid_request"),
        ({"retention_days": -1}, "invalid_request"),
    ]:
        assert next(iter(body)) in problem(api.patch(corpus, json=body), 422, code)
    assert api.read(corpus) == before
