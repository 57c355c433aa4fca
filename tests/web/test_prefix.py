"""The service behind a proxy that serves it at a sub-path."""

import re

import pytest

from tests.support.service import problem

FORWARDED = {"x-forwarded-prefix": "/tools/cases/"}


def test_every_location_has_the_forwarded_prefix(desk, api):
    def location(method, path, **options):
        return api.request(method, path, headers=FORWARDED, **options).headers["location"]

    a, b = desk.case_of("a0"), desk.case_of("b0")
    desk.merge(a, b)
    assert location("GET", f"/v1/cases/{b}/sources?limit=1") == (
        f"/tools/cases/v1/cases/{a}/sources?limit=1"
    )
    created = location("POST", f"{desk.path}/cases", json={"document_ids": ["c0"]})
    assert created == f"/tools/cases/v1/cases/{desk.case_of('c0')}"
    assert location("GET", "/v1/corpora/?limit=1") == "/tools/cases/v1/corpora?limit=1"


@pytest.mark.parametrize(
    "prefix", ["//elsewhere.example", "https://elsewhere.example", "/a'<b>", "/.."]
)
def test_a_forwarded_prefix_that_is_no_plain_path_is_ignored(api, prefix):
    assert api.get("/docs", headers={"x-forwarded-prefix": prefix}).text == api.get("/docs").text


def test_the_setting_holds_whether_or_not_the_proxy_strips_it(sqlite_site):
    api = sqlite_site.serve("--no-worker", root_path="cases/", api_key="open-sesame").api
    for passed_on in ("", "/cases"):
        page = api.get(f"{passed_on}/docs").text
        links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page)
        assert "/cases/openapi.json" in links
        assert all(each.startswith("/cases/") and api.get(each).is_success for each in links)
        assert api.read(f"{passed_on}/openapi.json")["servers"] == [{"url": "/cases"}]
        assert api.get(f"{passed_on}/console/main.js").status_code == 200
        problem(api.get(f"{passed_on}/v1/corpora"), 401, "unauthorized")
    assert api.get("/cases").headers["location"] == "/cases/"  # the console's links are relative

    api.headers["authorization"] = "Bearer open-sesame"
    run = api.start_run(api.new_corpus([{"text": "报道"}]))
    assert run.startswith("/cases/v1/runs/")
    assert api.read(run)["status"] == "queued"


def test_one_request_s_prefix_does_not_reach_another(api):
    assert api.get("/openapi.json", headers=FORWARDED).json()["servers"] == [
        {"url": "/tools/cases"}
    ]
    assert "servers" not in api.read("/openapi.json")
