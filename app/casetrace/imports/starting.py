"""Checks a request for an import, and queues it with its file."""

from collections.abc import Callable

from pydantic import BaseModel, SerializeAsAny
from sqlalchemy.orm import Session

from casetrace.core.settings import Settings
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.files.names import Kind
from casetrace.imports.schemas import ImportForm
from casetrace.imports.service import uploaded_file
from casetrace.imports.tables import Destination, Import
from casetrace.jobs.folders import remove_files
from casetrace.jobs.queue import IMPORT_LANE, Queue
from casetrace.jobs.starting import find_repeated, new_job
from casetrace.web.uploads import Upload


class _Request(BaseModel):
    """What must be the same when an Idempotency-Key comes again."""

    form: SerializeAsAny[ImportForm]
    file_name: str
    sha256: str


def start_import(
    settings: Settings,
    database: Database,
    queue: Queue,
    lock_destination: Callable[[Session], Destination],
    upload: Upload,
    form: ImportForm,
    idempotency_key: str | None,
) -> str:
    """Returns the import's id. A new import takes the upload's file."""
    request = _Request(form=form, file_name=upload.name, sha256=upload.sha256)
    job = None
    try:
        with database.write() as session:
            destination = lock_destination(session)
            kind: Kind = "documents" if isinstance(destination, Corpus) else "pairs"
            form.read_options().check(kind)
            job = new_job(Import, request, idempotency_key, scope=["import", kind, destination.key])
            if earlier := find_repeated(session, job):
                return earlier

            if isinstance(destination, Corpus):
                job.corpus, job.timezone = destination, destination.timezone
            else:
                job.pair_set = destination
            job.file_name, job.file_bytes = upload.name, upload.size
            job.dry_run = form.dry_run
            job.options = form.model_dump(exclude={"dry_run"}, exclude_none=True)
            queue.add(session, job, IMPORT_LANE)
            path = uploaded_file(settings, job)
            path.parent.mkdir(parents=True)
            upload.path.rename(path)
    except Exception:
        if job:
            remove_files(settings, [job.id])
        raise
    return job.id
