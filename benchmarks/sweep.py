"""Finds the one threshold at which a peer has its best mean B-cubed F1 over the sets.

python -m benchmarks.sweep average-linkage
python -m benchmarks.sweep single-pass --thresholds 0.1 0.15 0.2 --sets twins loners
"""

import argparse
from collections.abc import Sequence
from statistics import fmean

from benchmarks.folders import BenchmarkError
from benchmarks.generated import load_set
from benchmarks.suites import read_suites
from benchmarks.tables import markdown, show_score
from benchmarks.threshold_peers import THRESHOLD_PEERS
from casetrace_models import score

THRESHOLDS = [hundredths / 100 for hundredths in (*range(1, 16), 18, 21, 25, 30)]


def sweep(peer: str, sets: Sequence[str], thresholds: Sequence[float]) -> dict[float, list[float]]:
    """For each threshold, B-cubed F1 on each set."""
    scores: dict[float, list[float]] = {threshold: [] for threshold in thresholds}
    for documents, labels in map(load_set, sets):
        clusterings = THRESHOLD_PEERS[peer](documents, list(scores))
        for row, clusters in zip(scores.values(), clusterings, strict=True):
            row.append(score(labels, clusters)["bcubed"])
    return scores


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.sweep",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("peer", choices=THRESHOLD_PEERS)
    parser.add_argument("--sets", nargs="+", default=read_suites()["peers"].sets)
    parser.add_argument("--thresholds", nargs="+", type=float, default=THRESHOLDS)
    options = parser.parse_args(arguments)
    try:
        scores = sweep(options.peer, options.sets, options.thresholds)
    except BenchmarkError as error:
        parser.error(str(error))
    rows = [[f"{each:g}", *map(show_score, [*row, fmean(row)])] for each, row in scores.items()]
    print(markdown(["Threshold", *options.sets, "Mean"], rows))
    print(f"\nBest threshold: {max(scores, key=lambda threshold: fmean(scores[threshold])):g}")


if __name__ == "__main__":
    main()
