"""One row for each gene, from several probes or repeated ids."""

from typing import get_args

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import Combination
from setwise.data import ids
from setwise.data.id_map import IdMap
from setwise.data.matrix import Block, as_dense, is_sparse


class Collapse:
    """How rows with the ids `names` become one row for each of `genes`."""

    def __init__(
        self, names: Ids, aliases: Ids | None, id_map: IdMap | None, how: str, notes: Notes
    ) -> None:
        self.how = how
        self._rows, genes = _named_rows(names if aliases is None else aliases, names, id_map, notes)
        self._codes, self.genes = pd.factorize(genes)
        ids.warn_of_dates(self.genes, "the data", notes)
        self._repeats = len(self.genes) < len(genes)
        self.changes_rows = len(self.genes) < len(names)
        if not self._repeats:
            return
        if self.how == "error":
            repeated = self.genes[np.bincount(self._codes) > 1]
            raise InputError(
                f"The data has {counted(len(repeated), 'gene')} more than once: {listed(repeated)}."
                " Say how to combine them, with duplicates= one of"
                f" {listed(get_args(Combination), 9)}."
            )
        notes.method(f"Combined {len(genes):,} rows into {len(self.genes):,} genes by {self.how}.")
        # Taking probes in a fixed order keeps ties and rounding from depending on the file's.
        order = np.argsort(ids.hashes(names[self._rows]), kind="stable")
        self._rows, self._codes = self._rows[order], self._codes[order]

    def __call__(self, values: Floats) -> Floats:
        if not self.changes_rows:
            return values
        values = values[self._rows]
        if not self._repeats:
            return values
        return self._combined(values, self._codes)

    def of_columns(self, block: Block) -> Block:
        """The same for samples in rows. Of a sparse block, only the repeats are made dense."""
        if not is_sparse(block):
            return self(block.T).T
        from scipy import sparse

        is_repeat = np.bincount(self._codes)[self._codes] > 1
        lone, repeats = self._codes[~is_repeat], self._codes[is_repeat]
        combined = self._combined(as_dense(block[:, self._rows[is_repeat]]).T, repeats)
        parts = [block[:, self._rows[~is_repeat]], type(block)(combined.T)]
        joined = sparse.hstack(parts, "csr")
        places = np.r_[lone, np.unique(repeats)].astype(joined.indices.dtype)
        return type(joined)((joined.data, places[joined.indices], joined.indptr), joined.shape)

    def _combined(self, values: Floats, codes: Integers) -> Floats:
        frame = pd.DataFrame(values, copy=False)
        groups = frame.groupby(codes)
        if self.how == "best_probe":
            return values[frame.mean(axis=1).fillna(-np.inf).groupby(codes).idxmax()]
        if self.how == "max_abs":
            highest, lowest = groups.max().to_numpy(), groups.min().to_numpy()
            return np.where(-lowest > highest, lowest, highest)
        return (groups.sum(min_count=1) if self.how == "sum" else groups.agg(self.how)).to_numpy()


def _named_rows(
    names: Ids, own_ids: Ids, id_map: IdMap | None, notes: Notes
) -> tuple[Integers, Ids]:
    """The rows that stand for one gene each, and those genes."""
    blank = names == ""
    if blank.all():
        raise InputError("The data has no row with an id.")
    if blank.any():
        notes.append(f"Left out {counted(blank.sum(), 'row')} with a blank id.")
        notes.record(ids.or_row_numbers(own_ids, blank), "row", "with a blank id")
    rows = np.flatnonzero(~blank)
    if id_map is None:
        return rows, names[rows]
    genes = id_map.translate(names[rows], notes)
    mapped = genes != ""
    if not mapped.any():
        raise InputError("Every id of the data has several genes in the id map.")
    return rows[mapped], genes[mapped]
