"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from casetrace.core.errors import SetupError
from casetrace.core.settings import Settings

_SQLITE_BUSY_SECONDS = 30  # as DBOS waits on the same file
_SQLITE_RETRY_SECONDS = 0.1  # the longest that a waiting writer sleeps
_LONGEST_QUEUE_SECONDS = 10  # then a writer asks SQLite, whose error says that it is locked
_GAP_SECONDS = 0.005  # between queued writers, for those of other processes
# Without keepalives, a query to a host that has vanished waits for two hours.
_POSTGRESQL_OPTIONS = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _database_url(settings)
        self.url = url.render_as_string(hide_password=False)
        self.is_sqlite = url.drivername == "sqlite"
        self.engine = _create_engine(url)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(self.engine, "begin", _begin_on_sqlite)
            reader = self.engine.execution_options(sqlite_begin="BEGIN")
        else:
            reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self._readers = sessionmaker(reader, expire_on_commit=False)
        self._writers = sessionmaker(self.engine, expire_on_commit=False)
        self._turn = threading.Lock()

    def read(self) -> AbstractContextManager[Session]:
        """A transaction that sees one state of the database and blocks nobody."""
        return self._readers.begin()

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction to keep short: on SQLite every other writer waits for it."""
        with self._in_turn() if self.is_sqlite else nullcontext(), self._writers.begin() as session:
            yield session

    def let_others_write(self) -> None:
        """Between batches. A busy writer would keep SQLite's lock from other processes."""
        if self.is_sqlite:
            time.sleep(_SQLITE_RETRY_SECONDS)

    def clear_log(self) -> None:
        """SQLite's log keeps deleted text. Gives up soon if another connection is in the way."""
        if self.is_sqlite:
            connection = sqlite3.connect(str(self.engine.url.database), timeout=2)
            with closing(connection), suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def refresh_statistics(self, column: str) -> None:
        """Of `table (column)`. PostgreSQL plans by them, and by itself looks once a minute."""
        if not self.is_sqlite:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {column}")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """SQLite keeps no queue: its writers poll, and the longer they wait, the less often."""
        has_turn = self._turn.acquire(blocking=False)
        try:
            if not has_turn:
                has_turn = self._turn.acquire(timeout=_LONGEST_QUEUE_SECONDS)
                time.sleep(_GAP_SECONDS)
            yield
        finally:
            if has_turn:
                self._turn.release()


def _database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / "casetrace.db"))
    wanted = "CASETRACE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise SetupError(wanted) from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise SetupError(wanted)


def _create_engine(url: URL) -> Engine:
    return create_engine(
        url,
        connect_args=(
            {"timeout": _SQLITE_BUSY_SECONDS} if url.drivername == "sqlite" else _POSTGRESQL_OPTIONS
        ),
        pool_size=10,
        max_overflow=35,  # so each of the server's 40 threads can have one
        pool_pre_ping=url.drivername != "sqlite",
        hide_parameters=True,  # keeps documents out of logs
        json_serializer=partial(json.dumps, ensure_ascii=False),
    )


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `_begin_on_sqlite` begins, not the driver
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_on_sqlite(connection: Connection) -> None:
    # A writer takes the lock first: one that reads and then asks for it fails without waiting.
    statement = connection.get_execution_options().get("sqlite_begin", "BEGIN IMMEDIATE")
    connection.exec_driver_sql(statement)
