"""Trains a matcher and scores pairs through HTTP, timed: `python -m benchmarks.scoring [SET]`."""

import argparse
import json
import statistics
import sys
import time
from typing import Any

import httpx

from benchmarks.folders import BenchmarkError
from benchmarks.pair_sets import SPLITS, read_split
from benchmarks.server import running_server

_PAIRS_PER_POST = 10_000
_MATCHER = "/v1/matchers/benchmark"
_SINGLE_REQUESTS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="bq")
    parser.add_argument(
        "--request", type=json.loads, default={}, help="added to the matcher's body"
    )
    arguments = parser.parse_args()
    try:
        splits = {split: read_split(arguments.set, split) for split in SPLITS}
        with running_server() as api:
            pairs = [pair._asdict() | {"split": name} for name in SPLITS for pair in splits[name]]
            _train(api, pairs, arguments.request)
            _score(api, [{"text_a": a, "text_b": b} for a, b, _ in splits["test"]])
    except BenchmarkError as error:
        sys.exit(str(error))


def _train(api: httpx.Client, pairs: list[Any], request: dict[str, Any]) -> None:
    api.post("/v1/pair-sets", json={"name": "benchmark"})
    for first in range(0, len(pairs), _PAIRS_PER_POST):
        api.post("/v1/pair-sets/benchmark/pairs", json={"pairs": pairs[first:][:_PAIRS_PER_POST]})
    started = time.perf_counter()
    api.post("/v1/matchers", json={"name": "benchmark", "pair_sets": ["benchmark"], **request})
    while (matcher := api.get(_MATCHER, params={"wait": 60}).json())["finished_at"] is None:
        pass
    if matcher["status"] != "succeeded":
        raise BenchmarkError(f"The matcher did not succeed: {matcher['error']}")
    print(f"Training     {time.perf_counter() - started:.0f} s from request to result")
    print(f"Peak memory  {matcher['peak_memory_bytes'] / 1e9:.2f} GB")
    print(f"Test F1      {matcher['metrics']['test']['f1']:.3f}")


def _score(api: httpx.Client, pairs: list[Any]) -> None:
    def seconds(batch: list[Any]) -> float:
        started = time.perf_counter()
        api.post(f"{_MATCHER}/score", json={"pairs": batch}).json()
        return time.perf_counter() - started

    print(f"First score  {seconds(pairs[:1]):.1f} s, with loading")
    singles = sorted(1000 * seconds([pair]) for pair in pairs[:_SINGLE_REQUESTS])
    p95 = singles[len(singles) * 95 // 100]
    print(f"One pair     median {statistics.median(singles):.1f} ms, p95 {p95:.1f} ms")
    for size in (100, 1000, 10_000):
        total = sum(seconds(pairs[first : first + size]) for first in range(0, len(pairs), size))
        print(f"Batches      of {size:,}: {len(pairs) / total:,.0f} pairs a second")


if __name__ == "__main__":
    main()
