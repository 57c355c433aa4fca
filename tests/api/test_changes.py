from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from sqlalchemy import update

from casetrace.cases.tables import Change
from casetrace.corpora.service import get_corpus
from tests.service import eventually, name_in, problem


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
