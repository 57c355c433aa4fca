from datetime import UTC, datetime

from sqlalchemy import update

from casetrace.corpora.service import get_corpus
from casetrace.documents.tables import Document
from casetrace.runs.service import get_run
from casetrace.runs.tables import Cluster
from tests.support.incidents import Desk, ids, report
from tests.support.service import eventually, has_ended, name_in, problem


def words_of(*documents):
    return {word for each in documents for word in f"{each['title']} {each['text']}".split()}


def test_a_purge_leaves_no_word_of_its_documents(shared_site, api):
    # Incidents of this test alone, as it searches the whole database.
    doomed = [report(each, source="leak") for each in ids("leak", 4) + ids("mixed", 2, 8)]
    for each in doomed[4:]:
        each["title"] += " Zorbulax"
        each["text"] = f"Zorbulax {each['text']} Zorbulax"
    spared = [report(each) for each in ids("mixed", 2) + ids("kept", 4)]
    spared.append(report("kept20", source="leak"))
    desk = Desk(shared_site, api)
    desk.post(*doomed, *spared)
    run = shared_site.train(desk.path)
    leak, mixed = desk.case_of("leak0"), desk.case_of("mixed0")
    desk.move(["mixed2"], mixed)
    assert "zorbulax" in desk.case(mixed)["keywords"]
    assert "zorbulax" in str([each["keywords"] for each in api.read_all(f"{run}/clusters")])

    request = {
        "json": {"source": "leak", "until": "2025-03-15"},
        "headers": {"Idempotency-Key": "1"},
    }
    started = api.post(f"{desk.path}/purges", **request)
    assert started.status_code == 202
    purge = api.finish(started.headers["location"])
    assert purge["result"] == {"deleted": 10}
    assert api.post(f"{desk.path}/purges", **request).json() == purge
    assert api.read_all(f"{desk.path}/purges") == [purge]
    problem(api.post(f"/v1/purges/{purge['id']}/cancel"), 409, "already_finished")

    assert list(desk.check()) == [each["id"] for each in spared]
    assert api.read(desk.path)["document_count"] == len(spared)
    assert desk.case(leak)["status"] == "empty"
    assert desk.case(mixed)["name"] in {each["title"] for each in spared[:2]}
    stored = shared_site.stored_text().lower()
    assert [word for word in words_of(*doomed) - words_of(*spared) if word.lower() in stored] == []

    assert api.delete(desk.path).status_code == 204
    problem(api.get(f"/v1/cases/{mixed}"), 404, "case_not_found")
    problem(api.get(started.headers["location"]), 404, "purge_not_found")
    stored = shared_site.stored_text()
    assert [word for word in words_of(*spared) if word in stored] == []


def test_a_run_s_topics_lose_the_words_that_no_document_has_any_more(desk):
    doomed = report("c0")
    own, shared = doomed["text"].split()[:2]
    with desk.site.database().write() as session:
        get_run(session, name_in(desk.first_run)).topics = [[own, shared], [own]]
    desk.delete("c0")
    topics = desk.api.read_all(f"{desk.first_run}/topics")
    assert [topic["words"] for topic in topics] == [[shared], []]


def test_topics_lose_the_words_of_a_text_that_was_edited_and_then_deleted(desk):
    own, shared = report("c0")["text"].split()[:2]
    with desk.site.database().write() as session:
        get_run(session, name_in(desk.first_run)).topics = [[own, shared]]
    desk.post(report("c0", like="z"))
    desk.delete("c0")
    assert desk.api.read_all(f"{desk.first_run}/topics")[0]["words"] == [shared]


def test_a_run_s_words_are_recognized_however_the_documents_write_them(shared_site, api):
    words = ["o'neill", "榆泊", "megantic", "3000km", "john smith"]
    text = "<p>O&#39;Neill, <b>榆</b>泊, Mégantic, 3,000km, John&nbsp; Smith</p>"
    desk = Desk(shared_site, api, ["a2"])
    desk.post(report("a0", text=text), report("a1", text=text))
    run = desk.forge_run(ids("a", 3))
    with shared_site.database().write() as session:
        stored = get_run(session, name_in(run))
        stored.topics = [words]
        session.add(Cluster(run_key=stored.key, cluster=0, size=3, keywords=words, elements=[]))
    for document_id, left in (("a0", words), ("a1", [])):
        desk.delete(document_id)
        assert api.read_all(f"{run}/clusters")[0]["keywords"] == left
        assert api.read_all(f"{run}/topics")[0]["words"] == left


def test_a_purge_cancelled_while_it_starts_deletes_nothing(desk, server):
    before = desk.check()
    purge = desk.api.post(f"{desk.path}/purges", json={"until": "2030-01-01"}).headers["location"]
    child = server.hold(purge)
    assert desk.api.post(f"{purge}/cancel").json()["status"] == "cancelled"
    eventually(lambda: has_ended(child))
    assert desk.api.read(purge)["result"] == {"deleted": 0}
    assert desk.check() == before


def test_a_purge_needs_a_filter_that_can_be_read(api):
    corpus = api.new_corpus()
    for body in ({}, {"source": None}, {"document_ids": []}, {"until": "soon"}):
        problem(api.post(f"{corpus}/purges", json=body), 422, "invalid_request")
    assert api.read_all(f"{corpus}/purges") == []


def test_retention_deletes_what_is_too_old(desk):
    today = datetime.now(UTC).isoformat()
    [a, _] = desk.post(report("a20", published_at=today), report("a21", published_at=None))
    assert desk.api.patch(desk.path, json={"retention_days": 7}).json()["retention_days"] == 7
    eventually(lambda: len(desk.documents()) == 2)
    assert desk.check() == {"a20": a, "a21": a}
    with desk.site.database().write() as session:
        ours = Document.corpus_key == get_corpus(session, name_in(desk.path)).key
        long_ago = datetime(2020, 1, 1, tzinfo=UTC)
        session.execute(update(Document).where(ours).values(received_at=long_ago))
    eventually(lambda: list(desk.documents()) == ["a20"])
