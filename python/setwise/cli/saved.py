"""Commands on saved results. In Python, these are methods."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import pandas as pd

from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, listed
from setwise.base.options import LEVEL
from setwise.base.paths import PathLike, as_path
from setwise.formats import overwriting, writing
from setwise.inputs.arguments import IdMap
from setwise.output import plots
from setwise.output.plots.canvas import USUAL_FONT_SIZE
from setwise.results.canvases import FontSize, Size, canvas_for, fitted
from setwise.results.heat_bars import Bars, ColourBy, SampleNames, annotated, coloured
from setwise.results.result import Group, Kind, Labels, Top, load
from setwise.results.selection import Direction, Groups, Names, Pattern
from setwise.results.set_result import Level, SetResult, Similarity
from setwise.results.set_rows import THEME_SIMILARITY
from setwise.results.walk_result import EXPRESSION_KINDS, WalkResult

Saved = Annotated[PathLike, Help("The folder that --out wrote.")]


def _check_ahead(inputs: list[object], targets: list[PathLike | None]) -> None:
    """Write none of the files if one of them may not be replaced."""
    with overwriting.protecting(overwriting.files_among(inputs)):
        for target in filter(None, targets):
            overwriting.check(as_path(target))


@public
def plot(
    result: Saved,
    rows: Annotated[
        Sequence[str],
        Help("Sets or other rows of its table. A group may be named first.", repeats=True),
    ] = (),
    *,
    to: Annotated[PathLike, Help("The picture to write: PDF, SVG or PNG.")],
    kind: Kind = None,
    top: Top = None,
    group: Group = None,
    labels: Labels = "tidy",
    by: Annotated[
        str | None,
        Help("For scores of cells, the column of obs to group them by.", metavar="COLUMN"),
    ] = None,
    expression: Annotated[
        PathLike | None,
        Help(
            "The data that was analysed, for the kinds leading_edge, class_means and differences."
        ),
    ] = None,
    id_map: IdMap = None,
    annotations: Bars = None,
    sample_names: SampleNames = None,
    colour_by: ColourBy = None,
    size: Size = None,
    font_size: FontSize = USUAL_FONT_SIZE,
) -> None:
    """Draw rows of a saved result, or else a summary of it."""
    loaded, canvas = load(result), canvas_for(None, size, font_size)
    if by is not None:
        if not hasattr(loaded, "grouped_by"):
            raise InputError("--by needs a result of score-samples.")
        loaded = loaded.grouped_by(by)
    if len(rows) > 1 and rows[0] in loaded.group_names:
        group, rows = rows[0], rows[1:]
    loaded = loaded.viewed(group, labels)
    _check_ahead([result, expression, id_map, annotations], [to])
    if kind not in EXPRESSION_KINDS and expression is None:
        figure = fitted(partial(loaded.figure, tuple(rows), kind), top, canvas)
    elif (
        isinstance(loaded, WalkResult)
        and kind in (None, *EXPRESSION_KINDS)
        and expression
        and len(rows) == 1
    ):
        own = kind or EXPRESSION_KINDS[0], rows[0], expression, id_map
        figure = fitted(partial(loaded.expression_figure, *own), top, canvas)
    else:
        raise InputError(
            f"The kinds {listed(EXPRESSION_KINDS)} need one set of a result of enrich, gsea or"
            " prerank, and --expression, which no other kind takes."
        )
    plots.write(coloured(annotated(figure, annotations, sample_names), colour_by), canvas, to)


def _by_set(result: PathLike) -> SetResult:
    loaded = load(result)
    if not isinstance(loaded, SetResult):
        raise InputError(f"{result} has no row for each gene set, so cannot serve.")
    return loaded


@public
def themes(
    result: Saved, *, level: Level = LEVEL, min_similarity: Similarity = THEME_SIMILARITY
) -> pd.DataFrame:
    """Group the significant sets of a saved result by the genes that drive them."""
    return _by_set(result).themes(level=level, min_similarity=min_similarity)


@public
def select(
    result: Saved,
    names: Names = None,
    *,
    group: Groups = None,
    pattern: Pattern = None,
    direction: Direction = None,
) -> SetResult:
    """Cut a saved result to some of its rows."""
    return _by_set(result).select(
        list(names) if names else None, group=group, pattern=pattern, direction=direction
    )


@public
def export(
    result: Saved,
    *,
    html: Annotated[PathLike | None, Help("The report.")] = None,
    xlsx: Annotated[PathLike | None, Help("A workbook.")] = None,
    h5ad: Annotated[
        PathLike | None, Help("For scores of cells, an AnnData with their obs and obsm.")
    ] = None,
    broad: Annotated[
        PathLike | None,
        Help(
            "A new folder for the tables and edb files that EnrichmentMap reads.", metavar="FOLDER"
        ),
    ] = None,
) -> None:
    """Write a saved result in other formats."""
    loaded = load(result)
    if not (html or xlsx or h5ad or broad):
        raise InputError("Give --html, --xlsx, --h5ad or --broad.")
    _check_ahead([result], [html, xlsx, h5ad])
    if h5ad:
        if not hasattr(loaded, "to_anndata"):
            raise InputError("--h5ad needs a result of score-samples.")
        with writing.replacing(h5ad) as staged:
            loaded.to_anndata().write_h5ad(staged)
    if broad:
        if not isinstance(loaded, WalkResult):
            raise InputError("--broad needs a result of gsea or prerank.")
        loaded.to_broad(broad)
    if html:
        loaded.to_html(html)
    if xlsx:
        loaded.to_excel(xlsx)
