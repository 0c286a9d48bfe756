"""nf-core's table of contrasts, in which each has its own classes and blocking."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import is_path
from setwise.data import ids
from setwise.formats.grids import Grid, as_pandas
from setwise.inputs.roles.evidence import interpret
from setwise.inputs.samples.contrasts import ANY
from setwise.inputs.samples.design import is_measurement, of_type
from setwise.inputs.samples.sheets import pick_column, typed
from setwise.inputs.study import Study, of_samples

_NEEDED = "variable", "reference", "target"
_OPTIONAL = "id", "blocking", "excludesamplescol", "excludesamplesvalues"


@dataclass(frozen=True)
class Plan:
    """Contrasts that one model serves."""

    variable: str
    blocking: tuple[str, ...]
    #: A column of the sheet, and the values whose samples are left out.
    excluded: tuple[str, tuple[str, ...]]
    #: By name, the target and the reference.
    contrasts: dict[str, tuple[str, str]]

    def applied_to(self, study: Study) -> Study:
        """The first category of the blocking makes the blocks, unless the study has its own."""

        def column(name: str) -> pd.Series:
            return typed(pick_column("The sample sheet", study.sheet, name, "contrast"))

        name, values = self.excluded
        notes, is_out = Notes(study.notes), np.zeros(len(study.labels), bool)
        if name and values:
            levels = ids.clean(column(name))
            if unknown := sorted(set(values) - set(levels)):
                raise InputError(
                    f"The table of contrasts excludes {listed(unknown)}, but the column {name!r}"
                    f" has {listed(ids.distinct(levels), 20)}."
                )
            is_out = ids.among(levels, values)
            notes.method(f"The samples whose {name} is {' or '.join(values)} were left out.")
        labels, blocks = column(self.variable), study.blocks
        covariates = {} if study.covariates is None else dict(study.covariates.items())
        for own in map(column, self.blocking):
            is_category = _is_category(own.dropna())
            if blocks is None and is_category:
                blocks = own
            elif blocks is None or own.name != blocks.name:
                covariates.setdefault(own.name, of_type(own, "category" if is_category else None))
        frame = pd.DataFrame(covariates) if covariates else None
        study = replace(study, labels=labels, blocks=blocks, covariates=frame, notes=notes)
        return of_samples(study, ~is_out)


def _is_category(column: pd.Series) -> bool:
    """What blocks is seldom a measurement: whole numbers that recur are patients or litters."""
    if not is_measurement(column):
        return True
    return bool((column % 1 == 0).all() and column.duplicated(keep=False).mean() > 0.8)


def is_table(contrast: object) -> bool:
    return isinstance(as_pandas(contrast), pd.DataFrame) or (is_path(contrast) and contrast != ANY)


def read_plans(source: object, notes: Notes) -> list[Plan]:
    return interpret(source, "table of contrasts", _plans, notes)


def _plans(grid: Grid, _: Notes) -> list[Plan]:
    table = grid.table()
    if not set(_NEEDED) <= set(table.keys) or len(table) == 0:
        raise InputError(
            f"{table.origin} should have a row for each contrast, under id, variable, reference,"
            f" target and blocking. It has {table.titles()}."
        )
    known = {
        key: table.text(table.keys.index(key)) for key in _NEEDED + _OPTIONAL if key in table.keys
    }
    rows = pd.DataFrame(known).reindex(columns=_NEEDED + _OPTIONAL, fill_value="")
    rows = rows[(rows != "").any(axis=1)]
    for key in _NEEDED:
        for row in rows.index[rows[key] == ""][:1]:
            raise InputError(f"{table.place(row, table.keys.index(key))} is empty.")
    rows["id"] = rows["id"].mask(rows["id"] == "", rows["target"] + " vs " + rows["reference"])
    if len(twice := rows["id"][rows["id"].duplicated()]):
        raise InputError(f"{table.origin} has the contrast {listed(twice)} twice.")

    def model_of(row: dict[str, str]) -> tuple[str, tuple[str, ...], tuple[str, tuple[str, ...]]]:
        excluded = row["excludesamplescol"], _parts(row["excludesamplesvalues"], ";")
        return row["variable"], _parts(row["blocking"], "[;:,]"), excluded

    return [
        Plan(*model, {row["id"]: (row["target"], row["reference"]) for row in own})
        for model, own in groupby(rows.to_dict("records"), model_of)
    ]


def _parts(cell: str, between: str) -> tuple[str, ...]:
    parts = map(ids.clean_one, re.split(between, cell))
    return tuple(part for part in parts if part not in ("", "NA"))
