"""A result's summary plots as PNGs, drawn here or by a second process.

Loading matplotlib and drawing take longer than most analyses, and keep only one core busy.
"""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from setwise.output import plots
from setwise.output.figures import Figure
from setwise.output.summary import Summary

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: Waits for the pictures, and gives them by kind.
Pictures = Callable[[], dict[str, bytes]]

_drawer: ContextVar["Connection | None"] = ContextVar("drawer", default=None)


def start(summary: Summary) -> Pictures:
    """If a second process is waiting for them, the pictures are drawn while the caller goes on."""
    figures = {kind: figure() for kind, figure in summary.figures.items()}
    if drawer := _drawer.get():
        with suppress(OSError):
            drawer.send(figures)

    @cache
    def pictures() -> dict[str, bytes]:
        # Whatever ended the second process will show here, with its own message.
        with suppress(EOFError, OSError):
            if drawer:
                return drawer.recv()
        return _draw(figures)

    return pictures


def _draw(figures: Mapping[str, Figure]) -> dict[str, bytes]:
    # One picture is packed while the next is drawn.
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as packer:
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        packed = {
            kind: packer.submit(plots.as_png, plots.as_pixels(figure))
            for kind, figure in figures.items()
        }
    return {kind: picture.result() for kind, picture in packed.items()}


@contextmanager
def second_process() -> Iterator[None]:
    """Have one get ready to draw the next result's pictures, where forking is safe and of use."""
    if sys.platform != "linux" or threading.active_count() > 1 or len(os.sched_getaffinity(0)) < 2:
        yield
        return
    import multiprocessing

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours))
    # If no more processes are allowed, the closed pipe leaves the drawing to this one.
    with suppress(OSError), theirs:
        process.start()
    token = _drawer.set(ours)
    try:
        yield
    finally:
        _drawer.reset(token)
        ours.close()


def _serve(connection: "Connection", other_end: "Connection") -> None:
    # With this end closed, the wait ends when the command does, even if that is killed.
    other_end.close()
    with suppress(Exception, KeyboardInterrupt):
        for module in ("matplotlib.figure", "matplotlib.backends.backend_agg"):
            import_module(module)
        connection.send(_draw(connection.recv()))
