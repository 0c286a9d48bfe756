"""What the annotations of single cells probably mean, and the refusal of cells as samples."""

import re

import pandas as pd

from setwise.base.arrays import Floats
from setwise.base.errors import InputError
from setwise.data import counts
from setwise.formats.table import plain

#: The likeliest names first.
_DONORS = (
    "donor|patient|individual|subject|mouse|animal|^ind$",
    "sample|replicate|origident",
    "batch",
)
_CELL_TYPES = (
    "celltype|annotation|^cell$",
    "leiden|louvain|cluster|ident$",
    "label|group|condition",
    "",
)
_MOST_GROUPS = 500


def _likely_column(annotations: pd.DataFrame | None, patterns: tuple[str, ...]) -> str | None:
    """One whose values many cells share."""
    columns = {} if annotations is None else dict(annotations.items())
    for pattern in patterns:
        for name, column in columns.items():
            is_candidate = re.search(pattern, plain(str(name))) and column.dtype.kind != "f"
            if is_candidate and 1 < column.nunique() <= min(_MOST_GROUPS, len(column) / 5):
                return str(name)
    return None


def likely_cell_types(annotations: pd.DataFrame | None) -> str | None:
    return _likely_column(annotations, _CELL_TYPES)


def refuse_cells(values: Floats, annotations: pd.DataFrame | None) -> None:
    if not counts.are_cells(values):
        return
    column = _likely_column(annotations, _DONORS)
    raise InputError(
        "These seem to be single cells: hundreds of columns, mostly zeros. The cells of one donor"
        " are not replicates, so testing them as samples finds differences that are not there."
        f" Use enrich with replicates={column or 'the column of donors'!r}, or add the cells up"
        " with pseudobulk. If each column really is an independent sample, pass allow_cells=True."
    )
