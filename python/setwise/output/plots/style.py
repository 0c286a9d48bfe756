"""The one set of colours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from setwise.output.figures import Directions, TopSets

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
UP, DOWN = "#D55E00", "#0072B2"
PALETTE = (DOWN, UP, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY, LINK, INK, WHITE = "#B8B8B8", "#888888", "#333333", "#FFFFFF"
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"
DOTTED: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": ":"}


def direction_colours(effects: ArrayLike) -> list[str]:
    return np.where(np.less(effects, 0), DOWN, UP).tolist()


def row_colours(top: TopSets) -> list[str]:
    return np.where(top.rows["is_down"], DOWN, UP).tolist()


def counted_genes(count: int, top: TopSets) -> str:
    """As in "12 genes in the leading edge"."""
    text = f"{count} {top.genes_name}"
    return text.replace("1 genes", "1 gene") if count == 1 else text


def diverging() -> Any:
    """From the colour of down to that of up."""
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list(
        "directions", ["#00466E", DOWN, "#F7F7F7", UP, "#8A3D00"]
    )


def directions_among(colours: list[str], directions: Directions) -> Mapping[str, str]:
    """The colour of each direction that is in use."""
    both = [(directions.up, UP), (directions.down, DOWN)]
    return {name: colour for name, colour in both if colour in colours}


def dot(area: float, face: str, rim: str | None = None) -> Any:
    """For a legend."""
    from matplotlib.lines import Line2D

    return Line2D([], [], ls="", marker="o", ms=area**0.5, mfc=face, mec=rim or face)
