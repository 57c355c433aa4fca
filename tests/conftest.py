"""Fixtures for the service's tests. With CASETRACE_TEST_POSTGRES_URL they run on both databases."""

import subprocess
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url

from casetrace.cases.placement.receiving import store_documents
from casetrace.corpora.schemas import CorpusSettings
from casetrace.corpora.service import create_corpus, get_corpus
from casetrace.db.migration import open_migrated
from casetrace.documents.intake import admit
from casetrace.documents.storing import prepare_rows
from casetrace.jobs.queue import Queue
from casetrace.keys.keyring import changing_keys
from casetrace.keys.schemas import KeyCreate
from casetrace.keys.service import create_key
from casetrace.runs.schemas import RunCreate
from casetrace.workflows.run_starting import start_run

pytest.register_assert_rewrite("tests.support.service", "tests.support.incidents")

from tests.support.incidents import Desk, ids  # noqa: E402
from tests.support.pairs import SMALL_NETWORK, labelled_pairs  # noqa: E402
from tests.support.receivers import Receiver, channel_settings  # noqa: E402
from tests.support.reports import reports  # noqa: E402
from tests.support.service import POSTGRES_URL, Site, new_site  # noqa: E402

BACKENDS = ["sqlite", "postgresql"] if POSTGRES_URL else ["sqlite"]


def pytest_collection_modifyitems(items):
    def is_spare(item):
        return item.get_closest_marker("one_database") and (
            item.callspec.params["backend"] != BACKENDS[-1]
        )

    items[:] = [item for item in items if not ("backend" in item.fixturenames and is_spare(item))]


@pytest.fixture(scope="session", params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def shared_site(backend, tmp_path_factory):
    with new_site(backend, tmp_path_factory.mktemp("shared")) as site:
        yield site


@pytest.fixture(scope="session")
def hook():
    """The receiver of the shared server's channel `hook`."""
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def server(shared_site, hook):
    """One server with a worker for all tests, each of which makes its own corpus."""
    return shared_site.serve(**channel_settings(hook=hook.url))


@pytest.fixture(scope="session")
def api(server):
    return server.api


@pytest.fixture
def desk(shared_site, api):
    """A corpus with three cases: `a0` to `a7`, `b0` to `b5` and `c0` to `c3`."""
    return Desk.with_cases(shared_site, api, ids("a", 8), ids("b", 6), ids("c", 4))


@pytest.fixture(scope="session")
def trained_matcher(shared_site, api):
    """The path of a small matcher on the shared server, whose pair set has been deleted since."""
    pair_set = api.new_pair_set(labelled_pairs())
    matcher = shared_site.train_matcher(pair_set, "同案-1", params=SMALL_NETWORK)
    api.delete(pair_set)
    return matcher


@pytest.fixture
def spare_matcher(trained_matcher, shared_site):
    """A copy of `trained_matcher` that a test may delete or damage. Training one takes longer."""
    return shared_site.copy_matcher(trained_matcher, uuid.uuid4().hex)


@pytest.fixture
def site(backend, tmp_path):
    """An empty database, for a test that starts and stops its own processes."""
    with new_site(backend, tmp_path) as site:
        yield site


@pytest.fixture
def sqlite_site(tmp_path):
    """Like `site`, for a test to which the kind of database makes no difference."""
    with new_site("sqlite", tmp_path) as site:
        yield site


@pytest.fixture
def site_and_outage(tmp_path):
    """A site on a PostgreSQL server of its own, and a context in which that server is down."""
    if not POSTGRES_URL:
        pytest.skip("Needs PostgreSQL.")
    with_postgres = Path(__file__).parents[1] / ".ci" / "with-postgres"
    command = [with_postgres, "sh", "-c", "printenv CASETRACE_TEST_POSTGRES_URL; cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as postgres:
        url = next(line for line in postgres.stdout if b"postgresql://" in line).decode().strip()
        pg_ctl = Path(make_url(url).query["host"]) / "pg_ctl"

        @contextmanager
        def outage():
            subprocess.run([pg_ctl, "stop", "--mode", "immediate"], check=True)
            try:
                yield
            finally:
                subprocess.run([pg_ctl, "start"], check=True)

        with closing(Site(tmp_path, url)) as site:
            yield site, outage


# A server that has keys, for the tests that the shared one cannot serve.


@pytest.fixture(scope="session")
def locked_site(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("locked"))) as site:
        yield site


@pytest.fixture(scope="session")
def locked(locked_site):
    """It has no worker, so its jobs stay queued. Its `api` sends no key."""
    return locked_site.serve(
        "--no-worker", api_key="open-sesame", cors_origins="https://Board.example/"
    )


@pytest.fixture(scope="session")
def root(locked):
    with _client_of(locked, "open-sesame") as client:
        yield client


@pytest.fixture(scope="session")
def new_client(locked_site, locked):
    """Makes a key, and gives a client that sends it."""

    def make(**rights):
        with changing_keys(locked_site.database()) as session:
            secret = create_key(session, KeyCreate(**{"name": uuid.uuid4().hex} | rights))
        return _client_of(locked, secret)

    return make


def _client_of(server, secret):
    return type(server.api)(
        base_url=server.api.base_url,
        timeout=server.api.timeout,
        headers={"authorization": f"Bearer {secret}", "connection": "close"},
        trust_env=False,
    )


# For tests that do a worker's part in their own process, which spares starting one.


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
