"""A figure whose text stays text in vector files. Importing this loads matplotlib."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure


class EditableFigure(Figure):
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}):
            super().savefig(*args, **kwargs)
