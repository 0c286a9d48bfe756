"""AnnData, in memory or in an h5ad file."""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.paths import PathLike, as_path, suffix
from setwise.formats.text import reading

RAW = "raw"
_10X_NAMES = re.compile(r"(.*)(?:barcodes|features|genes)\.tsv(?:\.gz)?")


def is_anndata(value: Any) -> bool:
    anndata = sys.modules.get("anndata")
    return anndata is not None and isinstance(value, anndata.AnnData)


def import_anndata() -> Any:
    try:
        import anndata
    except ImportError:
        raise InputError("This needs the anndata package: pip install anndata") from None
    return anndata


def refuse_10x(path: PathLike) -> None:
    """Raise if the path is one of 10x Genomics' files, or a folder of them."""
    place = as_path(path)
    if suffix(place) == ".h5" or any(place.glob("*_bc_matri*.h5")):
        found, reader = "an HDF5 file that is not named .h5ad", "read_10x_h5(file)"
    elif _is_matrix_market(place):
        found, reader = "a Matrix Market matrix, or a part of one", "read_10x_mtx(folder)"
    else:
        return
    raise InputError(
        f"{path} {'holds' if place.is_dir() else 'is'} {found}, which setwise does not read. If"
        f" it is from 10x Genomics, pass the AnnData that scanpy.{reader} returns, or save that"
        " with write_h5ad and pass the .h5ad file."
    )


def _is_matrix_market(place: Path) -> bool:
    if names := _10X_NAMES.fullmatch(place.name):
        # Alone, genes.tsv could be anybody's table.
        matrices = (
            place.with_name(f"{names[1]}matrix.mtx{compressed}") for compressed in ("", ".gz")
        )
        return any(matrix.exists() for matrix in matrices)
    return suffix(place) == ".mtx" or any(place.glob("*.mtx*"))


def open_backed(path: PathLike) -> Any:
    """The file's AnnData, with its main matrix left on disk."""
    anndata = import_anndata()
    with reading(path):
        try:
            return anndata.read_h5ad(as_path(path), backed="r")
        except (KeyError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"{path} is not a sound h5ad file ({error}).") from None


def layers_of(data: Any) -> list[str]:
    # Newer releases of anndata list X as the layer None.
    named = (name for name in data.layers if name is not None)
    return list(dict.fromkeys([*named, *[RAW] * (data.raw is not None)]))


def genes(data: Any, layer: str | None) -> pd.DataFrame:
    """`.raw` has genes of its own."""
    return pd.DataFrame((data.raw if _is_raw(data, layer) else data).var)


def _is_raw(data: Any, layer: str | None) -> bool:
    return layer == RAW and layer not in data.layers and data.raw is not None


def cells_by_genes(data: Any, layer: str | None) -> Any:
    """The matrix as it is stored: dense or sparse, in memory, on disk or in Dask."""
    if layer is not None and layer not in layers_of(data):
        known = listed(layers_of(data), 20)
        raise InputError(f"The AnnData has no layer {layer!r}. It has {known}.")
    if layer is not None:
        return data.raw.X if _is_raw(data, layer) else data.layers[layer]
    try:
        matrix = data.X
    except KeyError:
        # A backed AnnData raises this where one in memory gives None.
        matrix = None
    if matrix is None:
        remedy = (
            f"Pick one of {listed(layers, 20)} with layer=."
            if (layers := layers_of(data))
            else "Nor has it any layer. Put the expression values in X."
        )
        raise InputError(f"The AnnData has no X. {remedy}")
    return matrix


def load(matrix: Any, cells: slice) -> Any:
    """Some cells of a stored matrix, as a NumPy array or a SciPy sparse one."""
    if getattr(matrix, "format", "") == "csr" and hasattr(matrix, "indptr"):
        return _rows_in_place(matrix, cells)
    try:
        block = matrix[cells]
    except AttributeError as error:
        # The extra's floor does not bind an anndata that was installed apart from it.
        if error.name != "_validate_indices":
            raise
        raise InputError(
            "This anndata cannot read sparse files with this SciPy: pip install --upgrade anndata"
        ) from None
    return block.compute() if hasattr(block, "compute") else block


def _rows_in_place(matrix: Any, cells: slice) -> Any:
    """A view of compressed rows. SciPy's own slices and constructor copy them."""
    start, stop, _ = cells.indices(matrix.shape[0])
    first, last = matrix.indptr[[start, stop]]
    rows = type(matrix)((stop - start, matrix.shape[1]), dtype=matrix.dtype)
    rows.data, rows.indices = matrix.data[first:last], matrix.indices[first:last]
    rows.indptr = matrix.indptr[start : stop + 1] - first
    return rows


def embeddings(data: Any) -> dict[str, Any]:
    """The arrays and tables of `obsm`."""
    return {
        name: values
        for name, values in data.obsm.items()
        if isinstance(values, np.ndarray | pd.DataFrame)
    }


def annotations(data: Any) -> pd.DataFrame:
    return pd.DataFrame(data.obs)
