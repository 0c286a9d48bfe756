"""A matrix read a block of samples at a time, so that a sparse or stored one is never dense."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

import numpy as np

from setwise import ids
from setwise.errors import InputError, Notes
from setwise.inputs.expression import as_expression, plan_collapse, require_finite
from setwise.io import h5ad
from setwise.io.matrix import Matrix
from setwise.io.text import is_path, suffix
from setwise.provenance import digest

_VALUES_PER_BLOCK = 40_000_000
_DENSE_VALUES_PER_BLOCK = 8_000_000


def is_sparse(block: Any) -> bool:
    return not isinstance(block, np.ndarray)


class Cells:
    """`blocks` yields samples in rows: arrays of doubles, or SciPy's compressed rows."""

    def __init__(
        self,
        source: Any,
        notes: Notes,
        files: ExitStack,
        id_map: Any,
        duplicates: str | None,
        layer: str | None,
        gene_column: str | None,
    ) -> None:
        if is_path(source) and suffix(source) == ".h5ad":
            source = h5ad.open_backed(source)
            files.callback(source.file.close)
        self._stored: Any
        self._collapse = None
        if not h5ad.is_anndata(source):
            matrix = as_expression(source, notes, id_map, duplicates, layer, gene_column)
            self.genes, self.samples, self._stored = matrix.genes, matrix.samples, matrix.values.T
            self._names = self.genes
            return
        self._names = h5ad.gene_ids(source, gene_column)
        collapse = plan_collapse(self._names, id_map, duplicates, notes)
        if collapse.changes_rows:
            self._collapse = collapse
            if collapse.how == "best_probe":
                raise InputError(
                    "duplicates='best_probe' needs all cells at once. Use 'sum' or 'max'."
                )
        self.genes, self.samples = collapse.genes, ids.clean(source.obs_names)
        self._stored = h5ad.cells_by_genes(source, layer)
        if len(self.samples) == 0:
            raise InputError("The AnnData has no cells.")

    def _pieces(self) -> Iterator[Any]:
        """The stored matrix in pieces that follow its chunks, if Dask has cut it into any."""
        count, stored = len(self.samples), self._stored
        if hasattr(stored, "compute"):
            edges = np.cumsum([0, *stored.chunks[0]]).tolist()
        else:
            dense = not hasattr(stored, "format")
            budget = _DENSE_VALUES_PER_BLOCK if dense else _VALUES_PER_BLOCK
            edges = [*range(0, count, max(budget // len(self._names), 1)), count]
        for start, stop in pairwise(edges):
            yield h5ad.load(stored, slice(start, stop))

    def blocks(self) -> Iterator[Any]:
        """All samples in order. `digest` is set once they have all been read."""
        digests = [self.genes]
        for block in self._checked_blocks():
            stored = (block.indptr, block.indices, block.data) if is_sparse(block) else (block,)
            digests.append(ids.array([digest(*stored)]))
            yield block
        self.digest = digest(*digests)

    def _checked_blocks(self) -> Iterator[Any]:
        done = 0
        for piece in self._pieces():
            if is_sparse(piece):
                piece = piece.tocsr().astype(np.float64)
                piece.sum_duplicates()
                sound = not (np.abs(piece.data) > 1e30).any()
                if sound and self._collapse is None:
                    done += piece.shape[0]
                    yield piece
                    continue
            step = max(_DENSE_VALUES_PER_BLOCK // len(self._names), 1)
            for start in range(0, piece.shape[0], step):
                part = piece[start : start + step]
                values = np.asarray(part.toarray() if is_sparse(part) else part, np.float64).T
                require_finite(Matrix(values, self._names, self.samples[done:]))
                done += values.shape[1]
                yield (self._collapse(values) if self._collapse else values).T
