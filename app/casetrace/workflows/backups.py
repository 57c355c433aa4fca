"""Backs up the database and the saved models of a running service, and restores them."""

import filecmp
import glob
import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from psycopg.conninfo import make_conninfo
from sqlalchemy import inspect, select
from sqlalchemy.exc import DBAPIError

from casetrace.core.errors import SetupError
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.disk_space import make_shrinkable
from casetrace.db.migration import open_migrated
from casetrace.db.outages import cause_of
from casetrace.jobs.folders import jobs_folder
from casetrace.jobs.tables import Job

_SQLITE_FILE, _POSTGRESQL_FILE, _JOBS = "casetrace.db", "casetrace.dump", "jobs"


def back_up(settings: Settings, folder: Path) -> None:
    """Into a new or empty folder. The database's file gets its name last, and so marks it whole."""
    database, jobs = Database(settings), jobs_folder(settings)
    with _failing_as("back up"):
        if "corpora" not in _table_names(database):
            raise SetupError(
                "There is no database to back up. Set CASETRACE_DATA_DIR and "
                "CASETRACE_DATABASE_URL as the service has them."
            )
        if not jobs.is_dir() and _has_models(database):
            raise SetupError(
                f"The saved models are not in {jobs}. Set CASETRACE_DATA_DIR as the service has it."
            )
        if folder.resolve().is_relative_to(jobs.resolve()):
            raise SetupError(f"{folder} is among the files to back up. Choose another folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise SetupError(f"{folder} is not empty. Choose a new folder.")
        unfinished = folder / "unfinished"
        try:
            # Twice, for files that are deleted just after the snapshot, or made just before it.
            _copy_files(jobs, folder / _JOBS)
            _snapshot(database, unfinished)
            _copy_files(jobs, folder / _JOBS)
            os.sync()
            unfinished.rename(folder / _file_name(database))
        except BaseException:
            shutil.rmtree(folder / _JOBS, ignore_errors=True)
            _remove_with_logs(unfinished)
            raise


def restore(settings: Settings, folder: Path) -> None:
    """Only where there is no database yet, so that nothing is ever overwritten."""
    database = Database(settings)
    source = folder / _file_name(database)
    with _failing_as("restore"):
        if not source.is_file():
            raise SetupError(_why_unusable(folder))
        if file := database.sqlite_file:
            if any(file.parent.glob(f"{glob.escape(file.name)}*")):  # a log alone would damage it
                raise SetupError(
                    f"There is a database in {file.parent}. "
                    "Stop the service, and move that folder away."
                )
        elif _table_names(database):
            raise SetupError(
                "The database has tables. Create an empty one, "
                "and name it in CASETRACE_DATABASE_URL."
            )
        _copy_files(folder / _JOBS, jobs_folder(settings))
        if file:
            _restore_sqlite(source, file)
        else:
            _run_client(
                "pg_restore",
                database,
                "--no-owner",
                "--no-acl",
                "--single-transaction",
                source.absolute(),
            )
    open_migrated(settings).engine.dispose()


def _file_name(database: Database) -> str:
    return _SQLITE_FILE if database.is_sqlite else _POSTGRESQL_FILE


def _table_names(database: Database) -> list[str]:
    if database.sqlite_file and not database.sqlite_file.exists():
        return []  # connecting would make one
    with database.read() as session:
        return inspect(session.connection()).get_table_names()


def _has_models(database: Database) -> bool:
    trained = select(Job.key).where(Job.kind.in_(["run", "matcher"]), Job.status == "succeeded")
    with database.read() as session:
        return session.scalar(trained.limit(1)) is not None


def _why_unusable(folder: Path) -> str:
    if (folder / _SQLITE_FILE).is_file():
        return f"{folder} is a backup of SQLite. To restore it, unset CASETRACE_DATABASE_URL."
    if (folder / _POSTGRESQL_FILE).is_file():
        return f"{folder} is a backup of PostgreSQL. To restore it, set CASETRACE_DATABASE_URL."
    return f"{folder} is not a finished backup: it has no {_SQLITE_FILE} or {_POSTGRESQL_FILE}."


def _snapshot(database: Database, target: Path) -> None:
    if not database.sqlite_file:
        _run_client("pg_dump", database, "--format=custom", f"--file={target}")
        return
    with (
        closing(sqlite3.connect(database.sqlite_file)) as live,
        closing(sqlite3.connect(target)) as copy,
    ):
        live.backup(copy, pages=-1)  # in one step: in several, it starts again at every write
        copy.execute("PRAGMA journal_mode = DELETE")  # so that opening it leaves no log beside it


def _restore_sqlite(source: Path, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name("restoring")
    try:
        shutil.copyfile(source, unfinished)
        with closing(sqlite3.connect(unfinished)) as copy:
            copy.execute("SELECT 1 FROM corpora")  # an empty file would pass the check
            if (verdict := copy.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
        make_shrinkable(unfinished)
        os.sync()
        unfinished.rename(file)
    finally:
        _remove_with_logs(unfinished)


def _remove_with_logs(file: Path) -> None:
    for each in file.parent.glob(f"{file.name}*"):
        each.unlink()


def _run_client(program: str, database: Database, *arguments: str | Path) -> None:
    if not shutil.which(program):
        raise SetupError(
            f"{program} is missing. Install PostgreSQL's client, in the server's version."
        )
    options = dict(database.engine.dialect.create_connect_args(database.engine.url)[1])
    options.pop("context", None)  # the driver's own
    # Not among the arguments, which other users can read.
    password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    command = [program, "--no-password", f"--dbname={make_conninfo(**options)}", *arguments]
    done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"{program} failed: {done.stderr.strip()}")


def _copy_files(source: Path, target: Path) -> None:
    """Those that the target lacks or has otherwise. A running service may delete any meanwhile."""
    target.mkdir(parents=True, exist_ok=True)
    for parent, _, names in os.walk(source, onerror=_raise_unless_gone):
        for file in (Path(parent, name) for name in names):
            copy = target / file.relative_to(source)
            with suppress(FileNotFoundError):
                if not (copy.exists() and filecmp.cmp(file, copy)):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(file, copy)


def _raise_unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


@contextmanager
def _failing_as(action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DBAPIError, sqlite3.Error) as error:
        raise SetupError(f"Cannot {action}: {cause_of(error)}") from error
