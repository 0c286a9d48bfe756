"""The one style, set on each axes and never on matplotlib as a whole."""

import textwrap
from typing import Any

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
UP, DOWN = "#D55E00", "#0072B2"
PALETTE = (DOWN, UP, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY, INK = "#B8B8B8", "#333333"
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"
SMALL = 8


class Detached:
    """Stands in for `ax` to ask for a figure that pyplot does not keep or show."""


def axes(ax: Any, width: float = 6.4, height: float = 4.2) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    elif isinstance(ax, Detached):
        from matplotlib.figure import Figure

        ax = Figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL + 1, colors=INK)
    return ax


def label(name: object, width: int = 44, lines: int = 2) -> str:
    """A user's text, wrapped at spaces or underscores, and never read as mathematics."""
    text = " ".join(str(name).split())
    if len(text) > width:
        text = "\n".join(
            textwrap.wrap(text.replace("_", " "), width, max_lines=lines, placeholder="…")
        )
    return text.replace("$", r"\$")


def title(ax: Any, text: str, caption: str = "") -> None:
    ax.set_title("\n".join(filter(None, [label(text, 66), caption])), loc="left", fontsize=10)


def legend(ax: Any, handles: list[Any], names: list[Any], **placing: Any) -> None:
    # Given like this, a name that starts with an underscore is still shown.
    ax.legend(
        handles, [" " + label(name, 36) for name in names], frameon=False, fontsize=SMALL, **placing
    )


def name_rows(ax: Any, names: Any) -> None:
    """Name rows 0, 1, … from the top down."""
    ax.set_yticks(
        range(len(names)), [label(name) for name in names], fontsize=SMALL, linespacing=1.0
    )
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def colour_bar(ax: Any, mappable: Any, text: str) -> None:
    bar = ax.figure.colorbar(mappable, ax=ax, shrink=0.5, aspect=16)
    bar.set_label(text, fontsize=SMALL)
    bar.ax.tick_params(labelsize=SMALL)
    bar.outline.set_visible(False)
