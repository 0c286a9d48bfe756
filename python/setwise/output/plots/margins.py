"""Lays a figure out for its size: what stands around the axes, and then the axes in what is left.

Lengths are in points, from the bottom left. Text is wrapped to its room, and never made smaller.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from setwise.base.errors import OptionError, counted
from setwise.output.plots.canvas import Canvas, Key, Names
from setwise.output.plots.text import Type

_EDGE, _GAP = 3, 4
#: In sizes of the font: a legend's symbol with its gap, the gap between its columns, the least
#: width that has room for a legend beside the axes, and a colour bar's length.
_SYMBOL, _BETWEEN_COLUMNS, _WIDE, _BAR = 2.1, 1.2, 48, 10
#: Of the figure, the most that names of rows, names of columns and a legend may take.
_FOR_ROWS, _FOR_COLUMNS, _FOR_LEGEND = 0.5, 0.25, 0.36
_LEAST_AXES = 24


def finish(canvas: Canvas) -> None:
    ax = canvas.ax
    ax.autoscale_view()
    for axis in ax.xaxis, ax.yaxis:
        axis.label.set_fontsize(canvas.font_size)
        axis.offsetText.set_fontsize(canvas.font_size)
    if canvas.given is None:
        _Page(canvas).lay_out()
    else:
        _around_given_axes(canvas)
    for draw in canvas.later:
        draw()


def _around_given_axes(canvas: Canvas) -> None:
    """The user's own layout makes the room."""
    ax, font, width = canvas.ax, canvas.type, max(canvas.extent[0], 25 * canvas.font_size)
    _name_rows(canvas, 24 * font.size, may_refuse=False)
    _name_columns(canvas, 12 * font.size, may_refuse=False)
    ax.set(
        xlabel=font.fitted(ax.get_xlabel(), width, 3), ylabel=font.fitted(ax.get_ylabel(), width)
    )
    pad = 2 * _GAP
    if canvas.key and canvas.key.place == "beside":
        _legend(canvas, canvas.key, 20 * font.size, 1).set_bbox_to_anchor((1.02, 1))
    elif canvas.key:
        legend = _legend(canvas, canvas.key, width)
        legend.set(loc="lower left", bbox_to_anchor=(0, 1.01))
        pad += _box(legend).height
    if canvas.scale:
        bar = ax.figure.colorbar(canvas.scale[0], ax=ax, location="bottom", shrink=0.4, aspect=16)
        bar.set_label(font.fitted(canvas.scale[1], width))
    if canvas.titles:
        ax.set_title(_title(canvas, width), loc="left", pad=pad, size=font.size, weight="bold")


