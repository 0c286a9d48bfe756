"""A figure whose text is alike in every format. Importing this loads matplotlib."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

#: Hinting would make text wider at some resolutions than it was laid out to be.
UNHINTED: Any = {"text.hinting": "no_hinting"}


class EditableFigure(Figure):
    def draw(self, renderer: Any) -> None:
        with rc_context(UNHINTED):
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Text stays text in vector files."""
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}):
            super().savefig(*args, **kwargs)
