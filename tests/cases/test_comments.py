"""A comment is in its parent's case, and changes nothing else about it."""

import csv
import io
import json

import pytest

from tests.support.incidents import Desk, ids, report
from tests.support.reports import reports
from tests.support.service import counts, problem


def comment(document_id, parent, **fields):
    return {"id": document_id, "text": "支持死刑！", "comment_of": parent} | fields


@pytest.fixture
def two_cases(shared_site, api):
    desk = Desk.with_cases(shared_site, api, ids("a", 5), ids("b", 4))
    return desk, desk.case_of("a0"), desk.case_of("b0")


def test_comments_follow_a_parent_that_comes_later_moves_and_goes(two_cases):
    desk, a, b = two_cases
    assert desk.post(comment("k1", "k0"), comment("k0", "a9"), comment("k2", "a0")) == [
        None,
        None,
        a,
    ]
    assert desk.assign(comment("k3", "k2"), report("a8", comment_of="nobody")) == [
        {"case_id": case, "confidence": sure, "similar_case_id": None, "conflicts": []}
        for case, sure in ((a, 1), (None, 0))
    ]
    desk.post("a9")
    assert (desk.case(a)["size"], desk.case(a)["comment_count"]) == (6, 3)
    explained = desk.api.read(f"{desk.path}/explanations/k1")
    assert (explained["case_id"], explained["reason"], explained["follows"]) == (a, "comment", "a9")

    desk.move(["a9", "k0"], b)
    assert desk.members(b) == [*ids("b", 4), "k1", "k0", "a9"]
    desk.undo()
    desk.merge(b, a)
    assert (desk.case(b)["size"], desk.case(b)["comment_count"]) == (10, 3)
    desk.check()
    desk.undo()
    desk.delete("k0")
    assert [desk.case_of(each) for each in ("k1", "k2")] == [None, a]
    desk.delete(*ids("a", 5), "a9")
    assert (desk.case(a)["status"], desk.case(a)["comment_count"]) == ("empty", 0)
    assert desk.check().keys() == set(ids("b", 4))


def test_comments_change_nothing_that_is_told_of_the_reports(two_cases):
    desk, a, _ = two_cases
    paths = [f"/v1/cases/{a}{part}" for part in ("", "/timeline", "/sources", "/related")]

    def told():
        listed = desk.api.read(f"{desk.path}/cases", sparkline=5)["items"]
        for case in listed:
            del case["comment_count"]
        points = desk.api.read(f"{desk.path}/map")["points"]
        late = desk.api.read(f"{desk.path}/cases", since="2025-06-01")
        return listed, points, late, [desk.api.read(path) for path in paths[1:]]

    before = told()
    alike = [report(each, comment_of="a0", published_at="2025-07-01") for each in ids("x", 12)]
    desk.post(*alike, *(report(each, comment_of="nobody") for each in ids("y", 5)))
    desk.post(comment("k0", "a0"), comment("k1", "a0"), comment("k2", "k3"), comment("k3", "k2"))
    assert told() == before

    def listed(**filters):
        return [each["id"] for each in desk.api.read_all(f"{paths[0]}/documents", **filters)]

    assert listed(collapse=True) == [*ids("a", 5), *ids("x", 12), "k0", "k1"]
    assert (listed(kind="report"), listed(copies_of="k1")) == (ids("a", 5), ["k1"])
    assert listed(kind="comment", since="2025-06-01") == ids("x", 12)
    assert list(desk.documents(comment_of="nobody")) == ids("y", 5)
    assert list(desk.documents(kind="report")) == [*ids("a", 5), *ids("b", 4)]


def test_a_comment_cannot_be_moved_without_its_parent(two_cases):
    desk, a, b = two_cases
    desk.post(comment("k0", "a0"))
    for path, body in [
        ("moves", {"document_ids": ["k0", "a1"], "case_id": b}),
        ("moves", {"document_ids": ["k0"], "case_id": a}),
        ("cases", {"document_ids": ["k0"]}),
    ]:
        refusal = desk.api.post(f"{desk.path}/{path}", json=body)
        assert "'k0'" in problem(refusal, 422, "comment_follows_parent")
    assert (desk.corrections(), desk.case_of("a1")) == ([], a)
    assert desk.members(desk.split(["k0", "a0"], from_case_id=a)) == ["a0", "k0"]


def test_an_edit_turns_a_report_into_a_comment_and_back(two_cases):
    desk, a, b = two_cases
    desk.post(comment("k0", "a0"))
    desk.move(["a0"], a)
    assert desk.post(report("a0", comment_of="b0")) == [b]
    assert (desk.case(a)["size"], desk.case(b)["comment_count"]) == (4, 2)
    desk.check()
    assert desk.post(report("a0", comment_of="")) == [a]
    assert desk.check()["k0"] == a


def test_a_comment_joins_a_users_case_before_any_run(shared_site, api):
    desk = Desk(shared_site, api, ["a0"])
    case = desk.split(["a0"])
    assert desk.post(comment("k0", "a0")) == [case]


@pytest.mark.one_database
def test_a_run_is_trained_on_the_reports_and_exports_keep_everything(shared_site, api):
    comments = [comment(f"k{number}", "fire-0", label="fraud") for number in range(20)]
    comments += [comment("reply", "k0", engagement={"likes": "1.2万", "views": 0})]
    corpus = api.new_corpus([*comments, comment("orphan", "nobody")])
    assert "only comments" in problem(api.post(f"{corpus}/runs", json={}), 422, "no_documents")
    api.add(corpus, reports())
    run = shared_site.train(corpus)
    clusters = api.clusters_by_id(run)
    assert (clusters["reply"], clusters["orphan"]) == (clusters["fire-0"], None)
    assert [cluster["size"] for cluster in api.read_all(f"{run}/clusters")] == [5, 5, 5]
    assert api.read(f"{run}/metrics")["acc"] == 1
    cases = api.read_all(f"{corpus}/cases")
    assert sorted((case["size"], case["comment_count"]) for case in cases)[1:] == [(5, 0), (5, 21)]

    reply = api.read(f"{corpus}/documents/reply")
    assert reply["engagement"] == {"reposts": None, "comments": None, "likes": 12_000, "views": 0}
    assert api.add(corpus, [reply])["unchanged"] == 1
    exported = api.get(f"{run}/export").content
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))}
    assert json.loads(rows["reply"]["engagement"]) == reply["engagement"]
    assert counts(api.import_file(corpus, exported)) == (0, 0, 37, 0)
