import re
from contextlib import closing

import pytest

from tests.service import Site, problem

KEY = {"authorization": "Bearer open-sesame"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("locked"))) as site:
        yield site.serve("--no-worker", api_key="open-sesame").api


def test_every_v1_route_needs_the_key(locked):
    paths = locked.read("/openapi.json")["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if "/v1/" in path]
    assert len(routes) > 15
    for method, path in routes:
        response = locked.request(method, re.sub(r"\{\w+\}", "x", path))
        problem(response, 401, "unauthorized")
        assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("value", [b"Bearer wrong", b"open-sesame", b"Bearer", b"Bearer \xe6\xa1"])
def test_a_wrong_key_is_refused(locked, value):
    problem(locked.get("/v1/corpora", headers={"authorization": value}), 401, "unauthorized")


def test_the_key_works_under_any_host_name(locked):
    assert locked.get("/v1/corpora", headers=KEY | {"host": "cases.example"}).status_code == 200


@pytest.mark.parametrize("path", ["/healthz", "/docs", "/docs/assets/swagger-ui.css"])
def test_health_and_docs_need_no_key(locked, path):
    assert locked.get(path).status_code == 200


def test_not_ready_without_a_worker(locked):
    problem(locked.get("/readyz"), 503, "no_worker")


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "127.0.0.1:1", "[::1]:8000"])
def test_without_a_key_loopback_names_are_served(api, host):
    headers = {"host": host, "origin": f"http://{host}"}
    assert api.get("/v1/corpora", headers=headers).status_code == 200


@pytest.mark.parametrize("host", ["cases.example", "localhost.example", "127.0.0.1.example", "["])
def test_without_a_key_other_host_names_are_refused(api, host):
    problem(api.get("/v1/corpora", headers={"host": host}), 403, "host_not_allowed")


@pytest.mark.parametrize("origin", ["https://cases.example", "http://localhost:1", "null"])
def test_without_a_key_other_origins_are_refused(api, origin):
    response = api.post("/v1/corpora", json={"name": "foreign"}, headers={"origin": origin})
    problem(response, 403, "origin_not_allowed")


def test_without_a_key_the_server_will_not_listen_beyond_loopback(sqlite_site):
    result = sqlite_site.command("serve", "--host", "0.0.0.0", "--port", "0", api_key="")
    assert result.returncode == 1
    assert "CASETRACE_API_KEY" in result.stderr
