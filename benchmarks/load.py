"""The service under load: `python -m benchmarks.load [clients|memory]`. It needs no data."""

import argparse
import statistics
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from benchmarks.folders import BenchmarkError
from benchmarks.server import running_server
from benchmarks.traffic import CORPUS, Answer, Call, Traffic, send_all

_KEY = "load-benchmark"
_BATCH_SIZE = 1000
_MEMORY_CLIENTS = 4
_MEMORY_SAMPLES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["clients", "memory"], help="both if left out")
    parser.add_argument("--documents", type=int, default=3000, help="in the corpus at the start")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--post-share", type=float, default=0.1, help="of each client's calls")
    parser.add_argument("--posters", type=int, help="clients that only post; the rest only read")
    parser.add_argument("--pause", type=float, default=0, help="seconds between a client's calls")
    parser.add_argument("--method", default="fusion", help="of the runs during the load")
    parser.add_argument("--requests", type=int, default=100_000, help="in the part on memory")
    parser.add_argument("--seconds", type=float, help="the most of load: 90, or 1800 for memory")
    options = parser.parse_args()
    try:
        if options.part != "memory":
            with _stocked_server(options.documents) as (api, traffic):
                _measure_clients(api, traffic, options)
        if options.part != "clients":
            with _stocked_server(options.documents) as (api, traffic):
                _measure_memory(api, traffic, options.requests, options.seconds or 1800)
    except BenchmarkError as error:
        sys.exit(str(error))


@contextmanager
def _stocked_server(n_documents: int) -> Iterator[tuple[httpx.Client, Traffic]]:
    with running_server(key=_KEY) as api:
        traffic = Traffic(n_documents)
        api.post("/v1/corpora", json={"name": CORPUS.rpartition("/")[2]})
        for first in range(0, n_documents, _BATCH_SIZE):
            numbers = range(first, min(first + _BATCH_SIZE, n_documents))
            api.post(f"{CORPUS}/documents", json={"documents": [*map(traffic.report, numbers)]})
        run = api.post(f"{CORPUS}/runs?wait=600", json={"method": "graph"}).json()
        if run["status"] != "succeeded":
            raise BenchmarkError(f"The first run is {run['status']}: {run['error']}")
        traffic.case_ids = [case["id"] for case in api.get(f"{CORPUS}/cases").json()["items"]]
        yield api, traffic


def _measure_clients(api: httpx.Client, traffic: Traffic, options: argparse.Namespace) -> None:
    shares = [
        options.post_share if options.posters is None else float(number < options.posters)
        for number in range(options.clients)
    ]
    clients = [traffic.reads_and_posts(seed, share) for seed, share in enumerate(shares)]
    seconds = options.seconds or 90
    print(f"Core         {_seconds_for_squares():.2f} s for ten million squares")
    runs: Counter[str] = Counter()
    answers = _under_load(
        api, clients, options.pause, lambda: runs.update(_retrain(api, options.method, seconds))
    )
    print(f"Clients      {len(clients)}, for {seconds:g} s")
    print(f"Runs         {options.method}: {_tally(runs)}")
    _print_errors(answers)
    milliseconds = defaultdict(list)
    for answer in answers:
        for name in [answer.name] if answer.name == "Posts" else ["Reads", f"  {answer.name}"]:
            milliseconds[name].append(answer.seconds * 1000)
    for name in sorted(milliseconds, reverse=True):
        print(f"{name:12} {_spread(milliseconds[name])}")


def _seconds_for_squares() -> float:
    """A measure of the machine: queues make these times swing far more than its speed does."""
    started = time.process_time()
    sum(number * number for number in range(10_000_000))
    return time.process_time() - started


def _retrain(api: httpx.Client, method: str, seconds: float) -> Iterator[str]:
    """One run after another until the time is up. Gives the status of each."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        request = {"method": method, "activate": True}
        yield api.post(f"{CORPUS}/runs", params={"wait": left}, json=request).json()["status"]


def _measure_memory(api: httpx.Client, traffic: Traffic, n_requests: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    answers: list[Answer] = []
    print(f"Memory       {_resident_megabytes(api):.0f} MB at the start")
    for sample in range(_MEMORY_SAMPLES):
        share = n_requests // _MEMORY_SAMPLES // _MEMORY_CLIENTS
        seeds = range(sample * _MEMORY_CLIENTS, (sample + 1) * _MEMORY_CLIENTS)
        clients = [traffic.mixture(seed, share, deadline) for seed in seeds]
        answers += _under_load(api, clients, pause=0)
        print(f"             {_resident_megabytes(api):.0f} MB after {len(answers):,} requests")
        if time.monotonic() >= deadline:
            print("             The time is up. Raise --seconds to go on.")
            break
    _print_errors(answers)


def _under_load(
    api: httpx.Client,
    clients: Sequence[Iterable[Call]],
    pause: float,
    meanwhile: Callable[[], None] | None = None,
) -> list[Answer]:
    """The clients stop when `meanwhile` returns or, without it, when they have no more calls."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        sent = [pool.submit(send_all, api.base_url, _KEY, calls, pause, stop) for calls in clients]
        try:
            if meanwhile:
                meanwhile()
                stop.set()
            return [answer for client in sent for answer in client.result()]
        finally:
            stop.set()


def _resident_megabytes(api: httpx.Client) -> float:
    for line in api.get("/metrics").text.splitlines():
        if line.startswith("process_resident_memory_bytes "):
            return float(line.split()[1]) / 1e6
    raise BenchmarkError("The server's metrics give its memory only on Linux.")


def _print_errors(answers: Sequence[Answer]) -> None:
    errors = Counter(answer.error for answer in answers if answer.error)
    print(f"Errors       {errors.total():,} of {len(answers):,} requests  {_tally(errors)}".strip())


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _spread(milliseconds: list[float]) -> str:
    p95 = sorted(milliseconds)[int(0.95 * len(milliseconds))]
    return (
        f"{len(milliseconds):,}: median {statistics.median(milliseconds):.0f} ms, "
        f"p95 {p95:.0f} ms, longest {max(milliseconds):.0f} ms"
    )


if __name__ == "__main__":
    main()
