"""Draws each kind of figure, in one style. matplotlib loads on first use."""

import io
import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from setwise.base.errors import InputError, listed
from setwise.base.paths import PathLike, as_path
from setwise.formats import writing
from setwise.output import figures
from setwise.output.plots import (
    charts,
    distributions,
    enrichment_map,
    graphs,
    grid,
    heat_maps,
    overviews,
    panels,
    probes,
    running_sum,
    top_sets,
)
from setwise.output.plots.style import Canvas, Detached

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCREEN_DPI = 150
_PICTURE_ENDINGS = (".pdf", ".svg", ".png", ".eps", ".tiff")
_DRAWERS: dict[type, Callable[[Any, Canvas], Axes]] = {
    figures.SetBars: top_sets.bars,
    figures.SetDots: top_sets.dots,
    figures.EnrichmentMap: enrichment_map.enrichment_map,
    figures.SetGrid: grid.grid,
    figures.Components: overviews.components,
    figures.Depths: overviews.depths,
    figures.SampleCorrelations: heat_maps.sample_correlations,
    figures.Courses: overviews.courses,
    figures.Volcano: overviews.volcano,
    figures.RunningSums: running_sum.running_sums,
    figures.GeneScores: charts.gene_scores,
    figures.NullMaxima: charts.null_maxima,
    figures.Remainders: charts.remainders,
    figures.Lines: charts.lines,
    figures.Scatter: charts.scatter,
    figures.ProbeLines: probes.lines,
    figures.ProbeScatter: probes.scatter,
    figures.ProbeStrips: probes.strips,
    figures.ProbeBars: probes.bars,
    figures.ClassMeans: charts.class_means,
    figures.Differences: distributions.differences,
    figures.Dendrogram: distributions.dendrogram,
    figures.HeatMap: heat_maps.heat_map,
    figures.Boxes: distributions.boxes,
    figures.Amounts: charts.amounts,
    figures.Similarities: heat_maps.similarities,
    figures.Coexpression: probes.coexpression,
    figures.Network: graphs.network,
    figures.AccuracyCurves: panels.accuracy_curves,
    figures.Roc: panels.roc,
    figures.HeldOutScores: panels.held_out_scores,
    figures.Shares: panels.shares,
    figures.Venn: panels.venn,
    figures.Hub: panels.hub,
}


def draw(figure: figures.Figure, canvas: Canvas) -> Axes:
    return _DRAWERS[type(figure)](figure, canvas)


def draw_detached(figure: figures.Figure) -> Any:
    """A matplotlib figure that pyplot neither keeps nor shows."""
    return draw(figure, Detached()).figure


def as_pngs(by_kind: Mapping[str, Callable[[], figures.Figure]]) -> dict[str, bytes]:
    with warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {kind: _as_png(figure()) for kind, figure in by_kind.items()}


def _as_png(figure: figures.Figure) -> bytes:
    """For the screen. `savefig` would draw the figure once more, only to lay it out."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    drawn, picture = draw_detached(figure), io.BytesIO()
    drawn.set_dpi(_SCREEN_DPI)
    canvas: Any = FigureCanvasAgg(drawn)
    canvas.print_png(picture, pil_kwargs={"compress_level": 3})
    return picture.getvalue()


def write(figure: figures.Figure, path: PathLike) -> None:
    ending = as_path(path).suffix.lower()
    if ending not in _PICTURE_ENDINGS:
        raise InputError(f"{path} must end in one of {listed(_PICTURE_ENDINGS)}.")
    # On a full disk, matplotlib's PDF writer fails again as it closes, and hides the cause.
    picture = io.BytesIO()
    draw_detached(figure).savefig(picture, format=ending[1:], dpi=300)
    with writing.replacing(path) as staged:
        staged.write_bytes(picture.getvalue())
