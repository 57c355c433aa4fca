"""The main job through HTTP, timed: `python -m benchmarks.service [SET] [--request JSON]`."""

import argparse
import json
import lzma
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from benchmarks.folders import BenchmarkError, corpus_file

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
        with _server() as api:
            _post(api, documents)
            _train(api, arguments.request)
    except BenchmarkError as error:
        sys.exit(str(error))


@contextmanager
def _server() -> Iterator[httpx.Client]:
    """A server with default settings, on SQLite in a folder that is thrown away."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [str(Path(sys.executable).with_name("casetrace")), "serve", "--port", str(port)]
    environment = {name: value for name, value in os.environ.items() if "CASETRACE_" not in name}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, env=environment | {"CASETRACE_DATA_DIR": folder}, stdout=subprocess.DEVNULL
        ) as server,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            timeout=120,
            trust_env=False,
            event_hooks={"response": [_raise_on_refusal]},
        ) as api,
    ):
        try:
            _wait_until_listening(server, api)
            yield api
        finally:
            server.terminate()


def _wait_until_listening(server: subprocess.Popen[bytes], api: httpx.Client) -> None:
    while server.poll() is None:
        with suppress(httpx.ConnectError):
            api.get("/readyz")
            return
        time.sleep(0.5)
    raise BenchmarkError("The server did not start.")


def _raise_on_refusal(response: httpx.Response) -> None:
    if response.is_error:
        raise BenchmarkError(f"{response.url.path}: {response.read().decode()}")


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
