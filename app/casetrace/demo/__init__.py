"""A small corpus to try the service on. Its reports are fictional and model-written."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Select, select

from casetrace.cases.placement.receiving import store_documents
from casetrace.core.errors import CasetraceError, Conflict
from casetrace.core.settings import Settings
from casetrace.corpora.service import create_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.intake import NewDocument
from casetrace.documents.storing import prepare_rows
from casetrace.jobs.queue import Queue
from casetrace.jobs.tables import UNFINISHED, Job
from casetrace.matchers.schemas import MatcherCreate
from casetrace.matchers.service import find_matcher
from casetrace.matchers.starting import start_matcher
from casetrace.matchers.tables import Matcher
from casetrace.runs.schemas import RunCreate
from casetrace.runs.tables import Run
from casetrace.workflows.run_starting import start_run
from casetrace.workflows.schemas import CorpusCreate

REPORTS = Path(__file__).with_name("reports.jsonl")

_CORPUS = CorpusCreate(name="demo", description="Fictional, model-written reports.")
_MATCHER = MatcherCreate(name="demo", corpus=_CORPUS.name)
_LONGEST_WAIT_SECONDS = 120  # other jobs may be ahead of the demo's

logger = logging.getLogger(__name__)


def start_demo(settings: Settings, database: Database, queue: Queue, *, wait: bool) -> None:
    """Add the corpus, its run and its matcher, or whichever of them an earlier start did not."""
    _add_corpus(settings, database, queue)
    # In the background, since the run may be left to a worker that starts later.
    adding = threading.Thread(target=_add_matcher, args=(settings, database, queue), daemon=True)
    adding.start()
    if wait:
        adding.join(_LONGEST_WAIT_SECONDS)


def _add_corpus(settings: Settings, database: Database, queue: Queue) -> None:
    reader = DocumentReader(REPORTS, REPORTS.name, _CORPUS.timezone, settings)
    rows = prepare_rows(outcome for outcome in reader if isinstance(outcome, NewDocument))
    with suppress(Conflict), database.write() as session:
        corpus = create_corpus(session, _CORPUS.name, _CORPUS)
        store_documents(session, corpus, rows)
        start_run(settings, session, queue, corpus, RunCreate())
        logger.info("Clustering the demo corpus. Its cases will be at /v1/corpora/demo/cases")


def _add_matcher(settings: Settings, database: Database, queue: Queue) -> None:
    demo = select(Corpus.key).filter_by(name=_CORPUS.name, description=_CORPUS.description)
    with database.read() as session:
        corpus_key = session.scalar(demo)
        if corpus_key is None or find_matcher(session, _MATCHER.name):
            return  # a user's own corpus has the name, or there is nothing left to add
    _wait_for(database, select(Run).filter_by(corpus_key=corpus_key).order_by(Run.key))
    try:
        with database.write() as session:
            start_matcher(settings, session, queue, _MATCHER)
    except CasetraceError as error:
        logger.warning("The demo matcher was not added: %s", error.detail)
        return
    logger.info("Training the demo matcher. It will score pairs at /v1/matchers/demo/score")
    _wait_for(database, select(Matcher).filter_by(name=_MATCHER.name))


def _wait_for(database: Database, jobs: Select[Job]) -> None:
    """Until the first of these jobs has ended."""
    while True:
        with database.read() as session:
            job = session.scalar(jobs.limit(1))
        if job is None or job.status not in UNFINISHED:
            return
        time.sleep(0.5)
