"""Where the benchmarks read and write."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks" / "results"
CACHE = ROOT / ".bench"
DEMO_FILE = ROOT / "app" / "casetrace" / "demo" / "reports.jsonl"
DATA_VARIABLE = "CASETRACE_BENCH_DATA"


class BenchmarkError(Exception):
    """A mistake that the person running the benchmark can put right."""


def data_folder() -> Path:
    folder = os.environ.get(DATA_VARIABLE)
    if not folder:
        raise BenchmarkError(f"Set {DATA_VARIABLE} to the folder that holds corpora/ and pairs/.")
    return Path(folder)


def corpus_file(name: str) -> Path:
    path = data_folder() / "corpora" / f"{name}.jsonl.xz"
    if not path.is_file():
        raise BenchmarkError(f"There is no set {name!r}: {path} is missing.")
    return path


def label_file(name: str) -> Path:
    path = data_folder() / "labels" / name
    if not path.is_file():
        raise BenchmarkError(f"{path} is missing.")
    return path
