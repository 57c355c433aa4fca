"""What the API decides before any training."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from casetrace_models import METHODS
from tests.support.reports import reports
from tests.support.service import problem


@pytest.fixture
def corpus(api):
    corpus = api.new_corpus(reports())
    yield corpus
    api.delete(corpus)  # and with it, any run that is queued


def test_methods_are_those_of_the_registry(api):
    methods = {method["name"]: method for method in api.read_all("/v1/methods", limit=1)}
    assert list(methods) == list(METHODS)
    for name, method in methods.items():
        assert [preset["name"] for preset in method["presets"]] == list(METHODS[name].presets)
        assert method["params_schema"]["properties"].keys() == method["presets"][0]["params"].keys()


@pytest.mark.parametrize(
    ("request_body", "code", "cause"),
    [
        ({"method": "magic"}, "unknown_method", "graph"),
        ({"preset": "magic"}, "invalid_parameter", "preset"),
        ({"params": {"magic": 1}}, "invalid_parameter", "magic"),
        ({"params": {"x": float("inf")}}, "invalid_request", "params"),
        ({"magic": 1}, "invalid_request", "magic"),
        ({"method": "kmeans"}, "invalid_parameter", "n_clusters"),
        ({"n_clusters": 16}, "too_few_documents", "only 15 documents"),
        ({"n_clusters": 10**30}, "too_few_documents", "only 15 documents"),
        ({"n_clusters": 0}, "invalid_request", "n_clusters"),
        ({"granularity": 2}, "invalid_request", "granularity"),
        ({"seed": 2**64}, "invalid_parameter", "seed"),
        ({"device": "cuda"}, "device_unavailable", "no worker has a GPU"),
        ({"since": "2030-01-01"}, "no_documents", "since and until"),
        ({"since": "2025-03-02", "until": "2025-03-01"}, "invalid_request", "later than"),
        ({"params": {"encoder": "some/folder"}}, "encoder_not_allowed", "ALLOWED_ENCODERS"),
        (
            {"method": "stcsmm", "n_clusters": 2, "params": {"matcher": "m" * 5000}},
            "invalid_parameter",
            "at most",
        ),
    ],
)
def test_a_bad_request_names_its_cause_and_queues_nothing(api, corpus, request_body, code, cause):
    assert cause in problem(api.send_json(f"{corpus}/runs", request_body), 422, code)
    assert api.read_all(f"{corpus}/runs") == []


def test_a_matcher_is_named_and_never_read_from_a_path(api, corpus, tmp_path):
    request = {"method": "stcsmm", "n_clusters": 2, "params": {"matcher": str(tmp_path)}}
    problem(api.post(f"{corpus}/runs", json=request), 404, "matcher_not_found")


def test_a_rule_for_later_runs_cannot_name_an_encoder_either(api, corpus):
    rule = {"every_seconds": 60, "request": {"params": {"encoder": "some/folder"}}}
    problem(api.patch(corpus, json={"auto_run": rule}), 422, "encoder_not_allowed")


def test_an_empty_corpus_cannot_be_run(api):
    assert "no documents" in problem(api.post(f"{api.new_corpus()}/runs"), 422, "no_documents")


def test_missing_corpora_and_runs_are_not_found(api):
    problem(api.post("/v1/corpora/none/runs", json={}), 404, "corpus_not_found")
    problem(api.get("/v1/runs/none?wait=600"), 404, "run_not_found")
    problem(api.post("/v1/runs/none/cancel"), 404, "run_not_found")


@pytest.mark.parametrize("wait", ["601", "-1", "nan"])
def test_wait_is_bounded(api, corpus, wait):
    assert "wait" in problem(api.post(f"{corpus}/runs?wait={wait}"), 422, "invalid_request")


def test_an_idempotency_key_starts_one_run_however_often_it_is_sent(api, corpus):
    def post(body, path=corpus):
        return api.post(f"{path}/runs", json=body, headers={"idempotency-key": "night-1"})

    with ThreadPoolExecutor(4) as pool:
        ids = {response.json()["id"] for response in pool.map(post, [{"seed": 1}] * 4)}
    assert [run["id"] for run in api.read_all(f"{corpus}/runs")] == list(ids)
    problem(post({"seed": 2}), 422, "idempotency_key_reused")

    other = api.new_corpus(reports())
    assert post({"seed": 1}, other).json()["id"] not in ids
    api.delete(other)


def test_the_operator_sets_the_run_limit_and_the_encoders(sqlite_site):
    api = sqlite_site.serve("--no-worker", max_run_documents=10, allowed_encoders="one, two").api
    corpus = api.new_corpus(reports())
    assert "MAX_RUN_DOCUMENTS" in problem(api.post(f"{corpus}/runs"), 422, "limit_exceeded")
    request = {"until": "2025-03-03", "params": {"encoder": "two"}}
    assert api.post(f"{corpus}/runs", json=request).json()["status"] == "queued"
