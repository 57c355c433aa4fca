"""Deletes documents a batch at a time: a purge's in its child process, expired ones in a worker."""

from datetime import timedelta

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from casetrace.cases.profiles import describe_outdated
from casetrace.core.times import Window, now
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.disk_space import delete_in_batches, deleting_in_batches
from casetrace.documents.service import within
from casetrace.documents.tables import Document
from casetrace.jobs.attempt import Attempt, Superseded
from casetrace.jobs.child import ProgressWriter, succeed
from casetrace.jobs.tables import Job
from casetrace.purges.service import get_purge
from casetrace.purges.tables import Purge
from casetrace.runs.tables import Run
from casetrace.workflows.deletion import delete_documents

_LARGEST_BATCH = 500  # on SQLite every other writer waits for one


def purge(attempt: Attempt) -> None:
    """A later attempt goes on with the documents that are left."""
    database = attempt.database
    with database.read() as session:
        job = get_purge(session, attempt.job_id)
        selected = _selected(job)
        left = session.scalars(select(func.count()).select_from(selected.subquery())).one()
    total, first_key = job.deleted + left, 0

    def delete_some(session: Session, most: int) -> bool:
        nonlocal first_key
        corpus = session.get(Corpus, job.corpus_key, with_for_update=True)
        if corpus is None or corpus.deleted:
            raise Superseded
        batch = selected.where(Document.key >= first_key).limit(_batch_size(session, corpus, most))
        if not (keys := session.scalars(batch).all()):
            return False
        first_key = keys[0]  # not the last, as a full disk may undo this batch
        delete_documents(session, corpus, keys)
        stored = get_purge(session, attempt.job_id)
        done = stored.deleted + len(keys)
        attempt.update(session, stage="deleting", fraction=done / max(total, done))
        stored.deleted = done
        return True

    delete_in_batches(database, delete_some, _LARGEST_BATCH)
    ProgressWriter(attempt)("describing", 1.0)
    describe_outdated(database, job.corpus.name)
    database.clear_log()
    with database.write() as session:
        succeed(attempt, session)


def delete_some_expired(database: Database, corpus: Corpus) -> bool:
    """One batch of those past `retention_days`. Returns whether there were any."""
    with database.read() as session:
        if not _expired(session, corpus, 1):
            return False

    def delete_some(session: Session, most: int) -> bool:
        locked = get_corpus(session, corpus.name, lock=True)
        delete_documents(
            session, locked, _expired(session, locked, _batch_size(session, locked, most))
        )
        return True

    next(deleting_in_batches(database, delete_some, _LARGEST_BATCH))
    database.clear_log()
    return True


def _batch_size(session: Session, corpus: Corpus, most: int) -> int:
    """Each document has to be taken out of every run."""
    runs = session.scalars(select(func.count(Run.key)).filter_by(corpus_key=corpus.key)).one()
    return min(max(most // max(runs, 1), 10), most)


def _selected(job: Purge) -> Select[int]:
    query = select(Document.key).where(*within(job.corpus, Window(until=job.until)))
    if job.source is not None:
        query = query.where(Document.source == job.source)
    if job.import_id is not None:
        import_key = select(Job.key).filter_by(id=job.import_id).scalar_subquery()
        query = query.where(Document.import_key == import_key)
    if job.document_ids is not None:
        query = query.where(Document.id.in_(job.document_ids))
    return query.where(Document.key <= job.last_document_key).order_by(Document.key)


def _expired(session: Session, corpus: Corpus, most: int) -> list[int]:
    """A document with no date is as old as its arrival, and keys go by arrival."""
    if corpus.retention_days is None:
        return []
    cutoff = now() - timedelta(days=corpus.retention_days)
    documents = select(Document.key, Document.received_at).filter_by(corpus_key=corpus.key)
    keys = list(session.scalars(documents.where(Document.published_at < cutoff).limit(most)))
    undated = documents.where(Document.published_at.is_(None)).order_by(Document.key)
    oldest = session.execute(undated.limit(most - len(keys)))
    return keys + [key for key, received_at in oldest if received_at < cutoff]