class _Page:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._ax, self._font = canvas, canvas.ax, canvas.type
        self._figure = canvas.ax.figure
        self._width, self._height = self._figure.get_size_inches() * 72
        self._labels = self._ax.get_xlabel(), self._ax.get_ylabel()

    def lay_out(self) -> None:
        canvas, ax, inner = self._canvas, self._ax, self._width - 2 * _EDGE
        title = legend = None
        if canvas.titles:
            title = ax.set_title(_title(canvas, inner), loc="left", y=1, pad=0, va="top")
            title.set(size=self._font.size, weight="bold")
        is_beside = False
        if key := canvas.key:
            legend, is_beside = self._fitted_legend(key)
        above = [part for part in (title, None if is_beside else legend) if part]
        header = sum(_box(part).height + _GAP for part in above)
        bar_text = canvas.scale and self._font.fitted(
            canvas.scale[1], inner - (_BAR + 2.5) * self._font.size, 3
        )
        footer = max(2.2, bar_text.count("\n") + 1) * self._font.line + 2 * _GAP if bar_text else 0
        room = np.array([_EDGE, _EDGE + footer, self._width - _EDGE, self._height - _EDGE - header])
        room[2] -= _box(legend).width + 2 * _GAP if is_beside else 0
        self._fit_axes(room)
        top = self._height - _EDGE
        for part in above:
            self._pin(part, _EDGE, top)
            top -= _box(part).height + _GAP
        if is_beside:
            self._pin(legend, room[2] + 2 * _GAP, top)
        if bar_text:
            self._colour_bar(bar_text, _EDGE + footer - 2 * _GAP)

    def _fitted_legend(self, key: Key) -> tuple[Any, bool]:
        """And whether it is beside the axes. If too tall, its names and then its keys are cut."""
        canvas, inner = self._canvas, self._width - 2 * _EDGE
        if key.place == "beside" and self._width >= _WIDE * self._font.size:
            legend = _legend(canvas, key, _FOR_LEGEND * inner, 1)
            if _box(legend).height < self._height - 4 * self._font.line * canvas.has_height:
                return legend, True
        legend, most = _legend(canvas, key, inner), _FOR_LEGEND * self._height
        if canvas.has_height and _box(legend).height > most:
            legend, count = _legend(canvas, key, inner, lines=1), len(key.names)
            while _box(legend).height > most and (count := count * 3 // 4):
                heading = f"{key.heading or ''} (the first {count} of {len(key.names)})".strip()
                fewer = Key(key.names[:count], key.handles[:count], key.place, heading)
                legend = _legend(canvas, fewer, inner, lines=1)
        return legend, False

    def _fit_axes(self, room: Any) -> None:
        """Names wrap by the size of the axes, which in turn follows from the names."""
        canvas, font = self._canvas, self._font
        wanted, place = self._height, room + np.array([4, 3, -1, 0]) * font.line
        if not canvas.has_height:
            place[3] = place[1] + wanted
        for is_last in False, False, True:
            self._place(place)
            self._name_axes(place, may_refuse=is_last)
            overhang = self._overhang()
            if not canvas.has_height:
                growth = wanted + overhang[1] + overhang[3] - (room[3] - room[1])
                self._height, room[3] = self._height + growth, room[3] + growth
                self._figure.set_size_inches(self._width / 72, self._height / 72)
            before, place = place, room + overhang * [1, 1, -1, -1]
            place[2:] = np.maximum(place[2:], place[:2] + 1)
            if np.abs(place - before).max() < 1 and not is_last:
                self._place(place)
                _require_room(canvas)
                break
        if min(place[2:] - place[:2]) < _LEAST_AXES:
            raise OptionError(
                "size", "leaves no room for the plot. Make it larger, or font_size smaller."
            )
        self._place(place)

    def _place(self, corners: Any) -> None:
        left, bottom, right, top = corners / np.tile([self._width, self._height], 2)
        self._ax.set_position((left, bottom, right - left, top - bottom))
        self._ax.apply_aspect()

    def _name_axes(self, place: Any, *, may_refuse: bool) -> None:
        canvas, ax, font = self._canvas, self._ax, self._font
        unnamed = [
            _name_columns(
                canvas, max(_FOR_COLUMNS * self._height, 4 * font.size), may_refuse=may_refuse
            ),
            _name_rows(canvas, min(_FOR_ROWS * self._width, 28 * font.size), may_refuse=may_refuse),
        ]
        x, y = (label or instead for label, instead in zip(self._labels, unnamed, strict=True))
        middle = (place[0] + place[2]) / 2
        ax.xaxis.label.set_text(font.fitted(x, 2 * (min(middle, self._width - middle) - _EDGE), 3))
        ax.yaxis.label.set_text(font.fitted(y, canvas.extent[1], 3))
        if ax.axison and not canvas.columns and ax.get_xscale() == "linear":
            _thin_numbers(canvas)

    def _overhang(self) -> Any:
        """How far text reaches past the axes: left, down, right and up."""
        ax = self._ax
        boxes = [axis.get_tightbbox() for axis in (ax.xaxis, ax.yaxis) if ax.axison]
        boxes += [text.get_window_extent() for text in ax.texts]
        own = ax.get_window_extent().extents
        past = [(own - box.extents) * [1, 1, -1, -1] for box in boxes if box]
        return np.max([np.zeros(4), *past], axis=0) * 72 / self._figure.dpi

    def _pin(self, part: Any, left: float, top: float) -> None:
        place = left / self._width, top / self._height
        if hasattr(part, "set_bbox_to_anchor"):
            part.set_bbox_to_anchor(place, self._figure.transFigure)
        else:
            part.set(transform=self._figure.transFigure, position=place)

    def _colour_bar(self, text: str, top: float) -> None:
        from matplotlib.ticker import MaxNLocator

        assert self._canvas.scale
        size = self._font.size
        place = np.array([_EDGE + 1.4 * size, top - 0.8 * size, (_BAR - 1) * size, 0.8 * size])
        ax = self._figure.add_axes(place / np.tile([self._width, self._height], 2))
        bar = self._figure.colorbar(self._canvas.scale[0], ax, orientation="horizontal")
        bar.locator = MaxNLocator(2, steps=[1, 2, 5, 10])
        bar.outline.set_visible(False)
        ax.tick_params(labelsize=size, length=2, pad=1.5)
        ax.text(1 + 1.8 / (_BAR - 1), 1, text, transform=ax.transAxes, va="top")


def _box(artist: Any) -> Any:
    from matplotlib.transforms import Affine2D

    return artist.get_window_extent().transformed(Affine2D().scale(72 / artist.figure.dpi))


def _title(canvas: Canvas, width: float) -> str:
    bold = Type(canvas.font_size, "bold")
    return "\n".join(bold.fitted(line, width) for line in canvas.titles)


def _legend(
    canvas: Canvas, key: Key, width: float, columns: int | None = None, lines: int = 2
) -> Any:
    """In as many columns as fit."""
    font = canvas.type
    # With a space before it, a name that starts with an underscore is still shown.
    texts = [
        " " + font.fitted(name, width - (_SYMBOL + 0.4) * font.size, lines) for name in key.names
    ]
    widths = np.array(
        [font.width(text) + (_SYMBOL + _BETWEEN_COLUMNS) * font.size for text in texts]
    )
    fitting = (
        count
        for count in range(min(len(texts), 8), 1, -1)
        if sum(part.max() for part in np.array_split(widths, count))
        < width + _BETWEEN_COLUMNS * font.size
    )
    return canvas.ax.legend(
        key.handles,
        texts,
        loc="upper left",
        ncols=columns or next(fitting, 1),
        title=key.heading and font.fitted(key.heading, width),
        alignment="left",
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=_SYMBOL - 0.3,
        handletextpad=0.3,
        columnspacing=_BETWEEN_COLUMNS,
    )


def _pitch(canvas: Canvas, axis: int) -> float:
    """The distance between two rows, or two columns."""
    limits = canvas.ax.get_ylim() if axis else canvas.ax.get_xlim()
    return canvas.extent[axis] / abs(limits[1] - limits[0])


def _lines(canvas: Canvas, axis: int) -> int:
    return min(int(_pitch(canvas, axis) / canvas.type.line + 0.01), 3)


def _require_room(canvas: Canvas) -> None:
    for axis, named in enumerate([canvas.columns, canvas.rows]):
        if named and not named.noun and _lines(canvas, axis) == 0 and canvas.size:
            raise OptionError(
                "size",
                f"is too small for {len(named.names)} named {('columns', 'rows')[axis]}. Make it"
                " larger, or top= or font_size= smaller.",
            )


def _name(axis: Any, named: Names, texts: Sequence[str], lines: int) -> str:
    """What the axis is to say in place of names that have no room."""
    if lines == 0 and named.noun:
        axis.set_ticks([])
        return counted(len(texts), named.noun)
    axis.set_ticks(range(len(texts)), texts)
    return ""


def _name_rows(canvas: Canvas, width: float, *, may_refuse: bool) -> str:
    if canvas.rows is None:
        return ""
    if may_refuse:
        _require_room(canvas)
    lines = _lines(canvas, 1)
    texts = [canvas.type.fitted(name, width, max(lines, 1)) for name in canvas.rows.names]
    return _name(canvas.ax.yaxis, canvas.rows, texts, lines)


def _name_columns(canvas: Canvas, length: float, *, may_refuse: bool) -> str:
    """Level if their words fit, and otherwise upright."""
    if canvas.columns is None:
        return ""
    if may_refuse:
        _require_room(canvas)
    font, names, lines = canvas.type, canvas.columns.names, _lines(canvas, 0)
    room = _pitch(canvas, 0) - font.size / 2
    words = (word for name in names for word in str(name).split())
    texts = (
        [font.fitted(name, room, 3) for name in names]
        if all(font.width(word) <= room for word in words)
        else ["…"]
    )
    is_level = not any("…" in text for text in texts)
    if not is_level:
        texts = [font.fitted(name, length, max(lines, 1)) for name in names]
    canvas.ax.tick_params(axis="x", rotation=0 if is_level else 90)
    return _name(canvas.ax.xaxis, canvas.columns, texts, lines or is_level)


def _thin_numbers(canvas: Canvas) -> None:
    """matplotlib takes every number to be three letters wide."""
    axis, font = canvas.ax.xaxis, canvas.type
    locator = axis.get_major_locator()
    for bins in 4, 3, 2, 1:
        ticks = locator()
        widths = map(font.width, axis.get_major_formatter().format_ticks(ticks))
        needed = max((a + b for a, b in pairwise(widths)), default=0) / 2 + font.size / 2
        if len(ticks) < 2 or needed < (ticks[1] - ticks[0]) * _pitch(canvas, 0):
            return
        locator.set_params(nbins=bins)
