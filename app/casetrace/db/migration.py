"""Brings the database up to this version's tables."""

import sqlite3
from functools import partial

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from dbos import DBOS
from filelock import FileLock
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from casetrace.core.errors import SetupError
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.disk_space import keep_reserve, make_shrinkable, release_reserve
from casetrace.db.outages import cause_of, is_locked, retry_during_outage

_POSTGRESQL_LOCK = int.from_bytes(b"casetrac")


def open_migrated(settings: Settings) -> Database:
    """Safe to call from several processes at once."""
    database = Database(settings)
    try:
        settings.data_dir.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its own lock while a new file changes to WAL.
        with FileLock(settings.data_dir / "migration.lock"):
            if database.sqlite_file and not database.sqlite_file.exists():
                make_shrinkable(database.sqlite_file)
            release_reserve(database)  # if the disk is full, or there could be no start to delete
            # Another process may be in a long write. A server out of reach is more likely a typo.
            retry_during_outage(partial(_upgrade, database), waits_on=is_locked)
            retry_during_outage(partial(DBOS.migrate, database.queue_url), waits_on=is_locked)
    except OSError as error:
        raise SetupError(f"CASETRACE_DATA_DIR is not a folder to write in: {error}") from error
    except (DBAPIError, sqlite3.Error) as error:
        raise SetupError(f"Cannot use the database: {cause_of(error)}") from error
    except CommandError as error:
        raise SetupError(
            f"The database was written by a newer casetrace. Upgrade this one. ({error})"
        ) from error
    keep_reserve(database)
    return database


def _upgrade(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", "casetrace_migrations:")
    with database.engine.connect() as connection:
        if database.is_sqlite:
            # SQLite alters a table by copying and dropping it, and the drop would cascade.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        connection.detach()  # so it is closed, not lent out again
        with connection.begin():
            if not database.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_POSTGRESQL_LOCK)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
