"""Draws each kind of figure, in one style. matplotlib loads on first use."""

import io
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from setwise.base.errors import InputError, listed
from setwise.base.paths import PathLike, as_path
from setwise.formats import writing
from setwise.output import figures
from setwise.output.plots import (
    charts,
    distributions,
    graphs,
    grid,
    heat_maps,
    margins,
    overviews,
    panels,
    probes,
    running_sum,
    set_networks,
    top_sets,
)
from setwise.output.plots.canvas import Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PICTURE_ENDINGS = (".pdf", ".svg", ".png", ".eps", ".tiff")
_DRAWERS: dict[type, Callable[[Any, Canvas], Axes]] = {
    figures.SetBars: top_sets.bars,
    figures.SetDots: top_sets.dots,
    figures.EnrichmentMap: set_networks.enrichment_map,
    figures.SetsAndGenes: set_networks.sets_and_genes,
    figures.Ridges: top_sets.ridges,
    figures.TwoGroups: grid.two_groups,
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
    from matplotlib import rc_context

    from setwise.output.plots.editable import UNHINTED

    sizes = "font.size", "legend.fontsize", "legend.title_fontsize"
    with rc_context(UNHINTED | dict.fromkeys(sizes, canvas.font_size)):
        ax = _DRAWERS[type(figure)](figure, canvas)
        margins.finish(canvas)
    return ax


def as_pngs(by_kind: Mapping[str, Callable[[], figures.Figure]]) -> dict[str, bytes]:
    with warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {kind: _as_png(figure()) for kind, figure in by_kind.items()}


def _as_png(figure: figures.Figure) -> bytes:
    drawn, picture = draw(figure, Canvas(is_detached=True)).figure, io.BytesIO()
    canvas: Any = drawn.canvas
    canvas.print_png(picture, pil_kwargs={"compress_level": 1})
    return picture.getvalue()


def write(figure: figures.Figure, canvas: Canvas, path: PathLike) -> None:
    ending = as_path(path).suffix.lower()
    if ending not in _PICTURE_ENDINGS:
        raise InputError(f"{path} must end in one of {listed(_PICTURE_ENDINGS)}.")
    # On a full disk, matplotlib's PDF writer fails again as it closes, and hides the cause.
    picture = io.BytesIO()
    draw(figure, replace(canvas, is_detached=True)).figure.savefig(  # type: ignore[union-attr]
        picture, format=ending[1:], dpi=300
    )
    with writing.replacing(path) as staged:
        staged.write_bytes(picture.getvalue())
