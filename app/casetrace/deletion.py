"""Deleting reaches across features, so it stands above them all."""

from collections.abc import Callable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from casetrace.corpora.service import get_corpus
from casetrace.database import Database
from casetrace.documents.service import get_document
from casetrace.errors import Conflict
from casetrace.jobs.folders import remove_files
from casetrace.jobs.service import fail
from casetrace.jobs.tables import Job
from casetrace.matchers.service import get_matcher, unfinished_matchers
from casetrace.matchers.tables import Matcher
from casetrace.pairs.service import get_pair_set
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
        _fail_matchers(session, f"run {run_id}", lambda matcher: matcher.run_id == run_id)
        session.delete(run)
    remove_files(settings, [run_id])


def delete_corpus(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        corpus = get_corpus(session, name, lock=True)
        _fail_matchers(session, f"corpus {name!r}", lambda matcher: matcher.corpus == name)
        run_keys = select(Run.key).where(Run.corpus_key == corpus.key)
        run_ids = list(session.scalars(delete(Job).where(Job.key.in_(run_keys)).returning(Job.id)))
        session.delete(corpus)
    remove_files(settings, run_ids)


def delete_pair_set(database: Database, name: str) -> None:
    with database.write() as session:
        pair_set = get_pair_set(session, name, lock=True)
        _fail_matchers(session, f"pair set {name!r}", lambda matcher: name in matcher.pair_sets)
        session.delete(pair_set)


def delete_matcher(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        matcher = get_matcher(session, name, lock=True)
        session.delete(matcher)
    remove_files(settings, [matcher.id])


def _fail_matchers(session: Session, source: str, learns_from: Callable[[Matcher], bool]) -> None:
    """At once, so that none trains on deleted data, or on new data that took its name."""
    for matcher in filter(learns_from, unfinished_matchers(session)):
        detail = f"Its {source} was deleted before it had finished. Train it again on other data."
        fail(session, matcher.id, "source_deleted", detail)
