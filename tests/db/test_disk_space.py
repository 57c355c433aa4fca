"""A disk that is really full: a small file system in memory, where one can be mounted."""

import os
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from casetrace.db.disk_space import free_bytes
from tests.support.service import Site, eventually, problem

MEGABYTE = 2**20


@pytest.fixture
def small_site(tmp_path):
    with closing(Site(tmp_path)) as site:
        site.data_dir.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "small", site.data_dir]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("Needs the right to mount a file system.")
        try:
            yield site
        finally:
            site.close()
            subprocess.run(["umount", "--lazy", site.data_dir], check=True)


def fill(site):
    with suppress(OSError), (site.data_dir / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(2**16))
    assert free_bytes(site.data_dir) == 0


def large_corpus(api):
    """It takes 40 MB, over twice the reserve."""
    texts = [os.urandom(25_000).hex() for _ in range(400)]
    return api.new_corpus([{"text": text, "source": "feed"} for text in texts])


def assert_works_again(api, corpus):
    assert api.add(corpus, [{"text": "报道"}])["created"] == 1
    eventually(lambda: api.get("/readyz").status_code == 200)


def test_a_full_disk_is_reported_and_deleting_frees_it(small_site):
    api = small_site.serve(worker_timeout_seconds=5).api
    kept, purged = api.new_corpus([{"text": "留下"}]), large_corpus(api)
    deleted = large_corpus(api)
    assert api.get("/readyz").status_code == 200

    small_site.database().clear_log()  # or the worker's next write shrinks it, and makes room
    fill(small_site)
    assert "is full" in problem(api.get("/readyz"), 503, "storage_unavailable")
    assert "casetrace_free_bytes 0.0" in api.get("/metrics").text
    refusal = api.post(f"{kept}/documents", json={"documents": [{"text": "报道"}]})
    problem(refusal, 503, "storage_unavailable")
    assert api.read(kept)["document_count"] == 1

    assert api.delete(f"{kept}/documents/none").status_code == 404
    fill(small_site)  # with what that request let go of the reserve
    assert api.delete(deleted).status_code == 204
    assert free_bytes(small_site.data_dir) > 30 * MEGABYTE
    reserve = small_site.data_dir / "reserve"  # for the next time; the worker may be writing it
    eventually(lambda: reserve.stat().st_size == 16 * MEGABYTE)
    assert_works_again(api, kept)

    fill(small_site)
    purge = api.post(f"{purged}/purges", json={"source": "feed"}).headers["location"]
    assert api.finish(purge)["result"] == {"deleted": 400}
    assert free_bytes(small_site.data_dir) > 30 * MEGABYTE


def test_a_service_starts_on_a_full_disk_and_frees_room_in_a_file_that_cannot_shrink(small_site):
    with closing(sqlite3.connect(small_site.data_dir / "casetrace.db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")  # as 0.1.0 made it
    server = small_site.serve("--no-worker")
    corpus = large_corpus(server.api)
    server.stop()
    small_site.database().clear_log()
    fill(small_site)

    api = small_site.serve().api
    problem(api.get("/readyz"), 503, "storage_unavailable")
    assert api.delete(corpus).status_code == 204
    assert (small_site.data_dir / "casetrace.db").stat().st_size > 30 * MEGABYTE
    assert_works_again(api, api.new_corpus())
