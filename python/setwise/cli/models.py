"""Commands on saved literature models and their results. In Python, most are methods."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd

from setwise.analyses.literature import probe_result
from setwise.analyses.literature.model import Count, Gene, as_model
from setwise.base.declarations import Help, public
from setwise.base.paths import PathLike
from setwise.inputs.arguments import Genes

SavedModel = Annotated[PathLike, Help("A saved model, as build-model writes.")]


@public
def compare_datasets(
    folders: Annotated[Sequence[str], Help("Those that probe-quality wrote.", repeats=True)],
) -> pd.DataFrame:
    """Set saved results of probe-quality side by side, best supported first."""
    return probe_result.compare_datasets({folder: folder for folder in folders})


@public
def nearest_genes(model: SavedModel, gene: Gene, *, count: Count = 10) -> pd.Series:
    """List the genes whose literature is most like that of a gene."""
    return as_model(model).nearest(gene, count)


@public
def shared_terms(model: SavedModel, genes: Genes, *, count: Count = 10) -> pd.DataFrame:
    """List the terms that do most to tie a list of genes together."""
    return as_model(model).terms(genes, count)
