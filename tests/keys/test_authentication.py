"""Who gets in: with a key, and before there is one."""

import re

import pytest
from typer.testing import CliRunner

from casetrace.cli import app
from tests.support.service import problem

BOARD = "https://board.example"
# The service does not take this for loopback, but the system does: no test opens a port to others.
UNKNOWN_HOST = "127.1"


def keys(site, *arguments):
    """Runs `casetrace keys`, in this process as that is quicker."""
    return CliRunner().invoke(app, ["keys", *arguments], env=site.environment(api_key=""))


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


def test_every_route_but_the_health_checks_needs_a_key(locked):
    paths = locked.api.read("/openapi.json")["paths"]
    assert {"/metrics", "/v1/corpora"} < paths.keys()
    for path in paths.keys() - {"/healthz", "/readyz"}:
        for method in paths[path]:
            response = locked.api.request(method, re.sub(r"\{\w+\}", "x", path))
            problem(response, 401, "unauthorized")
            assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/unlisted", "/docsx", "/consoles", "/healthz/x", "//v1/corpora"])
def test_a_path_that_openapi_does_not_list_needs_one_too(locked, path):
    problem(locked.api.get(f"{locked.api.base_url}{path}"), 401, "unauthorized")


@pytest.mark.parametrize("path", ["/", "/healthz", "/docs", "/docs/assets/swagger-ui.css"])
def test_health_docs_and_the_console_need_no_key(locked, path):
    assert locked.api.get(path, follow_redirects=True).status_code == 200


@pytest.mark.parametrize("folder", ["console", "docs"])
def test_an_open_folder_leads_to_no_route(locked, folder):
    assert locked.api.get(f"/{folder}/%2e%2e/v1/corpora").status_code == 404


@pytest.mark.parametrize("value", [b"Bearer wrong", b"open-sesame", b"Bearer", b"Bearer \xe6\xa1"])
def test_a_wrong_key_is_refused(locked, value):
    problem(locked.api.get("/v1/corpora", headers={"authorization": value}), 401, "unauthorized")


def test_a_key_works_under_any_host_name(root, new_client):
    for client in (root, new_client()):
        assert client.get("/v1/corpora", headers={"host": "cases.example"}).status_code == 200


@pytest.mark.one_database
def test_a_key_can_ask_what_it_may_do(root, new_client, api):
    limited = new_client(name="wallboard-1", read_only=True, corpora=["b", "a"])
    assert [client.read("/v1/key") for client in (limited, root, api)] == [
        {"name": "wallboard-1", "read_only": True, "corpora": ["a", "b"]},
        {"name": "CASETRACE_API_KEY", "read_only": False, "corpora": None},
        {"name": None, "read_only": False, "corpora": None},
    ]


def test_a_key_is_listed_without_its_secret_and_its_name_is_never_free_again(site):
    secret = keys(site, "create", "看板", "--read-only", "--corpus", "news").stdout.strip()
    listed = keys(site, "list").stdout
    assert re.search(r"看板 +read-only +news +[\d-]{10} *$", listed)
    assert secret not in site.stored_text() + listed
    assert keys(site, "revoke", "看板").exit_code == 0
    assert re.search(r"news +[\d-]{10} +[\d-]{10}", keys(site, "list").stdout)
    assert "was revoked" in keys(site, "create", "看板").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create", "a b"], "name: Use only letters"),
        (["create", "CASETRACE_API_KEY"], "Choose another"),
        (["create", "board", "--corpus", "a,b"], "corpora[0]"),
        (["revoke", "nobody"], "keys list"),
    ],
)
def test_a_bad_keys_command_names_its_cause(locked_site, locked, arguments, cause):
    result = keys(locked_site, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_listed_origin_may_call_and_read_even_a_refusal(locked):
    asked = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization, content-type, idempotency-key",
    }
    preflight = locked.api.options("/v1/corpora", headers=asked | {"origin": BOARD})
    refusal = locked.api.get("/v1/corpora", headers={"origin": BOARD})
    assert (preflight.status_code, refusal.status_code) == (200, 401)
    for response in (preflight, refusal):
        assert response.headers["access-control-allow-origin"] == BOARD
    assert "Location" in refusal.headers["access-control-expose-headers"]
    stranger = locked.api.options("/v1/corpora", headers=asked | {"origin": "https://x.example"})
    assert "access-control-allow-origin" not in stranger.headers


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "127.0.0.1:1", "[::1]:8000"])
def test_without_a_key_loopback_names_are_served(api, host):
    headers = {"host": host, "origin": f"http://{host}"}
    assert api.get("/v1/corpora", headers=headers).status_code == 200


@pytest.mark.parametrize("host", ["localhost.example", "127.0.0.1.example", "192.0.2.1", "["])
def test_without_a_key_other_host_names_are_refused(api, host):
    problem(api.get("/v1/corpora", headers={"host": host}), 403, "host_not_allowed")


@pytest.mark.parametrize("origin", ["https://cases.example", "http://localhost:1", "null"])
def test_without_a_key_other_origins_are_refused(api, origin):
    response = api.post("/v1/corpora", json={"name": "foreign"}, headers={"origin": origin})
    problem(response, 403, "origin_not_allowed")


def test_without_a_key_the_server_will_not_listen_beyond_loopback(sqlite_site):
    result = sqlite_site.command("serve", "--host", UNKNOWN_HOST, "--port", "0", api_key="")
    assert result.returncode == 1
    assert "CASETRACE_API_KEY" in result.stderr


def test_told_to_it_serves_the_named_hosts_until_a_first_key_locks_it_for_good(sqlite_site):
    told = {"allow_no_key": True, "allowed_hosts": "Cases.example", "cors_origins": f"*,{BOARD}"}
    server = sqlite_site.serve("--no-worker", "--host", UNKNOWN_HOST, **told)
    server.wait_for_log("There is no key")

    def get(**headers):
        return server.api.get("/v1/corpora", headers=headers)

    for response in (get(host="192.0.2.1:8000"), get(host="cases.example"), get(origin=BOARD)):
        assert response.status_code == 200
    problem(get(host="other.example"), 403, "host_not_allowed")
    problem(get(origin="https://other.example"), 403, "origin_not_allowed")

    secret = keys(sqlite_site, "create", "first").stdout.strip()
    problem(get(), 401, "unauthorized")
    assert get(**bearer(secret)).status_code == 200
    assert secret not in server.log.read_text()

    assert keys(sqlite_site, "revoke", "first").exit_code == 0
    for response in (get(**bearer(secret)), get()):
        problem(response, 401, "unauthorized")


def test_a_stored_key_is_enough_to_listen_beyond_loopback(sqlite_site):
    secret = keys(sqlite_site, "create", "first").stdout.strip()
    api = sqlite_site.serve("--no-worker", "--host", UNKNOWN_HOST).api
    assert api.get("/v1/corpora", headers=bearer(secret)).status_code == 200
