"""Overload, bodies that stall, and the bounds of parameters."""

import http.client
import json
from contextlib import ExitStack, closing, contextmanager

import pytest

from casetrace_models import METHODS, Matcher
from tests.support.service import Site, eventually, problem

BODY_BYTES = 1000
# Held by a setting, or by the number of documents, which no schema can state.
BOUNDED_ELSEWHERE = {"limit", "n_clusters", "documents", "pairs", "params"}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = {"max_active_requests": 6, "max_waiting_requests": 1, "max_body_bytes": BODY_BYTES}
    with closing(Site(tmp_path_factory.mktemp("small"))) as site:
        yield site.serve("--no-worker", **limits).api


@contextmanager
def begun(api, method, path, sent=b"", announced=0):
    """A request whose answer is not awaited, and whose body may be unfinished."""
    with closing(http.client.HTTPConnection(api.base_url.host, api.base_url.port)) as connection:
        headers = {"content-type": "application/json", "content-length": announced}
        connection.request(method, path, sent, headers)
        yield connection


def wait_for_requests(api, count):
    eventually(lambda: f"requests_under_way {count + 1}.0" in api.get("/metrics").text)


def test_a_full_server_says_when_to_come_back_and_stays_alive(small):
    with ExitStack() as held:
        for _ in range(6):
            held.enter_context(begun(small, "POST", "/v1/corpora", b"{", 2))
        wait_for_requests(small, 6)
        refusal = small.get("/v1/corpora")
        assert "CASETRACE_MAX_ACTIVE_REQUESTS" in problem(refusal, 503, "overloaded")
        assert int(refusal.headers["retry-after"]) > 0
        assert small.get("/healthz").status_code == 200
    wait_for_requests(small, 0)
    assert small.get("/v1/corpora").status_code == 200


def test_long_polls_crowd_out_only_each_other(small):
    changes = f"{small.new_corpus()}/changes"
    with begun(small, "GET", f"{changes}?wait=600"):
        wait_for_requests(small, 1)
        refusal = small.get(f"{changes}?wait=1")
        assert "CASETRACE_MAX_WAITING_REQUESTS" in problem(refusal, 429, "too_many_waiting")
        assert int(refusal.headers["retry-after"]) > 0
        assert small.get(changes).status_code == 200
    wait_for_requests(small, 0)


def test_bodies_that_are_held_together_have_a_limit_too(small):
    def post():
        return small.post("/v1/corpora", json={"description": "x" * 100})

    with ExitStack() as held:
        for _ in range(4):
            held.enter_context(begun(small, "POST", "/v1/corpora", b" " * 999, BODY_BYTES))
        wait_for_requests(small, 4)
        assert "CASETRACE_MAX_BODY_BYTES" in problem(post(), 503, "overloaded")
    wait_for_requests(small, 0)
    problem(post(), 422, "invalid_request")


def test_a_body_of_no_stated_length_is_refused_before_it_ends(small):
    with closing(http.client.HTTPConnection(small.base_url.host, small.base_url.port)) as sender:
        sender.putrequest("POST", "/v1/corpora")
        sender.putheader("transfer-encoding", "chunked")
        sender.endheaders(b"%x\r\n%s\r\n" % (BODY_BYTES + 1, b" " * (BODY_BYTES + 1)))
        assert json.load(sender.getresponse())["code"] == "body_too_large"


@pytest.mark.parametrize(
    ("path", "kind"),
    [("/v1/corpora/a/documents", b"documents"), ("/v1/matchers/a/score", b"pairs")],
)
def test_too_long_a_batch_is_refused_before_the_rest_of_it_is_sent(api, path, kind):
    with begun(api, "POST", path, b'{"%s":[' % kind + b"{}," * 10_001, 8 * 2**20) as connection:
        response = connection.getresponse()
        assert (response.status, json.load(response)["code"]) == (422, "limit_exceeded")


def test_a_mass_of_bad_entries_is_one_error(api):
    corpus, keys = api.new_corpus(), dict.fromkeys(map(str, range(10_001)), 0)
    for path, body, detail in [
        (f"{corpus}/documents", keys, "10,001 fields"),
        (f"{corpus}/documents", {"documents": [keys]}, "10,001 fields"),
        (f"{corpus}/documents", {"documents": [{"elements": [0] * 99}]}, "elements[0]"),
        ("/v1/matchers/a/score", {"pairs": [keys]}, "10,001 fields"),
        ("/v1/corpora", {"name": "a", "aliases": keys}, "10,001 names"),
        ("/v1/corpora", {"name": "a", "stop_words": [0] * 99}, "stop_words[0]"),
    ]:
        found = problem(api.post(path, json=body), 422, "invalid_request")
        assert (detail in found, " more." in found) == (True, False), found


def test_a_body_that_stalls_is_given_up_but_a_wait_is_not(sqlite_site):
    api = sqlite_site.serve("--no-worker", body_timeout_seconds=0.2).api
    with begun(api, "POST", "/v1/corpora", b"{", 2) as connection:
        response = connection.getresponse()
        assert (response.status, json.load(response)["code"]) == (408, "body_timeout")
    # In one write with its headers, so that this body cannot be late.
    with begun(api, "POST", "/v1/corpora", b'{"name": "a"}', 13) as connection:
        connection.getresponse()
    assert api.get("/v1/corpora/a/changes?wait=1").status_code == 200


@pytest.mark.parametrize(
    "tail",
    ["?source=" + "x" * 2001, "?cursor=" + "x" * 2001, "/" + "x" * 4000],
    ids=["filter", "cursor", "path"],
)
def test_every_part_of_a_url_is_bounded(api, tail):
    assert "characters" in problem(
        api.get(f"/v1/corpora/a/documents{tail}"), 422, "invalid_request"
    )


@pytest.mark.parametrize("field", ["url", "source", "author", "label", "published_at"])
def test_every_text_of_a_document_is_bounded(api, field):
    batch = {"documents": [{"text": "报道", field: "x" * 200_001}]}
    response = api.post(f"{api.new_corpus()}/documents", json=batch)
    assert field in problem(response, 422, "limit_exceeded")


def unbounded(schema, name, named, kinds):
    """The names of the values of these kinds that may be of any size."""
    if name in BOUNDED_ELSEWHERE or "enum" in schema:
        return
    if "$ref" in schema:
        schema = named[schema["$ref"].rpartition("/")[2]]
    bound = {"string": "maxLength", "array": "maxItems"}.get(schema.get("type"), "maximum")
    if schema.get("type") in kinds and not {bound, "exclusiveMaximum"} & schema.keys():
        yield name
    for part in [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from unbounded(part, name, named, kinds)
    for field, part in schema.get("properties", {}).items():
        yield from unbounded(part, field, named, kinds)


def test_every_parameter_states_its_bound(api):
    spec = api.read("/openapi.json")
    named, found = spec["components"]["schemas"], set()
    sized = {"integer", "number", "array"}
    for operation in (each for path in spec["paths"].values() for each in path.values()):
        for parameter in operation.get("parameters", []):
            found.update(unbounded(parameter["schema"], parameter["name"], named, sized))
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            found.update(unbounded(body["schema"], "body", named, sized | {"string"}))
    for estimator in (*METHODS.values(), Matcher):
        found.update(unbounded(estimator.params_schema(), "", {}, sized | {"string"}))
    assert found == {"document_ids"}  # an id may be any number
