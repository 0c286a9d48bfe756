"""Columns that call each gene changed or not, and so name no clusters or contrasts."""

import re

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers
from setwise.formats.numbers import MISSING_TEXT
from setwise.formats.table import Table
from setwise.inputs.roles.statistics import Figures

_UP = r"up\W*(regulated)?|increased?|induced|higher|true|t|yes|y|1|de|deg|sig(nificant)?"
_DOWN = r"(down|dn)\W*(regulated)?|decreased?|reduced|repressed|lower|-1(\.0+)?"
_NEITHER = r"false|f|no|n|-?0(\.0+)?|n\.?s\.?|none|(no[nt]?|un)[\W_]*(sig|de|change).*|stable|same"
_CALLS = {re.compile(words, re.I): call for words, call in [(_UP, 1), (_DOWN, -1), (_NEITHER, 0)]}
#: Rounding may put this share of rows on the wrong side of a cut-off.
_STRAYS = 0.02


def call_of(word: str) -> int | None:
    """1 for a hit or one that goes up, -1 for one that goes down, and 0 for none."""
    return next((call for words, call in _CALLS.items() if words.fullmatch(word)), None)


def calls_in(table: Table, column: int) -> Floats | None:
    """Each row's call, if the column holds nothing else. A blank is NaN, or 0 if none is 0."""
    if any(call_of(word) is None for word in set(table.sample(column))):
        return None
    codes, words = pd.factorize(table.text(column))
    calls = [np.nan if word in MISSING_TEXT else call_of(word) for word in words]
    if None in calls:
        return None
    return np.nan_to_num(np.array(calls, float), nan=np.nan if 0 in calls else 0)[codes]


def restate_figures(groups: list[Integers], figures: Figures) -> bool:
    """Whether cut-offs on the change and the p-value pick out all the groups, or all but one."""
    change = figures.signed
    if change is None and len(figures.columns) == 1:
        change = figures.table.numbers(figures.columns[0])
    sides = [change, change if change is None else np.abs(change)]
    sides += [figures.p_values, figures.adjusted_p_values]
    if not (known := [side for side in sides if side is not None]):
        return False
    points, mixed = np.array(known), 0
    for rows in groups:
        own = points[:, rows]
        low, high = (bound.reduce(own, 1, keepdims=True) for bound in (np.fmin, np.fmax))
        is_within = ((points >= low) & (points <= high)).all(axis=0)
        mixed += int(np.delete(is_within, rows).sum()) > _STRAYS * len(rows)
        if mixed > 1:
            return False
    return True
