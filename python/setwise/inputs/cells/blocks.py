"""A matrix read a block of samples at a time, so that a sparse or stored one is never dense."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from setwise.base.arrays import Mask
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.digest import digest
from setwise.data.matrix import Block, Matrix, as_dense, is_sparse, is_within_bounds
from setwise.formats import h5ad
from setwise.inputs.arguments import AnnData
from setwise.inputs.expression import stored_cells
from setwise.inputs.expression.matrices import genes_of_anndata
from setwise.inputs.expression.reading import as_expression, combination_for
from setwise.inputs.expression.scales import comparable
from setwise.inputs.options import InputOptions

#: What a method does with a sample's values.
Use = Literal["ranks", "fits", "compares"]


def new_anndata(values: Any, **parts: Any) -> AnnData:
    return h5ad.import_anndata().AnnData(values, **parts)


def _per_cell(block: Block) -> Block:
    if not is_sparse(block):
        return counts.per_cell(block, np.nansum(block, axis=1, keepdims=True))
    totals = np.repeat(np.asarray(block.sum(axis=1, dtype=float)).ravel(), np.diff(block.indptr))
    logged = counts.per_cell(block.data, totals)
    return type(block)((logged, block.indices, block.indptr), block.shape)


def _for_ranks(matrix: Matrix, notes: Notes) -> Matrix:
    """A sample that detects more proteins adds them at the bottom, which would lift the rest."""
    are_intensities = counts.are_intensities(
        np.nan_to_num(matrix.values[:2000]), logged=matrix.scale == "log"
    )
    if not (are_intensities and np.isnan(matrix.values).any()):
        return matrix
    notes.method("Missing intensities were taken as too low to detect, and so tied for last place.")
    return replace(matrix, values=np.nan_to_num(matrix.values))


class Cells:
    """`blocks` yields samples in rows: arrays of doubles, or SciPy's compressed rows."""

    def __init__(
        self, source: Any, options: InputOptions, notes: Notes, files: ExitStack, use: Use
    ) -> None:
        """Counts are normalised, unless they are only ranked within a sample."""
        source = stored_cells.opened(source, files)
        self._stored: Any
        self._collapse, self._normalises = None, False
        #: What the source says of each sample, and where it lies in any embeddings.
        self.annotations: pd.DataFrame | None = None
        self.embeddings: dict[str, Any] = {}
        is_streamed = h5ad.is_anndata(source)
        if is_streamed:
            if use != "compares":
                options = stored_cells.with_unscaled_layer(source, options, notes)
            self.annotations, self.embeddings = h5ad.annotations(source), h5ad.embeddings(source)
            self._stored = h5ad.cells_by_genes(source, options.layer)
            first = stored_cells.some_cells(source, options.layer)
            scale = options.scale or counts.scale_of(first)
            if use != "ranks" and scale in ("counts", "unclear"):
                is_streamed = self._normalises = scale == "counts" and counts.are_cells(first)
        if not is_streamed:
            matrix = as_expression(source, options, notes)
            matrix = _for_ranks(matrix, notes) if use == "ranks" else comparable(matrix, notes)
            self.genes, self.samples, self._stored = matrix.genes, matrix.samples, matrix.values.T
            self._names = self.genes
            return
        self._names, aliases = genes_of_anndata(source, options, notes)
        collapse = options.collapse(self._names, aliases, combination_for(scale), notes)
        if collapse.changes_rows:
            self._collapse = collapse
            if collapse.how == "best_probe":
                raise InputError(
                    "duplicates='best_probe' needs all cells at once. Use 'sum' or 'max'."
                )
        self.genes, self.samples = collapse.genes, ids.clean(source.obs_names)
        if self._normalises:
            notes.method(counts.PER_CELL)

    def blocks(self) -> Iterator[Block]:
        """All samples in order. `digest` is set once they have all been read."""
        digests, done = [self.genes], 0
        for block in stored_cells.blocks_of(self._stored):
            self._require_finite(block, done)
            done += block.shape[0]
            block = self._by_gene(block)
            stored = (block.indptr, block.indices, block.data) if is_sparse(block) else (block,)
            digests.append(ids.array([digest(*stored)]))
            yield _per_cell(block) if self._normalises else block
        self.digest = digest(*digests)

    def detected(self) -> Mask:
        """For each gene, whether any sample has it at other than 0."""
        seen = np.zeros(len(self.genes), bool)
        for block in map(self._by_gene, stored_cells.blocks_of(self._stored)):
            if not is_sparse(block):
                seen |= (block != 0).any(axis=0)
            else:
                seen[block.indices if block.data.all() else block.indices[block.data != 0]] = True
            if seen.all():
                break
        return seen

    def _by_gene(self, block: Block) -> Block:
        return block if self._collapse is None else self._collapse.of_columns(block)

    def _require_finite(self, block: Block, start: int) -> None:
        if not is_within_bounds(block.data if is_sparse(block) else block):
            for row in range(block.shape[0]):
                values = as_dense(block[row : row + 1]).T
                Matrix(values, self._names, self.samples[start + row :]).require_finite()
