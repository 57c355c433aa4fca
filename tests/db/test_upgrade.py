from datetime import UTC, datetime

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData

from tests.support.incidents import Desk, ids, report
from tests.support.service import eventually


def fill_released_tables(site):
    """Corpus `old`, whose active run has two clusters and was trained before `a3` came."""
    site.data_dir.mkdir()
    with site.database().engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "casetrace_migrations:")
        command.upgrade(config, "0001")
        released, then = MetaData(), datetime(2025, 4, 1, tzinfo=UTC)
        released.reflect(connection)
        blanks = {str: "", int: 1, float: 0.5, datetime: then}

        def add(name, /, **values):
            table = released.tables[name]
            for column in table.columns:
                if not column.nullable and column is not table.autoincrement_column:
                    values.setdefault(column.name, blanks.get(column.type.python_type, []))
            return connection.execute(table.insert(), values).inserted_primary_key[0]

        run = add("jobs", id="first", kind="run", status="succeeded", started_at=then)
        corpus = add("corpora", name="old", timezone="UTC", document_count=7, active_run_id="first")
        add("runs", key=run, corpus_key=corpus)
        for each in ids("b", 3) + ids("a", 4):
            values = report(each, published_at=then, user_metadata={})
            key = add("documents", corpus_key=corpus, **values)
            if each != "a3":
                cluster = "ab".index(each[0])
                add("assignments", run_key=run, document_key=key, cluster=cluster, confidence=1)


def test_a_released_database_with_an_active_run_gets_its_cases_by_itself(site):
    fill_released_tables(site)
    desk = Desk(site, site.serve().api)
    desk.path = "/v1/corpora/old"
    eventually(lambda: desk.case_of("a0"))
    assert [desk.members(desk.case_of(each)) for each in ("a0", "b0")] == [ids("a", 4), ids("b", 3)]
    assert desk.post("b9") == [desk.case_of("b0")]
    desk.check()
