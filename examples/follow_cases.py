"""Sort reports into cases, then post a late one and see in the changes feed where it went.

    python examples/follow_cases.py app/casetrace/demo/reports.jsonl

It needs httpx. CASETRACE_URL names the service, and CASETRACE_API_KEY its key if it has one.
"""

import argparse
import json
import os
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

BATCH_SIZE = 1000  # up to this many join their cases before the answer comes
ATTEMPTS = 5
WAIT_SECONDS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description="Sort a file of reports into cases.")
    parser.add_argument("file", type=Path, help="JSON Lines, with a document on each line")
    parser.add_argument("--corpus", default="example", help="the name of a new corpus")
    parser.add_argument("--method", default="fusion", help="graph is the fast one")
    options = parser.parse_args()
    with options.file.open(encoding="utf-8-sig") as lines:
        *reports, late_report = (json.loads(line) for line in lines if line.strip())

    corpus = f"/corpora/{options.corpus}"
    with connect() as api:
        call(api, "POST", "/corpora", json={"name": options.corpus})
        post_reports(api, corpus, reports)
        train(api, corpus, options.method)
        for case in read_all(api, f"{corpus}/cases"):
            print(f"{case['size']:5}  {case['name']}")

        cursor = call(api, "GET", f"{corpus}/changes", params={"cursor": "latest"})["next_cursor"]
        post_reports(api, corpus, [late_report])
        for change in call(api, "GET", f"{corpus}/changes", params={"cursor": cursor})["items"]:
            if change["type"] == "case.created" and change["new_incident"]:
                print(f"New incident: {change['headline']}")
            elif change["type"] == "document.assigned":
                case = call(api, "GET", f"/cases/{change['case_id']}")
                print(f"{change['document_id']} joined: {case['name']}")


def connect() -> httpx.Client:
    key = os.environ.get("CASETRACE_API_KEY")
    return httpx.Client(
        base_url=os.environ.get("CASETRACE_URL", "http://127.0.0.1:8000") + "/v1",
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=WAIT_SECONDS + 60,
        follow_redirects=True,  # a merged case leads to its heir
    )


def call(api: httpx.Client, method: str, path: str, **options: Any) -> Any:
    """Tries again while the service says when to, which it does if it is busy."""
    for attempts_left in reversed(range(ATTEMPTS)):
        response = api.request(method, path, **options)
        if "Retry-After" not in response.headers or not attempts_left:
            break
        time.sleep(int(response.headers["Retry-After"]))
    answer = response.json()
    if response.is_error:
        sys.exit(f"{answer['code']}: {answer['detail']}")
    return answer


def read_all(api: httpx.Client, path: str) -> Iterator[Any]:
    page = call(api, "GET", path)
    yield from page["items"]
    while page["next_cursor"]:
        page = call(api, "GET", path, params={"cursor": page["next_cursor"]})
        yield from page["items"]


def post_reports(api: httpx.Client, corpus: str, reports: list[Any]) -> None:
    for first in range(0, len(reports), BATCH_SIZE):
        batch = reports[first : first + BATCH_SIZE]
        call(api, "POST", f"{corpus}/documents", json={"documents": batch})


def train(api: httpx.Client, corpus: str, method: str) -> None:
    only_once = {"Idempotency-Key": uuid.uuid4().hex}  # so that trying again starts no second run
    run = call(api, "POST", f"{corpus}/runs", json={"method": method}, headers=only_once)
    while run["status"] in ("queued", "running"):
        run = call(api, "GET", f"/runs/{run['id']}", params={"wait": WAIT_SECONDS})
    if run["status"] != "succeeded":
        sys.exit(f"The run ended as {run['status']}: {run['error']}")


if __name__ == "__main__":
    main()
