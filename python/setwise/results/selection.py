"""Picking rows of a table by set."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from setwise.base.arrays import Mask
from setwise.base.declarations import Help
from setwise.base.errors import InputError, OptionError, listed
from setwise.data import ids
from setwise.data.sets import SetDetails
from setwise.results import naming
from setwise.results.result import RowName

Names = Annotated[
    Iterable[RowName] | RowName | None,
    Help(
        "Sets by their ids or readable names, (group, set) pairs, or a mask of the table.",
        command="Sets, by their ids or readable names.",
        repeats=True,
    ),
]
Groups = Annotated[
    str | Sequence[str] | None,
    Help("The contrasts, lists or cell types to keep.", metavar="NAME", repeats=True),
]
Pattern = Annotated[
    str | None, Help("A regular expression that a set's id or readable name must contain.")
]
Direction = Annotated[Literal["up", "down"] | None, Help("Keep the rows that point this way.")]


def by_id(rows: Iterable[RowName], details: SetDetails, sets: Iterable[str]) -> tuple[RowName, ...]:
    """Rows that were given by their readable names."""
    sets = list(sets)
    id_of = dict(zip(naming.labels_of(sets, details), sets, strict=True)) | {
        name: name for name in sets
    }
    return tuple(
        (ids.clean_one(row[0]), id_of.get(row[1], row[1]))
        if isinstance(row, tuple)
        else id_of.get(row, row)
        for row in rows
    )


def rows_meeting(
    table: pd.DataFrame,
    details: SetDetails,
    groups: tuple[str, ...],
    names: Any,
    group: str | Sequence[str] | None,
    pattern: str | None,
) -> Mask:
    is_kept = np.ones(len(table), bool)
    if names is not None:
        is_kept &= _named(table, details, groups, names)
    if group is not None:
        wanted = ids.clean(group if pd.api.types.is_list_like(group) else [group])
        if unknown := [name for name in wanted if name not in groups]:
            raise InputError(
                f"The result has no group {listed(unknown)}. It has {listed(groups, 20)}."
            )
        is_kept &= table.index.isin(wanted, level=0)
    if pattern is not None:
        try:
            expression = re.compile(pattern, re.IGNORECASE)
        except re.error as error:
            raise OptionError("pattern", f"is not a regular expression: {error}.") from None
        sets = table.index.unique(-1)
        found = [
            name
            for name in sets
            if any(map(expression.search, [name, naming.label_of(name, details)]))
        ]
        is_kept &= table.index.isin(found, level=-1)
    return is_kept


def _named(table: pd.DataFrame, details: SetDetails, groups: tuple[str, ...], names: Any) -> Mask:
    index, sets = table.index, table.index.unique(-1)
    if getattr(names, "dtype", None) == np.dtype(bool):
        if len(names) != len(table) or not index.equals(getattr(names, "index", index)):
            raise InputError("A mask must have an entry for each row of the table, in its order.")
        return np.asarray(names)
    is_pair = isinstance(names, tuple) and len(names) == 2 and names[0] in groups
    rows = by_id([names] if isinstance(names, str) or is_pair else names, details, sets)
    known = {*sets, *(index if any(isinstance(row, tuple) for row in rows) else ())}
    if unknown := [row for row in rows if row not in known]:
        hint = " To keep a group, pass group=." * (unknown[0] in groups)
        raise InputError(
            f"{listed(unknown)} is not a row of the table, which has {listed(index, 3)}.{hint}"
        )
    pairs = [row for row in rows if isinstance(row, tuple)]
    is_named = index.isin([row for row in rows if not isinstance(row, tuple)], level=-1)
    return np.asarray(is_named | index.isin(pairs) if pairs else is_named)
