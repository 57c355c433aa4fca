"""Keeps a full disk from being a dead end.

SQLite writes to its log even to delete. So a file beside the database holds some room in reserve,
which only deleting may use, and deleting goes in batches that fit there.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from casetrace.core.errors import Unavailable
from casetrace.db.database import Database
from casetrace.db.outages import is_full

_RESERVE = "reserve"
_RESERVE_BYTES = 16 * 2**20
_LEAST_FREE_BYTES = 4 * 2**20  # what SQLite's log grows to in ordinary use
_UNUSED_BYTES = text(
    "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
)


class DiskFull(Unavailable):
    def __init__(self, what: str) -> None:
        detail = f"The disk of {what} is full. Make room, or delete documents or a corpus."
        super().__init__("storage_unavailable", detail)


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def require_room_in_folder(data_dir: Path) -> None:
    if free_bytes(data_dir) < _LEAST_FREE_BYTES:
        raise DiskFull("the data folder")


def require_room(database: Database) -> None:
    """For storing more. PostgreSQL's disk is not ours to see."""
    if not (file := database.sqlite_file):
        return
    free = free_bytes(file.parent)
    owed = _RESERVE_BYTES - _reserved_bytes(file)
    if free >= _LEAST_FREE_BYTES + owed:
        return
    with database.read() as session:  # a file that cannot shrink has its room inside it
        unused = session.scalars(_UNUSED_BYTES).one()
    if free < _LEAST_FREE_BYTES or free + unused < _LEAST_FREE_BYTES + owed:
        raise DiskFull("the database")


def keep_reserve(database: Database) -> None:
    """Fill it up, if there is room to spare."""
    if not (file := database.sqlite_file) or _reserved_bytes(file) >= _RESERVE_BYTES:
        return
    if free_bytes(file.parent) >= 2 * _RESERVE_BYTES:
        with suppress(OSError):  # random, so that no file system compresses it
            file.with_name(_RESERVE).write_bytes(os.urandom(_RESERVE_BYTES))


def release_reserve(database: Database, wanted_bytes: int = _LEAST_FREE_BYTES) -> None:
    """Only as much as it takes to have that room, since whatever filled the disk may take it."""
    if (file := database.sqlite_file) and (lacking := wanted_bytes - free_bytes(file.parent)) > 0:
        with suppress(FileNotFoundError):
            os.truncate(file.with_name(_RESERVE), max(_reserved_bytes(file) - lacking, 0))


def make_shrinkable(file: Path) -> None:
    """Let a SQLite file, which nothing else has open, give the room of deleted rows back."""
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        if connection.execute("PRAGMA auto_vacuum").fetchone() == (0,):
            connection.execute("PRAGMA auto_vacuum = FULL")
            connection.execute("VACUUM")


def deleting_in_batches(
    database: Database, delete_some: Callable[[Session, int], bool], size: int
) -> Iterator[None]:
    """A transaction at each step, until `delete_some` says that it found nothing to delete.

    It is told the most rows to take, which become fewer if the disk has no room for the batch.
    """
    while True:
        release_reserve(database, _RESERVE_BYTES)
        try:
            with database.write() as session:
                if not delete_some(session, size):
                    return
        except OperationalError as error:
            if not is_full(error) or size == 1:
                raise
            size = max(size // 4, 1)
            database.clear_log()
            continue
        if database.sqlite_file and free_bytes(database.sqlite_file.parent) < 2 * _RESERVE_BYTES:
            database.clear_log()
        yield


def delete_in_batches(
    database: Database, delete_some: Callable[[Session, int], bool], size: int
) -> None:
    for batch, _ in enumerate(deleting_in_batches(database, delete_some, size)):
        if batch:
            database.let_others_write()
    database.clear_log()
    keep_reserve(database)


def _reserved_bytes(file: Path) -> int:
    try:
        return file.with_name(_RESERVE).stat().st_size
    except FileNotFoundError:
        return 0
