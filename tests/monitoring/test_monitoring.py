"""Health checks, logs and metrics, and how a server stops."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from casetrace.runs.service import get_run
from tests.support.incidents import Desk
from tests.support.reports import reports
from tests.support.service import eventually, name_in, problem

FAILING_JOB = """
import logging, sys, threading, warnings
from casetrace.core.logs import configure_logs
from casetrace.core.settings import Settings

configure_logs(Settings())
logging.getLogger("casetrace.jobs").info("Job %d starts.", 1, extra={"run_id": "r1"})
warnings.warn("A library's warning.")
thread = threading.Thread(target=int, args=sys.argv[1:])
thread.start()
thread.join()
try:
    {}[sys.argv[1]]
except KeyError:
    open("missing.file")
"""


def logged(server, **fields):
    """The lines that have these fields. Every whole line must be JSON."""
    lines = map(json.loads, server.log.read_text().split("\n")[:-1])
    return [line for line in lines if fields.items() <= line.items()]


def metric(api, name, **labels):
    response = api.get("/metrics")
    assert response.status_code == 200, response.text
    families = text_string_to_metric_families(response.text)
    samples = (sample for family in families for sample in family.samples)
    return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))


def test_the_health_checks_answer_head_too(api, locked):
    assert [api.head(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert locked.api.head("/readyz").status_code == 503


def test_not_ready_without_a_worker(locked, root):
    problem(locked.api.get("/readyz"), 503, "no_worker")
    assert metric(root, "casetrace_worker_up", device="cpu") == 0


def test_a_request_is_logged_with_its_id_its_key_and_the_run_that_it_started(locked, root):
    corpus = root.new_corpus(reports())
    response = root.post(f"{corpus}/runs", headers={"x-request-id": "from-proxy.1"})
    assert response.headers["x-request-id"] == "from-proxy.1"
    (line,) = eventually(lambda: logged(locked, request_id="from-proxy.1"))
    assert (line["operation"], line["status"], line["level"]) == ("start_run", 202, "info")
    assert (line["key"], line["run_id"]) == ("CASETRACE_API_KEY", response.json()["id"])


@pytest.mark.parametrize("given", ["", 'a "b"', "x" * 129])
def test_a_request_with_no_usable_id_gets_one_even_if_refused(locked, given):
    request_id = locked.api.get("/metrics", headers={"x-request-id": given}).headers["x-request-id"]
    assert len(request_id) == 32
    assert eventually(lambda: logged(locked, request_id=request_id))[0]["status"] == 401


def test_no_text_of_a_body_or_a_query_is_logged(locked, root):
    corpus = root.new_corpus([{"title": "hushed", "text": "hushed", "metadata": {"a": "hushed"}}])
    root.post(f"{corpus}/documents", json={"documents": [{"text": "a", "published_at": "hushed"}]})
    last = root.get(f"{corpus}/documents", params={"q": "hushed"})
    eventually(lambda: logged(locked, request_id=last.headers["x-request-id"]))
    assert "hushed" not in locked.log.read_text()


def test_records_warnings_and_crashes_become_json_that_quotes_no_data(sqlite_site):
    command = [sys.executable, "-c", FAILING_JOB, "hushed"]
    options = {"env": sqlite_site.environment(), "cwd": sqlite_site.folder}
    log = subprocess.run(command, capture_output=True, text=True, **options).stderr
    started, warning, in_thread, crash = map(json.loads, log.splitlines())
    assert (started["event"], started["run_id"]) == ("Job 1 starts.", "r1")
    assert "A library's warning." in warning["event"]
    assert in_thread["exception"].startswith("ValueError\n  File ")
    assert "missing.file" in crash["exception"]
    assert "Caused by KeyError" in crash["exception"]
    assert "hushed" not in log


def test_a_bug_is_answered_as_a_problem_and_logged_under_its_request(locked_site, locked, root):
    corpus = root.new_corpus()
    damage = text("UPDATE corpora SET stop_words = :words WHERE name = :name")
    with locked_site.database().write() as session:
        session.execute(damage, {"words": '[["hushed"]]', "name": name_in(corpus)})
    response = root.get(corpus)
    root.delete(corpus)
    problem(response, 500, "internal_error")
    (line,) = logged(locked, request_id=response.headers["x-request-id"], level="error")
    assert line["exception"].startswith("ValidationError")
    assert "hushed" not in locked.log.read_text()


def test_metrics_count_requests_and_queued_jobs(root):
    corpus = root.new_corpus(reports())

    def counts():
        return [
            metric(root, "casetrace_requests_total", operation="start_run", status="202"),
            metric(root, "casetrace_request_seconds_count", operation="start_run"),
            metric(root, "casetrace_jobs", kind="run", status="queued"),
            metric(root, "casetrace_jobs_ended", kind="run", status="cancelled"),
        ]

    before = counts()
    root.start_run(corpus)
    root.post(f"{root.start_run(corpus)}/cancel")
    assert [new - old for new, old in zip(counts(), before, strict=True)] == [2, 2, 1, 1]
    assert metric(root, "casetrace_oldest_queued_job_seconds", kind="run") > 0
    assert name_in(corpus) not in root.get("/metrics").text


def test_metrics_give_run_times(locked_site, root):
    forged = Desk(locked_site, root, ["a0"]).forge_run(["a0"])
    with locked_site.database().write() as session:
        run = get_run(session, name_in(forged))
        run.finished_at = run.started_at + timedelta(seconds=90)
    assert metric(root, "casetrace_job_seconds", kind="run", quantile="1") == 90
    assert metric(root, "casetrace_job_duration_seconds", kind="run", statistic="max") == 90


def test_metrics_show_a_living_worker(api):
    assert metric(api, "casetrace_worker_up", device="cpu") == 1


def test_while_the_database_is_away_only_the_settings_key_gets_in(site_and_outage):
    site, outage = site_and_outage
    api = site.serve("--no-worker", api_key="open-sesame").api
    with outage():
        eventually(lambda: api.get("/metrics").status_code == 503)
        problem(api.get("/readyz"), 503, "database_unavailable")
        api.headers["authorization"] = "Bearer open-sesame"
        assert "casetrace_database_up 0.0" in api.get("/metrics").text
    assert metric(api, "casetrace_database_up") == 1


def test_sigterm_lets_requests_finish_and_ends_with_status_0(sqlite_site):
    server = sqlite_site.serve(as_installed=True)
    api, corpus = server.api, server.api.new_corpus()

    def slow_body():
        yield b'{"documents": '
        server.wait_for_log("Shutting down")
        yield b'[{"text": "Still stored."}]}'

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.get, f"{corpus}/changes?wait=600")
        headers = {"content-type": "application/json"}
        posting = pool.submit(api.post, f"{corpus}/documents", content=slow_body(), headers=headers)
        eventually(lambda: metric(api, "casetrace_requests_under_way") == 3)
        assert server.stop() == 0
    assert waiting.result().json()["items"] == []
    assert posting.result().json()["created"] == 1
    assert logged(server, level="error") == []
