"""R's saved objects: a matrix, a data frame, a DGEList or a SummarizedExperiment."""

import warnings
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setwise.base.errors import InputError, OptionError, listed
from setwise.base.paths import PathLike
from setwise.formats.text import read_bytes

_KINDS = "a matrix, data frame, DGEList or SummarizedExperiment"


class Saved(NamedTuple):
    table: pd.DataFrame
    #: If the object tells its samples from the columns that describe its genes, a row for each.
    samples: pd.DataFrame | None = None


def read(path: PathLike, assay: str | None = None) -> Saved:
    value = _loaded(path)
    if isinstance(value, dict) and "counts" in value and "samples" in value:
        sheet = value["samples"].drop(columns=["lib.size", "norm.factors"], errors="ignore")
        return _described(_frame(path, value["counts"]), value.get("genes"), sheet)
    if hasattr(value, "assays") and hasattr(value, "colData"):
        values, sheet = _frame(path, _assay(path, value, assay)), _frame(path, value.colData)
        if (names := _row_names(value)) is not None:
            values.index = pd.Index(names)
        if _are_names(value.colData.rownames):
            values.columns = sheet.index
        ranges = getattr(value, "rowRanges", value)
        return _described(values, _frame(path, ranges.elementMetadata), sheet)
    return Saved(_frame(path, value))


def _loaded(path: PathLike) -> Any:
    try:
        import rdata
    except ImportError:
        raise InputError(f"Reading {path} needs the rds extra: pip install rdata") from None
    content = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content, extension=".rds")
            return rdata.conversion.convert(parsed, default_encoding="utf-8")
    # The parser has no error of its own.
    except Exception as error:
        raise InputError(f"{path} is cut off, or is not {_KINDS} from saveRDS ({error}).") from None


def _are_names(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "UO"


def _row_names(experiment: Any) -> Any:
    ranges = getattr(experiment, "rowRanges", None)
    holders = experiment, getattr(ranges, "partitioning", None), getattr(ranges, "ranges", None)
    return next(filter(_are_names, (getattr(one, "NAMES", None) for one in holders)), None)


def _assay(path: PathLike, experiment: Any, name: str | None) -> Any:
    assays = getattr(getattr(experiment.assays, "data", None), "listData", None)
    if assays is None:
        raise InputError(
            f"{path} is not {_KINDS} of a current Bioconductor. Save its counts alone."
        )
    assays = (
        assays if isinstance(assays, dict) else {str(n): own for n, own in enumerate(assays, 1)}
    )
    counts = (
        known
        for ending in ("length_scaled", "counts")
        for known in assays
        if known.endswith(ending)
    )
    name = name or ("counts" if "counts" in assays else next(counts, None))
    if name is None and len(assays) == 1:
        [name] = assays
    if name not in assays:
        raise OptionError("layer", f"must name an assay of {path}: {listed(assays, 20)}.")
    return assays[name]


def _frame(path: PathLike, value: Any) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):
        return value.reset_index(drop=True) if value.index.dtype.kind in "iu" else value
    if isinstance(value, SimpleNamespace) and hasattr(value, "nrows"):
        columns = value.listData if isinstance(value.listData, dict) else {}
        plain = {str(name): own for name, own in columns.items() if getattr(own, "ndim", 0) == 1}
        index = value.rownames if _are_names(value.rownames) else range(value.nrows[0])
        return pd.DataFrame(plain, index)
    if getattr(value, "ndim", 0) != 2:
        raise InputError(f"{path} should hold {_KINDS}, with dense values.")
    if hasattr(value, "to_pandas"):
        return value.to_pandas().rename_axis(index=None, columns=None)
    return pd.DataFrame(value)


def _described(values: pd.DataFrame, genes: pd.DataFrame | None, sheet: pd.DataFrame) -> Saved:
    if genes is not None and len(genes) == len(values):
        text = genes.select_dtypes(exclude=["number", "bool"]).set_axis(values.index)
        values = pd.concat([text, values], axis=1)
    return Saved(values, sheet.set_axis(values.columns[-len(sheet) :]))
