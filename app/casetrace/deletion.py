"""Deleting reaches across features, so it stands above them all."""

from sqlalchemy import delete, select

from casetrace.corpora.service import get_corpus
from casetrace.database import Database
from casetrace.documents.service import get_document
from casetrace.errors import Conflict
from casetrace.jobs.folders import remove_files
from casetrace.jobs.tables import Job
from casetrace.runs.clusters import clusters_holding, refresh_after_deletion
from casetrace.runs.service import lock_run
from casetrace.runs.tables import Run
from casetrace.settings import Settings


def delete_document(database: Database, corpus_name: str, document_id: str) -> None:
    with database.write() as session:
        corpus = get_corpus(session, corpus_name, lock=True)
        document = get_document(session, corpus, document_id)
        clusters = clusters_holding(session, document.key)
        session.delete(document)
        session.flush()
        corpus.document_count -= 1
        for cluster in clusters:
            refresh_after_deletion(session, cluster)


def delete_run(settings: Settings, database: Database, run_id: str) -> None:
    with database.write() as session:
        run = lock_run(session, run_id)
        if run.active:
            raise Conflict(
                "run_is_active", "This is its corpus's active run. Activate another one first."
            )
        session.delete(run)
    remove_files(settings, [run_id])


def delete_corpus(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        corpus = get_corpus(session, name, lock=True)
        run_keys = select(Run.key).where(Run.corpus_key == corpus.key)
        run_ids = list(session.scalars(delete(Job).where(Job.key.in_(run_keys)).returning(Job.id)))
        session.delete(corpus)
    remove_files(settings, run_ids)
