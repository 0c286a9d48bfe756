"""The report's page and pictures."""

import hashlib
import io
import warnings
from base64 import b64encode
from importlib.resources import files

from setwise.plots.style import Detached
from setwise.report.data import pack
from setwise.results import Result


def draw_figures(result: Result) -> dict[str, bytes]:
    """Each summary plot as a PNG."""
    pictures = {}
    with warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for kind, draw in result._drawings().items():
            figure, picture = draw(Detached()).figure, io.BytesIO()
            figure.savefig(picture, format="png", dpi=150, pil_kwargs={"compress_level": 3})  # type: ignore[union-attr]
            pictures[kind] = picture.getvalue()
    return pictures


def render(result: Result, figures: dict[str, bytes]) -> bytes:
    from jinja2 import Environment

    def asset(name: str) -> str:
        return files("setwise.report").joinpath(name).read_text("utf-8")

    data, omitted = pack(result)
    script = asset("report.js")
    page = (
        Environment(autoescape=True)
        .from_string(asset("report.html"))
        .render(
            result=result,
            figures={kind: b64encode(picture).decode() for kind, picture in figures.items()},
            data=b64encode(data).decode(),
            omitted=omitted,
            style=asset("report.css"),
            script=script,
            script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return page.encode(errors="replace")
