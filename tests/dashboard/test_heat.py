"""What is hot and what is new, now or at a past time."""

import pytest

from tests.support.incidents import report
from tests.support.service import problem
from tests.support.stories import desk_with

NOON = "2025-03-10T12:00:00Z"


def on_day(day, incident, numbers, **fields):
    at = f"2025-03-{day:02}T12:00:00Z"
    return [report(f"{incident}{number}", published_at=at, **fields) for number in numbers]


@pytest.fixture(scope="module")
def told(shared_site, api):
    """On 10 March `big` falls from 16 reports to 14, and `viral` and `small` rise from none."""
    big = on_day(9, "big", range(16)) + on_day(10, "big", range(16, 30), source="日报")
    [original] = on_day(10, "viral", [1], engagement={"likes": 899, "views": 10_000})
    viral = [*on_day(2, "viral", [0]), original, original | {"id": "copy", "engagement": None}]
    small = on_day(5, "small", [0]) + on_day(10, "small", [1])
    later = on_day(20, "later", range(2), engagement={"views": 2**40})
    return desk_with(shared_site, api, big, viral, small, later)


def listed(desk, *fields, **query):
    firsts = {case_id: key for key, case_id in reversed(desk.homes().items())}
    cases = desk.api.read_all(f"{desk.path}/cases", limit=1, **query)
    return [(firsts[case["id"]], *map(case.get, fields)) for case in cases]


def test_heat_is_of_reports_sources_and_engagement_in_the_window(told):
    assert listed(told, "window_count", "heat", "growth", sort="heat", as_of=NOON) == [
        ("big0", 14, 14 + 1, -2),
        ("viral0", 2, 1 + 0.25 + 2 * 3, 2),
        ("small0", 1, 1, 1),
        ("later0", 0, 0, 0),
    ]
    assert listed(told, "heat", sort="heat")[0] == ("later0", 22.68)  # 2 + 2 log10(2 * 2**40 / 100)
    assert listed(told, "window_count", sort="heat", window="2d", as_of=NOON)[0] == ("big0", 30)
    assert told.api.read(f"/v1/cases/{told.case_of('big0')}", as_of=NOON)["window_count"] == 14


def test_new_is_by_the_start_and_a_case_that_had_not_begun_comes_last(told):
    assert listed(told, sort="new") == [("later0",), ("big0",), ("small0",), ("viral0",)]
    assert listed(told, sort="new", as_of=NOON) == [
        ("big0",),
        ("small0",),
        ("viral0",),
        ("later0",),
    ]


def test_a_cursor_carries_the_time_that_was_asked_for(told):
    first = told.api.read(f"{told.path}/cases", sort="new", as_of=NOON, limit=1)
    rest = told.api.read(f"{told.path}/cases", sort="new", cursor=first["next_cursor"])["items"]
    assert [case["id"] for case in rest] == list(map(told.case_of, ("small0", "viral0", "later0")))


def test_cases_can_be_listed_by_when_they_were_created(desk):
    split = desk.case(desk.split(["a0", "a1"]))
    found = desk.api.read_all(f"{desk.path}/cases", created_since=split["created_at"])
    assert found == [split]


@pytest.mark.parametrize("parameter", ["as_of", "created_since", "stage"])
def test_a_bad_value_is_named(told, parameter):
    answer = told.api.get(f"{told.path}/cases", params={parameter: "soon"})
    assert parameter in problem(answer, 422, "invalid_request")
