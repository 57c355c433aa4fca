from casetrace.cases.placement.indexes import Indexes
from casetrace.corpora.schemas import CorpusSettings
from casetrace.corpora.service import create_corpus
from casetrace.db.migration import open_migrated
from casetrace.workflows.deletion import delete_corpus
from casetrace.workflows.posting import post_documents
from tests.support.reports import ids_of, reports
from tests.support.service import problem


def test_deleted_documents_leave_runs_and_a_deleted_corpus_leaves_nothing(api, shared_site):
    # More reports than a cluster has representatives, so that all of those can be deleted.
    fire = reports()[0]
    extra = [fire | {"id": f"more-{n}", "title": f"青浦仓库火灾 续报{n}号"} for n in range(4)]
    marked = [each | {"title": f"{each['title']} ※"} for each in reports() + extra]
    corpus = api.new_corpus(marked)
    run = api.train(corpus)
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
