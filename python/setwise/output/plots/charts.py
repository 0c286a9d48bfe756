"""Bars, histograms, lines and scatters."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.base.options import LEVEL
from setwise.output.figures import (
    Amounts,
    ClassMeans,
    GeneScores,
    Lines,
    NullMaxima,
    Remainders,
    Scatter,
)
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas


def gene_scores(figure: GeneScores, canvas: Canvas) -> Any:
    scores = figure.scores
    ax = canvas.row_axes(scores.index, 0.2)
    ax.barh(range(len(scores)), scores, 0.7, color=style.direction_colours(scores))
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(f"{figure.name} (positive: {figure.directions.up})")
    canvas.title("The top genes")
    return ax


def amounts(figure: Amounts, canvas: Canvas) -> Any:
    ax = canvas.row_axes(figure.amounts.index, 0.2)
    bars = ax.barh(range(len(figure.amounts)), figure.amounts, 0.7, color=style.DOWN)
    ax.bar_label(bars, fmt="{:,.0f}", padding=2)
    ax.set_xlabel(figure.name)
    return ax


def null_maxima(figure: NullMaxima, canvas: Canvas) -> Any:
    ax, maxima = canvas.axes(), figure.maxima
    # The range has a width even if all maxima are equal.
    span = maxima.min() * 0.99, maxima.max() * 1.01 + 1e-12
    ax.hist(maxima, bins=40, range=span, color=style.GREY)
    observed = ax.axvline(figure.score, color=style.UP, linewidth=2)
    ax.set_xlabel(f"Highest score of any {figure.noun}, with shuffled labels")
    ax.set_ylabel("Permutations")
    canvas.title(figure.strongest, f"score {figure.score:.4g}, global p {figure.p_value:.3g}")
    canvas.legend([("observed", observed)])
    return ax


def remainders(figure: Remainders, canvas: Canvas) -> Any:
    whole, left = -np.log10(figure.whole), -np.log10(figure.remainder)
    ax, rows = canvas.row_axes(whole.index), np.arange(len(whole))
    ax.hlines(rows, left.fillna(whole), whole, color=style.GREY, zorder=1)
    keys = {
        "whole set": ax.scatter(whole, rows, color=style.UP),
        "without a stronger set": ax.scatter(left, rows, color=style.DOWN, marker="s"),
        f"p = {LEVEL}": ax.axvline(-np.log10(LEVEL), **style.DOTTED),
    }
    ax.set_xlabel("−log10 p (nominal)")
    canvas.legend(keys.items())
    return ax


def lines(figure: Lines, canvas: Canvas) -> Any:
    ax, keys = canvas.axes(), []
    marker = "o" if len(figure.lines) <= 20 else None
    for (name, line), colour in zip(figure.lines.items(), cycle(style.PALETTE), strict=False):
        [drawn] = ax.plot(line.index, line.to_numpy(), color=colour, marker=marker, markersize=3)
        keys.append((name, drawn))
    if figure.chance is not None:
        keys.append(("chance", ax.axhline(figure.chance, **style.DOTTED)))
    ax.set(xlabel=figure.x_name, ylabel=figure.y_name)
    ax.xaxis.get_major_locator().set_params(integer=True)
    if not figure.logarithmic:
        canvas.legend(keys)
    elif (figure.lines > 0).any(axis=None):
        ax.set_yscale("log")
    return ax


def scatter(figure: Scatter, canvas: Canvas) -> Any:
    ax = canvas.axes(5.2, 3.8)
    x, y = figure.x.to_numpy(float), figure.y.to_numpy(float)
    known = ~np.isnan(x + y)
    x, y = x[known], y[known]
    ax.scatter(x, y, 18 if len(x) < 500 else 4, color=style.DOWN, alpha=0.7, linewidths=0)
    if np.ptp(x) > 0:
        ends = np.array([x.min(), x.max()])
        slope = np.cov(x, y)[0, 1] / x.var(ddof=1)
        ax.plot(ends, y.mean() + slope * (ends - x.mean()), color=style.UP)
    ax.set(xlabel=str(figure.x.name), ylabel=str(figure.y.name))
    canvas.title(figure.caption)
    return ax


def class_means(figure: ClassMeans, canvas: Canvas) -> Any:
    ax = canvas.axes(5.2, 4.4)
    x, y, members = figure.second, figure.first, list(figure.members)
    everything = ax.scatter(x, y, 3, color=style.GREY, linewidths=0, rasterized=True)
    marked = ax.scatter(x[members], y[members], 14, color=style.UP, linewidths=0)
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    ax.plot([low, high], [low, high], color=style.INK, linewidth=0.6)
    scale = "log" if low > 0 and high > 100 * low else "linear"
    ax.set(xlabel=f"Mean in {x.name}", xscale=scale)
    ax.set(ylabel=f"Mean in {y.name}", yscale=scale)
    canvas.legend([("all genes", everything), (figure.name, marked)])
    return ax
