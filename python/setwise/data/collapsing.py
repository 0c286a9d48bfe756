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
        rows, genes = _named_rows(names if aliases is None else aliases, names, id_map, notes)
        codes, self.genes = ids.numbered(genes)
        ids.warn_of_dates(self.genes, "the data", notes)
        #: Each row's place in `genes`, or -1.
        self.places = np.full(len(names), -1)
        self.places[rows] = codes
        is_repeat = np.bincount(codes)[codes] > 1
        self._lone_rows, self._lone_genes = rows[~is_repeat], codes[~is_repeat]
        # Taking probes in a fixed order keeps ties and rounding from depending on the file's.
        order = np.argsort(ids.hashes(names[rows[is_repeat]]), kind="stable")
        self.repeat_rows, self._repeat_genes = rows[is_repeat][order], codes[is_repeat][order]
        self.changes_rows = len(self.genes) < len(names)
        if not is_repeat.any():
            return
        if self.how == "error":
            refuse_repeats(genes)
        notes.method(
            f"Combined {len(genes):,} rows into {counted(len(self.genes), 'gene')} by {self.how}."
        )

    def __call__(self, values: Floats) -> Floats:
        if not self.changes_rows:
            return values
        row_of_gene = np.zeros(len(self.genes), np.int64)
        row_of_gene[self._lone_genes] = self._lone_rows
        collapsed = values[row_of_gene]
        if len(self.repeat_rows):
            collapsed[np.unique(self._repeat_genes)] = self._combined(values[self.repeat_rows])
        return collapsed

    def of_columns(self, block: Block) -> Block:
        """The same for samples in rows. Of a sparse block, only the repeats are made dense."""
        if not is_sparse(block):
            return self(block.T).T
        from scipy import sparse

        combined = self._combined(as_dense(block[:, self.repeat_rows]).T)
        parts = [block[:, self._lone_rows], type(block)(combined.T)]
        joined = sparse.hstack(parts, "csr")
        places = np.r_[self._lone_genes, np.unique(self._repeat_genes)].astype(joined.indices.dtype)
        return type(joined)((joined.data, places[joined.indices], joined.indptr), joined.shape)

    def _combined(self, values: Floats) -> Floats:
        """From the rows that are repeats, one for each of their genes, in the genes' order."""
        frame, codes = pd.DataFrame(values, copy=False), self._repeat_genes
        groups = frame.groupby(codes)
        if self.how == "best_probe":
            return values[frame.mean(axis=1).fillna(-np.inf).groupby(codes).idxmax()]
        if self.how == "max_abs":
            highest, lowest = groups.max().to_numpy(), groups.min().to_numpy()
            return np.where(-lowest > highest, lowest, highest)
        return (groups.sum(min_count=1) if self.how == "sum" else groups.agg(self.how)).to_numpy()


def refuse_repeats(genes: Ids) -> None:
    codes, distinct = ids.numbered(genes)
    if len(repeated := distinct[np.bincount(codes) > 1]):
        raise InputError(
            f"The data has {counted(len(repeated), 'gene')} more than once: {listed(repeated)}."
            f" Say how to combine them, with duplicates= one of {listed(get_args(Combination), 9)}."
        )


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
