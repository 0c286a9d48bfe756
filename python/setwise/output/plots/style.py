"""The one style, set on each axes and never on matplotlib as a whole."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from setwise.base.display import visible
from setwise.output.figures import Directions, TopSets
from setwise.output.plots import layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
UP, DOWN = "#D55E00", "#0072B2"
PALETTE = (DOWN, UP, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY, LINK, INK, WHITE = "#B8B8B8", "#888888", "#333333", "#FFFFFF"
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"
SMALL = 8
_LEGEND_PLACES: dict[str, dict[str, Any]] = {
    "above right": {"loc": "lower right", "bbox_to_anchor": (1, 1)},
    "above left": {"loc": "lower left", "bbox_to_anchor": (0, 1)},
    "beside": {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "labelspacing": 0.9},
    "inside": {"loc": "upper left"},
    "below": {"loc": "upper center", "bbox_to_anchor": (0.5, 0)},
}


class Detached:
    """Stands in for `ax` to ask for a figure that pyplot does not keep or show."""


#: Where to draw: on the user's axes, on a detached figure, or with `None` on a new one of pyplot's.
type Canvas = Axes | Detached | None


def axes(ax: Any, width: float = 6.4, height: float = 4.2) -> Any:
    if ax is None or isinstance(ax, Detached):
        from setwise.output.plots.editable import EditableFigure

        shape: dict[str, Any] = {"figsize": (width, height), "layout": "constrained"}
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(FigureClass=EditableFigure, **shape).add_subplot()
        else:
            ax = EditableFigure(**shape).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL + 1, colors=INK)
    return ax


def label(name: object, width: int = 44, lines: int = 2) -> str:
    """A user's text, wrapped at spaces or underscores, and never read as mathematics."""
    text = visible(" ".join(str(name).split()))
    if len(text) > width:
        spaced = text.replace("_", " ")
        text = "\n".join(textwrap.wrap(spaced, width, max_lines=lines, placeholder="…"))
    return text.replace("$", r"\$")


def title(ax: Any, text: str, caption: str = "", pad: float = 6) -> None:
    lines = "\n".join(filter(None, [label(text, 66), caption]))
    ax.set_title(lines, loc="left", fontsize=10, pad=pad)


def legend(
    ax: Any,
    keys: Iterable[tuple[object, Any]],
    place: Literal["above right", "above left", "beside", "inside", "below"] = "above right",
    columns: int = 1,
    heading: str | None = None,
) -> None:
    """`keys` are pairs of a name and what stands for it."""
    names, handles = zip(*keys, strict=True)
    # With a space before it, a name that starts with an underscore is still shown.
    texts = [" " + label(name, 40) for name in names]
    ax.legend(
        handles,
        texts,
        frameon=False,
        fontsize=SMALL,
        ncols=columns,
        title=heading,
        title_fontsize=SMALL,
        alignment="left",
        **_LEGEND_PLACES[place],
    )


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


def row_axes(
    canvas: Canvas,
    names: Sequence[object],
    per_row: float = 0.27,
    width: float = 7.2,
    least_rows: int = 4,
) -> Any:
    """Axes with a named row for each of `names`, and the height for them."""
    ax = axes(canvas, width, 1.4 + per_row * max(len(names), least_rows))
    _name_rows(ax, names)
    return ax


def _name_rows(ax: Any, names: Sequence[object]) -> None:
    """Name rows 0, 1, … from the top down."""
    texts = [label(name) for name in names]
    ax.set_yticks(range(len(names)), texts, fontsize=SMALL, linespacing=1.0)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def name_columns(ax: Any, places: ArrayLike, names: Sequence[object]) -> None:
    texts = [label(name, 30, 1) for name in names]
    ax.set_xticks(places, texts, rotation=90 * (sum(map(len, texts)) > 40))


def colour_bar(ax: Any, mappable: Any, text: str, **placing: Any) -> None:
    bar = ax.figure.colorbar(mappable, ax=ax, **{"shrink": 0.5, "aspect": 16} | placing)
    bar.set_label(text, fontsize=SMALL)
    bar.ax.tick_params(labelsize=SMALL)
    bar.outline.set_visible(False)


def name_points(ax: Any, names: Iterable[object], x: Any, y: Any) -> None:
    """Names move aside from each other, and a line leads back to each one's point."""
    ax.autoscale_view()
    points, texts = np.column_stack([x, y]), [label(name, 20, 1) for name in names]
    boxes = np.array([[0.0125 * len(text) + 0.01, 0.036] for text in texts])
    places = layout.beside(ax.transLimits.transform(points), boxes)
    line = {"arrowstyle": "-", "color": LINK, "lw": 0.4, "shrinkA": 0, "shrinkB": 2}
    for text, point, place in zip(texts, points, places, strict=True):
        name = ax.annotate(text, point, place, textcoords="axes fraction", arrowprops=line)
        name.set(ha="center", va="center", fontsize=SMALL - 1, in_layout=False)
