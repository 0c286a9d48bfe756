"""An AnnData's matrix as it is stored: which layer to take, and its cells a block at a time."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from setwise.base.arrays import Floats
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import is_path, suffix
from setwise.data import counts
from setwise.data.matrix import Block, as_dense, is_sparse
from setwise.formats import h5ad
from setwise.inputs.options import InputOptions

_CELLS_JUDGED = 100
_SPARSE_VALUES_PER_BLOCK = 40_000_000
_DENSE_VALUES_PER_BLOCK = 8_000_000
#: The scores of a larger block would each time need fresh memory, which is slow.
_MOST_CELLS_PER_BLOCK = 2048
#: Scaling puts most of a sparse gene's values below 0.
_SHARE_NEGATIVE_IF_SCALED = 0.25


def opened(source: Any, files: ExitStack) -> Any:
    """The AnnData of an h5ad file, which stays on disk; or else `source` as it is."""
    if is_path(source) and suffix(source) == ".h5ad":
        source = h5ad.open_backed(source)
        files.callback(source.file.close)
    if h5ad.is_anndata(source) and source.n_obs == 0:
        raise InputError("The AnnData has no cells.")
    return source


def some_cells(data: Any, layer: str | None) -> Floats:
    """Enough to judge the values by, with genes in rows."""
    return as_dense(h5ad.load(h5ad.cells_by_genes(data, layer), slice(_CELLS_JUDGED))).T


def with_unscaled_layer(data: Any, options: InputOptions, notes: Notes) -> InputOptions:
    """Genes that were each scaled no longer compare within a cell."""
    if options.layer is not None or np.mean(some_cells(data, None) < 0) < _SHARE_NEGATIVE_IF_SCALED:
        return options
    if data.raw is None:
        notes.warn(
            "X seems to be scaled gene by gene, and there is no .raw. This method compares the"
            " genes of one cell, so pick a layer of counts or their logs with layer=."
        )
        return options
    notes.method("As X is scaled, the values were taken from the AnnData's .raw.")
    return replace(options, layer=h5ad.RAW)


def with_layer_of_counts(data: Any, options: InputOptions, notes: Notes) -> InputOptions:
    def has_counts(layer: str | None) -> bool:
        return counts.are_whole(some_cells(data, layer))

    is_cut = options.layer is None and data.raw is not None and data.raw.n_vars > data.n_vars
    if is_cut and has_counts(h5ad.RAW):
        notes.method("The counts were taken from the AnnData's .raw, which has the most genes.")
        return replace(options, layer=h5ad.RAW)
    if is_cut or (options.layer != h5ad.RAW and np.all(data.var.get("highly_variable", False))):
        notes.warn(
            "The AnnData was cut to some of its genes, so sets are compared with those alone."
            " Pass the counts of every gene."
        )
    if options.scale == "counts" or has_counts(options.layer):
        return options
    layers = [] if options.layer else list(filter(has_counts, h5ad.layers_of(data)))
    layers = [layer for layer in layers if "count" in layer.lower()] or layers
    if len(layers) != 1:
        remedy = f"Pick one of {listed(layers)}" if layers else "Pass the raw counts, or pick them"
        raise InputError(
            f"Only counts can be added up, and {options.layer or 'X'} has none. {remedy} with"
            " layer=. If these are estimates of counts, pass scale='counts'."
        )
    notes.method(f"The counts were taken from the AnnData's layer {layers[0]!r}.")
    return replace(options, layer=layers[0])


def blocks_of(stored: Any) -> Iterator[Block]:
    """Cells in rows, in blocks that follow the matrix's chunks if Dask has cut it into any."""
    cells, genes = stored.shape
    if hasattr(stored, "compute"):
        edges = np.cumsum([0, *stored.chunks[0]]).tolist()
    else:
        budget = _SPARSE_VALUES_PER_BLOCK if hasattr(stored, "format") else _DENSE_VALUES_PER_BLOCK
        edges = [*range(0, cells, min(max(budget // genes, 1), _MOST_CELLS_PER_BLOCK)), cells]
    for start, stop in pairwise(edges):
        block = h5ad.load(stored, slice(start, stop))
        yield _canonical(block) if is_sparse(block) else as_dense(block)


def _canonical(block: Any) -> Any:
    """Compressed rows of floats with each gene once. The user's own arrays are never changed."""
    block = block.tocsr()
    if block.dtype not in (np.float32, np.float64):
        block = block.astype(np.float64)
    if not block.has_canonical_format:
        block = block.copy()
        block.sum_duplicates()
    return block
