"""The running sums of sets on a ranking."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.base.arrays import Floats, thinning_step
from setwise.output.figures import RunningSums
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas


def running_sums(figure: RunningSums, canvas: Canvas) -> Any:
    """The curves, under them a band of each one's members, and last a strip of the scores."""
    from matplotlib.ticker import MaxNLocator

    curves = figure.curves
    ax = canvas.axes(height=3.2 + 0.2 * len(curves))
    heights = np.concatenate([curve.heights for curve in curves.values()])
    low, high = heights.min(), heights.max()
    span = high - low or 1
    band = 0.075 * span
    colours = style.direction_colours([high + low]) if len(curves) == 1 else style.PALETTE
    keys = []
    for row, (name, colour) in enumerate(zip(curves, cycle(colours), strict=False)):
        curve = curves[name]
        [line] = ax.plot(curve.walked, curve.heights, color=colour, linewidth=1.6)
        keys.append((name, line))
        top = low - (row + 0.7) * band
        ax.vlines(curve.members + 0.5, top - 0.85 * band, top, color=colour, linewidth=0.6)
    bottom = low - (len(curves) + 1.3) * band
    _draw_strip(ax, figure.scores, bottom, bottom + 0.55 * band)
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(0, len(figure.scores)), ylim=(bottom, high + 0.06 * span))
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
    ax.set_yticks(ticks[(low - 0.3 * band <= ticks) & (ticks <= high + 0.05 * span)])
    first, last = figure.directions
    ax.set(xlabel=f"Rank of the gene (left: {first}; right: {last})", ylabel="Running sum")
    if len(curves) == 1:
        canvas.title(next(iter(curves)), figure.caption)
    else:
        canvas.legend(keys)
    return ax


def _draw_strip(ax: Any, scores: Floats, bottom: float, top: float) -> None:
    limit = np.quantile(np.abs(scores), 0.98) or 1
    shades = np.clip(scores[:: thinning_step(len(scores), 1000)], -limit, limit) / limit
    extent = (0, len(scores), bottom, top)
    ax.imshow(shades[None], cmap=style.DIVERGING, vmin=-1, vmax=1, extent=extent, aspect="auto")
