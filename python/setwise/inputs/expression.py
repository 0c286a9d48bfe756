"""An expression matrix with one row for each gene."""

from typing import Any

import numpy as np

from setwise.collapsing import Collapse
from setwise.errors import InputError, Notes
from setwise.ids import Ids
from setwise.inputs.id_map import as_id_map
from setwise.io.expression import load_matrix
from setwise.io.matrix import Matrix
from setwise.statistics import Floats

#: Sums of squares of larger values, and their products, could overflow.
_LARGEST = 1e30


def plan_collapse(names: Ids, id_map: Any, duplicates: str | None, notes: Notes) -> Collapse:
    if id_map is None:
        return Collapse(names, None, duplicates or "error", notes)
    return Collapse(names, as_id_map(id_map, notes), duplicates or "max", notes)


def as_expression(
    source: Any,
    notes: Notes,
    id_map: Any = None,
    duplicates: str | None = None,
    layer: str | None = None,
    gene_column: str | None = None,
) -> Matrix:
    return collapsed(load_matrix(source, layer, gene_column, notes), id_map, duplicates, notes)


def collapsed(matrix: Matrix, id_map: Any, duplicates: str | None, notes: Notes) -> Matrix:
    collapse = plan_collapse(matrix.genes, id_map, duplicates, notes)
    require_finite(matrix)
    return Matrix(collapse(matrix.values), collapse.genes, matrix.samples, matrix.annotations)


def require_finite(matrix: Matrix) -> None:
    values = matrix.values
    if np.fmax.reduce(values, None) > _LARGEST or np.fmin.reduce(values, None) < -_LARGEST:
        row, column = np.argwhere(np.abs(values) > _LARGEST)[0]
        raise InputError(
            f"The value of {matrix.genes[row]!r} in {matrix.samples[column]!r} is"
            f" {values[row, column]}. Values must be finite and within ±{_LARGEST:g}; if this is"
            " the log of 0, add a pseudocount first."
        )


def warn_of_counts(values: Floats, notes: Notes) -> None:
    whole = all((rows == np.rint(rows)).all() for rows in (values[:4], values[:2000]))
    if whole and values.min() >= 0 and values.max() >= 50:
        notes.warn(
            "The values look like raw counts, in which depth of sequencing passes for expression."
            " Call setwise.normalize_counts on them first."
        )


def incomplete_rows(values: Floats) -> Any:
    return np.isnan(values.sum(axis=1))
