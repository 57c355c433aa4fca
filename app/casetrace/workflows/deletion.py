"""Deletes documents, runs, corpora and pair sets, with all that was made of them."""

from collections.abc import Callable, Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from casetrace.cases.activation import rollback
from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.changes.commit import commit
from casetrace.core.errors import Conflict
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.documents.service import for_library, get_document
from casetrace.documents.tables import Document
from casetrace.imports.service import forget_in_previews
from casetrace.imports.tables import Import
from casetrace.jobs.folders import remove_files
from casetrace.jobs.service import fail
from casetrace.jobs.tables import Job
from casetrace.matchers.service import unfinished_matchers
from casetrace.matchers.tables import Matcher
from casetrace.pairs.service import get_pair_set
from casetrace.purges.tables import Purge
from casetrace.runs.clusters import (
    clusters_holding,
    forget_topic_words,
    refresh_after_deletion,
    runs_holding,
)
from casetrace.runs.service import lock_run
from casetrace.runs.tables import Run


def delete_document(database: Database, corpus_name: str, document_id: str) -> None:
    with database.write() as session:
        corpus = get_corpus(session, corpus_name, lock=True)
        delete_documents(session, corpus, [get_document(session, corpus, document_id).key])


def delete_documents(session: Session, corpus: Corpus, keys: Sequence[int]) -> None:
    """And all that was made of their words. The caller holds the corpus's lock."""
    documents = session.scalars(select(Document).where(Document.key.in_(keys))).all()
    texts = [for_library(document) for document in documents]
    were_edited = any(document.version > 1 for document in documents)
    clusters, runs = clusters_holding(session, keys), runs_holding(session, keys)
    change_set = ChangeSet(session, corpus, "correction")
    change_set.members(keys)
    change_set.deleted = {document.key: document.id for document in documents}
    session.execute(delete(Document).where(Document.key.in_(keys)))
    corpus.document_count -= len(documents)
    commit(change_set)
    for cluster in clusters:
        refresh_after_deletion(session, cluster)
    forget_topic_words(session, runs, texts, were_edited=were_edited)
    forget_in_previews(session, corpus, set(change_set.deleted.values()))


def delete_run(settings: Settings, database: Database, run_id: str) -> None:
    with database.write() as session:
        run = lock_run(session, run_id)
        if run.active:
            raise Conflict(
                "run_is_active", "This is its corpus's active run. Activate another one first."
            )
        _fail_matchers(session, f"run {run_id}", lambda matcher: matcher.run_id == run_id)
        corpus = run.corpus
        session.delete(run)
        rollback.prune(session, corpus)
    remove_files(settings, [run_id])


def delete_corpus(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        corpus = get_corpus(session, name, lock=True)
        _fail_matchers(session, f"corpus {name!r}", lambda matcher: matcher.corpus == name)
        job_ids = _delete_jobs(session, select(Run.key).where(Run.corpus_key == corpus.key))
        job_ids += _delete_jobs(session, select(Import.key).where(Import.goes_to(corpus)))
        job_ids += _delete_jobs(session, select(Purge.key).where(Purge.corpus_key == corpus.key))
        session.delete(corpus)
    remove_files(settings, job_ids)
    database.clear_log()


def delete_pair_set(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        pair_set = get_pair_set(session, name, lock=True)
        _fail_matchers(session, f"pair set {name!r}", lambda matcher: name in matcher.pair_sets)
        job_ids = _delete_jobs(session, select(Import.key).where(Import.goes_to(pair_set)))
        session.delete(pair_set)
    remove_files(settings, job_ids)
    database.clear_log()


def _delete_jobs(session: Session, keys: Select[int]) -> list[str]:
    """Returns their ids. A worker that has one of them sees this, and ends its child."""
    return list(session.scalars(delete(Job).where(Job.key.in_(keys)).returning(Job.id)))


def _fail_matchers(session: Session, source: str, learns_from: Callable[[Matcher], bool]) -> None:
    """At once, so that none trains on deleted data, or on new data that took its name."""
    for matcher in filter(learns_from, unfinished_matchers(session)):
        detail = f"Its {source} was deleted before it had finished. Train it again on other data."
        fail(session, matcher.id, "source_deleted", detail)
