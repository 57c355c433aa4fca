"""Imports that are cancelled, deleted or killed, and that go on beside a run."""

import psutil

from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.imports.loaders import open_loader
from casetrace.imports.service import get_import, uploaded_file
from casetrace.imports.tables import Import
from tests.support.reports import reports
from tests.support.service import counts, eventually, has_ended, name_in, problem

ROWS = 15_000
# Every hundredth row is bad.
POSTS = "id,text\n" + "".join(f"{n},{'仓库起火' if n % 100 else ''}\n" for n in range(ROWS))
PAIRS = "怎么还款\t如何还款\t1\n" * 3


def hold_midway(site, server, corpus, job):
    """Freeze an import's process between two batches."""
    child, database = server.child_of(job), site.database()

    def freeze_once_storing():
        with database.write() as session:  # with this locked, the child is not in a write
            get_corpus(session, name_in(corpus), lock=True)
            if stored := get_import(session, name_in(job)).result:
                child.suspend()
                eventually(lambda: child.status() == psutil.STATUS_STOPPED)
            return stored

    eventually(freeze_once_storing, pause=0.02)
    return child


def test_an_import_passes_a_run_and_when_cancelled_says_what_it_stored(api, server, shared_site):
    busy = api.new_corpus(reports())
    server.hold(api.start_run(busy))
    corpus = api.new_corpus()
    running = api.start_import(corpus, POSTS.encode())
    child = hold_midway(shared_site, server, corpus, running)
    queued = api.start_import(busy, POSTS.encode())
    progress = api.read(running)["progress"]

    for job in (queued, running, running):
        assert api.post(f"{job}/cancel").json()["status"] == "cancelled"
        assert not shared_site.files_of(job).exists()
    eventually(lambda: has_ended(child))
    result = api.read(running)["result"]
    assert 0 < result["rows"] < result["total_rows"] == ROWS
    assert progress == {"stage": "storing", "fraction": result["rows"] / ROWS}
    assert counts(result) == (api.read(corpus)["document_count"], 0, 0, len(result["problems"]))
    assert counts(api.read(queued)["result"]) == (0, 0, 0, 0)
    api.delete(busy)


def test_deleting_a_corpus_or_a_pair_set_ends_and_removes_its_imports(api, server, shared_site):
    corpus, pair_set = api.new_corpus(), api.new_pair_set()
    running = api.start_import(corpus, POSTS.encode())
    child = server.hold(running)
    queued = api.start_import(pair_set, PAIRS.encode())
    for destination, job in ((pair_set, queued), (corpus, running)):
        assert shared_site.files_of(job).exists()
        assert api.delete(destination).status_code == 204
        problem(api.get(job), 404, "import_not_found")
        assert not shared_site.files_of(job).exists()
    eventually(lambda: has_ended(child))


def test_an_import_goes_on_where_it_was_killed(site):
    server = site.serve()
    corpus = server.api.new_corpus()
    job = server.api.start_import(corpus, POSTS.encode())
    child = hold_midway(site, server, corpus, job)
    assert server.api.read(job)["result"]["rows"] < ROWS
    server.kill()
    child.kill()

    api = site.serve().api
    result = api.finish(job)["result"]
    assert counts(result) == (ROWS - 150, 0, 0, 150)
    assert [skipped["row"] for skipped in result["problems"]] == [*range(2, ROWS, 100)]
    assert api.read(corpus)["document_count"] == ROWS - 150
    eventually(lambda: not site.files_of(job).exists())


def test_repeated_pairs_keep_their_identities_when_an_import_goes_on(tmp_path):
    settings = Settings(data_dir=tmp_path)
    job = Import(id="job", pair_set_key=1, file_name="bq.tsv", options={})
    uploaded_file(settings, job).parent.mkdir(parents=True)
    uploaded_file(settings, job).write_bytes(PAIRS.encode())
    database = Database(settings)
    whole, rest = (list(open_loader(settings, database, job).prepare_from(at)) for at in (0, 2))
    assert len({identity for rows in whole for identity in rows}) == 3
    assert rest == whole[2:]
