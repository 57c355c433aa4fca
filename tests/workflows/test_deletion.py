from sqlalchemy import select

from casetrace.cases.placement.indexes import Indexes
from casetrace.corpora.schemas import CorpusSettings
from casetrace.corpora.service import create_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.migration import open_migrated
from casetrace.workflows import deletion
from casetrace.workflows.deletion import delete_corpus
from casetrace.workflows.posting import post_documents
from tests.support.incidents import ids, report
from tests.support.reports import ids_of, reports
from tests.support.service import eventually, name_in, problem


def test_deleted_documents_leave_runs_and_a_deleted_corpus_leaves_nothing(api, shared_site):
    # More reports than a cluster has representatives, so that all of those can be deleted.
    fire = reports()[0]
    extra = [fire | {"id": f"more-{n}", "title": f"青浦仓库火灾 续报{n}号"} for n in range(4)]
    marked = [each | {"title": f"{each['title']} ※"} for each in reports() + extra]
    corpus = api.new_corpus(marked)
    run = shared_site.train(corpus)
    metrics, before = api.read(f"{run}/metrics"), api.read_all(f"{run}/clusters")[0]
    quoted = {each["id"]: each["title"] for each in before["representatives"]}
    assert before["name"] in quoted.values()

    for document_id in quoted.keys() | ids_of("ferry"):
        assert api.delete(f"{corpus}/documents/{document_id}").status_code == 204

    clusters = api.read_all(f"{run}/clusters")
    left = {each["title"] for each in api.read_all(f"{corpus}/documents")}
    assert len(clusters) == metrics["n_clusters"] - 1
    assert clusters[0]["size"] == before["size"] - len(quoted)
    assert clusters[0]["name"] in left
    assert len(api.clusters_by_id(run)) == len(left)
    assert api.read(f"{run}/metrics") == metrics
    stored = shared_site.stored_text()
    assert clusters[0]["name"] in stored
    assert not any(title in stored for title in quoted.values())

    assert shared_site.files_of(run).exists()
    assert api.delete(corpus).status_code == 204
    problem(api.get(run), 404, "run_not_found")
    assert not shared_site.files_of(run).exists()
    assert "※" not in shared_site.stored_text()


def test_a_deleted_corpus_leaves_no_text_in_the_files_of_sqlite(sqlite_site):
    settings = sqlite_site.settings()
    database = open_migrated(settings)
    with database.write() as session:
        create_corpus(session, "leak", CorpusSettings())
    documents = [{"text": "Zorbulax"}]
    post_documents(settings, Indexes(settings, database), "leak", documents, skip_bad=False)

    def on_disk():
        return b"".join(file.read_bytes() for file in settings.data_dir.glob("casetrace.db*"))

    assert b"Zorbulax" in on_disk()
    delete_corpus(settings, database, "leak")
    assert b"Zorbulax" not in on_disk()
    database.engine.dispose()


def test_a_corpus_is_gone_at_once_and_a_worker_empties_it_if_the_request_dies(desk, monkeypatch):
    api, site, case = desk.api, desk.site, desk.case_of("a0")
    [marked] = desk.post(report("a20", source="Zorbulax"))
    assert marked == case
    correction = f"/v1/corrections/{desk.move(['a1'], None)['id']}"
    purge = api.post(f"{desk.path}/purges", json={"source": "none"}).headers["location"]
    upload = api.start_import(desk.path, "text\n报道")
    monkeypatch.setattr(deletion, "delete_in_batches", lambda *_: None)
    delete_corpus(site.settings(), site.database(), name_in(desk.path))

    problem(api.get(desk.path), 404, "corpus_not_found")
    problem(api.get(f"/v1/cases/{case}"), 404, "case_not_found")
    problem(api.post(f"{desk.first_run}/activate"), 404, "run_not_found")
    problem(api.delete(correction), 404, "correction_not_found")
    problem(api.get(purge), 404, "purge_not_found")
    problem(api.get(upload), 404, "import_not_found")
    assert not any(":" in corpus["name"] for corpus in api.read_all("/v1/corpora"))
    assert api.post("/v1/corpora", json={"name": name_in(desk.path)}).status_code == 201

    def is_emptied():
        with site.database().read() as session:
            return not session.scalar(select(Corpus.key).filter_by(deleted=True))

    eventually(is_emptied)
    assert not any(
        each in site.stored_text() for each in ("Zorbulax", case, name_in(desk.first_run))
    )


def test_a_pair_set_and_a_run_go_whole_in_many_batches(desk, monkeypatch):
    api, site = desk.api, desk.site
    monkeypatch.setattr(deletion, "_SMALL_ROWS_AT_ONCE", 7)
    pair_set = api.new_pair_set(
        {"text_a": f"Quux{n}", "text_b": "b", "label": n % 2} for n in range(20)
    )
    run = desk.forge_run(ids("a", 8), ids("b", 6))
    deletion.delete_pair_set(site.settings(), site.database(), name_in(pair_set))
    deletion.delete_run(site.settings(), site.database(), name_in(run))
    assert not any(each in site.stored_text() for each in ("Quux", name_in(pair_set), name_in(run)))
    assert len(api.clusters_by_id(desk.first_run)) == 18
