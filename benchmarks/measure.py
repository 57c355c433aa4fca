"""Fits one cell and writes its figures. `run` starts this file afresh for every cell."""

import argparse
import json
import resource
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpora import LabelledSet
from benchmarks.diagnostics import (
    calibration_error,
    chatter_mixing,
    errors_in_least_confident_tenth,
    lone_reports_placed,
)
from benchmarks.fitting import Fit, Stopwatch
from benchmarks.folders import BenchmarkError
from benchmarks.generated import load_set
from benchmarks.matching import PAIR_METHODS, matcher_folder, measure_pairs
from benchmarks.peers import PEERS
from benchmarks.suites import Cell, Variant
from casetrace_models import ALONE, METHODS, ClusteringError, Matcher, score


def measure(cell: Cell, *, use_cache: bool = True) -> dict[str, Any]:
    if cell.variant.method in PAIR_METHODS:
        return measure_pairs(cell) | _peak_memory(cell)
    figures: dict[str, Any] = {}
    if recipe := cell.variant.params.get("matcher"):
        folder = matcher_folder(recipe, cell.set, use_cache=use_cache)
        figures["matcher_f1"] = Matcher.load(folder).metrics_.get("test", {}).get("f1")
        params = {**cell.variant.params, "matcher": str(folder)}
        cell = replace(cell, variant=replace(cell.variant, params=params))
    data = load_set(cell.set)
    fit = _fit(cell, data, use_cache=use_cache)
    figures |= {
        "documents": len(data.documents),
        "cases": data.n_cases,
        "clusters": len(np.unique(fit.clusters[fit.clusters != ALONE])),
        "alone": int(np.sum(fit.clusters == ALONE)),
        **fit.cost._asdict(),
        "stage_seconds": fit.stage_seconds,
        "from_cache": fit.from_cache,
        **_peak_memory(cell),
        **score(data.labels, fit.clusters),
        "lone_placed": lone_reports_placed(data.labels, fit.clusters),
    }
    if fit.confidence is not None:
        figures["calibration_error"] = calibration_error(data.labels, fit.clusters, fit.confidence)
        figures["errors_in_tenth"] = errors_in_least_confident_tenth(
            data.labels, fit.clusters, fit.confidence
        )
    if None in data.labels:
        figures |= chatter_mixing(data.labels, fit.clusters)
    if fit.stage_clusters:
        figures["stage_scores"] = {
            stage: score(data.labels, clusters) for stage, clusters in fit.stage_clusters.items()
        }
    return figures


def _fit(cell: Cell, data: LabelledSet, *, use_cache: bool) -> Fit:
    variant = cell.variant
    n_clusters = data.n_cases if variant.given_k else None
    if variant.method in PEERS:
        if variant != Variant(method=variant.method, given_k=variant.given_k):
            raise BenchmarkError(f"The peer {variant.method} takes no setting but --given-k.")
        texts = [f"{document.title}\n{document.text}".strip() for document in data.documents]
        peer = PEERS[variant.method]
        return peer(texts, n_clusters=n_clusters, seed=cell.seed, use_cache=use_cache)
    if variant.method not in METHODS:
        return _fit_threshold_peer(variant, data)
    model = METHODS[variant.method](
        preset=variant.preset,
        n_clusters=n_clusters,
        granularity=variant.granularity,
        seed=cell.seed,
        device=variant.device,
        params=variant.params,
    )
    stopwatch = Stopwatch()
    model.fit(data.documents)
    return Fit(
        clusters=model.labels_,
        cost=stopwatch.read(),
        stage_seconds=model.stage_seconds_,
        confidence=model.confidence_,
        stage_clusters=model.stage_labels_,
    )


def _fit_threshold_peer(variant: Variant, data: LabelledSet) -> Fit:
    # Imported late, or scikit-learn would be loaded before every other method's clock starts.
    from benchmarks.threshold_peers import THRESHOLD_PEERS

    if variant.method not in THRESHOLD_PEERS:
        known = ", ".join([*METHODS, *PEERS, *THRESHOLD_PEERS, *PAIR_METHODS])
        raise BenchmarkError(f"Unknown method {variant.method!r}. Use: {known}.")
    threshold = variant.params.get("threshold")
    plain = Variant(method=variant.method, params={"threshold": threshold})
    if variant != plain or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise BenchmarkError(
            f"The peer {variant.method} needs --param threshold=COSINE, from 0 to 1, "
            "and takes no other setting."
        )
    stopwatch = Stopwatch()
    [clusters] = THRESHOLD_PEERS[variant.method](data.documents, [threshold])
    return Fit(clusters=clusters, cost=stopwatch.read(), stage_seconds={})


def _peak_memory(cell: Cell) -> dict[str, int]:
    peaks = {"peak_mb": _peak_megabytes()}
    if cell.variant.device == "cuda":
        import torch

        peaks["gpu_mb"] = round(torch.cuda.max_memory_reserved() / 2**20)
    return peaks


def _peak_megabytes() -> int:
    """The most memory that this process held, plus the most that any ended child held."""
    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = sum(resource.getrusage(who).ru_maxrss for who in processes)
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cell", type=json.loads)
    parser.add_argument("output", type=Path)
    parser.add_argument("--no-cache", action="store_true")
    options = parser.parse_args()
    try:
        figures = measure(Cell.from_record(options.cell), use_cache=not options.no_cache)
    except (BenchmarkError, ClusteringError) as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f'{error}. The peers need: pip install ".[peers]"')
    options.output.write_text(json.dumps(figures), encoding="utf-8")


if __name__ == "__main__":
    main()
