import re

import psutil
import pytest

from tests.support.pairs import labelled_pairs
from tests.support.service import problem


def test_health_checks_pass_with_a_database_and_a_worker(api):
    assert api.read("/healthz") == api.read("/readyz") == {"status": "ok"}


def test_docs_page_loads_nothing_from_outside(api):
    page = api.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) >= 2
    assert not re.search(r"https?://", page)
    assert all(api.get(asset).status_code == 200 for asset in assets)


def test_openapi_describes_errors_and_resolves_every_reference(api):
    response = api.get("/openapi.json")
    spec = response.json()
    assert set(re.findall(r"#/components/schemas/([^\"]+)", response.text)) <= set(
        spec["components"]["schemas"]
    )
    for path, operations in spec["paths"].items():
        for operation in operations.values() if path.startswith("/v1") else ():
            assert list(operation["responses"]["4XX"]["content"]) == ["application/problem+json"]


def test_openapi_examples_are_good_requests(api):
    schemas = api.read("/openapi.json")["components"]["schemas"]
    assert api.post("/v1/corpora", json=schemas["CorpusCreate"]["examples"][0]).status_code == 201
    assert api.patch("/v1/corpora/news", json=schemas["CorpusUpdate"]["examples"][0]).is_success
    batch = schemas["DocumentBatch"]["examples"][0]
    assert api.add("/v1/corpora/news", batch["documents"])["created"] == 2
    assert api.post("/v1/pair-sets", json=schemas["PairSetCreate"]["examples"][0]).is_success
    batch = schemas["PairBatch"]["examples"][0]
    assert api.add_pairs("/v1/pair-sets/questions", batch["pairs"])["created"] == 2


def test_unknown_routes_and_methods_are_problems(api):
    problem(api.get("/v1/nothing"), 404, "route_not_found")
    problem(api.put("/v1/corpora"), 405, "method_not_allowed")


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("/v1/corpora", "GET, POST"),
        ("/v1/corpora/news", "DELETE, GET, PATCH"),
        ("/v1/corpora/news/documents/a/b", "DELETE, GET"),
        ("/v1/runs/1/cancel", "POST"),
        ("/docs/assets/swagger-ui.css", "GET, HEAD"),
    ],
)
def test_a_refused_method_is_told_all_the_allowed_ones(api, path, allowed):
    assert api.put(path).headers["allow"] == allowed


def test_a_final_slash_leads_to_the_list_of_documents(api):
    documents = f"{api.new_corpus()}/documents/"
    batch = {"documents": [{"id": "a/", "text": "报道"}]}
    assert api.post(documents, json=batch, follow_redirects=True).json()["created"] == 1
    assert api.get(documents, follow_redirects=True).json()["items"][0]["id"] == "a/"
    assert api.read(f"{documents}a/")["id"] == "a/"


@pytest.mark.parametrize(
    "body",
    [b'{"name": ', b'{"name": "\xb0\xb8"}', b"[" * 100_000, b'{"name": ' + b"9" * 5000 + b"}"],
    ids=["cut short", "not UTF-8", "too deep", "huge number"],
)
def test_a_body_that_is_not_json_is_refused(api, body):
    response = api.post("/v1/corpora", content=body, headers={"content-type": "application/json"})
    problem(response, 422, "invalid_json")


def test_a_form_is_told_to_set_the_content_type(api):
    response = api.post("/v1/corpora", data={"name": "news"})
    assert "Content-Type" in problem(response, 415, "unsupported_media_type")


@pytest.mark.parametrize("body", [[], "news", None, {"name": "x", "\ud800": 1}, {"name": "\ud800"}])
def test_a_body_of_the_wrong_shape_is_refused(api, body):
    problem(api.send_json("/v1/corpora", body), 422, "invalid_request")


@pytest.mark.parametrize("tail", ["%00", "/documents/a%00", "/documents/a%0A", "/documents?q=%00"])
def test_control_characters_in_a_url_are_refused(api, tail):
    problem(api.get(api.new_corpus() + tail), 422, "invalid_request")


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("limit=0", "invalid_request"),
        ("limit=1001", "limit_exceeded"),
        ("cursor=nonsense", "invalid_cursor"),
        ("cursor=案", "invalid_cursor"),
    ],
)
def test_bad_paging_is_refused(api, query, code):
    assert query.partition("=")[0] in problem(api.get(f"/v1/corpora?{query}"), 422, code)


def test_a_page_does_not_shift_when_earlier_items_are_deleted(api):
    corpus = api.new_corpus([{"id": n, "text": "报道"} for n in range(4)])
    first = api.read(f"{corpus}/documents", limit=2)
    api.delete(f"{corpus}/documents/0")
    second = api.read(f"{corpus}/documents", limit=2, cursor=first["next_cursor"])
    assert [item["id"] for item in second["items"]] == ["2", "3"]
    assert second["next_cursor"] is None


@pytest.mark.skipif(not psutil.LINUX, reason="Reads the process's memory map.")
def test_the_api_process_does_not_load_torch(sqlite_site):
    server = sqlite_site.serve()  # the shared one may have scored pairs, which needs it
    api = server.api
    corpus = api.new_corpus([{"text": "仓库起火"}])
    api.read("/v1/methods")
    run = api.post(f"{corpus}/runs", json={}).headers["location"]
    api.read("/v1/matcher-options")
    matcher = api.start_matcher(api.new_pair_set(labelled_pairs()))
    for job in (matcher, run):
        api.post(f"{job}/cancel")
    libraries = [mapped.path for mapped in psutil.Process(server.popen.pid).memory_maps()]
    assert any("numpy" in path for path in libraries)
    assert not any("libtorch" in path for path in libraries)
