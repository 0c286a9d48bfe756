"""Bars, dots, lines and scatters."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from setwise.plots import style
from setwise.statistics import LEVEL, Floats


def _rows(ax: Any, names: Any, per_row: float = 0.27) -> Any:
    ax = style.axes(ax, 7.2, 1.4 + per_row * max(len(names), 4))
    style.name_rows(ax, names)
    return ax


def _finite(effects: pd.Series) -> Floats:
    """An infinite odds ratio is drawn just past the largest finite one."""
    values = effects.to_numpy(float)
    return np.where(np.isinf(values), 1.1 * values[np.isfinite(values)].max(initial=1), values)


def bars(top: pd.DataFrame, names: tuple[str, str], ends: tuple[str, str], *, ax: Any) -> Any:
    """Each set's `effect`, in a full colour where its `significance` is under 0.05."""
    from matplotlib.patches import Patch

    top = top.sort_values("effect", ascending=False, kind="stable")
    ax, effects = _rows(ax, top.index), _finite(top["effect"])
    colours = np.where(effects < 0, style.DOWN, style.UP).tolist()
    sure = (top["significance"] < LEVEL).tolist()
    faces = [colour if full else "white" for colour, full in zip(colours, sure, strict=True)]
    ax.barh(range(len(top)), effects, 0.7, color=faces, edgecolor=colours)
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(names[0])
    keys = {
        end: Patch(color=c)
        for end, c in zip(ends, (style.UP, style.DOWN), strict=True)
        if c in colours
    }
    if not all(sure):
        keys[f"{names[1]} ≥ {LEVEL}"] = Patch(facecolor="white", edgecolor=style.INK)
    style.legend(
        ax, list(keys.values()), list(keys), loc="lower right", bbox_to_anchor=(1, 1), ncols=3
    )
    return ax


def dots(top: pd.DataFrame, names: tuple[str, str], *, ax: Any) -> Any:
    """Each set's `effect`, with its `genes` as area and its `significance` as colour."""
    top = top.sort_values("effect", ascending=False, kind="stable")
    ax, most = _rows(ax, top.index), max(top["genes"].max(), 1)
    sureness = -np.log10(top["significance"].clip(lower=1e-300))
    shading = {"c": sureness, "cmap": style.SEQUENTIAL, "vmin": 0, "vmax": max(sureness.max(), 2)}
    drawn = ax.scatter(
        _finite(top["effect"]), range(len(top)), 12 + 160 * top["genes"] / most, zorder=2, **shading
    )
    ax.grid(axis="y", color="#EEEEEE")
    ax.margins(x=0.08)
    ax.set_xlabel(names[0])
    style.colour_bar(ax, drawn, f"−log10 {names[1]}")
    counts = sorted({top["genes"].min(), most})
    keys = [ax.scatter([], [], 12 + 160 * count / most, color=style.GREY) for count in counts]
    style.legend(
        ax, keys, [f"{n} genes" for n in counts], loc="lower right", bbox_to_anchor=(1, 1), ncols=2
    )
    return ax


def scores(values: pd.Series, name: str, ends: tuple[str, str], *, ax: Any) -> Any:
    ax = _rows(ax, values.index, 0.2)
    ax.barh(
        range(len(values)), values, 0.7, color=np.where(values < 0, style.DOWN, style.UP).tolist()
    )
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(f"{name} (positive: {style.label(ends[0])})")
    style.title(ax, "The top genes")
    return ax


def null_maxima(
    maxima: Floats, name: str, score: float, p_value: float, *, noun: str = "set", ax: Any
) -> Any:
    ax = style.axes(ax)
    ax.hist(
        maxima, bins=40, range=(maxima.min() * 0.99, maxima.max() * 1.01 + 1e-12), color=style.GREY
    )
    line = ax.axvline(score, color=style.UP, linewidth=2)
    ax.set(xlabel=f"Highest score of any {noun}, with shuffled labels", ylabel="Permutations")
    style.title(ax, name, f"score {score:.4g}, global p {p_value:.3g}")
    style.legend(ax, [line], ["observed"], loc="lower right", bbox_to_anchor=(1, 1))
    return ax


