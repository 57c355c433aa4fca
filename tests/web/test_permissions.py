"""What read-only keys, and keys that are limited to corpora, may do."""

import re

import pytest
from fastapi import APIRouter, FastAPI

from casetrace.api import _include_guarded
from tests.support.incidents import Desk, ids, report
from tests.support.resources import forge_matcher, furnish
from tests.support.service import name_in, problem

FOR_EVERY_KEY = {"list_corpora", "list_matchers", "list_methods", "get_matcher_options"}
FOR_EVERY_KEY |= {"preview_import", "list_channels", "get_key"}
JUDGED_BY_THE_BODY = {"create_corpus", "start_matcher"}


@pytest.fixture(scope="module")
def own(locked_site, root):
    return furnish(locked_site, root)


@pytest.fixture(scope="module")
def other(locked_site, root):
    return furnish(locked_site, root)


@pytest.fixture(scope="module")
def limited(new_client, own):
    return new_client(corpora=[own["corpora"], "planned"])


def every_request(api, things):
    """The operation, method and path of each route that needs a key, aimed at `things`."""
    for template, methods in api.read("/openapi.json")["paths"].items():
        path = re.sub(r"^/v1/([\w-]+)/\{\w+\}", lambda m: f"/v1/{m[1]}/{things[m[1]]}", template)
        for method, operation in methods.items():
            if "security" in operation:
                yield operation["operationId"], method, path.replace("{document_id}", "a0")


def test_a_read_only_key_reads_everything_and_changes_nothing(locked_site, new_client, own):
    reader = new_client(read_only=True)
    before = locked_site.stored_text()
    for operation, method, path in every_request(reader, own):
        if method == "get":
            assert reader.get(path).status_code in (200, 409), path
        elif operation not in ("assign_documents", "score_pairs"):
            problem(reader.request(method, path), 403, "read_only_key")
    assigned = reader.post(
        f"/v1/corpora/{own['corpora']}/assign", json={"documents": [report("a9")]}
    )
    assert assigned.json()["items"][0]["case_id"] == own["cases"]
    scored = reader.try_scoring(f"/v1/matchers/{own['matchers']}", ("甲", "乙"))
    problem(scored, 409, "matcher_not_succeeded")  # it got as far as the matcher
    assert locked_site.stored_text() == before


def test_a_limited_key_reaches_nothing_of_another_corpus(limited, other):
    for operation, method, path in every_request(limited, other):
        if operation not in FOR_EVERY_KEY | JUDGED_BY_THE_BODY:
            detail = problem(limited.request(method, path), 403, "corpus_not_allowed")
            assert other["corpora"] not in detail


def test_a_limited_key_reads_its_own_corpus_but_nothing_that_has_none(limited, own):
    for _, method, path in every_request(limited, own):
        if method == "get":
            expected = 403 if re.match("/metrics|/v1/pair-sets", path) else 200
            assert limited.get(path).status_code == expected, path
    problem(limited.get("/v1/runs/none"), 404, "run_not_found")


def test_a_limited_key_lists_only_its_own(limited, own, other):
    for collection in ("corpora", "matchers"):
        listed = limited.read_all(f"/v1/{collection}", limit=1)
        assert [each["name"] for each in listed] == [own[collection]]


def test_a_limited_key_creates_only_the_corpora_that_it_names(limited):
    problem(limited.post("/v1/corpora", json={"name": "unplanned"}), 403, "corpus_not_allowed")
    assert limited.post("/v1/corpora", json={"name": "planned"}).status_code == 201
    assert limited.add("/v1/corpora/planned", [report("a0")])["created"] == 1
    assert limited.delete("/v1/corpora/planned").status_code == 204


def test_what_comes_from_a_pair_set_belongs_to_no_corpus(locked_site, root, limited, own):
    upload = root.start_import(f"/v1/pair-sets/{own['pair-sets']}", "甲,乙,1")
    for path in (upload, f"/v1/matchers/{forge_matcher(locked_site, None)}"):
        problem(limited.get(path), 403, "corpus_not_allowed")


def test_a_limited_key_cannot_reach_out_through_a_body(limited, own, other):
    corpus = f"/v1/corpora/{own['corpora']}"
    run = {"method": "stcsmm", "n_clusters": 2, "params": {"matcher": other["matchers"]}}
    for method, path, body in [
        ("POST", "/v1/matchers", {"name": "new", "corpus": other["corpora"]}),
        ("POST", "/v1/matchers", {"name": "new", "pair_sets": [own["pair-sets"]]}),
        ("POST", "/v1/matchers", {"name": other["matchers"], "corpus": own["corpora"]}),
        ("POST", f"{corpus}/runs", run),
        ("PATCH", corpus, {"auto_run": {"request": run}}),
        ("POST", "/v1/corpora", {"name": "planned", "auto_run": {"request": run}}),
    ]:
        problem(limited.request(method, path, json=body), 403, "corpus_not_allowed")
    merge = limited.post(f"/v1/cases/{own['cases']}/merge", json={"case_ids": [other["cases"]]})
    export = limited.get(f"{corpus}/export", params={"case_id": other["cases"]})
    for response in (merge, export):
        problem(response, 422, "case_in_other_corpus")


def test_each_correction_records_the_name_of_its_key(locked_site, root, new_client):
    desk = Desk.with_cases(locked_site, root, ids("a", 4), ids("b", 4))
    desk.rename(desk.case_of("a0"), "By the operator")
    desk.api = new_client(name="analyst", corpora=[name_in(desk.path)])
    desk.rename(desk.case_of("a0"), "By the analyst")
    desk.move(["a1"], None)
    desk.merge(desk.split(["a2"]), desk.case_of("b0"))
    assert [each["key"] for each in desk.corrections()] == [*["analyst"] * 4, "CASETRACE_API_KEY"]


def test_a_route_that_declares_no_permission_is_not_served():
    router = APIRouter()
    router.get("/secret")(lambda: "secret")
    with pytest.raises(TypeError, match="must declare"):
        _include_guarded(FastAPI(), router)
