"""What the service needs of its database, and of what stands between them."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import create_engine, make_url, text

from casetrace.core.errors import SetupError
from casetrace.db.migration import open_migrated
from tests.support.reports import reports
from tests.support.service import POSTGRES_URL, Site, eventually, new_site

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
needs_postgresql = pytest.mark.skipif(not POSTGRES_URL, reason="Needs PostgreSQL.")


def test_an_old_sqlite_is_refused_by_its_version(sqlite_site, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"SQLite 3\.34\.1, and casetrace needs 3\.35"):
        open_migrated(sqlite_site.settings())


@needs_postgresql
def test_an_engine_that_the_queue_makes_has_keepalives_and_the_url_can_change_them():
    url = make_url(POSTGRES_URL).set(drivername="postgresql+psycopg")
    engine = create_engine(url.update_query_dict({"keepalives_count": "7"}))
    with engine.connect() as connection:
        options = connection.connection.driver_connection.info.get_parameters()
    engine.dispose()
    assert (options["keepalives_idle"], options["keepalives_count"]) == ("30", "7")


@pytest.fixture
def pooled_site(tmp_path):
    """Behind a PgBouncer in transaction mode, which hands its connections out in turn."""
    if not PGBOUNCER:
        pytest.skip("Needs pgbouncer.")
    with new_site("postgresql", tmp_path) as direct, tempfile.TemporaryDirectory() as folder:
        url, settings = make_url(direct.database_url), Path(folder, "pgbouncer.ini")
        server = f"host={url.host or url.query['host']} port={url.port or 5432} user={url.username}"
        server += f" password={url.password}" if url.password else ""
        settings.write_text(
            f"[databases]\n* = {server}\n[pgbouncer]\nunix_socket_dir = {folder}\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        Path(folder).chmod(0o777)
        as_user = ["--user", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
        with subprocess.Popen([PGBOUNCER, "--quiet", *as_user, settings]) as pooler:
            try:
                eventually(Path(folder, ".s.PGSQL.6432").exists)
                pooled = f"postgresql://{url.username}@/{url.database}?host={folder}&port=6432"
                with closing(Site(tmp_path, pooled)) as site:
                    yield site
            finally:
                pooler.terminate()


@needs_postgresql
def test_the_service_works_behind_pgbouncer_and_leaves_its_connections_as_they_were(pooled_site):
    server = pooled_site.serve(worker_timeout_seconds=5)
    api = server.api
    corpus = api.new_corpus(reports())
    api.train(corpus)
    for _ in range(20):  # psycopg would prepare a statement at its sixth use
        assert len(api.read(f"{corpus}/cases")["items"]) == 3
        with pooled_site.database().read() as session:
            assert session.scalar(text("SELECT count(*) FROM pg_prepared_statements")) == 0
            assert session.scalar(text("SHOW idle_in_transaction_session_timeout")) == "0"
            assert session.scalar(text("SHOW lock_timeout")) == "0"
    assert api.get("/readyz").status_code == 200
    assert '"level": "error"' not in server.log.read_text()
