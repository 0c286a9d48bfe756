"""Heat maps of expression, scores and similarities."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers, Mask, thinning_step
from setwise.data import ids
from setwise.data.matrix import standardise
from setwise.output.figures import HeatMap, SampleCorrelations, Similarities
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas

_MOST_NAMED = 200
_MOST_SAMPLES_NAMED = 60
_MOST_COLUMNS = 2000


def heat_map(figure: HeatMap, canvas: Canvas) -> Any:
    values, labels = figure.values, figure.labels
    if labels is None:
        values = values.iloc[:, :: thinning_step(values.shape[1], _MOST_COLUMNS)]
    bars = pd.DataFrame(index=values.columns) if figure.bars is None else figure.bars
    if labels is not None and not any(
        np.array_equal(ids.clean(labels), ids.clean(bars[name])) for name in bars
    ):
        bars = bars.assign(**{"trait" if labels.dtype.kind == "f" else "class": labels})
    samples = values.shape[1]
    names_samples = (
        samples <= _MOST_SAMPLES_NAMED if figure.names_samples is None else figure.names_samples
    )
    named_rows = len(values) if len(values) <= _MOST_NAMED else 0
    width = max(
        min(4 + 0.35 * samples, 7.2), 3.6 + 0.14 * min(samples, _MOST_NAMED) * names_samples
    )
    ax = canvas.axes(
        width + 1.2 * bool(bars.shape[1]), max(0.15 * named_rows or 6, 1.5), of_rows=True
    )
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
    _name(canvas, values.index[rows], values.columns[columns], figure.noun, "sample")
    if not names_samples:
        canvas.columns = None
        ax.set(xticks=[], xlabel=f"{samples:,} samples")
    if samples < (samples_in_all := figure.samples_in_all or figure.values.shape[1]):
        ax.set_xlabel(f"{samples:,} of {samples_in_all:,} samples, evenly picked")
    if labels is not None and labels.dtype.kind != "f":
        for edge in labels.value_counts().sort_index().cumsum().iloc[:-1]:
            ax.axvline(edge - 0.5, color=style.INK, linewidth=1.2)
    if figure.core is not None and figure.core.any():
        _mark_core(ax, figure.core)
    canvas.colour_bar(image, "Standard deviations from the row's mean")
    if bars.shape[1]:
        _draw_bars(
            canvas,
            bars.loc[values.columns[columns]] if bars.index.is_unique else bars.iloc[columns],
        )
    canvas.title(figure.title)
    return ax


def similarities(figure: Similarities, canvas: Canvas) -> Any:
    ax, cosines = canvas.axes(7.2, max(0.15 * len(figure.cosines), 3), of_rows=True), figure.cosines
    order = _clustered(cosines.to_numpy())
    ordered = cosines.iloc[order, order]
    image = ax.imshow(ordered.to_numpy(), cmap=style.SEQUENTIAL, vmin=0, vmax=1, aspect="auto")
    _name(canvas, ordered.index, ordered.columns, "gene", "gene")
    canvas.colour_bar(image, f"Cosine (similar from {figure.threshold:.2f})")
    canvas.title(figure.title)
    return ax


def sample_correlations(figure: SampleCorrelations, canvas: Canvas) -> Any:
    ax, table = canvas.axes(6.4, 4.8), figure.correlations
    image = ax.imshow(
        table.mask(np.eye(len(table), dtype=bool)), cmap=style.SEQUENTIAL, aspect="auto"
    )
    _name(canvas, table.index, table.index, "sample", "sample")
    if figure.labels.dtype.kind != "f":
        for edge in np.flatnonzero(figure.labels[1:].to_numpy() != figure.labels[:-1].to_numpy()):
            ax.axhline(edge + 0.5, color=style.WHITE)
            ax.axvline(edge + 0.5, color=style.WHITE)
    canvas.colour_bar(image, "Correlation")
    share = (
        f"{len(table):,} of {figure.samples_in_all:,}"
        if len(table) < figure.samples_in_all
        else "The"
    )
    canvas.title(f"{share} samples, class by class")
    return ax


def _clustered(rows: Floats) -> Integers:
    from scipy.cluster import hierarchy

    if len(rows) < 3:
        return np.arange(len(rows))
    return hierarchy.leaves_list(hierarchy.linkage(np.nan_to_num(rows), "average"))


def _name(canvas: Canvas, rows: pd.Index, columns: pd.Index, row: str, column: str) -> None:
    canvas.name_rows(rows, row)
    canvas.name_columns(columns, column)
    canvas.ax.tick_params(length=0)
    canvas.ax.spines[:].set_visible(False)


def _draw_bars(canvas: Canvas, bars: pd.DataFrame) -> None:
    """Each is a fixed number of points tall, however the layout sizes the map under it."""
    from matplotlib import colormaps
    from matplotlib.collections import LineCollection
    from matplotlib.patches import Patch
    from matplotlib.transforms import offset_copy

    ax, tall = canvas.ax, canvas.type.line + 1
    keys, palette = [], cycle([*style.PALETTE[2:-1], *colormaps["tab20b"](range(0, 20, 2))])
    spans = [[(place - 0.5, 1), (place + 0.5, 1)] for place in range(len(bars))]
    for place, (name, column) in enumerate(bars.items()):
        if column.dtype.kind in "fiu":
            shades = colormaps["Greys"](
                0.1 + 0.8 * (column - column.min()) / (np.ptp(column.dropna()) or 1)
            )
            ends = {
                f"{end:.3g}": shades[np.argmax(column == end)]
                for end in (column.min(), column.max())
            }
        else:
            ends = dict(zip(sorted(set(column) - {""}), palette, strict=False))
            shades = [ends.get(level, style.WHITE) for level in column]
        rise = tall * (len(bars.columns) - place - 0.3)
        above = offset_copy(ax.get_xaxis_transform(), ax.figure, y=rise, units="points")
        strip = LineCollection(spans, colors=shades, linewidths=tall - 2, antialiaseds=False)
        ax.add_collection(strip, autolim=False).set(transform=above, clip_on=False, in_layout=False)
        text = ax.annotate(
            canvas.type.fitted(name, 10 * canvas.font_size, 1),
            (0, 1),
            (-4, rise),
            "axes fraction",
            "offset points",
        )
        text.set(ha="right", va="center")
        keys += [(f"{name}: {level}", Patch(color=colour)) for level, colour in ends.items()]
    canvas.legend(keys, "beside")


def _mark_core(ax: Any, core: Mask) -> None:
    first, last = np.flatnonzero(core)[[0, -1]]
    beside = {"transform": ax.get_yaxis_transform(), "clip_on": False}
    [bar] = ax.plot([1.012, 1.012], [first - 0.4, last + 0.4], **beside)
    bar.set(color=style.INK, linewidth=3, solid_capstyle="butt")
    name = ax.text(1.025, (first + last) / 2, "core", **beside)
    name.set(rotation=270, va="center")
