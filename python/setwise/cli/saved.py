"""Commands on saved results and models. In Python, these are methods."""

from typing import Any

import pandas as pd

from setwise.enrichment.walked import WalkResult
from setwise.errors import InputError, listed
from setwise.io import writing
from setwise.literature import probe_result
from setwise.literature.model import LiteratureModel
from setwise.plots.style import Detached
from setwise.results import load


def compare_datasets(folders: Any) -> pd.DataFrame:
    """Set saved results of probe-quality side by side, best supported first."""
    return probe_result.compare_datasets({folder: folder for folder in folders})


def nearest_genes(model: Any, gene: str, *, count: int = 10) -> pd.Series:
    """List the genes whose literature is most like that of a gene.

    Parameters
    ----------
    count
        How many to list.
    """
    return LiteratureModel.load(model).nearest(gene, count)


def shared_terms(model: Any, genes: Any, *, count: int = 10) -> pd.DataFrame:
    """List the terms that do most to tie a list of genes together.

    Parameters
    ----------
    count
        How many to list.
    """
    return LiteratureModel.load(model).terms(genes, count)


def plot(result: Any, rows: Any = (), *, to: Any, kind: str | None = None) -> None:
    """Draw rows of a saved result, or else a summary of it.

    Parameters
    ----------
    to
        The picture to write: PDF, SVG or PNG.
    kind
        Which summary to draw, such as bar, dot or map.
    """
    loaded = load(result)
    if len(rows) > 1 and rows[:2] in loaded.table.index:
        rows = [(rows[0], name) for name in rows[1:]]
    figure = loaded.plot(*rows, kind=kind, ax=Detached()).figure
    with writing.replacing(to) as staged:
        if staged.suffix.lower() not in (endings := (".pdf", ".svg", ".png", ".eps", ".tiff")):
            raise InputError(f"{to} must end in one of {listed(endings)}.")
        figure.savefig(staged, dpi=300)


def export(result: Any, *, html: Any = None, xlsx: Any = None, broad: Any = None) -> None:
    """Write a saved result in other formats.

    Parameters
    ----------
    html
        The report.
    xlsx
        A workbook.
    broad
        A new folder for the report tables and edb files that EnrichmentMap reads.
    """
    loaded = load(result)
    if not (html or xlsx or broad):
        raise InputError("Give --html, --xlsx or --broad.")
    if broad and not isinstance(loaded, WalkResult):
        raise InputError("--broad needs a result of gsea or prerank.")
    if html:
        loaded.to_html(html)
    if xlsx:
        loaded.to_excel(xlsx)
    if broad:
        loaded.to_broad(broad)
