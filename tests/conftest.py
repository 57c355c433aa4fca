"""Fixtures for the service's tests. With CASETRACE_TEST_POSTGRES_URL they run on both databases."""

import os
import uuid
from contextlib import closing, contextmanager

import psycopg
import pytest
from sqlalchemy import make_url

pytest.register_assert_rewrite("tests.service", "tests.incidents")

from tests.incidents import Desk, ids  # noqa: E402
from tests.pairs import SMALL_NETWORK, labelled_pairs  # noqa: E402
from tests.service import Site  # noqa: E402

POSTGRES_URL = os.environ.get("CASETRACE_TEST_POSTGRES_URL")


@pytest.fixture(scope="session", params=["sqlite", "postgresql"] if POSTGRES_URL else ["sqlite"])
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def shared_site(backend, tmp_path_factory):
    with _new_site(backend, tmp_path_factory.mktemp("shared")) as site:
        yield site


@pytest.fixture(scope="session")
def server(shared_site):
    """One server with a worker for all tests, each of which makes its own corpus."""
    return shared_site.serve(look_for_gpu=True)


@pytest.fixture(scope="session")
def api(server):
    return server.api


@pytest.fixture
def desk(shared_site, api):
    """A corpus with three cases: `a0` to `a7`, `b0` to `b5` and `c0` to `c3`."""
    return Desk.with_cases(shared_site, api, ids("a", 8), ids("b", 6), ids("c", 4))


@pytest.fixture(scope="session")
def trained_matcher(api):
    """The path of a small matcher on the shared server, whose pair set has been deleted since."""
    pair_set = api.new_pair_set(labelled_pairs())
    matcher = api.start_matcher(pair_set, name="同案-1", params=SMALL_NETWORK)
    api.finish(matcher)
    api.delete(pair_set)
    return matcher


@pytest.fixture
def spare_matcher(trained_matcher, shared_site):
    """A copy of `trained_matcher` that a test may delete or damage. Training one takes longer."""
    return shared_site.copy_matcher(trained_matcher, uuid.uuid4().hex)


@pytest.fixture
def site(backend, tmp_path):
    """An empty database, for a test that starts and stops its own processes."""
    with _new_site(backend, tmp_path) as site:
        yield site


@pytest.fixture
def sqlite_site(tmp_path):
    """Like `site`, for a test to which the kind of database makes no difference."""
    with _new_site("sqlite", tmp_path) as site:
        yield site


@pytest.fixture
def outage(site):
    """A context in which the site's database drops and refuses all connections."""
    if site.database_url is None:
        pytest.skip("A SQLite file cannot be out of reach.")
    name = make_url(site.database_url).database

    @contextmanager
    def unreachable():
        with psycopg.connect(POSTGRES_URL, autocommit=True) as admin:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            admin.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
            )
            try:
                yield
            finally:
                admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    return unreachable


@contextmanager
def _new_site(backend, folder):
    if backend == "sqlite":
        with closing(Site(folder)) as site:
            yield site
        return
    name = f"test_{uuid.uuid4().hex}"
    url = make_url(POSTGRES_URL).set(database=name).render_as_string(hide_password=False)
    with psycopg.connect(POSTGRES_URL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        with closing(Site(folder, url)) as site:
            yield site
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
