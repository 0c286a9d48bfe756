"""What a figure is drawn on, and what it says around its axes. Lengths are in points."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from setwise.output.plots import layout, style
from setwise.output.plots.text import Type

USUAL_FONT_SIZE = 8
_SCREEN_DPI = 150
_INCH, _MILLIMETRE = 72, 72 / 25.4
#: The lines that a figure of rows needs for all but its rows.
_LINES_AROUND_ROWS = 10


class Names(NamedTuple):
    names: Sequence[object]
    #: What they name, if they may be left out where they do not fit.
    noun: str | None


class Key(NamedTuple):
    names: Sequence[object]
    handles: Sequence[Any]
    place: Literal["above", "beside"]
    heading: str | None


@dataclass
class Canvas:
    """A drawer asks for `axes`, draws on them, and says here what is to stand around them."""

    #: The user's own axes, which are left where they are.
    given: Any = None
    #: In millimetres. Without a height, the figure is as tall as it needs to be.
    size: tuple[float, ...] | None = None
    font_size: float = USUAL_FONT_SIZE
    #: Whether pyplot is neither to keep nor to show the figure.
    is_detached: bool = False

    ax: Any = field(default=None, init=False)
    titles: Sequence[str] = field(default=(), init=False)
    key: Key | None = field(default=None, init=False)
    scale: tuple[Any, str] | None = field(default=None, init=False)
    rows: Names | None = field(default=None, init=False)
    columns: Names | None = field(default=None, init=False)
    #: What is drawn once the axes have their size.
    later: list[Callable[[], object]] = field(default_factory=list, init=False)

    @cached_property
    def type(self) -> Type:
        return Type(self.font_size)

    @property
    def has_height(self) -> bool:
        return self.size is not None and len(self.size) == 2

    @property
    def lines(self) -> float:
        """How many lines of rows the figure has room for."""
        if self.size is None or not self.has_height:
            return np.inf
        return self.size[1] * _MILLIMETRE / self.type.line - _LINES_AROUND_ROWS

    def width_for(self, inches: float) -> float:
        return self.size[0] * _MILLIMETRE if self.size else inches * _INCH * self._zoom

    @property
    def _zoom(self) -> float:
        return self.font_size / USUAL_FONT_SIZE

    @property
    def extent(self) -> tuple[float, float]:
        """The width and height of the axes."""
        box, dpi = self.ax.get_window_extent(), self.ax.figure.dpi
        return box.width * _INCH / dpi, box.height * _INCH / dpi

    def axes(self, width: float = 6.4, height: float = 3.6, *, of_rows: bool = False) -> Any:
        """The inches that the figure would like to be wide, and its axes to be high."""
        self.ax = self.given
        if self.ax is None:
            from setwise.output.plots.editable import EditableFigure

            points = [self.width_for(width), height * _INCH * self._zoom]
            if self.size and self.has_height:
                points[1] = self.size[1] * _MILLIMETRE
            elif not of_rows:
                points[1] = min(points[1], 0.8 * points[0])
            shape: dict[str, Any] = {"figsize": np.divide(points, _INCH), "layout": "none"}
            if self.is_detached:
                from matplotlib.backends.backend_agg import FigureCanvasAgg

                figure: Any = FigureCanvasAgg(EditableFigure(**shape, dpi=_SCREEN_DPI)).figure
            else:
                from matplotlib import pyplot

                figure = pyplot.figure(FigureClass=EditableFigure, **shape)
            self.ax = figure.add_axes((0.2, 0.2, 0.7, 0.7))
        self.ax.spines[["top", "right"]].set_visible(False)
        self.ax.tick_params(which="both", labelsize=self.font_size, colors=style.INK)
        return self.ax

    def row_axes(self, names: Sequence[object], per_row: float = 0.28, width: float = 7.2) -> Any:
        """Axes with a named row for each of `names`, from the top down."""
        self.axes(width, per_row * (max(len(names), 4) + 0.5), of_rows=True)
        self.ax.set_ylim(len(names) - 0.4, -0.6)
        self.name_rows(names)
        return self.ax

    def name_rows(self, names: Sequence[object], noun: str | None = None) -> None:
        self.rows = Names(list(names), noun)
        self.ax.tick_params(axis="y", length=0)

    def name_columns(self, names: Sequence[object], noun: str | None = None) -> None:
        self.columns = Names(list(names), noun)

    def title(self, *lines: str) -> None:
        self.titles = list(filter(None, lines))

    def legend(
        self,
        keys: Iterable[tuple[object, Any]],
        place: Literal["above", "beside"] = "above",
        heading: str | None = None,
    ) -> None:
        """`keys` are pairs of a name and what stands for it."""
        names, handles = zip(*keys, strict=True)
        self.key = Key(names, handles, place, heading)

    def colour_bar(self, mappable: Any, text: str) -> None:
        self.scale = mappable, text

    def name_points(
        self, names: Iterable[object], x: ArrayLike, y: ArrayLike, lines: int = 1, **looks: Any
    ) -> None:
        """Names move aside from each other, the first ones first. One with no room is left out."""
        self.later.append(
            lambda: self._name_points(list(names), np.column_stack([x, y]), lines, looks)
        )

    def _name_points(
        self, names: list[object], points: Any, lines: int, looks: dict[str, Any]
    ) -> None:
        from matplotlib.collections import LineCollection

        ax, extent = self.ax, np.array(self.extent)
        font = Type(self.font_size, looks.get("weight", "normal"))
        texts = [
            font.fitted(name, min(14 * self.font_size, extent[0] / 2), lines) for name in names
        ]
        boxes = np.array([[font.width(text), font.line * (1 + text.count("\n"))] for text in texts])
        to_axes = ax.transAxes.inverted()
        there = [
            own.get_window_extent().transformed(to_axes).get_points() * extent for own in ax.texts
        ]
        starts = to_axes.transform(ax.transData.transform(points)) * extent
        places = layout.beside(starts, boxes.reshape(-1, 2) + 1.5, extent, there)
        leads = []
        for text, start, place, box in zip(texts, starts, places, boxes, strict=True):
            if not np.isnan(place[0]):
                ax.text(
                    *place / extent, text, transform=ax.transAxes, ha="center", va="center", **looks
                )
                leads.append(
                    [start / extent, np.clip(start, place - box / 2, place + box / 2) / extent]
                )
        lead_lines = LineCollection(leads, transform=ax.transAxes, color=style.LINK, linewidths=0.4)
        ax.add_collection(lead_lines, autolim=False)
