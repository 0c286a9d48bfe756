"""How a set's genes differ from the rest, and how they cluster."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.output.figures import Boxes, Dendrogram, Differences
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas

_BINS, _MOST_NAMED = 30, 200
#: The outer bins hold all beyond these quantiles, as a few genes would otherwise set the scale.
_QUANTILES = 0.05, 0.95


def differences(figure: Differences, canvas: Canvas) -> Any:
    ax, everything = canvas.axes(), figure.values.dropna()
    members = everything[everything.index.isin(figure.members)]
    reach = max(np.abs(part.quantile(_QUANTILES)).max() for part in (everything, members)) or 1
    edges, keys = np.linspace(-reach, reach, _BINS + 1), []
    for name, values, colour in [
        ("all genes", everything, style.INK),
        (figure.name, members, style.UP),
    ]:
        counts, _ = np.histogram(values.clip(-reach, reach), edges)
        keys.append((name, ax.stairs(counts / len(values), edges, color=colour, linewidth=1.4)))
    ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
    first, second = figure.classes
    ax.set_xlabel(f"Mean in {first} less mean in {second} (the end bins hold all beyond)")
    ax.set_ylabel("Share of genes")
    canvas.legend(keys)
    return ax


def dendrogram(figure: Dendrogram, canvas: Canvas) -> Any:
    count, cut = len(figure.names), 1 - figure.min_correlation
    ax = canvas.axes(6.4, 0.14 * min(max(count, 14), _MOST_NAMED), of_rows=True)
    # Leaves come first and joins after them, as the tree numbers them.
    place = np.r_[np.argsort(figure.leaves), np.zeros(count - 1)]
    distance = np.r_[np.zeros(count), figure.tree[:, 2]]
    in_core = np.r_[figure.in_core, np.zeros(count - 1, bool)]
    for join, pair in enumerate(figure.tree[:, :2].astype(int), count):
        place[join], in_core[join] = place[pair].mean(), in_core[pair].all()
        corners = 1 - distance[[pair[0], join, join, pair[1]]], place[pair].repeat(2)
        ax.plot(*corners, color=style.UP if in_core[join] else style.LINK, linewidth=1)
    line = ax.axvline(1 - cut, **style.DOTTED)
    canvas.name_rows([figure.names[leaf] for leaf in figure.leaves], "gene")
    ax.yaxis.tick_right()
    ax.spines["left"].set_visible(False)
    ax.set(xlabel="Mean correlation at which genes join", ylim=(count - 0.5, -0.5))
    ax.set_xlim(right=1)
    canvas.legend([(f"the core joins at {figure.min_correlation:g} or more", line)])
    return ax


def boxes(figure: Boxes, canvas: Canvas) -> Any:
    sets, rows = figure.quantiles.shape[1], np.arange(len(figure.sizes))
    names = [f"{group} (n = {size:,})" for group, size in figure.sizes.items()]
    ax, keys = canvas.row_axes(names, 0.15 + 0.2 * sets), []
    looks = zip(figure.quantiles.items(), cycle(style.PALETTE), strict=False)
    for place, ((name, quantiles), colour) in enumerate(looks):
        lowest, low, median, high, highest = quantiles.to_numpy().reshape(len(rows), -1).T
        at, half = rows + 0.8 * ((place + 0.5) / sets - 0.5), 0.33 / sets
        ax.hlines(at, lowest, highest, color=colour, linewidth=1)
        keys.append((name, ax.barh(at, high - low, 2 * half, low, color=colour, zorder=2)))
        ax.vlines(median, at - half, at + half, color=style.INK, linewidth=1.4, zorder=3)
    ax.use_sticky_edges = False
    ax.set_xlabel(f"{figure.name}: median, middle half and middle 90%")
    if sets == 1:
        canvas.title(keys[0][0])
    else:
        canvas.legend(keys)
    return ax
