"""Tags, notes, muting and given stages last as other corrections do."""

from operator import itemgetter

from tests.support.incidents import ids
from tests.support.service import problem

annotations = itemgetter("tags", "note", "muted", "stage")


def patch(desk, case_id, **fields):
    answer = desk.api.patch(f"/v1/cases/{case_id}", json=fields)
    assert answer.status_code == 200, answer.text
    return answer.json()


def found(desk, **query):
    return [case["id"] for case in desk.api.read_all(f"{desk.path}/cases", **query)]


def test_each_field_is_set_alone_finds_the_case_and_can_be_undone(desk):
    a = desk.case_of("a0")
    automatic = annotations(desk.case(a))
    assert automatic == ([], None, False, "incident")
    patch(desk, a, name="甲案", tags=[" 重點 ", "重点", "High\nCourt", "100%"])
    patch(desk, a, note="已上报", stage="trial")
    case = patch(desk, a, muted=True)
    assert annotations(case) == (["重點", "High Court", "100%"], "已上报", True, "trial")
    assert case["name"] == case["short_name"] == "甲案"
    for query in ({"tag": ["重点", "high court"]}, {"stage": "trial"}, {"muted": True}):
        assert found(desk, **query) == [a]
    assert found(desk, tag="重") == found(desk, tag="%") == []

    assert desk.corrections()[0]["annotation"] == {"muted": True}
    desk.undo(desk.corrections()[1])
    assert annotations(desk.case(a))[1:] == (None, True, "incident")
    assert annotations(patch(desk, a, tags=None, muted=False, stage=None)) == automatic


def test_a_case_that_is_sent_back_whole_annotates_nothing(desk):
    case = desk.case(desk.case_of("a0"))
    assert patch(desk, case["id"], **case)["short_name"] == case["short_name"]
    patch(desk, case["id"], **case | {"name": "甲案"})
    assert [each["type"] for each in desk.corrections()] == ["rename"]


def test_a_merge_joins_them_and_its_undoing_parts_them(desk):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    own = annotations(patch(desk, a, tags=["x"], note="one"))
    theirs = annotations(patch(desk, b, tags=["y", "X"], note="two", muted=True, stage="trial"))
    assert annotations(desk.merge(a, b)) == (["x", "y"], "one\n\ntwo", True, "trial")
    merge = desk.corrections()[0]
    changed = patch(desk, a, tags=["x"], muted=False, stage=None)
    assert annotations(changed) == (["x"], "one\n\ntwo", False, "incident")
    desk.undo(merge)
    assert [annotations(desk.case(each)) for each in (a, b)] == [own, theirs]


def test_they_outlast_a_run_that_joins_cases_and_a_rollback(desk):
    a, c = desk.case_of("a0"), desk.case_of("c0")
    kept = annotations(patch(desk, c, tags=["y"], note="two", muted=True, stage="verdict"))
    desk.activate(desk.forge_run(ids("a", 8) + ids("c", 4), ids("b", 6)))
    assert annotations(desk.case(a)) == kept
    desk.activate(desk.first_run)
    assert annotations(desk.case(c)) == kept
    assert annotations(desk.case(a)) == ([], None, False, "incident")


def test_bad_values_are_named_and_change_nothing(desk):
    path = f"/v1/cases/{desk.case_of('a0')}"
    for field, value in [
        *(("tags", each) for each in ("x", [" "], ["\u200b\x1f"], ["x" * 101], ["x"] * 101)),
        *(("note", "x" * 10_001), ("muted", None), ("stage", "over")),
    ]:
        answer = desk.api.patch(path, json={"name": "甲案", field: value})
        assert field in problem(answer, 422, "invalid_request")
    assert "at least one" in problem(desk.api.patch(path, json={}), 422, "invalid_request")
    assert desk.corrections() == []
