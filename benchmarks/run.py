"""Measures suites, or any methods × sets × seeds, each fit in a process of its own.

python -m benchmarks.run quality baselines --cores 2
python -m benchmarks.run --methods fusion --sets cases13 --seeds 0 1 --param neighbors=20
"""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.folders import RESULTS, ROOT, BenchmarkError
from benchmarks.revision import current_revision
from benchmarks.store import Record, is_finished, save_record
from benchmarks.suites import Cell, Suite, Variant, read_suites
from casetrace_models.core.devices import usable_cores

AD_HOC = "adhoc"
_THREAD_LIMITS = (
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    try:
        suites = _chosen_suites(options)
    except BenchmarkError as error:
        parser.error(str(error))
    failed = [
        cell
        for suite in suites
        for cell in run_suite(suite, options.results, redo=options.redo or suite.name == AD_HOC)
    ]
    if failed:
        print("Failed:", *failed, sep="\n  ", file=sys.stderr)
    return 1 if failed else 0


def run_suite(suite: Suite, folder: Path, *, redo: bool) -> list[Cell]:
    """Measure and save each cell. Returns those that failed, which stop no others."""
    failed = []
    for cell in suite.cells():
        if not redo and is_finished(folder, suite.name, cell):
            print(f"{cell}: already measured (--redo measures it again)", flush=True)
        elif record := _measure_in_child(cell, suite):
            save_record(folder, suite.name, record)
            print(f"{cell}: {_summary(record)}", flush=True)
        else:
            failed.append(cell)
    return failed


def _measure_in_child(cell: Cell, suite: Suite) -> Record | None:
    """A fresh process makes peak memory the cell's own, and leaves no cache warm."""
    cores = min(suite.cores or usable_cores(), usable_cores())
    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, str(cores))
    environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), *filter(None, sys.path)])
    revision = current_revision()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "figures.json"
        command = [sys.executable, "-m", "benchmarks.measure", cell.to_json(), str(output)]
        command += [] if suite.use_cache else ["--no-cache"]
        if status := subprocess.run(command, env=environment, check=False).returncode:
            print(f"{cell}: ended with status {status}", file=sys.stderr, flush=True)
            return None
        figures: Record = json.loads(
            output.read_text(encoding="utf-8"), parse_float=lambda text: round(float(text), 4)
        )
    return cell.to_record() | revision._asdict() | {"cores": cores} | figures


def _summary(record: Record) -> str:
    if "f1" in record:
        return "F1 {f1:.3f}, AUC {auc:.3f}, {seconds:.1f} s, {peak_mb} MB".format_map(record)
    return (
        "B-cubed {bcubed:.3f}, ACC {acc:.3f}, NMI {nmi:.3f}, ARI {ari:.3f}, "
        "{clusters} clusters for {cases} cases, {alone} alone, "
        "{seconds:.1f} s ({cpu_seconds:.1f} CPU), {peak_mb} MB"
    ).format_map(record)


def _chosen_suites(options: argparse.Namespace) -> list[Suite]:
    settings = {
        name: value
        for name in ("preset", "granularity", "given_k", "device", "params")
        if (value := getattr(options, name)) is not None
    }
    if options.suites:
        if settings:
            raise BenchmarkError("A suite fixes its methods' settings. Edit suites.toml.")
        suites = [_narrowed(name, options.methods) for name in options.suites]
        _require_all(options.methods or [], suites)
    elif options.methods and options.sets:
        settings["params"] = dict(options.params or [])
        variants = {method: Variant(method=method, **settings) for method in options.methods}
        suites = [Suite(name=AD_HOC, variants=variants, sets=options.sets)]
    else:
        raise BenchmarkError("Name a suite, or give both --methods and --sets.")
    changes = {
        name: value
        for name in ("sets", "seeds", "cores", "use_cache")
        if (value := getattr(options, name)) is not None
    }
    if options.seeds:
        changes["row_seeds"] = {}
    return [dataclasses.replace(suite, **changes) for suite in suites]


def _narrowed(name: str, methods: list[str] | None) -> Suite:
    suites = read_suites()
    if name not in suites:
        raise BenchmarkError(f"Unknown suite {name!r}. Use: {', '.join(suites)}.")
    variants = {
        row: variant
        for row, variant in suites[name].variants.items()
        if not methods or variant.method in methods or row in methods
    }
    if not variants:
        raise BenchmarkError(f"Suite {name!r} has none of these methods.")
    return dataclasses.replace(suites[name], variants=variants)


def _require_all(methods: list[str], suites: list[Suite]) -> None:
    """A mistyped row among right ones would otherwise be skipped without a word."""
    rows = [(row, variant.method) for suite in suites for row, variant in suite.variants.items()]
    for name in methods:
        if not any(name in row for row in rows):
            raise BenchmarkError(f"These suites have no method or row {name!r}.")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        return name, value


def _core_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.run",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="names in benchmarks/suites.toml")
    add("--methods", nargs="+", help="of a suite, only these methods or rows")
    add("--sets", nargs="+", help="real sets, demo, half-SET, noisy70, passagesN or weekN")
    add("--seeds", nargs="+", type=int)
    add("--cores", type=_core_count, help="threads that a fit may use (default: all)")
    add("--redo", action="store_true", help="also measure the cells that have a result")
    add("--no-cache", dest="use_cache", action="store_false", default=None, help="reuse nothing")
    add("--results", type=Path, default=RESULTS, metavar="FOLDER")
    add = parser.add_argument_group("settings, when no suite is named").add_argument
    add("--preset")
    add("--granularity", type=float)
    add("--given-k", action="store_true", default=None, help="give the true number of cases")
    add("--device", choices=["cpu", "cuda"])
    add("--param", dest="params", action="append", type=_parameter, metavar="NAME=VALUE")
    return parser


if __name__ == "__main__":
    sys.exit(main())