def remainders(table: pd.DataFrame, *, ax: Any) -> Any:
    """Each set's p-value, whole and without the genes of a stronger set."""
    ax, rows = _rows(ax, table.index), np.arange(len(table))
    whole = -np.log10(table["p_value"])
    left = -np.log10(
        table["remainder_p_value"].astype(float).fillna(1).where(table["stronger_set"] != "")
    )
    ax.hlines(rows, left.fillna(whole), whole, color=style.GREY, zorder=1)
    keys = [
        ax.scatter(whole, rows, color=style.UP),
        ax.scatter(left, rows, color=style.DOWN, marker="s"),
    ]
    keys.append(ax.axvline(-np.log10(LEVEL), color=style.INK, linewidth=0.8, linestyle=":"))
    ax.set_xlabel("−log10 p (nominal)")
    names = ["whole set", "without a stronger set", f"p = {LEVEL}"]
    style.legend(ax, keys, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
    return ax


def curves(
    lines: pd.DataFrame, x: str, y: str, *, chance: float | None = None, log: bool = False, ax: Any
) -> Any:
    """A line for each column, over the index."""
    ax, keys = style.axes(ax), []
    marker = "o" if len(lines) <= 20 else None
    for (_, line), colour in zip(lines.items(), cycle(style.PALETTE), strict=False):
        keys += ax.plot(line.index, line.to_numpy(), color=colour, marker=marker, markersize=3)
    names = list(lines.columns)
    if chance is not None:
        keys.append(ax.axhline(chance, color=style.INK, linewidth=0.8, linestyle=":"))
        names.append("chance")
    ax.set(xlabel=x, ylabel=y, yscale="log" if log and (lines > 0).any(axis=None) else "linear")
    ax.xaxis.get_major_locator().set_params(integer=True)
    if not log:
        style.legend(ax, keys, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return ax


def scatter(x: pd.Series, y: pd.Series, caption: str, *, ax: Any) -> Any:
    """Points with their least-squares line. The axes take the series' names."""
    ax, known = style.axes(ax, 5.2, 4.4), x.notna().to_numpy() & y.notna().to_numpy()
    xs, ys = x.to_numpy(float)[known], y.to_numpy(float)[known]
    ax.scatter(xs, ys, 18 if len(xs) < 500 else 4, color=style.DOWN, alpha=0.7, linewidths=0)
    if np.ptp(xs) > 0:
        ends = np.array([xs.min(), xs.max()])
        slope = np.cov(xs, ys)[0, 1] / xs.var(ddof=1)
        ax.plot(ends, ys.mean() + slope * (ends - xs.mean()), color=style.UP)
    ax.set(xlabel=style.label(x.name, 56), ylabel=style.label(y.name))
    style.title(ax, caption)
    return ax


def class_means(means: pd.DataFrame, name: str, members: tuple[str, ...], *, ax: Any) -> Any:
    """The first column against the second, with `members` marked."""
    ax, marked = style.axes(ax, 5.2, 5), means.loc[list(members)]
    keys = [
        ax.scatter(
            means.iloc[:, 1], means.iloc[:, 0], 3, color=style.GREY, linewidths=0, rasterized=True
        ),
        ax.scatter(marked.iloc[:, 1], marked.iloc[:, 0], 14, color=style.UP, linewidths=0),
    ]
    low, high = means.min(axis=None), means.max(axis=None)
    ax.plot([low, high], [low, high], color=style.INK, linewidth=0.6)
    scale = "log" if low > 0 and high > 100 * low else "linear"
    x, y = (style.label(f"Mean in {group}") for group in means.columns[::-1])
    ax.set(xlabel=x, ylabel=y, xscale=scale, yscale=scale)
    style.legend(ax, keys, ["all genes", name], loc="upper left")
    return ax
