"""A small corpus to try the service on. Its reports are fictional and model-written."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from casetrace.corpora.schemas import CorpusCreate
from casetrace.corpora.service import create_corpus
from casetrace.database import Database
from casetrace.documents.files import read_documents
from casetrace.documents.posting import prepare_rows, store_rows
from casetrace.errors import Conflict
from casetrace.jobs.queue import Queue
from casetrace.jobs.service import is_unfinished
from casetrace.runs.schemas import RunCreate
from casetrace.runs.starting import start_run
from casetrace.settings import Settings

REPORTS = Path(__file__).with_name("reports.jsonl")

_CORPUS = CorpusCreate(name="demo", description="Fictional, model-written reports.")
_LONGEST_WAIT_SECONDS = 120

logger = logging.getLogger(__name__)


def load_demo(settings: Settings, database: Database, queue: Queue) -> str | None:
    """Returns the id of the demo's run, or None if a corpus has the name already."""
    rows = prepare_rows(read_documents(REPORTS, _CORPUS.timezone, settings).documents)
    with suppress(Conflict), database.write() as session:
        corpus = create_corpus(session, _CORPUS)
        store_rows(session, corpus, rows)
        return start_run(settings, session, queue, corpus, RunCreate())
    return None


def wait_until_clustered(database: Database, run_id: str) -> None:
    logger.info("Clustering the demo corpus. Its cases will be at /v1/runs/%s/clusters", run_id)
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS  # other runs may be ahead of it
    while time.monotonic() < deadline:
        with database.read() as session:
            if not is_unfinished(session, run_id):
                return
        time.sleep(0.5)
