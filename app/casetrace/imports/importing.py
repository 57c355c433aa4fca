"""The work of an import, as done in its child process."""

import gc
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sqlalchemy.orm import Session

from casetrace.db.tables import Rows
from casetrace.imports.loaders import Loader, open_loader
from casetrace.imports.results import ROWS_PREVIEWED, add_batch
from casetrace.imports.schemas import ImportResult
from casetrace.imports.service import get_import
from casetrace.jobs.attempt import Attempt
from casetrace.jobs.child import ProgressWriter, succeed

# On SQLite every other writer waits for a batch.
_ROWS_PER_BATCH = 1000
_CHARACTERS_PER_BATCH = 4_000_000
_OBJECTS_PER_COLLECTION = 50_000  # more than a batch holds, which is freed without one


def import_file(attempt: Attempt) -> None:
    """Each batch is stored together with the counts, so a later attempt goes on after it."""
    gc.freeze()  # or each full collection would walk through all the loaded modules
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    database = attempt.database
    ProgressWriter(attempt)("reading", 0)
    with database.read() as session:
        job = get_import(session, attempt.job_id)
    result = ImportResult.model_validate(job.result)
    loader = open_loader(attempt.settings, database, job)
    take = _check if job.dry_run else _store
    for rows in _in_batches(loader.prepare_from(result.rows)):
        take(attempt, loader, rows, result)
    with database.write() as session:
        succeed(attempt, session)


def _store(attempt: Attempt, loader: Loader, rows: Rows, result: ImportResult) -> None:
    created_before = result.created
    with attempt.database.write() as session:
        add_batch(result, loader.reader, loader.store(session, rows))
        _record(attempt, session, "storing", loader.reader.progress, result)
    # At each doubling. Taking the destination for small, PostgreSQL scans it for every batch.
    if result.created.bit_length() > max(created_before, _ROWS_PER_BATCH).bit_length():
        attempt.database.refresh_statistics(loader.destination_column)


def _check(attempt: Attempt, loader: Loader, rows: Rows, result: ImportResult) -> None:
    with attempt.database.read() as session:
        add_batch(result, loader.reader, loader.count_changes(session, rows))
    room = ROWS_PREVIEWED - len(result.preview)
    shown = [loader.show(row) for row in islice(rows.values(), room)]
    with attempt.database.write() as session:
        _record(attempt, session, "checking", loader.reader.progress, result, shown)


def _record(
    attempt: Attempt,
    session: Session,
    stage: str,
    fraction: float,
    result: ImportResult,
    shown: Iterable[dict[str, Any]] = (),
) -> None:
    attempt.update(session, stage=stage, fraction=fraction)
    job = get_import(session, attempt.job_id)
    # From the stored one, which deleting a document may have changed since the last batch.
    result.preview = [*job.result.get("preview", ()), *shown]
    job.result = result.model_dump()


def _in_batches(prepared: Iterable[Rows]) -> Iterator[Rows]:
    """Never reads ahead, so the reader's account is that of the batches given so far."""
    batch: Rows = {}
    count = characters = 0
    for rows in prepared:
        batch |= rows
        count += 1
        for row in rows.values():
            characters += sum([len(value) for value in row.values() if type(value) is str])
        if count == _ROWS_PER_BATCH or characters >= _CHARACTERS_PER_BATCH:
            yield batch
            batch, count, characters = {}, 0, 0
    if count:
        yield batch
