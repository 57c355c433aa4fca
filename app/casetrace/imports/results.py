"""An import's account of a file, and the same for a file that goes nowhere."""

from pathlib import Path
from typing import Any, NamedTuple

from casetrace.core.errors import Invalid, coded
from casetrace.core.schemas import Failure, MessageCause, quotable, storable
from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.schemas import DocumentRead
from casetrace.documents.storing import columns_of
from casetrace.files import Reader
from casetrace.imports.schemas import ImportResult, PreviewForm, SkippedRow

ROWS_PREVIEWED = 10


class Counts(NamedTuple):
    created: int
    updated: int = 0
    displaced: int = 0


def preview_file(
    settings: Settings, path: Path, name: str, form: PreviewForm
) -> ImportResult | Failure:
    """What a dry run would give in an empty corpus. It runs in a process of its own."""
    result, created = ImportResult(), 0
    try:
        reader = DocumentReader(path, name, form.timezone, settings, form.read_options())
        for created, document in enumerate(filter(None, reader.last_of_each()), 1):
            if created <= ROWS_PREVIEWED:
                result.preview.append(show_document(columns_of(document)))
    except Invalid as error:
        return Failure.of(error.code, error.detail)
    add_batch(result, reader, Counts(created))
    return result


def show_document(row: dict[str, Any]) -> dict[str, Any]:
    """As it could be posted."""
    document = DocumentRead.model_validate(row | {"received_at": now()})
    return document.model_dump(mode="json", exclude={"received_at", "case_id", "assignment"})


def add_batch(result: ImportResult, reader: Reader[Any], counts: Counts) -> None:
    result.rows, result.skipped, result.total_rows = reader.rows, reader.skipped, reader.total_rows
    result.created += counts.created
    result.updated += counts.updated
    result.displaced += counts.displaced
    result.unchanged = result.rows - result.skipped - result.created - result.updated
    result.format, result.encoding = reader.format, reader.encoding
    result.columns = quotable(reader.columns)
    result.column_names = quotable(reader.column_names)
    result.sheet, result.sheet_names = quotable(reader.sheet), quotable(reader.sheet_names)
    warnings = reader.warnings
    if result.displaced:
        column = result.columns["id"]
        text = (
            f"The column {column!r} has the ids of other stored reports, so those "
            f"rows get other ids (rows: {result.displaced:,}). To replace the reports, name it as "
            "the id in `columns`."
        )
        warnings.append(
            coded("ids_displaced", text, "columns.id", column=column, rows=result.displaced)
        )
        if 2 * result.displaced > result.rows - result.skipped:
            del result.columns["id"]
    result.warnings = [storable(warning) for warning in warnings]
    result.warning_causes = [MessageCause.of(warning) for warning in warnings]
    result.problems += (
        SkippedRow(row=skip.row, reason=storable(skip.reason), cause=MessageCause.of(skip.reason))
        for skip in reader.problems[len(result.problems) :]
    )
