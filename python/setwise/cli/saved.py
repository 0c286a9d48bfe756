"""Commands on saved results. In Python, these are methods."""

from collections.abc import Sequence
from typing import Annotated

from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path
from setwise.formats import overwriting, writing
from setwise.output import plots
from setwise.results.result import RowName, load
from setwise.results.walk_result import WalkResult

Saved = Annotated[PathLike, Help("The folder that --out wrote.")]


def _check_ahead(result: PathLike, targets: list[PathLike | None]) -> None:
    """Write none of the files if one of them may not be replaced."""
    with overwriting.protecting(overwriting.files_among([result])):
        for target in filter(None, targets):
            overwriting.check(as_path(target))


@public
def plot(
    result: Saved,
    rows: Annotated[
        Sequence[str],
        Help("Rows of its table. If it has several groups, name the group first.", repeats=True),
    ] = (),
    *,
    to: Annotated[PathLike, Help("The picture to write: PDF, SVG or PNG.")],
    kind: Annotated[str | None, Help("Which summary to draw, such as bar, dot or map.")] = None,
) -> None:
    """Draw rows of a saved result, or else a summary of it."""
    loaded = load(result)
    names: tuple[RowName, ...] = tuple(rows)
    if len(rows) > 1 and rows[0] in loaded.group_names:
        names = tuple((rows[0], name) for name in rows[1:])
    _check_ahead(result, [to])
    plots.write(loaded.figure(names, kind), to)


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
    _check_ahead(result, [html, xlsx, h5ad])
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
