"""Heat maps of expression, scores and similarities."""

from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers, Mask, thinning_step
from setwise.data.matrix import standardise
from setwise.output.figures import HeatMap, Similarities
from setwise.output.plots import style
from setwise.output.plots.style import Canvas

_MOST_NAMED = 200
_MOST_SAMPLES_NAMED = 60
_MOST_COLUMNS = 2000


def heat_map(figure: HeatMap, canvas: Canvas) -> Any:
    values, labels = figure.values, figure.labels
    named_rows = len(values) if len(values) <= _MOST_NAMED else 0
    ax = style.axes(canvas, 8, 2 + max(0.15 * min(len(values), 50), 0.09 * named_rows))
    if labels is None:
        values = values.iloc[:, :: thinning_step(values.shape[1], _MOST_COLUMNS)]
    scaled = standardise(values.to_numpy(float))
    rows, columns = np.arange(len(scaled)), np.arange(scaled.shape[1])
    if figure.clustered:
        rows, columns = _clustered(scaled), _clustered(scaled.T)
    elif labels is not None:
        columns = np.argsort(labels.to_numpy(), kind="stable")
    image = ax.imshow(
        scaled[np.ix_(rows, columns)],
        aspect="auto",
        interpolation="nearest",
        cmap=style.DIVERGING,
        vmin=-3,
        vmax=3,
    )
    names_samples = len(columns) <= _MOST_SAMPLES_NAMED
    _name(ax, values.index[rows], values.columns[columns] if names_samples else [])
    if labels is None and not names_samples:
        ax.set_xlabel(f"{len(columns):,} samples")
    if labels is not None and labels.dtype.kind != "f":
        _name_classes(ax, labels)
    if figure.core is not None and figure.core.any():
        _mark_core(ax, figure.core)
    style.colour_bar(ax, image, "Deviations from the row's mean")
    style.title(ax, figure.title)
    return ax


def similarities(figure: Similarities, canvas: Canvas) -> Any:
    ax, cosines = style.axes(canvas, 7.2, 6.4), figure.cosines
    order = _clustered(cosines.to_numpy())
    ordered = cosines.iloc[order, order]
    image = ax.imshow(ordered.to_numpy(), cmap=style.SEQUENTIAL, vmin=0, vmax=1)
    _name(ax, ordered.index, ordered.columns)
    style.colour_bar(ax, image, f"Cosine (similar from {figure.threshold:.2f})")
    style.title(ax, figure.title)
    return ax


def _clustered(rows: Floats) -> Integers:
    from scipy.cluster import hierarchy

    if len(rows) < 3:
        return np.arange(len(rows))
    return hierarchy.leaves_list(hierarchy.linkage(np.nan_to_num(rows), "average"))


def _name(ax: Any, rows: pd.Index, columns: pd.Index) -> None:
    size = style.SMALL if max(len(rows), len(columns)) <= 45 else 5.5
    for axis, names, width in [(ax.yaxis, rows, 48), (ax.xaxis, columns, 20)]:
        texts = [style.label(name, width, 1) for name in names] if len(names) <= _MOST_NAMED else []
        axis.set_ticks(range(len(texts)), texts, fontsize=size)
    ax.tick_params(length=0)
    ax.tick_params(axis="x", rotation=90)
    ax.spines[:].set_visible(False)


def _name_classes(ax: Any, labels: pd.Series) -> None:
    sizes = labels.value_counts().sort_index()
    right_edges = sizes.cumsum() - 0.5
    ax.set_xticks(right_edges - sizes / 2, list(map(style.label, sizes.index)))
    ax.tick_params(axis="x", rotation=0, labelsize=style.SMALL + 2)
    for edge in right_edges.iloc[:-1]:
        ax.axvline(edge, color=style.INK, linewidth=1.2)


def _mark_core(ax: Any, core: Mask) -> None:
    first, last = np.flatnonzero(core)[[0, -1]]
    beside = {"transform": ax.get_yaxis_transform(), "clip_on": False}
    [bar] = ax.plot([1.012, 1.012], [first - 0.4, last + 0.4], **beside)
    bar.set(color=style.INK, linewidth=3, solid_capstyle="butt")
    name = ax.text(1.025, (first + last) / 2, "core", **beside)
    name.set(rotation=270, va="center", fontsize=style.SMALL + 1)
