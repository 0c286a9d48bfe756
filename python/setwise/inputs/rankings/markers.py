"""The markers that scanpy leaves in an AnnData, as a table of results."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.formats import h5ad
from setwise.inputs.expression import stored_cells

_KEY = "rank_genes_groups"
_COLUMNS = ("names", "scores", "logfoldchanges", "pvals", "pvals_adj")


def as_markers(source: Any, notes: Notes, *, allow_cut: bool = True) -> Any:
    """For an AnnData or its file, a row for each cluster and gene. Anything else stays as it is."""
    with ExitStack() as files:
        data = stored_cells.opened(source, files)
        if not h5ad.is_anndata(data):
            return source
        record = _record_in(data.uns, notes)
        uses_raw = data.raw is not None and record.get("params", {}).get("use_raw", True)
        tested = len(h5ad.genes(data, h5ad.RAW if uses_raw else None))
    by_cluster = {name: pd.DataFrame(record[name]) for name in _COLUMNS if name in record}
    if not allow_cut and 2 * len(by_cluster["names"]) < tested:
        raise InputError(
            f"The AnnData keeps only {len(by_cluster['names']):,} markers of each cluster, of"
            f" {tested:,} genes. A ranking needs them all: run rank_genes_groups without n_genes,"
            " or insist with allow_cut=True."
        )
    table = pd.DataFrame({name: part.unstack() for name, part in by_cluster.items()})
    return table.droplevel(1).rename_axis("group").reset_index().dropna(subset="names")


def _record_in(uns: Mapping[str, Any], notes: Notes) -> Mapping[str, Any]:
    keys = [
        k for k, one in uns.items() if isinstance(one, Mapping) and set(_COLUMNS[:2]) <= set(one)
    ]
    if _KEY not in keys and len(keys) != 1:
        found = (
            f"It has {listed(keys)}; pass the table of one"
            if keys
            else "Run that first, or pass the table"
        )
        raise InputError(
            f"The AnnData has no markers from scanpy's {_KEY}. {found} that"
            " scanpy.get.rank_genes_groups_df gives. To compare conditions, use enrich."
        )
    key = _KEY if _KEY in keys else keys[0]
    notes.append(f"Took each cluster's markers from the AnnData's uns[{key!r}].")
    return uns[key]
