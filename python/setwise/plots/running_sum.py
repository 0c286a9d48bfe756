"""The running sums of sets on a ranking."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.plots import style
from setwise.statistics import Floats


def running_sums(
    curves: dict[str, tuple[Any, Floats, Any]],
    scores: Floats,
    ends: tuple[str, str],
    caption: str,
    *,
    ax: Any,
) -> Any:
    """Each curve is the genes walked and heights at its corners, and its members' places."""
    ax = style.axes(ax, height=4.0 + 0.2 * len(curves))
    heights = np.concatenate([curve[1] for curve in curves.values()])
    low, high = heights.min(), heights.max()
    span = high - low or 1
    band, handles = 0.075 * span, []
    colours = (
        [style.UP if high >= -low else style.DOWN] if len(curves) == 1 else cycle(style.PALETTE)
    )
    for row, ((steps, sums, places), colour) in enumerate(
        zip(curves.values(), colours, strict=False)
    ):
        handles += ax.plot(steps, sums, color=colour, linewidth=1.6)
        top = low - (row + 0.7) * band
        ax.vlines(places + 0.5, top - 0.85 * band, top, color=colour, linewidth=0.6)
    bottom = low - (len(curves) + 1.3) * band
    limit = np.quantile(np.abs(scores), 0.98) or 1
    strip = np.clip(scores[:: -(-len(scores) // 1000)], -limit, limit) / limit
    extent = (0, len(scores), bottom, bottom + 0.55 * band)
    ax.imshow(strip[None], cmap=style.DIVERGING, vmin=-1, vmax=1, extent=extent, aspect="auto")
    ax.axhline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set(xlim=(0, len(scores)), ylim=(bottom, high + 0.06 * span))
    ax.set_yticks(
        [tick for tick in ax.get_yticks() if low - 0.3 * band <= tick <= high + 0.05 * span]
    )
    ax.set(xlabel="Rank of the gene", ylabel="Running sum")
    for side, text, align in [(0, f"← {ends[0]}", "left"), (1, f"{ends[1]} →", "right")]:
        placing = {
            "xycoords": "axes fraction",
            "textcoords": "offset points",
            "ha": align,
            "va": "top",
        }
        ax.annotate(style.label(text, 34), (side, 0), (0, -22), fontsize=style.SMALL, **placing)
    if len(curves) == 1:
        style.title(ax, next(iter(curves)), caption)
    else:
        style.legend(ax, handles, list(curves), loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax
