"""Starts the runs that a corpus's `auto_run` asks for."""

import logging
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.core.errors import CasetraceError, Invalid
from casetrace.core.settings import Settings
from casetrace.core.times import DEFAULT_TIMEZONE, now, parse_window
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.documents.service import newest_date
from casetrace.jobs.queue import Queue
from casetrace.jobs.tables import UNFINISHED
from casetrace.runs.schemas import AutoRun, RunCreate
from casetrace.runs.service import get_run
from casetrace.runs.tables import Run
from casetrace.workflows.run_starting import resolve_params, start_run

logger = logging.getLogger(__name__)


def check_auto_run(settings: Settings, rule: AutoRun | None) -> None:
    """Refuse now a request that could never start."""
    if rule is None or rule.request is None:
        return
    try:
        resolve_params(settings, rule.request)
        parse_window(rule.request.since, rule.request.until, DEFAULT_TIMEZONE)
    except Invalid as error:
        raise error.within("auto_run.request") from None


def start_if_due(settings: Settings, database: Database, queue: Queue, corpus: Corpus) -> None:
    """Asks again under the corpus's lock, so of several workers only one starts it."""
    with database.read() as session:
        if not _is_due(session, corpus) or queue.is_full(session, "run"):  # then it stays due
            return
    with database.write() as session:
        corpus = get_corpus(session, corpus.name, lock=True)
        if not _is_due(session, corpus):
            return
        # Also if it is refused, so that it is tried again at the next turn and not at once.
        corpus.new_documents, corpus.retrained_at = 0, now()
        try:
            with session.begin_nested():
                start_run(settings, session, queue, corpus, _request(session, corpus))
        except CasetraceError as error:
            logger.warning("auto_run of corpus %s started no run: %s", corpus.name, error.detail)


def _is_due(session: Session, corpus: Corpus) -> bool:
    if corpus.auto_run is None or not corpus.document_count:
        return False
    rule = AutoRun.model_validate(corpus.auto_run)
    enough = rule.after_documents
    if corpus.active_run_id is None:
        enough = enough or corpus.min_case_size
    waited = (now() - (corpus.retrained_at or corpus.created_at)).total_seconds()
    if not (
        (enough is not None and corpus.new_documents >= enough)
        or (rule.every_seconds is not None and waited >= rule.every_seconds)
    ):
        return False
    under_way = select(Run.key).where(Run.corpus_key == corpus.key, Run.status.in_(UNFINISHED))
    return session.scalar(under_way.limit(1)) is None


def _request(session: Session, corpus: Corpus) -> RunCreate:
    rule = AutoRun.model_validate(corpus.auto_run)
    request = rule.request or _like_active_run(session, corpus)
    if request.activate is None:
        request.activate = True
    if rule.window_days is not None and (newest := newest_date(session, corpus.key)):
        request.since = (newest - timedelta(days=rule.window_days)).isoformat()
    return request


def _like_active_run(session: Session, corpus: Corpus) -> RunCreate:
    if corpus.active_run_id is None:
        return RunCreate()
    run = get_run(session, corpus.active_run_id)
    return RunCreate.model_validate(
        {
            "method": run.method,
            "preset": run.preset,
            "n_clusters": run.requested_n_clusters,
            "granularity": run.granularity,
            "seed": run.seed,
            "device": run.requested_device,
            "params": run.requested_params,
        }
    )
