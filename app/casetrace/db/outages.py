"""Tells the ways in which storage fails apart, and waits out those that pass."""

import errno
import logging
import sqlite3
import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from casetrace.core.errors import Unavailable

T = TypeVar("T")

# A worker inside `serve` shares its connections with the API, and may find none free.
DATABASE_ERRORS = (OperationalError, InterfaceError, PoolTimeout)
RETRY_EVERY_SECONDS = 1
_PATIENCE_SECONDS = 600
# PostgreSQL's codes: a lost connection, a deadlock, too many connections, a lock, a shutdown.
_PASSING_STATES = ("08", "40", "53300", "55P03", "57P")

logger = logging.getLogger(__name__)


class DatabaseLost(Unavailable):
    def __init__(self, cause: object) -> None:
        super().__init__("database_unavailable", f"The database is not back: {cause}")


def cause_of(error: Exception) -> object:
    """Fit for a log: the driver's words, without the statement."""
    return getattr(error, "orig", error)


def is_locked(error: OperationalError) -> bool:
    """Another writer has held a SQLite file for longer than one waits."""
    return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def is_passing(error: OperationalError) -> bool:
    """Unlike a full disk or a damaged file, it goes away by itself."""
    if isinstance(error.orig, sqlite3.Error):
        return is_locked(error)
    state: str | None = getattr(error.orig, "sqlstate", None)
    return state is None or state.startswith(_PASSING_STATES)  # None: no server answered


def is_full(error: Exception) -> bool:
    """The disk of a file or of the database has no room left."""
    cause = cause_of(error)
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )


def retry_during_outage(
    work: Callable[[], T], waits_on: Callable[[OperationalError], bool] = is_passing
) -> T:
    """Do `work`, which must be safe to repeat, again until the database lets it through."""
    failing_since = None
    while True:
        try:
            return work()
        except OperationalError as error:
            if not waits_on(error):
                raise
            if failing_since is None:
                failing_since = time.monotonic()
                logger.warning("This process waits for the database: %s", error.orig)
            elif time.monotonic() - failing_since > _PATIENCE_SECONDS:
                raise DatabaseLost(error.orig) from error
        time.sleep(RETRY_EVERY_SECONDS)
