"""An expression matrix with one row for each gene."""

from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, OptionError
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.matrix import Matrix
from setwise.inputs.arguments import IdMapLike, MatrixLike, MatrixOptions
from setwise.inputs.expression.matrices import load_matrix
from setwise.inputs.options import InputOptions


@public
def read_expression(
    path: Annotated[
        MatrixLike,
        Help(
            "GCT, TSV, CSV, xlsx, Parquet, RDS, h5ad, a GEO file, a table of proteins, or a"
            " folder of samples' files."
        ),
    ],
    *,
    id_map: Annotated[IdMapLike | None, Help("For files of transcripts, each one's gene.")] = None,
    **reading: Unpack[MatrixOptions],
) -> pd.DataFrame:
    """Read a matrix with genes in rows and samples in columns.

    Returns
    -------
    pandas.DataFrame
        Missing values are NaN. Repeated ids are kept, for `collapse` or `duplicates=` to settle.
        `attrs["notes"]` lists anything that was left out.
    """
    notes = Notes()
    matrix = load_matrix(path, InputOptions.of(notes, id_map=id_map, **reading), notes)
    if id_map is not None and not matrix.is_mapped:
        raise OptionError("id_map", "is for files of transcripts here. For probes, use collapse.")
    ids.warn_of_dates(matrix.genes, "the data", notes)
    return notes.attach(matrix.frame())


def as_rows(source: object, options: InputOptions, notes: Notes) -> Matrix:
    """The matrix with its rows as they came, repeated ids included."""
    matrix = load_matrix(source, options, notes)
    matrix.require_finite()
    return matrix


def as_expression(source: object, options: InputOptions, notes: Notes) -> Matrix:
    """The matrix with one row for each gene."""
    return collapsed(as_rows(source, options, notes), options, notes)


def collapsed(matrix: Matrix, options: InputOptions, notes: Notes) -> Matrix:
    if (
        options.scale in (None, "log")
        and (wild := counts.wild_among_logs(matrix.values)) is not None
    ):
        row, column = np.argwhere(wild)[0]
        raise InputError(
            f"The values are logs, but {matrix.genes[row]!r} has {matrix.values[row, column]:g} in"
            f" {matrix.samples[column]!r}. Correct it, or empty the cell if the value is missing."
            " If the values are no logs, pass scale='linear'."
        )
    scale = options.scale or counts.scale_of(matrix.values, matrix.scale)
    are_intensities = counts.are_intensities(matrix.values, logged=scale == "log")
    if are_intensities and options.scale != "log" and scale != "counts" and not matrix.values.all():
        notes.method("The values are intensities, so 0 was taken as missing.")
        matrix = matrix.with_zeros_missing()
    options = options.without_id_map() if matrix.is_mapped else options
    collapse = options.collapse(
        matrix.genes, matrix.aliases, combination_for(scale), notes, matrix.values
    )
    values = collapse(matrix.values)
    return replace(matrix, values=values, genes=collapse.genes, aliases=None, scale=scale)


def combination_for(scale: str) -> str:
    """How the rows of one gene are combined, unless the user says."""
    return "sum" if scale == "counts" else "max"
