"""The options that every plot has."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, Optional

import numpy as np

from setwise.base import checks
from setwise.base.declarations import Help, Within
from setwise.base.errors import OptionError
from setwise.output.figures import (
    Courses,
    Figure,
    GeneScores,
    HeatMap,
    ProbeBars,
    ProbeLines,
    Ridges,
    SetBars,
    SetDots,
    SetGrid,
    Shares,
)
from setwise.output.plots.canvas import USUAL_FONT_SIZE, Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Ax = Annotated[Optional["Axes"], Help("The axes to draw on, instead of a new figure's.")]
Size = Annotated[
    str | float | Iterable[float] | None,
    Help(
        "The figure's width and height in millimetres, as in (85, 90). With a width alone, it is"
        " as tall as it needs to be.",
        command="The figure's width in millimetres, or its width and height, as in 85x90.",
        metavar="W[xH]",
    ),
]
FontSize = Annotated[float, Within(4, 40), Help("The size of all the text, in points.")]
_MILLIMETRES = 30, 1200


def canvas_for(ax: Any, size: Any, font_size: float = USUAL_FONT_SIZE) -> Canvas:
    if size is None:
        return Canvas(ax, None, font_size)
    if ax is not None:
        raise OptionError("size", "is for a new figure, so cannot go with ax=.")
    try:
        sides = np.array(size.split("x") if isinstance(size, str) else size, float, ndmin=1)
    except TypeError, ValueError:
        sides = np.zeros(0)
    if sides.shape not in [(1,), (2,)]:
        raise OptionError("size", f"must be a width, or a width and a height, not {size!r}.")
    return Canvas(
        None,
        tuple(checks.number("size", side, *_MILLIMETRES) for side in sides.tolist()),
        font_size,
    )


def fitted(draw_top: Callable[[int | None], Figure], top: int | None, canvas: Canvas) -> Figure:
    """Unless `top` says how many rows to show, no more are shown than have room for their names."""
    figure = draw_top(top)
    match figure:
        case SetBars(shown) | SetDots(shown) | Ridges(shown):
            rows, lines_each = len(shown.rows), 2
        case SetGrid(sets=sets):
            rows, lines_each = len(sets), 2
        case Courses(changes):
            rows, lines_each = len(changes), 4
        case HeatMap(values, noun="set"):
            rows, lines_each = len(values), 2
        case GeneScores(names) | HeatMap(names) | Shares(names) | ProbeBars(names):
            rows, lines_each = len(names), 1
        case ProbeLines(lines):
            rows, lines_each = lines.shape[1], 1
        case _:
            return figure
    if top or rows * lines_each <= canvas.lines:
        return figure
    return draw_top(max(int(canvas.lines / lines_each), 1))
