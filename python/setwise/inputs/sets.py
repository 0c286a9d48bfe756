"""Gene sets and gene lists, matched to the genes of the data."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise import ids, options
from setwise.errors import InputError, Notes, counted, listed
from setwise.gene_sets import GeneSets
from setwise.io.sets import from_long_table, read_gene_list, read_gene_sets
from setwise.io.table import from_frame
from setwise.io.text import is_path


def as_gene_sets(source: Any) -> GeneSets:
    if isinstance(source, GeneSets):
        sets = source
    elif isinstance(source, pd.DataFrame):
        sets = from_long_table(from_frame("The table of sets", source.reset_index(drop=True)))
    elif isinstance(source, Mapping | pd.Series):
        sets = GeneSets(dict(source.items()))
    elif is_path(source) or (isinstance(source, list | tuple) and all(map(is_path, source))):
        sets = read_gene_sets(source)
    else:
        raise InputError(
            f"Gene sets must be a path, a dict or a long DataFrame, not {type(source).__name__}."
        )
    if not sets._held_genes.any():
        raise InputError("There are no gene sets, or none has a gene.")
    return sets


def as_gene_list(source: Any, what: str, gene_column: str | None = None) -> ids.Ids:
    """Distinct ids. A DataFrame or a Series of scores gives its index; a mask, the true part."""
    if is_path(source):
        source = read_gene_list(source, gene_column)
    elif isinstance(source, pd.Series) and source.dtype.kind == "b":
        source = source.index[source]
    elif isinstance(source, pd.DataFrame) and gene_column is not None:
        table = from_frame(f"The {what}", source)
        source = table.columns[table.require(gene_column, "gene_column")]
    elif isinstance(source, pd.DataFrame) or (
        isinstance(source, pd.Series) and source.dtype.kind == "f" and (source % 1 > 0).any()
    ):
        source = source.index
    elif isinstance(source, set | frozenset):
        source = sorted(source, key=str)
    elif not isinstance(source, Iterable):
        raise InputError(f"The {what} must be a path or a list of genes, not {source!r}.")
    genes = pd.unique(ids.clean(source))
    if not (genes != "").any():
        raise InputError(f"The {what} is empty.")
    return genes[genes != ""]


def match_sets(
    sets: GeneSets,
    genes: ids.Ids,
    sizes: tuple[int, int],
    notes: Notes,
    *,
    samples: ids.Ids | None = None,
    data: str = "the data",
) -> GeneSets:
    """The sets of a fit size, in order of name, with their members as indices into `genes`."""
    least = options.whole("min_size", sizes[0], 1)
    most = options.whole("max_size", sizes[1], least)
    held = np.flatnonzero(sets._held_genes)
    wanted = sets._genes[held]
    found = ids.match(genes, wanted, notes)
    if samples is not None and (ids.lookup(samples, wanted) >= 0).sum() > max(
        (found >= 0).sum(), 1
    ):
        raise InputError(
            f"The data seems to have samples in rows: its columns ({listed(samples, 3)}) are genes."
            " Transpose it, so that genes are in rows."
        )
    ids.require_overlap(found, {data: genes, "the gene sets": wanted})
    targets = np.full(len(sets._genes), -1)
    targets[held] = found
    matched = sets._sets.renumber(targets)
    size = matched.sizes()
    kept = (size >= least) & (size <= most) & (size < len(genes))
    notes.append(
        f"{(found >= 0).sum():,} of the sets' {len(wanted):,} genes are among the {len(genes):,} of"
        f" {data}. {kept.sum():,} of {counted(len(sets), 'set')} kept."
    )
    for dropped, reason in [
        (size == 0, f"with no gene in {data}"),
        ((size > 0) & (size < least), f"with fewer than min_size={least} genes in {data}"),
        (size > most, f"with more than max_size={most} genes in {data}"),
        ((size == len(genes)) & (size >= least) & (size <= most), f"with every gene of {data}"),
    ]:
        notes.dropped(sets._names[dropped], "set", reason)
    if not kept.any():
        raise InputError(
            f"No set has from min_size={least} to max_size={most} genes in {data}, and fewer than"
            f" all {len(genes):,}. Their sizes there run from {size.min()} to {size.max()}."
        )
    chosen = sets._name_order[kept[sets._name_order]]
    return sets._with(sets._names[chosen], genes, matched.select(chosen))


def match_list(wanted: ids.Ids, genes: ids.Ids, what: str, where: str, notes: Notes) -> Any:
    """The distinct places in `genes` of a list's members, with a note on those that have none."""
    found = ids.match(genes, wanted, notes)
    ids.require_overlap(found, {what: wanted, where: genes})
    notes.dropped(wanted[found < 0], "gene", f"of {what}, as not in {where}")
    return pd.unique(found[found >= 0])
