"""Making, changing and deleting watches, and polling their alerts."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from casetrace.watches.tables import Alert
from tests.support.blasts import PANJIN
from tests.support.incidents import Desk, ids
from tests.support.service import eventually, problem


def test_a_watch_is_read_changed_sent_back_whole_and_deleted(desk):
    api = desk.api
    made = api.post(f"{desk.path}/watches", json={"name": " 全部 ", "on": ["report", "report"]})
    path, watch = made.headers["location"], made.json()
    assert (made.status_code, watch["name"], watch["on"]) == (201, "全部", ["report"])
    assert api.read_all(f"{desk.path}/watches") == [api.read(path)] == [watch]
    desk.post("a20")

    change = {"none": ["zzz"], "at": "９：05", "case_ids": [desk.case_of("b0")]}
    assert api.patch(path, json=watch | change).json() == watch | change | {"at": "09:05"}
    desk.post("a21", "b20")
    assert api.delete(path).status_code == 204
    desk.post("b21")
    problem(api.get(path), 404, "watch_not_found")
    assert [each["document_id"] for each in desk.alerts()] == ["a20", "b20"]


@pytest.mark.one_database
def test_a_bad_watch_is_refused_by_name(desk, shared_site):
    def refusal(code="invalid_request", **fields):
        body = {"name": "n", "on": ["report"]} | fields
        return problem(desk.api.post(f"{desk.path}/watches", json=body), 422, code)

    assert "name: Field required" in problem(
        desk.api.post(f"{desk.path}/watches", json={}), 422, "invalid_request"
    )
    assert "at least one of report" in refusal(on=[])
    assert "on[0]" in refusal(on=["earthquake"])
    assert "any[1]: A word needs a visible character" in refusal(any=["盘锦", " \u200b"])
    assert "at most 100 items" in refusal(any=["盘锦"] * 101)
    assert "at most 100 characters" in refusal(all=["长" * 101])
    assert "also in all or any" in refusal(all=["Fire"], none=["fire"])
    assert "such as 08:30" in refusal(at="25:00")
    assert "cooldown_seconds" in refusal(cooldown_seconds=-1)
    assert "secret" not in refusal("unknown_channel", channel="http://127.0.0.1/secret")
    assert "'nothing'" in refusal("unknown_case", case_ids=["nothing"])
    other = Desk.with_cases(shared_site, desk.api, ids("a", 3))
    refusal("case_in_other_corpus", case_ids=[other.case_of("a0")])
    assert desk.api.read_all(f"{desk.path}/watches") == []
    watch = f"/v1/watches/{desk.watch(on=['report'])}"
    problem(desk.api.post(f"{watch}/test"), 409, "watch_has_no_channel")
    problem(desk.api.patch(watch, json={"on": None}), 422, "invalid_request")


def test_the_limits_on_watches_and_known_cases_name_their_settings(sqlite_site):
    api = sqlite_site.serve("--no-worker", max_watches=1, max_known_cases=1).api
    desk = Desk(sqlite_site, api)
    desk.watch(on=["report"])
    desk.know("盘锦")
    for route, body, setting in (
        ("watches", {"on": ["report"]}, "CASETRACE_MAX_WATCHES"),
        ("cases", {"keywords": ["聊城"]}, "CASETRACE_MAX_KNOWN_CASES"),
    ):
        response = api.post(f"{desk.path}/{route}", json={"name": "n"} | body)
        assert setting in problem(response, 422, "limit_exceeded")


def test_alerts_are_polled_as_the_changes_feed_is(desk):
    api, feed = desk.api, f"{desk.path}/alerts"
    every, one = desk.watch(on=["report"]), desk.watch(on=["new_case"])
    desk.post("a20", "a21")
    first = api.read(feed, limit=1)
    second = api.read(feed, limit=1, cursor=first["next_cursor"])
    assert [page["items"][0]["document_id"] for page in (first, second)] == ["a20", "a21"]
    assert (first["has_more"], second["has_more"]) == (True, False)
    assert api.read(feed, cursor="latest") == second | {"items": []}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.read, feed, cursor=second["next_cursor"], watch_id=one, wait=200)
        desk.post(*ids("x", 3))
        assert [each["type"] for each in waiting.result()["items"]] == ["new_case"]
    assert {each["watch_id"] for each in desk.alerts(type="report")} == {every}

    old = [page["items"][0]["id"] for page in (first, second)]
    with desk.site.database().write() as session:
        session.execute(
            update(Alert).where(Alert.id.in_(old)).values(at=datetime(2020, 1, 1, tzinfo=UTC))
        )
    eventually(lambda: len(desk.alerts()) == 4)
    problem(api.get(feed, params={"cursor": first["next_cursor"]}), 410, "cursor_expired")
    assert api.read(feed, cursor=second["next_cursor"])["items"] == desk.alerts()
    assert api.read_all(f"{feed}/history") == desk.alerts()[::-1]


def test_the_history_is_newest_first_and_no_new_alert_shifts_its_pages(desk):
    api, history = desk.api, f"{desk.path}/alerts/history"
    assert api.read(history) == {"items": [], "next_cursor": None}
    every, _ = desk.watch(on=["report"]), desk.watch(on=["new_case"])
    desk.post(*ids("x", 3))
    before = desk.alerts()[::-1]
    first = api.read(history, limit=2)
    desk.post("a20")
    last = api.read(history, limit=2, cursor=first["next_cursor"])
    assert (first["items"] + last["items"], last["next_cursor"]) == (before, None)
    for only, count in (({"watch_id": every}, 4), ({"type": "new_case"}, 1)):
        found = api.read_all(history, limit=1, **only)
        assert (found, len(found)) == (desk.alerts(**only)[::-1], count)
    problem(api.get(history, params={"cursor": "latest"}), 422, "invalid_cursor")


def test_deleted_text_leaves_the_alerts(desk):
    desk.watch(on=["report", "new_case"])
    desk.post(*PANJIN)
    desk.post({"title": "另一条"})
    assert {each["type"] for each in desk.alerts() if "盘锦" in each["title"]} == {
        "report",
        "new_case",
    }
    desk.delete(*(each["id"] for each in PANJIN))
    alerts = desk.alerts()
    assert [each["title"] for each in alerts] == [None] * 7 + ["另一条"]
    assert "盘锦" not in json.dumps(alerts, ensure_ascii=False)
    assert desk.api.delete(desk.path).status_code == 204
    problem(desk.api.get(f"/v1/alerts/{alerts[0]['id']}"), 404, "alert_not_found")
