"""Probes, coloured by their group."""

from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.output.figures import Coexpression, ProbeBars, ProbeLines, ProbeScatter, ProbeStrips
from setwise.output.plots import charts, layout, style
from setwise.output.plots.style import Canvas

#: Five marks and four dashes tell twenty lines of one colour apart.
_MARKS, _DASHES = "os^Dv", ("-", "--", "-.", ":")
#: The correlation at which the paper links two genes.
_LINKED = 0.8
_MOST_POINTS_NAMED = 12


def _palette(groups: pd.Series) -> dict[str, str]:
    return dict(zip(sorted(set(groups)), cycle(style.PALETTE), strict=False))


def _legend(ax: Any, palette: dict[str, str]) -> None:
    from matplotlib.patches import Patch

    style.legend(ax, [(name, Patch(color=colour)) for name, colour in palette.items()], columns=3)


def lines(figure: ProbeLines, canvas: Canvas) -> Any:
    table, palette = figure.lines, _palette(figure.groups)
    ax = style.axes(canvas, 7.2, max(4.2, 1.2 + 0.17 * table.shape[1]))
    colours = [palette[group] for group in figure.groups]
    if len(palette) == 1:
        colours = list(islice(cycle(style.PALETTE), len(colours)))
    looks = zip(colours, cycle(_MARKS), cycle(_DASHES), strict=False)
    for (name, line), (colour, mark, dash) in zip(table.items(), looks, strict=True):
        ax.plot(line.index, line.to_numpy(), mark + dash, color=colour, ms=3, lw=1, label=name)
    low, high = ax.get_ylim()
    ends = table.iloc[-1].to_numpy(float)
    heights = _apart((ends - low) / (high - low), min(0.04, 0.96 / len(ends)))
    for name, end, height, colour in zip(table, ends, heights, colours, strict=True):
        ax.annotate(
            style.label(name, 32, 1),
            (table.index[-1], end),
            (1.04, height),
            textcoords="axes fraction",
            va="center",
            fontsize=style.SMALL,
            color=colour,
            arrowprops={"arrowstyle": "-", "color": style.GREY, "lw": 0.5, "relpos": (0, 0.5)},
        )
    ax.set(xlabel="Genes in the window", ylabel=figure.y_name)
    if len(palette) > 1:
        _legend(ax, palette)
    return ax


def _apart(heights: Floats, gap: float) -> Floats:
    """Heights from 0 to 1, in the same order but at least `gap` apart."""
    order, steps = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    lifted = np.maximum.accumulate(heights[order] - steps)
    spread = np.empty_like(heights)
    spread[order] = np.minimum(lifted, 1 - steps[-1]) + steps
    return spread


def scatter(figure: ProbeScatter, canvas: Canvas) -> Any:
    ax, palette = charts.scatter(figure.points, canvas), _palette(figure.groups)
    ax.collections[-1].set_color([palette[group] for group in figure.groups])
    for fitted in ax.lines:
        fitted.set(color=style.LINK, linewidth=1)
    if len(figure.groups) <= _MOST_POINTS_NAMED:
        style.name_points(ax, figure.groups.index, figure.points.x, figure.points.y)
    # The caption has the left of the line that the legend is on.
    ax.set_title(ax.get_title("left"), loc="left", fontsize=10, pad=22)
    _legend(ax, palette)
    return ax


def strips(figure: ProbeStrips, canvas: Canvas) -> Any:
    ax, palette = style.axes(canvas, 5.2, 4.4), _palette(figure.groups)
    across = pd.Series(0.0, figure.scores.index)
    for place, (group, colour) in enumerate(palette.items()):
        scores = figure.scores[figure.groups == group]
        offsets = layout.jitter(len(scores))
        size = 18 if len(scores) < 500 else 4
        ax.scatter(place + 0.4 * offsets, scores, size, color=colour, alpha=0.7, linewidths=0)
        across[scores.index] = place + 0.4 * offsets
        ax.hlines(scores.median(), place - 0.3, place + 0.3, color=style.INK)
    mean = ax.axhline(figure.scores.mean(), color=style.INK, linewidth=0.8, linestyle=":")
    ax.set_xticks(range(len(palette)), [style.label(group, 16) for group in palette])
    ax.set(ylabel="Cohesion score, with each group's median", xlim=(-0.6, len(palette) - 0.4))
    style.title(ax, figure.caption)
    style.legend(ax, [("mean of all", mean)])
    if len(across) <= _MOST_POINTS_NAMED:
        style.name_points(ax, across.index, across, figure.scores)
    return ax


def bars(figure: ProbeBars, canvas: Canvas) -> Any:
    """The columns share one axes, each scaled to its largest, so that a user's `ax` will do."""
    values, palette = figure.values, _palette(figure.groups)
    ax, rows = style.row_axes(canvas, values.index, 0.2), np.arange(len(values))
    colours = [palette[group] for group in figure.groups]
    for place, (_, column) in enumerate(values.items()):
        widths = 0.75 * column / (column.max() or 1)
        drawn = ax.barh(rows, widths, 0.7, left=place, color=colours)
        ax.bar_label(
            drawn, [f"{round(value, 3):.3g}" for value in column], padding=2, size=style.SMALL - 1
        )
    ax.set_xticks(range(values.shape[1]), values.columns, ha="left")
    ax.set_xlim(0, values.shape[1])
    _legend(ax, palette)
    return ax


def coexpression(figure: Coexpression, canvas: Canvas) -> Any:
    from matplotlib.collections import LineCollection

    ax, strength = style.axes(canvas, 6.4, 6.4), figure.correlations.abs().to_numpy(float)
    # Even genes that agree wholly keep room for their names.
    points = layout.spread(1.5 - strength)
    pairs = np.argwhere(np.triu(strength > _LINKED, 1))
    ax.add_collection(
        LineCollection(list(points[pairs]), color=style.GREY, linewidth=0.6, zorder=1)
    )
    ax.scatter(*points.T, 36, color=style.DOWN)
    style.name_points(ax, figure.correlations.index, *points.T)
    ax.set_aspect("equal")
    ax.set_axis_off()
    style.title(
        ax, figure.title, f"A line joins each of the {len(pairs):,} pairs with |r| > {_LINKED}"
    )
    return ax
