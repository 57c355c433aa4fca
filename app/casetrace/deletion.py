"""Deleting reaches across features, so it stands above them all."""

from collections.abc import Callable

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from casetrace.corpora.service import get_corpus
from casetrace.database import Database
from casetrace.documents.service import get_document
from casetrace.errors import Conflict
from casetrace.imports.service import forget_in_previews
from casetrace.imports.tables import Import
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
        forget_in_previews(session, corpus, document_id)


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
        job_ids = _delete_jobs(session, select(Run.key).where(Run.corpus_key == corpus.key))
        job_ids += _delete_jobs(session, select(Import.key).where(Import.goes_to(corpus)))
        session.delete(corpus)
    remove_files(settings, job_ids)


def delete_pair_set(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        pair_set = get_pair_set(session, name, lock=True)
        _fail_matchers(session, f"pair set {name!r}", lambda matcher: name in matcher.pair_sets)
        job_ids = _delete_jobs(session, select(Import.key).where(Import.goes_to(pair_set)))
        session.delete(pair_set)
    remove_files(settings, job_ids)


def delete_matcher(settings: Settings, database: Database, name: str) -> None:
    with database.write() as session:
        matcher = get_matcher(session, name, lock=True)
        session.delete(matcher)
    remove_files(settings, [matcher.id])


def _delete_jobs(session: Session, keys: Select[int]) -> list[str]:
    """Returns their ids. A worker that has one of them sees this, and ends its child."""
    return list(session.scalars(delete(Job).where(Job.key.in_(keys)).returning(Job.id)))


def _fail_matchers(session: Session, source: str, learns_from: Callable[[Matcher], bool]) -> None:
    """At once, so that none trains on deleted data, or on new data that took its name."""
    for matcher in filter(learns_from, unfinished_matchers(session)):
        detail = f"Its {source} was deleted before it had finished. Train it again on other data."
        fail(session, matcher.id, "source_deleted", detail)
