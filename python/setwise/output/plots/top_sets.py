"""The strongest sets as bars, dots and ridges."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.base.errors import counted
from setwise.base.options import LEVEL
from setwise.output.figures import Ridges, SetBars, SetDots
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas


def _by_effect(rows: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
    """The rows in order, and their effects. An infinite one is drawn just past the rest."""
    signed = rows["effect"].abs().where(~rows["is_down"], -rows["effect"].abs())
    rows = rows.iloc[np.argsort(-signed.to_numpy(), kind="stable")]
    effects = rows["effect"].to_numpy(float)
    past_the_rest = 1.1 * effects[np.isfinite(effects)].max(initial=1)
    return rows, np.where(np.isinf(effects), past_the_rest, effects)


def bars(figure: SetBars, canvas: Canvas) -> Any:
    """A bar is filled where its set is significant."""
    from matplotlib.patches import Patch

    top = figure.top
    rows, effects = _by_effect(top.rows)
    sizes = (f" ({counted(size, 'set')})" for size in rows["sets"]) if "sets" in rows else ""
    ax = canvas.row_axes(rows.index + list(sizes) if sizes else rows.index)
    colours = style.row_colours(replace(top, rows=rows))
    significant = rows["significance"] < LEVEL
    faces = np.where(significant, colours, style.WHITE).tolist()
    ax.barh(range(len(rows)), effects, 0.7, color=faces, edgecolor=colours)
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_xlabel(top.effect_name)
    in_use = style.directions_among(colours, top.directions)
    keys = {name: Patch(color=colour) for name, colour in in_use.items()}
    if not significant.all():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = Patch(fc=style.WHITE, ec=style.INK)
    canvas.legend(keys.items())
    canvas.title(top.group)
    return ax


def dots(figure: SetDots, canvas: Canvas) -> Any:
    """A dot's area is its set's genes, and its colour the significance, if it has any."""
    top = figure.top
    rows, effects = _by_effect(top.rows)
    ax = canvas.row_axes(rows.index)
    most_genes = max(rows["genes"].max(), 1)

    def area(genes: Any) -> Any:
        return (0.2 + 1.7 * genes / most_genes) * canvas.font_size**2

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
    ax.margins(x=0.12)
    if (effects < 0).any():
        ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    is_signed = (effects < 0).any() or top.effect_name in ("ES", "NES")
    meaning = f" (positive: {top.directions.up})"
    ax.set_xlabel(top.effect_name + meaning * bool(is_signed))
    canvas.colour_bar(drawn, f"−log10 {top.significance_name}")
    keys = {
        style.counted_genes(genes, top): ax.scatter([], [], area(genes), color=style.GREY)
        for genes in sorted({rows["genes"].min(), most_genes})
    }
    if not significant.all():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = ax.scatter([], [], **hollow)
    canvas.legend(keys.items())
    canvas.title(top.group)
    return ax


def ridges(figure: Ridges, canvas: Canvas) -> Any:
    """The density of the scores of each set's genes, filled where the set is significant."""
    from matplotlib.patches import Patch

    top = figure.top
    rows, _ = _by_effect(top.rows.assign(scores=figure.scores))
    ax, colours = canvas.row_axes(rows.index), style.row_colours(replace(top, rows=rows))
    low, high = np.quantile(np.concatenate(figure.scores), [0.005, 0.995])
    reach = (high - low) or 1
    grid = np.linspace(min(low, 0) - 0.1 * reach, max(high, 0) + 0.1 * reach, 200)
    is_significant = (rows["significance"] < LEVEL).to_numpy()
    for row, scores in enumerate(rows["scores"]):
        # Silverman's rule.
        width = max(0.9 * scores.std() * len(scores) ** -0.2, reach / 100)
        density = np.exp(-(((grid[:, None] - scores) / width) ** 2) / 2).sum(axis=1)
        heights = row + 0.4 - 1.15 * density / max(density.max(), 1e-300)
        face = colours[row] + "99" if is_significant[row] else style.WHITE
        ax.fill_between(grid, row + 0.4, heights, fc=face, ec=colours[row], lw=0.7)
    ax.axvline(0, **style.DOTTED)
    ax.set(xlabel=figure.score_name, xlim=grid[[0, -1]], ylim=(len(rows) - 0.4, -0.85))
    in_use = style.directions_among(colours, top.directions)
    keys = {name: Patch(color=colour, alpha=0.6) for name, colour in in_use.items()}
    if not is_significant.all():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = Patch(fc=style.WHITE, ec=style.INK)
    canvas.legend(keys.items())
    canvas.title(top.group)
    return ax
