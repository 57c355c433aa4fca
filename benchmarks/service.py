"""The main job through HTTP, timed: `python -m benchmarks.service [SET] [--request JSON]`."""

import argparse
import json
import lzma
import statistics
import sys
import time
from typing import Any

import httpx

from benchmarks.folders import BenchmarkError, corpus_file
from benchmarks.server import running_server

_BATCH_SIZE = 1000
_CORPUS = "/v1/corpora/benchmark"
_SECONDS_BETWEEN_READS = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="cases70")
    parser.add_argument("--request", type=json.loads, default={}, help="the run's body; {} if none")
    arguments = parser.parse_args()
    try:
        with lzma.open(corpus_file(arguments.set), "rt", encoding="utf-8") as lines:
            documents = [json.loads(line) for line in lines]
        with running_server() as api:
            _post(api, documents)
            _train(api, arguments.request)
    except BenchmarkError as error:
        sys.exit(str(error))


def _post(api: httpx.Client, documents: list[Any]) -> None:
    api.post("/v1/corpora", json={"name": "benchmark"})
    started = time.perf_counter()
    for first in range(0, len(documents), _BATCH_SIZE):
        batch = documents[first : first + _BATCH_SIZE]
        api.post(f"{_CORPUS}/documents", json={"documents": batch})
    print(f"Posting      {len(documents):,} documents in {time.perf_counter() - started:.1f} s")


def _train(api: httpx.Client, request: Any) -> None:
    started = time.perf_counter()
    path = api.post(f"{_CORPUS}/runs", json=request).headers["location"]
    milliseconds = []
    while (run := api.get(path).json())["finished_at"] is None:
        milliseconds.append(api.get(f"{_CORPUS}/documents").elapsed.total_seconds() * 1000)
        time.sleep(_SECONDS_BETWEEN_READS)
    seconds = time.perf_counter() - started
    if run["status"] != "succeeded":
        raise BenchmarkError(f"The run did not succeed: {run['error']}")

    metrics = api.get(f"{path}/metrics").json()
    print(
        f"Run          {run['method']} on {run['device']}, {seconds:.1f} s from request to result"
    )
    print(f"Stages, s    {_listed(run['stage_seconds'], '.1f')}")
    print(f"Peak memory  {run['peak_memory_bytes'] / 1e9:.2f} GB")
    print(f"Metrics      {_listed(metrics, '.5g')}")
    print(
        f"Reads        a page of 100 documents, {len(milliseconds)} times during the run: "
        f"median {statistics.median(milliseconds):.0f} ms, "
        f"p95 {statistics.quantiles(milliseconds, n=20, method='inclusive')[-1]:.0f} ms, "
        f"longest {max(milliseconds):.0f} ms"
    )


def _listed(values: dict[str, float | None], form: str) -> str:
    return ", ".join(
        f"{name} {value:{form}}" for name, value in values.items() if value is not None
    )


if __name__ == "__main__":
    main()
