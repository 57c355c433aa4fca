from concurrent.futures import ThreadPoolExecutor

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import casetrace.api  # noqa: F401  (defines every feature's tables)
from casetrace.db.tables import Table


def test_migrations_started_together_build_exactly_the_tables(site):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(site.command, ["migrate"] * 2))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 2

    def is_ours(name, kind, _parents):  # on SQLite, DBOS's tables stand beside ours
        return kind != "table" or name in Table.metadata.tables

    with site.database().engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, Table.metadata) == []


def test_a_database_from_a_newer_version_is_refused(sqlite_site):
    sqlite_site.command("migrate")
    with sqlite_site.database().write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    result = sqlite_site.command("migrate")
    assert result.returncode == 1
    assert "newer casetrace" in result.stderr
