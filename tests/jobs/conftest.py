"""For tests that do a worker's part in their own process, which spares starting one."""

import pytest

from casetrace.cases.placement.arrivals import store_documents
from casetrace.corpora.schemas import CorpusSettings
from casetrace.corpora.service import create_corpus, get_corpus
from casetrace.db.migration import open_migrated
from casetrace.documents.intake import admit
from casetrace.documents.storing import prepare_rows
from casetrace.jobs.queue import Queue
from casetrace.runs.schemas import RunCreate
from casetrace.workflows.run_starting import start_run
from tests.support.reports import reports


@pytest.fixture
def settings(site):
    return site.settings()


@pytest.fixture
def database(settings):
    database = open_migrated(settings)
    yield database
    database.engine.dispose()


@pytest.fixture
def queue(settings, database):
    return Queue(settings, database)


@pytest.fixture
def queue_run(settings, database, queue):
    """Queues a run of the corpus `news`, and returns its id."""
    with database.write() as session:
        corpus = create_corpus(session, "news", CorpusSettings())
        rows = prepare_rows(admit(each, corpus.timezone, settings) for each in reports())
        store_documents(session, corpus, rows)

    def queue_run(**request):
        with database.write() as session:
            corpus = get_corpus(session, "news", lock=True)
            return start_run(settings, session, queue, corpus, RunCreate(method="graph", **request))

    return queue_run
