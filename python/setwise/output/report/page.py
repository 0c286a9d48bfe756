"""The report's page."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from importlib.resources import files

from setwise.base.options import LEVEL
from setwise.base.paths import PathLike
from setwise.formats import writing
from setwise.output.headings import heading_of
from setwise.output.plots import as_pngs
from setwise.output.report.data import pack
from setwise.output.summary import SetView, Summary

_SCRIPTS = "base.js", "walk.js", "charts.js", "samples.js", "page.js"
_DRAWN_BY_THE_PAGE = "samples", "adjusted_samples", "depths", "correlations", "volcano"


def render(summary: Summary, pictures: dict[str, bytes]) -> bytes:
    from jinja2 import Environment

    view, sample_views = summary.set_view(), summary.sample_views()
    data, omitted = pack(summary, view, sample_views)
    script = "\n".join(map(_asset, _SCRIPTS))
    groups = _hits_by_group(summary, view)
    template = Environment(autoescape=True).from_string(_asset("report.html"))
    page = template.render(
        result=summary,
        title=f"{summary.subject}: {summary.title}" if summary.subject else summary.title,
        view=view,
        has_samples=bool(sample_views),
        groups=groups,
        notes=_owned(summary.notes, groups),
        heading_of=heading_of,
        figures={
            kind: b64encode(picture).decode()
            for kind, picture in pictures.items()
            if kind not in _DRAWN_BY_THE_PAGE
        },
        data=b64encode(data).decode(),
        omitted=omitted,
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")


def _hits_by_group(summary: Summary, view: SetView | None) -> dict[str, int]:
    if view is None or view.group_axis is None:
        return {}
    hits = (summary.shown[view.significance] < LEVEL).groupby(level=0, sort=False).sum()
    return hits.to_dict()


def _owned(notes: Sequence[str], groups: Iterable[str]) -> list[tuple[str, str]]:
    """Each note after the opening that makes it one group's own, or "" if it is everyone's."""
    openings = {f"{owner}: " for group in groups for owner in (group, group.rpartition(": ")[0])}

    def opening_of(note: str) -> str:
        starts = (note[: colon.end()] for colon in re.finditer(": ", note))
        return max(openings.intersection(starts), key=len, default="")

    return [(opening_of(note), note) for note in notes]


def write(summary: Summary, path: PathLike) -> None:
    with writing.replacing(path) as staged:
        staged.write_bytes(render(summary, as_pngs(summary.figures)))


def _asset(name: str) -> str:
    return files("setwise.output.report").joinpath(name).read_text("utf-8")
