"""A server that has keys, for the tests that the shared one cannot serve."""

import uuid
from contextlib import closing

import pytest

from casetrace.keys.keyring import changing_keys
from casetrace.keys.schemas import KeyCreate
from casetrace.keys.service import create_key
from tests.service import Site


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
    with client_of(locked, "open-sesame") as client:
        yield client


@pytest.fixture(scope="session")
def new_client(locked_site, locked):
    """Makes a key, and gives a client that sends it."""

    def make(**rights):
        with changing_keys(locked_site.database()) as session:
            secret = create_key(session, KeyCreate(**{"name": uuid.uuid4().hex} | rights))
        return client_of(locked, secret)

    return make


def client_of(server, secret):
    return type(server.api)(
        base_url=server.api.base_url,
        timeout=server.api.timeout,
        headers={"authorization": f"Bearer {secret}", "connection": "close"},
        trust_env=False,
    )
