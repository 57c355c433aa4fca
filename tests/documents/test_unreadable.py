"""One document must not stop its corpus, whatever the text code makes of it."""

import json

import pytest
from sqlalchemy import select

from casetrace.cases.placement.arrivals import place_some_due, retry_unreadable
from casetrace.cases.placement.indexes import Indexes
from casetrace.corpora.service import get_corpus
from casetrace.documents.tables import Document, UnreadableDocument
from casetrace.jobs.attempt import begin_attempt
from casetrace.jobs.child import carry_out
from casetrace.matchers.sources import read_cases
from casetrace.runs.service import get_run
from casetrace.workflows.deletion import delete_document
from casetrace.workflows.posting import post_documents
from casetrace.workflows.tasks import TASKS
from casetrace_models import CaseIndex, Signature
from casetrace_models.text import cleaning
from tests.support.incidents import Desk, ids, report
from tests.support.reports import reports
from tests.support.service import eventually, name_in

AWKWARD = ["<p>火灾 &#" + "1" * 4301 + ";</p>", "a" + "\u0301" * 40_000 + "\u0316" * 39_999]
POISON = "zorbulax"


def test_the_texts_that_once_stopped_a_corpus_are_documents_like_any_other(desk, api):
    desk.post(*({"id": f"posted{n}", "text": text} for n, text in enumerate(AWKWARD)))
    rows = [*({"id": f"read{n}", "title": text} for n, text in enumerate(AWKWARD)), report("a20")]
    api.import_file(desk.path, "\n".join(map(json.dumps, rows)).encode(), "posts.jsonl")
    assert eventually(lambda: desk.case_of("a20")) == desk.case_of("a0")
    case = desk.split(["posted0", "read0"])
    assert desk.case(case)["name"].startswith("火灾")
    assert set_aside(desk.site.database()).isdisjoint({"posted0", "posted1", "read0", "read1"})
    desk.delete("posted0", "posted1", "read0", "read1")
    desk.check()


def set_aside(database):
    with database.read() as session:
        return set(session.scalars(select(Document.id).join(UnreadableDocument)))


def train(settings, database, queued):
    """In this process, where the broken code is. Returns the run's id."""
    attempt = begin_attempt(settings, database, queued)
    carry_out(TASKS, attempt)
    return attempt.job_id


def break_cleaning(monkeypatch):
    """Reading, folding and headlines all go through this pattern."""
    pattern = cleaning._NOT_TEXT

    class Broken:
        def sub(self, new, text):
            if POISON in text:
                raise ValueError(text)
            return pattern.sub(new, text)

    monkeypatch.setattr(cleaning, "_NOT_TEXT", Broken())


def break_placing(monkeypatch):
    place_all = CaseIndex.place_all

    def broken(index, signatures):
        if any(POISON in signature.terms for signature in signatures):
            raise ValueError(POISON)
        return place_all(index, signatures)

    monkeypatch.setattr(CaseIndex, "place_all", broken)


@pytest.mark.parametrize("break_code", [break_cleaning, break_placing])
def test_an_arrival_that_raises_is_set_aside_until_the_fault_is_mended(
    locked_site, root, caplog, break_code
):
    desk = Desk.with_cases(locked_site, root, ids("a", 6), ids("b", 6))
    settings, database, name = locked_site.settings(), locked_site.database(), name_in(desk.path)
    indexes, bad = Indexes(settings, database), report("a21")
    bad["text"] += f" {POISON}"
    with pytest.MonkeyPatch.context() as monkeypatch:
        break_code(monkeypatch)
        post_documents(settings, indexes, name, [report("a20"), bad, report("b20")], skip_bad=False)
        place_some_due(indexes, name)

    homes = desk.check()
    assert (homes["a20"], homes["b20"], homes.get("a21")) == (homes["a0"], homes["b0"], None)
    assert desk.documents()["a21"]["text"] == bad["text"]
    assert f"Document 'a21' of corpus '{name}' cannot be read" in caplog.text
    assert "casetrace_unreadable_documents 1.0" in root.get("/metrics").text

    with database.read() as session:
        corpus = get_corpus(session, name)
    retry_unreadable(database, corpus)
    place_some_due(indexes, name)
    assert desk.check()["a21"] == homes["a0"]
    assert "casetrace_unreadable_documents 0.0" in root.get("/metrics").text


def test_runs_matchers_and_deletions_go_on_without_it(settings, database, queue_run, monkeypatch):
    break_cleaning(monkeypatch)
    bad = {"id": "bad", "title": f"{POISON} &amp;", "repost_of": reports()[0]["id"]}
    post_documents(settings, Indexes(settings, database), "news", [bad], skip_bad=False)
    run_id = train(settings, database, queue_run())
    with database.read() as session:
        run = get_run(session, run_id)
        assert (run.status, run.n_clusters, run.active) == ("succeeded", 3, True)
        assert len(read_cases(session, run.id)[0]) == len(reports())
    assert set_aside(database) == {"bad"}

    for each in (*reports()[:3], bad):
        delete_document(database, "news", each["id"])
    assert set_aside(database) == set()


def test_a_run_starts_again_without_a_document_that_fails_later(
    settings, database, queue_run, monkeypatch
):
    of_features = Signature.of_features

    def broken(features, lexicon):
        if any(POISON in each.words for each in features):
            raise ValueError(POISON)
        return of_features(features, lexicon)

    monkeypatch.setattr(Signature, "of_features", broken)
    bad = reports()[0] | {"id": "bad", "text": f"{POISON} {reports()[0]['text']}"}
    post_documents(settings, Indexes(settings, database), "news", [bad], skip_bad=False)
    run_id = train(settings, database, queue_run())
    with database.read() as session:
        run = get_run(session, run_id)
        assert (run.status, run.n_clusters, run.active) == ("succeeded", 3, True)
    assert set_aside(database) == {"bad"}


def test_a_lack_of_memory_sets_nothing_aside(settings, database, queue_run, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("casetrace_models.features.extractor._extract_all", exhausted)
    run_id = train(settings, database, queue_run())
    with database.read() as session:
        assert get_run(session, run_id).status == "failed"
    assert set_aside(database) == set()
