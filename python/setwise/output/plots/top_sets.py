"""The strongest sets as bars and dots."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.base.errors import counted
from setwise.base.options import LEVEL
from setwise.output.figures import SetBars, SetDots, TopSets
from setwise.output.plots import style
from setwise.output.plots.style import Canvas


def _by_effect(rows: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
    """The rows in order, and their effects. An infinite one is drawn just past the rest."""
    signed = rows["effect"].abs().where(~rows["is_down"], -rows["effect"].abs())
    rows = rows.iloc[np.argsort(-signed.to_numpy(), kind="stable")]
    effects = rows["effect"].to_numpy(float)
    past_the_rest = 1.1 * effects[np.isfinite(effects)].max(initial=1)
    return rows, np.where(np.isinf(effects), past_the_rest, effects)


def _name_group(ax: Any, top: TopSets) -> None:
    """Under the axis, as the legend stands above."""
    if top.group:
        ax.set_xlabel(f"{ax.get_xlabel()}\n{style.label(top.group, 60)}")


def bars(figure: SetBars, canvas: Canvas) -> Any:
    """A bar is filled where its set is significant."""
    from matplotlib.patches import Patch

    top = figure.top
    rows, effects = _by_effect(top.rows)
    ax = style.row_axes(canvas, rows.index)
    colours = style.row_colours(replace(top, rows=rows))
    significant = rows["significance"] < LEVEL
    faces = np.where(significant, colours, style.WHITE).tolist()
    drawn = ax.barh(range(len(rows)), effects, 0.7, color=faces, edgecolor=colours)
    if "sets" in rows:
        sizes = [counted(size, "set") for size in rows["sets"]]
        ax.bar_label(drawn, sizes, padding=3, size=style.SMALL, color=style.INK)
        ax.margins(x=0.16)
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(top.effect_name)
    in_use = style.directions_among(colours, top.directions)
    keys = {name: Patch(color=colour) for name, colour in in_use.items()}
    if not significant.all():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = Patch(fc=style.WHITE, ec=style.INK)
    style.legend(ax, keys.items(), columns=3)
    _name_group(ax, top)
    return ax


def dots(figure: SetDots, canvas: Canvas) -> Any:
    """A dot's area is its set's genes, and its colour the significance, if it has any."""
    top = figure.top
    rows, effects = _by_effect(top.rows)
    ax = style.row_axes(canvas, rows.index)
    most_genes = max(rows["genes"].max(), 1)

    def area(genes: Any) -> Any:
        return 12 + 160 * genes / most_genes

    sureness = -np.log10(rows["significance"].clip(lower=1e-300))
    significant, places = rows["significance"] < LEVEL, np.arange(len(rows))
    drawn = ax.scatter(
        effects,
        places,
        area(rows["genes"]),
        c=sureness,
        cmap=f"{style.SEQUENTIAL}_r",
        vmin=0,
        vmax=max(sureness.max(), 2),
        zorder=2,
    )
    hollow = {"color": style.WHITE, "edgecolors": style.GREY, "zorder": 3}
    ax.scatter(
        effects[~significant], places[~significant], area(rows["genes"][~significant]), **hollow
    )
    ax.grid(axis="y", color="#EEEEEE")
    ax.margins(x=0.08)
    if (effects < 0).any():
        ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    is_signed = (effects < 0).any() or top.effect_name in ("ES", "NES")
    meaning = f" (positive: {style.label(top.directions.up, 30)})"
    ax.set_xlabel(top.effect_name + meaning * bool(is_signed))
    style.colour_bar(ax, drawn, f"−log10 {top.significance_name}")
    keys = {
        style.counted_genes(genes, top): ax.scatter([], [], area(genes), color=style.GREY)
        for genes in sorted({rows["genes"].min(), most_genes})
    }
    if not significant.all():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = ax.scatter([], [], **hollow)
    style.legend(ax, keys.items(), columns=2)
    _name_group(ax, top)
    return ax
