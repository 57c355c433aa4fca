"""Plots of results. They need the `bench` extra."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.grid import Grid

_OURS, _OTHERS = "#1f5fa8", "#9aa3ad"
_OWN_METHODS = ("fusion", "graph")


def comparison(grid: Grid) -> Figure:
    """A panel of bars per set, with the methods in one order throughout."""
    figure = _figure(2.4 + 0.9 * len(grid.sets), 0.9 + 0.27 * len(grid.rows))
    panels = figure.subplots(1, len(grid.sets), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, grid.sets, strict=True):
        for position, row in enumerate(grid.rows):
            if (value := grid.mean(row, name, "bcubed")) is not None:
                bar = axes.barh(position, value, 0.72, color=_color(grid, row, name))
                axes.bar_label(bar, [f"{value:.2f}".removeprefix("0")], padding=2, fontsize=8)
        axes.set(xlim=(0, 1.4), xticks=[])
        axes.set_title(name, loc="left", fontsize=10)
        _name_bars(axes, grid.rows)
    figure.suptitle("B-cubed F1 (higher is better)", fontsize=11)
    return figure


def speed(grid: Grid) -> Figure:
    name = grid.sets[0]
    figure = _figure(7.5, 0.8 + 0.36 * len(grid.rows))
    axes = figure.subplots()
    for position, row in enumerate(grid.rows):
        if (seconds := grid.mean(row, name, "seconds")) is not None:
            bar = axes.barh(position, seconds, 0.66, color=_color(grid, row, name))
            axes.bar_label(bar, [f"{seconds:,.0f} s"], padding=3, fontsize=9)
    axes.set_xticks([])
    axes.margins(x=0.12)
    _name_bars(axes, grid.rows)
    axes.set_title(f"{name}, raw text to clusters (shorter is better)", loc="left", fontsize=11)
    return figure


def granularity(grid: Grid) -> Figure:
    figure = _figure(8.5, 3.1)
    counts, scores = figure.subplots(1, 2)
    for name, marker in zip(grid.sets, cycle("osD^v"), strict=False):
        rows = [row for row in grid.rows if (row, name) in grid.records]
        dial = [grid.mean(row, name, "granularity") for row in rows]
        ratios = [grid.mean(row, name, lambda r: r["clusters"] / r["cases"]) for row in rows]
        counts.plot(dial, ratios, marker=marker, label=name)
        scores.plot(dial, [grid.mean(row, name, "bcubed") for row in rows], marker=marker)
    counts.axhline(1, color=_OTHERS, linewidth=0.8, zorder=0)
    for axes, title in (counts, "Clusters per true case"), (scores, "B-cubed F1"):
        axes.set(xlabel="granularity", xticks=[0, 0.25, 0.5, 0.75, 1])
        axes.set_title(title, loc="left", fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _figure(width: float, height: float) -> Figure:
    return Figure((width, height), dpi=120, layout="constrained")


def _color(grid: Grid, row: str, name: str) -> str:
    return _OURS if grid.records[row, name][0]["method"] in _OWN_METHODS else _OTHERS


def _name_bars(axes: Axes, rows: list[str]) -> None:
    axes.set_yticks(range(len(rows)), rows, fontsize=9)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.spines["left"].set_color(_OTHERS)
