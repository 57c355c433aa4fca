from collections.abc import Container
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.core.errors import NotFound
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.core.settings import Settings
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.imports.schemas import ImportRead
from casetrace.imports.tables import Destination, Import
from casetrace.jobs import folders
from casetrace.jobs.service import cancel


def get_import(session: Session, import_id: str, *, lock: bool = False) -> Import:
    query = select(Import).filter_by(id=import_id)
    job = session.scalar(query.with_for_update() if lock else query)
    if job is None or (job.corpus and job.corpus.deleted):
        raise NotFound(
            "import_not_found",
            f"No import has the id {import_id!r}. "
            "GET /v1/corpora/NAME/imports and /v1/pair-sets/NAME/imports list them.",
        )
    return job


def list_imports(session: Session, destination: Destination, page: PageRequest) -> Page[ImportRead]:
    query = select(Import).where(Import.goes_to(destination))
    present = ImportRead.model_validate
    return page_of_rows(session, query, Import.key, page, present, descending=True)


def cancel_import(settings: Settings, database: Database, import_id: str) -> ImportRead:
    with database.write() as session:
        job = get_import(session, import_id, lock=True)
        cancel(job)
        cancelled = ImportRead.model_validate(job)
    folders.remove_input(settings, job.id)  # it may be long before a worker comes to it
    return cancelled


def uploaded_file(settings: Settings, job: Import) -> Path:
    return folders.input_folder(settings, job.id) / "upload"


def forget_in_previews(session: Session, corpus: Corpus, document_ids: Container[str]) -> None:
    """A dry run may quote a document that was imported later, and is now deleted."""
    dry_runs = select(Import).where(Import.goes_to(corpus), Import.dry_run)
    for job in session.scalars(dry_runs.with_for_update()):
        if preview := job.result.get("preview"):
            kept = [document for document in preview if document["id"] not in document_ids]
            job.result = job.result | {"preview": kept}
