"""Probes, coloured by their group."""

from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.output.figures import Coexpression, ProbeBars, ProbeLines, ProbeScatter, ProbeStrips
from setwise.output.plots import charts, layout, style
from setwise.output.plots.canvas import Canvas

#: Five marks and four dashes tell twenty lines of one colour apart.
_MARKS, _DASHES = "os^Dv", ("-", "--", "-.", ":")
#: The correlation at which the paper links two genes.
_LINKED = 0.8
_MOST_POINTS_NAMED = 12


def _palette(groups: pd.Series) -> dict[str, str]:
    return dict(zip(sorted(set(groups)), cycle(style.PALETTE), strict=False))


def _legend(canvas: Canvas, palette: dict[str, str]) -> None:
    from matplotlib.patches import Patch

    canvas.legend([(name, Patch(color=colour)) for name, colour in palette.items()])


def lines(figure: ProbeLines, canvas: Canvas) -> Any:
    from matplotlib.collections import LineCollection

    table, palette = figure.lines, _palette(figure.groups)
    ax = canvas.axes(7.2, max(3.6, 0.15 * table.shape[1]), of_rows=True)
    colours = [palette[group] for group in figure.groups]
    if len(palette) == 1:
        colours = list(islice(cycle(style.PALETTE), len(colours)))
    looks = zip(colours, cycle(_MARKS), cycle(_DASHES), strict=False)
    for (name, line), (colour, mark, dash) in zip(table.items(), looks, strict=True):
        ax.plot(line.index, line.to_numpy(), mark + dash, color=colour, ms=3, lw=1, label=name)
    font, ends = canvas.type, table.iloc[-1].to_numpy(float)
    names = [
        ax.text(1.04, 0.5, font.fitted(name, canvas.width_for(7.2) / 3, 1), color=colour)
        for name, colour in zip(table, colours, strict=True)
    ]
    for name in names:
        name.set(transform=ax.transAxes, va="center")

    def name_ends() -> None:
        (low, high), gap = ax.get_ylim(), font.line / canvas.extent[1]
        for name in names[int(1 / gap) :]:
            name.remove()
        shares = ((ends - low) / (high - low))[: int(1 / gap)]
        last = ax.transLimits.transform((table.index[-1], 0))[0]
        heights = _apart(shares, gap)
        for name, height in zip(names, heights, strict=False):
            name.set_y(height)
        leads = [[(last, start), (1.03, end)] for start, end in zip(shares, heights, strict=True)]
        looks = {"transform": ax.transAxes, "clip_on": False, "color": style.GREY, "linewidth": 0.5}
        ax.add_collection(LineCollection(leads, **looks), autolim=False)

    canvas.later.append(name_ends)
    ax.set(xlabel="Genes in the window", ylabel=figure.y_name)
    if len(palette) > 1:
        _legend(canvas, palette)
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
        canvas.name_points(figure.groups.index, figure.points.x, figure.points.y)
    _legend(canvas, palette)
    return ax


def strips(figure: ProbeStrips, canvas: Canvas) -> Any:
    ax, palette = canvas.axes(5.2, 3.8), _palette(figure.groups)
    across = pd.Series(0.0, figure.scores.index)
    for place, (group, colour) in enumerate(palette.items()):
        scores = figure.scores[figure.groups == group]
        offsets = layout.jitter(len(scores))
        size = 18 if len(scores) < 500 else 4
        ax.scatter(place + 0.4 * offsets, scores, size, color=colour, alpha=0.7, linewidths=0)
        across[scores.index] = place + 0.4 * offsets
        ax.hlines(scores.median(), place - 0.3, place + 0.3, color=style.INK)
    mean = ax.axhline(figure.scores.mean(), **style.DOTTED)
    canvas.name_columns(list(palette))
    ax.set(ylabel="Cohesion score, with each group's median", xlim=(-0.6, len(palette) - 0.4))
    canvas.title(figure.caption)
    canvas.legend([("mean of all", mean)])
    if len(across) <= _MOST_POINTS_NAMED:
        canvas.name_points(across.index, across, figure.scores)
    return ax


def bars(figure: ProbeBars, canvas: Canvas) -> Any:
    """The columns share one axes, so that a user's `ax` will do. Each spans 1, or its largest."""
    values, palette = figure.values, _palette(figure.groups)
    ax, rows = canvas.row_axes(values.index, 0.2), np.arange(len(values))
    colours = [palette[group] for group in figure.groups]
    tops = values.max().clip(lower=1)
    for place, (name, column) in enumerate(values.items()):
        ax.barh(rows, 0.9 * column / tops[name], 0.7, left=place - 0.45, color=colours)
    canvas.name_columns([f"{name}, up to {top:.3g}" for name, top in tops.items()])
    ax.set_xlim(-0.5, values.shape[1] - 0.5)
    _legend(canvas, palette)
    return ax


def coexpression(figure: Coexpression, canvas: Canvas) -> Any:
    from matplotlib.collections import LineCollection

    ax, strength = canvas.axes(6.4, 5.6), figure.correlations.abs().to_numpy(float)
    # Even genes that agree wholly keep room for their names.
    points = layout.spread(1.5 - strength)
    pairs = np.argwhere(np.triu(strength > _LINKED, 1))
    ax.add_collection(
        LineCollection(list(points[pairs]), color=style.GREY, linewidth=0.6, zorder=1)
    )
    ax.scatter(*points.T, 36, color=style.DOWN)
    canvas.name_points(figure.correlations.index, *points.T)
    ax.margins(0.1)
    ax.set_axis_off()
    canvas.title(
        figure.title, f"A line joins each of the {len(pairs):,} pairs with |r| > {_LINKED}"
    )
    return ax
