"""A look at a study's samples, and at its genes."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.base.options import LEVEL
from setwise.output.figures import Components, Volcano
from setwise.output.plots import style
from setwise.output.plots.style import Canvas

_MOST_SAMPLES_NAMED, _GENES_NAMED = 24, 10


def components(figure: Components, canvas: Canvas) -> Any:
    ax, points = style.axes(canvas, 6.4, 4.8), figure.points
    x, y, labels = points["pc1"], points["pc2"], points["label"]
    if labels.dtype.kind == "f":
        style.colour_bar(ax, ax.scatter(x, y, 36, c=labels, cmap=style.SEQUENTIAL), "The trait")
    else:
        by_class = ((name, points[labels == name]) for name in figure.classes)
        looks = zip(by_class, cycle(style.PALETTE), cycle("os^DvP"), strict=False)
        keys = [
            (
                f"{name} (n = {len(own)})",
                ax.scatter(own["pc1"], own["pc2"], 36, colour, marker=mark),
            )
            for (name, own), colour, mark in looks
        ]
        style.legend(ax, keys, "beside")
    ax.margins(0.12)
    if len(points) <= _MOST_SAMPLES_NAMED:
        style.name_points(ax, list(points.index), x, y)
    first, second = (
        f"PC{place + 1} ({share:.0%} of the variance)" for place, share in enumerate(figure.shares)
    )
    ax.set(xlabel=first, ylabel=second)
    style.title(ax, figure.title)
    return ax


def volcano(figure: Volcano, canvas: Canvas) -> Any:
    ax, genes = style.axes(canvas, 6.4, 5), figure.genes
    x, y = genes["log_fold_change"], -np.log10(genes["p_value"])
    is_changed = (genes["p_adjusted"] < LEVEL).to_numpy()
    is_lit = is_changed if figure.is_member is None else figure.is_member
    ax.plot(
        x[~is_lit],
        y[~is_lit],
        ".",
        color=style.GREY,
        markersize=3,
        markeredgewidth=0,
        rasterized=True,
    )
    keys, few = [], is_lit.sum() <= 500
    for words, colour, side in zip(
        figure.directions, (style.UP, style.DOWN), (x >= 0, x < 0), strict=True
    ):
        chosen = is_lit & side
        [dots] = ax.plot(x[chosen], y[chosen], ".", color=colour, markeredgewidth=0)
        dots.set(markersize=9 if few else 4, rasterized=not few)
        keys.append((f"{chosen.sum():,} {words}", dots))
    if is_changed.any():
        line = ax.axhline(y[is_changed].min(), color=style.INK, linewidth=0.8, linestyle=":")
        keys.append((f"adjusted p = {LEVEL}", line))
    ax.margins(0.08)
    named = np.flatnonzero(is_lit if is_lit.any() else ~is_lit)[:_GENES_NAMED]
    style.name_points(
        ax, list(np.asarray(genes.get("symbol", genes.index))[named]), x.iloc[named], y.iloc[named]
    )
    ax.set(xlabel=figure.change_name, ylabel="−log10 p")
    style.title(ax, figure.title, pad=24)
    style.legend(ax, keys, "above left", columns=3)
    return ax
