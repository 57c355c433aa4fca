"""Queues a purge."""

from sqlalchemy.orm import Session

from casetrace.core.times import parse_time
from casetrace.corpora.tables import Corpus
from casetrace.documents.service import newest_key
from casetrace.jobs.queue import IMPORT_LANE, Queue
from casetrace.jobs.starting import find_repeated, new_job
from casetrace.purges.schemas import PurgeCreate
from casetrace.purges.tables import Purge


def start_purge(
    session: Session,
    queue: Queue,
    corpus: Corpus,
    request: PurgeCreate,
    idempotency_key: str | None,
) -> str:
    """Returns the purge's id. The caller holds the corpus's lock."""
    purge = new_job(Purge, request, idempotency_key, scope=["purge", corpus.key])
    if earlier := find_repeated(session, purge):
        return earlier
    purge.until = parse_time("until", request.until, corpus.timezone)
    purge.source, purge.document_ids = request.source, request.document_ids
    return queue_purge(session, queue, corpus, purge)


def queue_purge(session: Session, queue: Queue, corpus: Corpus, purge: Purge) -> str:
    purge.last_document_key = newest_key(session, corpus)
    purge.corpus = corpus
    queue.add(session, purge, IMPORT_LANE)  # where no run holds it up
    return purge.id
