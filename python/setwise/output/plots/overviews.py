"""A look at a study's samples, and at its genes."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.options import LEVEL
from setwise.output.figures import Components, Courses, Depths, Volcano
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas

_MOST_SAMPLES_NAMED, _GENES_NAMED, _MOST_KEYS = 24, 10, 16


def components(figure: Components, canvas: Canvas) -> Any:
    ax, points = canvas.axes(6.4, 4.2), figure.points
    x, y, labels, classes = points["pc1"], points["pc2"], points["label"], figure.classes
    if figure.colour_by is not None:
        labels = figure.colours[figure.colour_by]
        classes = sorted(set(labels))
    if labels.dtype.kind == "f":
        dots = ax.scatter(x, y, 36, c=labels, cmap=style.SEQUENTIAL)
        canvas.colour_bar(dots, figure.colour_by or "The trait")
    else:
        by_class = ((name, points[labels == name]) for name in classes)
        looks = zip(by_class, cycle(style.PALETTE), cycle("os^DvP"), strict=False)
        keys = [
            (
                f"{name or 'unknown'} (n = {len(own)})",
                ax.scatter(own["pc1"], own["pc2"], 36, colour, marker=mark),
            )
            for (name, own), colour, mark in looks
        ]
        if len(keys) <= _MOST_KEYS:
            canvas.legend(keys, "beside", heading=figure.colour_by)
    ax.margins(0.12)
    is_flagged = (points["flag"] != "").to_numpy()
    named = np.argsort(~is_flagged, kind="stable")
    named = named if len(points) <= _MOST_SAMPLES_NAMED else named[: is_flagged.sum()]
    canvas.name_points(_with_flags(points)[named], x.iloc[named], y.iloc[named], 2)
    first, second = (
        f"PC{place + 1} ({share:.0%} of the variance)" for place, share in enumerate(figure.shares)
    )
    ax.set(xlabel=first, ylabel=second)
    canvas.title(figure.title)
    return ax


def _with_flags(samples: pd.DataFrame) -> pd.Index:
    return (
        samples.index + (" (" + samples["flag"] + ")").where(samples["flag"] != "", "").to_numpy()
    )


def depths(figure: Depths, canvas: Canvas) -> Any:
    from matplotlib.patches import Patch
    from matplotlib.ticker import EngFormatter

    samples = figure.samples
    places, names, amounts = np.arange(len(samples)), _with_flags(samples), samples["amount"]
    palette = dict(zip(figure.classes, cycle(style.PALETTE), strict=False))
    colours = [palette.get(label, style.GREY) for label in samples["label"]]
    if len(samples) <= min(2 * _MOST_SAMPLES_NAMED, canvas.lines):
        ax = canvas.row_axes(list(names), 0.18, 6.4)
        ax.barh(places, amounts, 0.8, color=colours)
        axis = ax.xaxis
    else:
        ax, is_flagged = canvas.axes(), (samples["flag"] != "").to_numpy()
        ax.bar(places, amounts, 0.8, color=colours)
        canvas.name_columns(samples.index, "sample")
        # The names stand above all the bars, with a line down to their own.
        ax.vlines(places[is_flagged], amounts[is_flagged], 1.1 * amounts.max(), **style.DOTTED)
        tops = np.full(is_flagged.sum(), 1.1 * amounts.max())
        canvas.name_points(names[is_flagged], places[is_flagged], tops, 2)
        ax.margins(y=0.05 + 0.25 * is_flagged.any())
        ax.set_xlim(-0.6, len(samples) - 0.4)
        axis = ax.yaxis
    axis.set_major_formatter(EngFormatter(sep=""))
    axis.set_label_text(figure.name)
    if 0 < len(palette) <= _MOST_KEYS:
        canvas.legend([(name, Patch(color=own)) for name, own in palette.items()])
    return ax


def courses(figure: Courses, canvas: Canvas) -> Any:
    """A line is dashed where its set is not significant."""
    ax, changes = canvas.axes(7.2, 4.2), figure.changes
    places, keys = np.arange(changes.shape[1]), []
    looks = zip(
        changes.iterrows(), figure.significance, cycle(style.PALETTE), cycle("os^Dv"), strict=False
    )
    for (name, course), significance, colour, mark in looks:
        dash = "-" if significance < LEVEL else "--"
        [line] = ax.plot(places, course.to_numpy(float), mark + dash, color=colour, ms=4, lw=1.2)
        keys.append((name, line))
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    canvas.name_columns(changes.columns)
    ax.set_xlim(-0.3, len(places) - 0.7)
    ax.set_ylabel(f"Mean log2 fold change from {changes.columns[0]}")
    if (figure.significance >= LEVEL).any():
        ax.set_xlabel(f"Dashed: adjusted p ≥ {LEVEL}")
    order = np.argsort(-changes.iloc[:, -1].to_numpy(float), kind="stable")
    canvas.legend([keys[place] for place in order], "beside")
    return ax


def volcano(figure: Volcano, canvas: Canvas) -> Any:
    ax, genes = canvas.axes(6.4, 4.2), figure.genes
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
        line = ax.axhline(y[is_changed].min(), **style.DOTTED)
        keys.append((f"adjusted p = {LEVEL}", line))
    ax.margins(0.08)
    named = np.flatnonzero(is_lit if is_lit.any() else ~is_lit)[:_GENES_NAMED]
    canvas.name_points(
        list(np.asarray(genes.get("symbol", genes.index))[named]), x.iloc[named], y.iloc[named]
    )
    ax.set(xlabel=figure.change_name, ylabel="−log10 p")
    canvas.title(figure.title)
    canvas.legend(keys)
    return ax
