"""Sets against contrasts, lists or cell types."""

from typing import Any

import numpy as np

from setwise.base.options import LEVEL
from setwise.output.figures import SetGrid, TwoGroups
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas

#: Past this −log10 p, dots grow no more.
_SUREST = 8


def _area(sureness: Any) -> Any:
    return 14 + 14 * np.minimum(sureness, _SUREST)


def grid(figure: SetGrid, canvas: Canvas) -> Any:
    """Colour is direction and strength. Area is significance, and a ring marks what reaches it."""
    top, columns = figure.top, len(figure.groups)
    effects, effect_name = top.signed, top.signed_name
    significance = top.rows["significance"].to_numpy()
    is_significant = significance < LEVEL
    # Rows that move alike stand together, from the most up to the most down.
    means = np.bincount(figure.row_of, effects * np.where(is_significant, 1, 0.01))
    order = np.argsort(-means, kind="stable")
    names = [figure.sets[row] for row in order]
    ax = canvas.row_axes(names, 0.29, width=3.6 + max(0.5 * columns, 2))
    limit = np.abs(effects).max() or 1
    dots = ax.scatter(
        figure.column_of,
        np.argsort(order)[figure.row_of],
        _area(-np.log10(np.maximum(significance, 1e-300))),
        c=effects,
        cmap=style.diverging(),
        vmin=-limit,
        vmax=limit,
        edgecolors=np.where(is_significant, style.INK, style.GREY).tolist(),
        linewidths=np.where(is_significant, 1.1, 0.3),
        alpha=np.where(is_significant, 1, 0.5),
        zorder=2,
    )
    canvas.name_columns(figure.groups)
    ax.set_xlim(-0.6, columns - 0.4)
    ax.grid(color="#EEEEEE")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if columns < figure.groups_in_all:
        ax.set_xlabel(f"The {columns} strongest of {figure.groups_in_all:,}")
    if not top.rows["is_down"].any():
        dots.set(cmap=dots.cmap.from_list("up", dots.cmap(np.linspace(0.5, 1, 9))), clim=(0, limit))
    canvas.colour_bar(dots, f"{effect_name} (positive: {top.directions.up})")
    keys = [(f"≥ {LEVEL}", style.dot(_area(0.5), style.WHITE, style.GREY))]
    for text, p in [("0.01", 1e-2), ("0.0001", 1e-4), (f"≤ 1e-{_SUREST}", 10.0**-_SUREST)]:
        keys.append((text, style.dot(_area(-np.log10(p)), style.WHITE, style.INK)))
    canvas.legend(keys, "beside", heading=top.significance_name)
    return ax


def two_groups(figure: TwoGroups, canvas: Canvas) -> Any:
    """Each set's effect in one group against the other. The surest are named."""
    ax, (first, second) = canvas.axes(6.4, 5), figure.effects.columns
    x, y = figure.effects.to_numpy(float).T
    kinds = (figure.significance < LEVEL).to_numpy() @ np.array([1, 2])
    names = "neither", f"{first} only", f"{second} only", "both"
    colours, keys = (style.GREY, style.DOWN, style.UP, style.PALETTE[2]), []
    for kind, (name, colour) in enumerate(zip(names, colours, strict=True)):
        if (own := kinds == kind).any():
            size = 6 if own.sum() > 300 else 18
            dots = ax.scatter(x[own], y[own], size, colour, linewidths=0, rasterized=size < 18)
            keys.append((f"{name} ({own.sum():,})", dots))
    ax.axline((0, 0), slope=1, **style.DOTTED)
    ax.axhline(0, color=style.GREY, linewidth=0.6, zorder=0)
    ax.axvline(0, color=style.GREY, linewidth=0.6, zorder=0)
    ax.margins(0.12)
    ax.set(xlabel=f"{figure.effect_name} in {first}", ylabel=f"{figure.effect_name} in {second}")
    canvas.legend(keys, heading="Significant in")
    named = slice(min(figure.named, int(canvas.width_for(6.4) / canvas.font_size / 7)))
    canvas.name_points(figure.effects.index[named], x[named], y[named], 2)
    return ax
