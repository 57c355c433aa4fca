"""Tells the ways in which storage fails apart, and waits out those that pass."""

import errno
import logging
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from tenacity import RetryError, Retrying, retry_if_exception, stop_after_delay, wait_fixed

from casetrace.core.errors import Unavailable

T = TypeVar("T")

# A worker inside `serve` shares its connections with the API, and may find none free.
DATABASE_ERRORS = (OperationalError, InterfaceError, PoolTimeout)
RETRY_EVERY_SECONDS = 1
_PATIENCE_SECONDS = 600
# PostgreSQL's codes: a lost connection, a deadlock, too many connections, a lock, a shutdown.
_PASSING_STATES = ("08", "40", "53300", "55P03", "57P")
_SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")  # the second: its log's index cannot grow

logger = logging.getLogger(__name__)


class DatabaseUnavailable(Unavailable):
    def __init__(self) -> None:
        detail = "The database is busy, full or out of reach. Try again shortly."
        super().__init__("database_unavailable", detail)


class DatabaseLost(Unavailable):
    def __init__(self, cause: object) -> None:
        super().__init__("database_unavailable", f"The database is not back: {cause}")


def cause_of(error: BaseException | None) -> object:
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
        or getattr(cause, "sqlite_errorname", None) in _SQLITE_FULL
        or getattr(cause, "sqlstate", None) == "53100"
    )


def retry_during_outage(
    work: Callable[[], T], waits_on: Callable[[OperationalError], bool] = is_passing
) -> T:
    """Do `work`, which must be safe to repeat, again until the database lets it through."""
    try:
        return work()  # outside the retries, whose time counts from their start
    except OperationalError as error:
        if not waits_on(error):
            raise
        logger.warning("This process waits for the database: %s", error.orig)
    retrying = Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, OperationalError) and waits_on(error)
        ),
        wait=wait_fixed(RETRY_EVERY_SECONDS),
        stop=stop_after_delay(_PATIENCE_SECONDS),
    )
    try:
        return retrying(work)
    except RetryError as error:
        last = error.last_attempt.exception()
        raise DatabaseLost(cause_of(last)) from last
