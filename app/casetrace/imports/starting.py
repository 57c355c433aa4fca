"""Checks a request for an import and queues it with its file, or queues taking it back."""

import uuid
from collections.abc import Callable

from pydantic import BaseModel, SerializeAsAny
from sqlalchemy.orm import Session

from casetrace.core.errors import Conflict
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.files.names import Kind
from casetrace.imports.schemas import ImportForm
from casetrace.imports.service import get_import, uploaded_file
from casetrace.imports.tables import Destination, Import
from casetrace.jobs.folders import remove_files, remove_input
from casetrace.jobs.queue import IMPORT_LANE, Queue
from casetrace.jobs.service import cancel
from casetrace.jobs.starting import find_repeated, new_job
from casetrace.jobs.tables import UNFINISHED
from casetrace.purges.starting import queue_purge
from casetrace.purges.tables import Purge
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


def take_back(settings: Settings, database: Database, queue: Queue, import_id: str) -> str:
    """Returns the id of the purge of what it created. One that is under way is cancelled."""
    with database.write() as session:
        if (destination := get_import(session, import_id).corpus) is None:
            raise Conflict(
                "cannot_take_back", "This import went to a pair set. Delete the set instead."
            )
        corpus = get_corpus(session, destination.name, lock=True)
        session.expire_all()  # it may have stored a batch before the lock was had
        job = get_import(session, import_id, lock=True)
        if not job.marks_documents and not job.dry_run and job.result.get("created"):
            raise Conflict(
                "cannot_take_back",
                "An earlier version made this import, and did not note which documents it "
                f"created. Purge them by id or source: POST /v1/corpora/{corpus.name}/purges.",
            )
        if job.status in UNFINISHED:
            cancel(job)
        purge = Purge(id=uuid.uuid4().hex, import_id=import_id)
        purge_id = queue_purge(session, queue, corpus, purge)
    remove_input(settings, import_id)
    return purge_id
