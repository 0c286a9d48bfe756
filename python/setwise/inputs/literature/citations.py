"""Which papers name which genes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from setwise.annotation.species import SPECIES
from setwise.base.arrays import Ids
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.formats import gene2pubmed
from setwise.formats.grids import Delimited, Grid
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import interpret

_SPECIES = {species.name: species.taxa[0] for species in SPECIES}


def read_citations(source: Any, species: int | str | None, notes: Notes) -> pd.DataFrame:
    """The distinct pairs of `gene` and `pmid` of one species, as text."""
    taxon = None if species is None else ids.clean_one(_SPECIES.get(str(species).lower(), species))
    present: set[str] = set()
    parts = []
    for taxa, genes, papers in interpret(source, "citations", _columns, notes):
        if taxa is not None:
            kinds = pd.unique(taxa)
            present.update(names := ids.clean(kinds))
            if taxon is None and len(present) > 1:
                break
            wanted = pd.Index(taxa).isin(kinds[(names == taxon) | (taxon is None)])
            genes, papers = genes[wanted], papers[wanted]
        parts.append(pd.DataFrame({"gene": _as_ids(genes), "pmid": _as_ids(papers)}, dtype=object))
    if present and (taxon not in present if taxon else len(present) > 1):
        raise InputError(
            f"The citations are of the taxa {listed(sorted(present), 8)}. Pick one with species=,"
            f" by its number or as one of {listed(_SPECIES, 8)}."
        )
    pairs = pd.concat(parts).drop_duplicates()
    return pairs[(pairs["gene"] != "") & (pairs["pmid"] != "")]


def _as_ids(column: Any) -> Ids:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    whole = distinct.dtype.kind in "iu"
    return (ids.array(map(str, distinct.tolist())) if whole else ids.clean(distinct))[codes]


def _columns(grid: Grid, _: Notes) -> Iterator[tuple[Any, Any, Any]]:
    """Pieces of the columns of taxa, genes and papers."""
    if isinstance(grid, Delimited) and gene2pubmed.is_gene2pubmed(grid):
        return gene2pubmed.read_columns(grid)
    table = grid.table()
    genes, papers, taxa = (
        names.first_named(table, role) for role in ("gene", "reference", "taxon")
    )
    if genes is None or papers is None:
        raise InputError(f"{table.origin} needs a gene and a pmid column, not {table.titles()}.")
    return iter(
        [(None if taxa is None else table.text(taxa), table.text(genes), table.text(papers))]
    )
