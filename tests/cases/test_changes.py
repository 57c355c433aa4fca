from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from casetrace.cases.tables import Change
from casetrace.corpora.service import get_corpus
from tests.support.incidents import ids, report
from tests.support.service import eventually, name_in, problem

A, B, C = ids("a", 8), ids("b", 6), ids("c", 4)


def created(desk, cursor=""):
    return {
        each["case_id"]: each for each in desk.changes(cursor) if each["type"] == "case.created"
    }


def opened_by(desk, action, *arguments):
    """`new_incident` and `split_from` of each case that the action opens, the oldest first."""
    cursor = desk.cursor()
    action(*arguments)
    return [(each["new_incident"], each["split_from"]) for each in created(desk, cursor).values()]


def test_the_feed_is_paged_and_a_poll_waits_for_the_next_change(desk):
    api, feed = desk.api, f"{desk.path}/changes"
    first = api.read(feed, limit=20)
    rest = api.read(feed, cursor=first["next_cursor"])
    assert (first["has_more"], rest["has_more"]) == (True, False)
    assert first["items"] + rest["items"] == desk.changes()
    quiet = {"items": [], "next_cursor": rest["next_cursor"], "has_more": False}
    assert api.read(feed, cursor="latest", wait=0.1) == quiet

    with ThreadPoolExecutor() as pool:
        polling = pool.submit(api.read, feed, cursor=rest["next_cursor"], wait=200)
        [case_id] = desk.post("a20")
    [change] = polling.result()["items"]
    assert change == {
        "seq": 23,
        "type": "document.assigned",
        "at": change["at"],
        "cause": "arrival",
        "case_id": case_id,
        "document_id": "a20",
        "previous_case_id": None,
    }
    problem(api.get(feed, params={"cursor": "soon"}), 422, "invalid_cursor")
    other = api.get(f"{api.new_corpus()}/changes", params={"cursor": rest["next_cursor"]})
    problem(other, 410, "cursor_expired")


def test_old_changes_are_pruned_and_their_cursors_are_gone(desk):
    api, feed = desk.api, f"{desk.path}/changes"
    early, kept = api.read(feed, limit=1)["next_cursor"], desk.cursor()
    desk.post("a20")
    with desk.site.database().write() as session:
        ours = Change.corpus_key == get_corpus(session, name_in(desk.path)).key
        long_ago = datetime(2020, 1, 1, tzinfo=UTC)
        session.execute(update(Change).where(ours, Change.seq <= 22).values(at=long_ago))
    eventually(lambda: len(desk.changes()) == 1)
    problem(api.get(feed, params={"cursor": early}), 410, "cursor_expired")
    assert desk.changes(kept) == desk.changes()


@pytest.mark.one_database
def test_an_incident_that_arrivals_found_is_announced_once(desk):
    assert [each["new_incident"] for each in created(desk).values()] == [False] * 3
    assert opened_by(desk, desk.post, *ids("x", 4)) == [(True, None)]
    x = desk.case_of("x0")
    assert desk.post(*ids("x", 4, 7)) == [x] * 3

    assert opened_by(desk, desk.split, ids("x", 4, 7)) == [(False, x)]
    desk.undo()
    splitting = desk.forge_run(A[:5], A[5:], B, C, ids("x", 4), ids("x", 4, 7))
    assert opened_by(desk, desk.activate, splitting) == [(False, desk.case_of("a0")), (False, x)]
    assert opened_by(desk, desk.activate, desk.first_run) == []
    assert {new for new, _ in opened_by(desk, desk.activate, splitting)} == {False}

    # The case is old by now, so what it absorbs can be another incident.
    desk.post(*ids("x", 7, 10))
    later = desk.forge_run(A[:5], A[5:], B, C, ids("x", 4), ids("x", 4, 7), ids("x", 7, 10))
    assert [new for new, _ in opened_by(desk, desk.activate, later)] == [True]


def test_a_run_announces_the_new_reports_that_it_takes_out_of_an_old_case(desk):
    a, b, c = map(desk.case_of, ["a0", "b0", "c0"])
    trained_earlier = desk.forge_run(A, B, C)
    absorbed, reposts = ids("a", 20, 23), ids("r", 3)
    desk.post(
        *absorbed, "c20", *({"id": r, "text": "转发微博", "repost_of": "b0"} for r in reposts)
    )
    desk.activate(trained_earlier)

    run = desk.forge_run(A, absorbed, B[1:], ["b0", *reposts], [*C, "c20"])
    assert opened_by(desk, desk.activate, run) == [(True, a), (False, b)]
    assert opened_by(desk, desk.split, ["c20"]) == [(False, c)]


@pytest.mark.one_database
def test_a_user_can_find_an_incident_and_an_undo_does_not_repeat_it(desk):
    a, b = desk.case_of("a0"), desk.case_of("b0")
    desk.post("a20", "a21")
    assert opened_by(desk, desk.split, ["a20", "a21", "b0"]) == [(True, a)]
    desk.undo()
    assert opened_by(desk, desk.split, ["a20", "b0"]) == [(False, None)]
    desk.undo()
    assert opened_by(desk, desk.activate, desk.forge_run(A, B, C, ["a20", "a21"])) == [(False, a)]
    desk.merge(a, b)
    assert opened_by(desk, desk.undo) == [(False, a)]


@pytest.mark.one_database
def test_a_headline_follows_merges_and_goes_with_its_document(desk):
    a, b, c = map(desk.case_of, ["a0", "b0", "c0"])
    of_title = {report(each)["title"]: each for each in A + B + C}
    desk.rename(c, "A given name")
    named_after = of_title[created(desk)[c]["headline"]]
    desk.delete(named_after)
    rest = set(C) - {named_after}
    assert of_title[created(desk)[c]["headline"]] in rest

    desk.delete(*rest)
    heir = desk.merge(a, b)["name"]
    headlines = {key: each["headline"] for key, each in created(desk).items()}
    assert headlines == {a: heir, b: heir, c: None}


@pytest.mark.one_database
def test_an_arrivals_case_that_0_1_0_stored_is_a_new_incident(desk):
    cursor = desk.cursor()
    x, *_ = desk.post(*ids("x", 4))
    expected = created(desk, cursor)[x]
    with desk.site.database().write() as session:
        stored = update(Change).filter_by(case_id=x, type="case.created")
        session.execute(stored.values(details={"reopened": False}))
    assert created(desk, cursor)[x] == expected
    assert expected["new_incident"]
