"""What the annotations of single cells probably mean, and the refusal of cells as samples."""

import re

import pandas as pd

from setwise.base.arrays import Floats, Integers
from setwise.base.errors import InputError
from setwise.data import counts
from setwise.data.design import Design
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
_SAMPLE = re.compile("(bio)?sample(id|name)?|library(id|name)")
_MOST_GROUPS = 500
#: The column in which the sheet of a pseudobulk counts each sample's cells.
CELLS_ADDED = "cells"


def cells_in(sheet: pd.DataFrame) -> Integers | None:
    """How many cells each row stands for, if they were added up already."""
    is_summed = CELLS_ADDED in sheet and sheet[CELLS_ADDED].dtype.kind in "iu"
    return sheet[CELLS_ADDED].to_numpy() if is_summed else None


def refuse_mixed_types(sheet: pd.DataFrame, design: Design) -> None:
    """The sums of one donor's cell types are no more replicates than its cells are."""
    if cells_in(sheet) is None:
        return
    used = sheet.iloc[design.phenotype.columns]
    for name in used.columns.drop([design.block_name, *design.covariate_names], errors="ignore"):
        is_of_types = re.search("|".join(_CELL_TYPES[:2]), plain(str(name)))
        if is_of_types and used[name].groupby(design.phenotype.labels).nunique().max() > 1:
            raise InputError(
                f"These sums of cells are of several values of {name!r}, which are no replicates"
                f" of each other. Use enrich with by={name!r} and the donors as replicates=, or"
                " keep the samples of one. To pool them all the same, pass allow_cells=True."
            )


def refuse_lanes(sheet: pd.DataFrame, design: Design) -> None:
    """Several runs of one sample are no replicates either."""
    if sheet.empty or not design.phenotype.class_sizes:
        return
    used, labels = sheet.iloc[design.phenotype.columns], design.phenotype.labels
    for name in used.columns.drop([design.block_name, *design.covariate_names], errors="ignore"):
        if _SAMPLE.fullmatch(plain(str(name))):
            classes = pd.Series(labels).groupby(used[name].to_numpy()).agg(["nunique", "size"])
            is_nested = len(classes) > len(set(labels)) and classes["nunique"].max() == 1
            if is_nested and classes["size"].max() > 1:
                raise InputError(
                    f"Several columns have one value of {name!r}, as the lanes or runs of a sample"
                    " do, and those are no replicates. Add up their counts with"
                    f" replicates={name!r} in enrich, or average them with blocks={name!r}. If each"
                    " is an independent sample, pass allow_cells=True."
                )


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
        "These seem to be single cells: mostly zeros, with few genes in every column. The "
        "cells of one donor are not replicates, so testing them as samples finds differences that"
        " are not there."
        f" Use enrich with replicates={column or 'the column of donors'!r}, or add the cells up"
        " with pseudobulk. If each column really is an independent sample, pass allow_cells=True."
    )
