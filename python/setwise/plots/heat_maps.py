"""Heat maps of expression, scores and similarities."""

from typing import Any

import numpy as np
import pandas as pd

from setwise.plots import style
from setwise.statistics import Floats, standardise

_MOST_NAMED = 80
_MOST_COLUMNS = 2000


def _clustered(rows: Floats) -> Any:
    from scipy.cluster import hierarchy

    if len(rows) < 3:
        return np.arange(len(rows))
    return hierarchy.leaves_list(hierarchy.linkage(np.nan_to_num(rows), "average"))


def _name(ax: Any, rows: Any, columns: Any) -> None:
    size = style.SMALL if max(len(rows), len(columns)) <= 45 else 5.5
    for axis, names, width in [(ax.yaxis, rows, 48), (ax.xaxis, columns, 20)]:
        names = [style.label(name, width, 1) for name in names] if len(names) <= _MOST_NAMED else []
        axis.set_ticks(range(len(names)), names, fontsize=size)
    ax.tick_params(length=0)
    ax.tick_params(axis="x", rotation=90)
    ax.spines[:].set_visible(False)


def heat_map(
    values: pd.DataFrame,
    labels: pd.Series | None,
    *,
    title: str,
    cluster: bool = False,
    marked: Any = None,
    ax: Any,
) -> Any:
    """Standardised rows. Samples are ordered by `labels`, or with the rows by clustering."""
    ax = style.axes(ax, 8, 2 + 0.15 * min(len(values), 50))
    values = values.iloc[:, :: -(-values.shape[1] // _MOST_COLUMNS)] if labels is None else values
    scaled = standardise(values.to_numpy(float))
    rows, columns = np.arange(len(scaled)), np.arange(scaled.shape[1])
    if cluster:
        rows, columns = _clustered(scaled), _clustered(scaled.T)
    elif labels is not None:
        columns = np.argsort(labels.to_numpy(), kind="stable")
    shading = {"cmap": style.DIVERGING, "vmin": -3, "vmax": 3}
    image = ax.imshow(
        scaled[np.ix_(rows, columns)], aspect="auto", interpolation="nearest", **shading
    )
    _name(ax, values.index[rows], values.columns[columns] if len(columns) <= 60 else [])
    ax.set_xlabel(f"{len(columns):,} samples" if len(columns) > 60 and labels is None else "")
    if labels is not None and labels.dtype.kind != "f":
        classes = labels.value_counts().sort_index()
        ax.set_xticks(classes.cumsum() - classes / 2 - 0.5, list(map(style.label, classes.index)))
        ax.tick_params(axis="x", rotation=0, labelsize=style.SMALL + 2)
        ax.axvline(classes.iloc[0] - 0.5, color=style.INK, linewidth=1.2)
    if marked is not None and marked.any():
        first, last = np.flatnonzero(marked)[[0, -1]]
        edge = {"transform": ax.get_yaxis_transform(), "clip_on": False}
        ax.plot(
            [1.012] * 2,
            [first - 0.4, last + 0.4],
            color=style.INK,
            linewidth=3,
            solid_capstyle="butt",
            **edge,
        )
        ax.text(
            1.025,
            (first + last) / 2,
            "core",
            rotation=270,
            va="center",
            fontsize=style.SMALL + 1,
            **edge,
        )
    style.colour_bar(ax, image, "Deviations from the row's mean")
    style.title(ax, title)
    return ax


def similarities(cosines: pd.DataFrame, title: str, threshold: float, *, ax: Any) -> Any:
    ax, order = style.axes(ax, 7.2, 6.4), _clustered(cosines.to_numpy())
    image = ax.imshow(
        cosines.to_numpy()[np.ix_(order, order)], cmap=style.SEQUENTIAL, vmin=0, vmax=1
    )
    _name(ax, cosines.index[order], cosines.index[order])
    style.colour_bar(ax, image, f"Cosine (similar from {threshold:.2f})")
    style.title(ax, title)
    return ax
