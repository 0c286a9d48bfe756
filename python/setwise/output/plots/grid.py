"""Sets against contrasts, lists or cell types."""

from typing import Any

import numpy as np

from setwise.base.arrays import Floats
from setwise.base.options import LEVEL
from setwise.output.figures import SetGrid
from setwise.output.plots import style
from setwise.output.plots.style import Canvas

#: Past this −log10 p, dots grow no more.
_SUREST = 8


def _area(sureness: Any) -> Any:
    return 22 + 26 * np.minimum(sureness, _SUREST)


def _signed(figure: SetGrid) -> tuple[Floats, str]:
    """Each dot's strength, negative if it points down, and what that measures."""
    rows, name = figure.top.rows, figure.top.effect_name
    strength = np.abs(rows["effect"].to_numpy(float))
    if name == "odds ratio":
        strength, name = np.abs(np.log2(np.clip(strength, 1, 256))), "log2 odds ratio"
    return np.where(rows["is_down"], -strength, strength), name


def grid(figure: SetGrid, canvas: Canvas) -> Any:
    """Colour is direction and strength. Area is significance, and a ring marks what reaches it."""
    top, columns = figure.top, len(figure.groups)
    effects, effect_name = _signed(figure)
    significance = top.rows["significance"].to_numpy()
    is_significant = significance < LEVEL
    # Rows that move alike stand together, from the most up to the most down.
    means = np.bincount(figure.row_of, effects * np.where(is_significant, 1, 0.01))
    order = np.argsort(-means, kind="stable")
    names = [figure.sets[row] for row in order]
    ax = style.row_axes(canvas, names, 0.29, width=4.9 + max(0.42 * columns, 1.1), least_rows=11)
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
    groups = [style.label(group, 26) for group in figure.groups]
    is_short = max(map(len, groups)) <= 5
    slant = {} if is_short else {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(columns), groups, fontsize=style.SMALL + 1, **slant)
    ax.set_xlim(-0.6, columns - 0.4)
    ax.grid(color="#EEEEEE")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if columns < figure.groups_in_all:
        ax.set_xlabel(f"The {columns} strongest of {figure.groups_in_all:,}")
    _keys(ax, dots, figure, effect_name)
    return ax


def _keys(ax: Any, dots: Any, figure: SetGrid, effect_name: str) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.transforms import ScaledTranslation

    top = figure.top
    # The bar hangs under the legend, at a size that does not depend on the grid's.
    corner = ScaledTranslation(1.02, 1, ax.transAxes)
    place = ax.inset_axes((0.17, -2.95, 0.15, 1.15), transform=ax.figure.dpi_scale_trans + corner)
    bar = ax.figure.colorbar(ScalarMappable(dots.norm, dots.cmap), cax=place)
    bar.set_label(effect_name, fontsize=style.SMALL)
    bar.ax.tick_params(labelsize=style.SMALL)
    bar.outline.set_visible(False)
    ends = [(top.directions.up, 1.04, "bottom"), (top.directions.down, -0.04, "top")]
    if not top.rows["is_down"].any():
        bar.ax.set_ylim(bottom=0)
        ends = ends[:1]
    for words, height, side in ends:
        text = bar.ax.text(0, height, style.label(words, 18), transform=bar.ax.transAxes)
        text.set(va=side, fontsize=style.SMALL)
    keys = [(f"≥ {LEVEL}", ax.scatter([], [], _area(0.5), "white", edgecolors=style.GREY))]
    for text, p in [("0.01", 1e-2), ("0.0001", 1e-4), (f"≤ 1e-{_SUREST}", 10.0**-_SUREST)]:
        keys.append((text, ax.scatter([], [], _area(-np.log10(p)), "white", edgecolors=style.INK)))
    style.legend(ax, keys, "beside", heading=top.significance_name)
