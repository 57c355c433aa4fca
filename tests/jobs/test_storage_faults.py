"""A run whose disk is full, or whose database is locked, when it comes to save."""

import errno
import os
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, func, select, text

from casetrace.db import outages
from casetrace.db.migration import open_migrated
from casetrace.jobs.attempt import begin_attempt
from casetrace.jobs.child import carry_out
from casetrace.runs.service import get_run
from casetrace.runs.tables import Cluster
from casetrace.workflows import run_training
from casetrace.workflows.tasks import TASKS


@pytest.fixture
def train(settings, database, queue_run):
    """Does a run here. Returns it, and how many clusters it has stored."""

    def train():
        attempt = begin_attempt(settings, database, queue_run())
        carry_out(TASKS, attempt)
        attempt.remove_unused_files()
        with database.read() as session:
            run = get_run(session, attempt.job_id)
            stored = session.scalar(select(func.count()).where(Cluster.run_key == run.key))
            return run, run.active, stored

    return train


def fill_data_folder(monkeypatch, database):
    def fsync(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def fill_database(monkeypatch, database):
    """The database itself raises its error for a full disk, once half of the result is written."""

    def succeed(attempt, session):
        if database.is_sqlite:
            limit = session.scalar(text("PRAGMA max_page_count"))
            session.execute(text("PRAGMA max_page_count = 1"))
            driver = session.connection().connection.driver_connection
            try:
                session.execute(text("CREATE TABLE filler AS SELECT zeroblob(1000000)"))
            finally:
                driver.execute(f"PRAGMA max_page_count = {limit}")
        session.execute(text("DO $$ BEGIN RAISE disk_full; END $$"))

    monkeypatch.setattr(run_training, "succeed", succeed)


@pytest.mark.parametrize("fill", [fill_data_folder, fill_database])
def test_a_full_disk_fails_one_run_and_leaves_nothing_of_it(site, database, train, fill):
    with pytest.MonkeyPatch.context() as monkeypatch:
        fill(monkeypatch, database)
        run, is_active, stored = train()
    assert (run.status, run.error["code"]) == ("failed", "storage_unavailable")
    assert (is_active, stored, site.files_of(run.id).exists()) == (False, 0, False)

    run, is_active, stored = train()
    assert (run.status, is_active, stored) == ("succeeded", True, 3)


@pytest.fixture
def lock_sqlite(database, monkeypatch):
    """Locks the file until a writer has given up on it and begun to wait, without the 30 s."""
    if not database.is_sqlite:
        pytest.skip("Only on SQLite does one writer lock out all others.")
    event.listen(database.engine, "checkout", lambda raw, *_: raw.execute("PRAGMA busy_timeout=0"))
    with closing(sqlite3.connect(database.engine.url.database)) as other:
        monkeypatch.setattr(outages.logger, "warning", lambda *_: other.rollback())
        monkeypatch.setattr(outages, "RETRY_EVERY_SECONDS", 0)
        yield lambda: other.execute("BEGIN IMMEDIATE")
        assert not other.in_transaction


def test_a_locked_database_delays_a_result_but_nothing_is_fitted_twice(
    train, lock_sqlite, monkeypatch
):
    measure, fitted = run_training.measure, []

    def measure_and_lock(clusterer, labels):
        fitted.append(clusterer)
        lock_sqlite()
        return measure(clusterer, labels)

    monkeypatch.setattr(run_training, "measure", measure_and_lock)
    run, is_active, stored = train()
    assert (run.status, run.attempt, is_active, stored, len(fitted)) == ("succeeded", 1, True, 3, 1)


def test_a_process_starts_while_another_holds_a_long_write(site, lock_sqlite):
    lock_sqlite()
    with open_migrated(site.settings(lock_timeout_seconds=0.01)).read() as session:
        assert session.scalar(text("SELECT count(*) FROM jobs")) == 0
