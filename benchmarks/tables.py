"""Markdown tables of results. Each function gives an empty string if nothing is measured."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from benchmarks.corpora import DEMO, SMALL_CASE_SETS
from benchmarks.grid import Grid, Reading
from benchmarks.store import Record

Column = tuple[Reading, Callable[[float], str]]
MISSING = "–"


def show_score(value: float) -> str:
    return f"{value:.3f}".replace("0.", ".", 1)


_count, _share, _seconds = "{:,.0f}".format, "{:.1%}".format, "{:,.1f}".format


def _fmi_by_cosine(record: Record) -> float | None:
    """`stcsmm` starts from the clusters that `distance: cosine` ends with."""
    scores: dict[str, float] = record.get("stage_scores", {}).get("cosine", {})
    return scores.get("fmi")


COLUMNS: Mapping[str, Column] = {
    "ACC": ("acc", show_score),
    "NMI": ("nmi", show_score),
    "ARI": ("ari", show_score),
    "Jaccard": ("jaccard", show_score),
    "FMI": ("fmi", show_score),
    "B-cubed": ("bcubed", show_score),
    "F1": ("f1", show_score),
    "F1 on ATEC": ("f1 atec", show_score),
    "F1 on BQ": ("f1 bq", show_score),
    "Precision": ("precision", show_score),
    "Recall": ("recall", show_score),
    "AUC": ("auc", show_score),
    "Matcher's F1": ("matcher_f1", show_score),
    "FMI by cosine": (_fmi_by_cosine, show_score),
    "Documents": ("documents", _count),
    "Cases": ("cases", _count),
    "Clusters": ("clusters", _count),
    "Alone": ("alone", _count),
    "Lone reports put in a case": ("lone_placed", _share),
    "Calibration error": ("calibration_error", show_score),
    "Errors in the least confident tenth": ("errors_in_tenth", _share),
    "Chatter in news clusters": ("chatter_in_news", _share),
    "News in chatter clusters": ("news_in_chatter", _share),
    "Cores": ("cores", _count),
    "Seconds": ("seconds", _seconds),
    "CPU seconds": ("cpu_seconds", _seconds),
    "Peak MB": ("peak_mb", _count),
    "GPU MB": ("gpu_mb", _count),
}


def by_set(grid: Grid, heading: str, column: str = "B-cubed", *, spread: bool = False) -> str:
    """One figure: a row per variant, and a column per set and per mean."""
    rows = [[row, *_across_sets(grid, row, COLUMNS[column], spread=spread)] for row in grid.rows]
    return markdown([heading, *_set_columns(grid)], rows)


def by_set_and_figure(grid: Grid, heading: str, columns: list[str]) -> str:
    """A few figures: a row per variant, a column per set and figure."""
    pairs = [(name, column) for name in grid.sets for column in columns]
    rows = [
        [row, *(_figure(grid, row, name, column) for name, column in pairs)] for row in grid.rows
    ]
    return markdown([heading, *map(" ".join, pairs)], rows)


def by_figure_and_variant(grid: Grid, columns: list[str]) -> str:
    """A few figures: a row per figure and variant that has it, a column per set and per mean."""
    rows = [
        [column, row, *cells]
        for column in columns
        for row in grid.rows
        if set(cells := _across_sets(grid, row, COLUMNS[column])) != {MISSING}
    ]
    return markdown(["Figure", "Method", *_set_columns(grid)], rows, text_columns=2)


def by_figure(grid: Grid, columns: list[str]) -> str:
    """Many figures: a row per variant and set."""
    rows = [
        [row, name, *(_figure(grid, row, name, column) for column in columns)]
        for row in grid.rows
        for name in grid.sets
        if (row, name) in grid.records
    ]
    return markdown(["Method", "Set", *columns], rows, text_columns=2)


def stage_scores(grid: Grid) -> str:
    """B-cubed after each stage, for the first variant that reports it."""
    for row in grid.rows:
        if stages := _stages(grid, row, "stage_scores"):
            rows = [
                [stage, *_across_sets(grid, row, (partial(_stage_bcubed, stage), show_score))]
                for stage in stages
            ]
            return markdown(["Stage", *_set_columns(grid)], rows)
    return ""


def stage_seconds(grid: Grid) -> str:
    rows = [
        [row, name, ", ".join(f"{s} {_seconds(t)}" for s, t in seconds_by_stage(grid, row, name))]
        for row, name in grid.records
    ]
    return markdown(["Method", "Set", "Seconds per stage"], rows, text_columns=3)


def seconds_by_stage(grid: Grid, row: str, name: str) -> list[tuple[str, float]]:
    means = {
        stage: grid.mean(row, name, partial(_stage_time, stage))
        for stage in _stages(grid, row, "stage_seconds")
    }
    return [(stage, mean) for stage, mean in means.items() if mean is not None]


def _set_columns(grid: Grid) -> dict[str, list[str]]:
    """Each column's heading and the sets that it averages. A mean follows its group of sets."""
    small = [name for name in grid.sets if name in SMALL_CASE_SETS]
    general = [name for name in grid.sets if name not in (*small, DEMO)]
    columns: dict[str, list[str]] = {}
    for heading, group in ("Mean, general" if small else "Mean", general), ("Mean, small", small):
        if group:
            columns |= {name: [name] for name in group} | {heading: group}
    if DEMO in grid.sets:
        columns[DEMO] = [DEMO]
    return columns


def _across_sets(grid: Grid, row: str, column: Column, *, spread: bool = False) -> list[str]:
    """A row's cells under `_set_columns`. `spread` adds a set's highest seed less its lowest."""
    reading, show = column
    cells = []
    for heading, names in _set_columns(grid).items():
        text = _show(grid.mean_over_sets(row, names, reading), show)
        seeds = grid.values(row, heading, reading) if spread and heading in grid.sets else []
        cells.append(f"{text} ({show(max(seeds) - min(seeds))})" if seeds[1:] else text)
    return cells


def _stages(grid: Grid, row: str, figure: str) -> list[str]:
    records = [record for name in grid.sets for record in grid.records.get((row, name), [])]
    return list(dict.fromkeys(stage for record in records for stage in record.get(figure, {})))


def _stage_bcubed(stage: str, record: Record) -> float | None:
    scores: dict[str, float] = record.get("stage_scores", {}).get(stage, {})
    return scores.get("bcubed")


def _stage_time(stage: str, record: Record) -> float | None:
    seconds: dict[str, float] = record["stage_seconds"]
    return seconds.get(stage)


def _figure(grid: Grid, row: str, name: str, column: str) -> str:
    reading, show = COLUMNS[column]
    return _show(grid.mean(row, name, reading), show)


def _show(value: float | None, show: Callable[[float], str]) -> str:
    return MISSING if value is None else show(value)


def markdown(header: list[str], rows: Iterable[list[str]], text_columns: int = 1) -> str:
    rule = ["---" if position < text_columns else "---:" for position in range(len(header))]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows)]
    return "\n".join(lines) if lines[2:] else ""
