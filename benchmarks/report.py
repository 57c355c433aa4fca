"""Rewrites the tables and plots of docs/benchmarks.md from the stored results.

Only what stands between `<!-- begin NAME -->` and `<!-- end NAME -->` is touched. The page may
hold any of the names below, in any order.
"""

import argparse
import dataclasses
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks import tables
from benchmarks.folders import RESULTS, ROOT, BenchmarkError
from benchmarks.grid import Grid
from benchmarks.suites import Suite, read_suites

PAGE = ROOT / "docs" / "benchmarks.md"
NOT_MEASURED = "Not measured yet."
_SECTION = re.compile(r"(<!-- begin ([\w-]+) -->\n).*?(<!-- end \2 -->)", re.DOTALL)

_EVERY_METHOD = ["quality", "given", "baselines", "peers"]
_PAPER_SETS = ["cases13", "cases70"]
_PAPER_SCORES = ["ACC", "NMI", "ARI"]
_SIX_SCORES = [*_PAPER_SCORES, "Jaccard", "FMI", "B-cubed"]
_PAIR_SCORES = ["Precision", "Recall", "AUC"]
_COUNTS = ["Cases", "Clusters", "Alone"]
_COST = ["Cores", "Seconds", "CPU seconds", "Peak MB"]
_MIXING = ["Chatter in news clusters", "News in chatter clusters"]
_PLACEMENT = [
    "Lone reports put in a case",
    "Calibration error",
    "Errors in the least confident tenth",
]


def _paper_scores(grid: Grid) -> str:
    grid = dataclasses.replace(grid, sets=_PAPER_SETS)
    return tables.by_set_and_figure(grid, "Method", _PAPER_SCORES)


def _figures(*columns: str) -> Callable[[Grid], str]:
    return lambda grid: tables.by_figure(grid, list(columns))


def _by_set(*columns: str) -> Callable[[Grid], str]:
    return lambda grid: tables.by_set_and_figure(grid, "Method", list(columns))


TABLES: Mapping[str, tuple[list[str], Callable[[Grid], str]]] = {
    "quality": (["quality"], lambda grid: tables.by_set(grid, "Method", spread=True)),
    "scores": (["quality", "given"], _figures(*_SIX_SCORES, *_COUNTS)),
    "placement": (
        ["quality", "peers"],
        lambda grid: tables.by_figure_and_variant(grid, _PLACEMENT),
    ),
    "cost": (["quality"], _figures("Documents", *_COST)),
    "comparison": (_EVERY_METHOD, lambda grid: tables.by_set(grid, "Method")),
    "paper-scores": (_EVERY_METHOD, _paper_scores),
    "stages": (["quality"], tables.stage_scores),
    "ablations": (
        ["quality", "ablations"],
        lambda grid: tables.by_set(grid, "Variant", spread=True),
    ),
    "paper-ablations": (
        ["paper-ablations"],
        lambda grid: tables.by_set_and_figure(grid, "Variant", _PAPER_SCORES),
    ),
    "paper-stages": (["paper-ablations"], tables.stage_scores),
    "granularity": (
        ["granularity"],
        lambda grid: tables.by_set_and_figure(grid, "Granularity", ["Clusters", "B-cubed"]),
    ),
    "noise": (["noise"], _figures("B-cubed", *_MIXING, *_COUNTS)),
    "speed": (["speed"], _figures(*_COST, "B-cubed")),
    "speed-stages": (["speed"], tables.stage_seconds),
    "scale": (["scale", "week"], _figures("Documents", *_COST, "B-cubed")),
    "scale-stages": (["scale", "week"], tables.stage_seconds),
    "pairs": (["pairs"], lambda grid: tables.by_set(grid, "Method", "F1")),
    "pooled-pairs": (["pooled-pairs"], _figures("F1", *_PAIR_SCORES, "F1 on ATEC", "F1 on BQ")),
    "encoder-pairs": (["encoder-pairs", "gpu-encoder-pairs"], _figures("F1", *_PAIR_SCORES)),
    "short-texts": (["short-texts"], _by_set("Jaccard", "FMI", "FMI by cosine")),
    "short-texts-defaults": (["short-texts-defaults"], _by_set("Jaccard", "FMI", "B-cubed")),
    "checkpoints": (["checkpoints"], _figures("Matcher's F1", "FMI", "FMI by cosine")),
    "gpu": (["gpu"], _figures("Cores", "Seconds", "GPU MB", "B-cubed")),
    "gpu-pairs": (["gpu-pairs"], _figures("Cores", "Seconds", "GPU MB", "F1")),
    "gpu-stages": (["gpu"], tables.stage_seconds),
}
"""For each table, the suites that it reads and how it is laid out."""

PLOTS: Mapping[str, tuple[list[str], str]] = {
    "comparison-plot": (_EVERY_METHOD, "B-cubed F1 of each method on each set"),
    "speed-plot": (["speed"], "Seconds from raw text to clusters"),
    "granularity-plot": (["granularity"], "Clusters and B-cubed F1 as granularity rises"),
}
"""For each function of `plots`, the suites that it reads and its picture's description."""


def rewrite(page: Path, results: Path, suites: Mapping[str, Suite]) -> None:
    def section(match: re.Match[str]) -> str:
        begin, name, end = match.groups()
        if name not in TABLES and name not in PLOTS:
            raise BenchmarkError(f"Unknown section {name!r}. Use: {', '.join([*TABLES, *PLOTS])}.")
        suite_names = (TABLES.get(name) or PLOTS[name])[0]
        grid = Grid.read(results, (suites[each] for each in suite_names if each in suites))
        content = ""
        if grid.rows:
            content = TABLES[name][1](grid) if name in TABLES else _draw(name, grid, page.parent)
        return f"{begin}\n{content or NOT_MEASURED}\n\n{end}"

    page.write_text(_SECTION.sub(section, page.read_text(encoding="utf-8")), encoding="utf-8")


def _draw(section: str, grid: Grid, folder: Path) -> str:
    from benchmarks import plots

    name = section.removesuffix("-plot")
    file_name = f"benchmark-{name}.png"
    getattr(plots, name)(grid).savefig(folder / file_name)
    return f"![{PLOTS[section][1]}]({file_name})"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS, metavar="FOLDER")
    parser.add_argument("--page", type=Path, default=PAGE)
    options = parser.parse_args()
    try:
        rewrite(options.page, options.results, read_suites())
    except (BenchmarkError, FileNotFoundError) as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f'{error}. The plots need: pip install ".[bench]"')


if __name__ == "__main__":
    main()
