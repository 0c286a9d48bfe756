"""Whether a table of results has lost the rows of the genes that changed least."""

from typing import NamedTuple

import numpy as np

from setwise.base.arrays import Floats, Integers
from setwise.base.options import LEVEL
from setwise.inputs.roles.statistics import Figures

#: Even in a large study with a strong effect, this share of the genes has no change to show.
_LEAST_NULL_SHARE = 0.1
#: So many rows in a row on one side of an even chance happen once in a million tables.
_BEYOND_CHANCE = 20
#: Cut at a smaller p-value than this, a ranking calls too many sets even with unknown noise.
_SEVERE_P = 0.25
#: As a share of the typical change.
_NARROWEST_HOLE = 0.05


class Cut(NamedTuple):
    #: What shows it, in words.
    sign: str
    #: Whether so little is left that it is no ranking.
    is_severe: bool = False


def cut_in(figures: Figures, rows: Integers, scores: Floats | None = None) -> Cut | None:
    """How some rows were picked from a longer table, if they were."""
    if figures.log_folds is not None:
        folds = _known(figures.log_folds[rows])
        if len(folds) > _BEYOND_CHANCE and (folds.min() >= 0) != (folds.max() <= 0):
            return Cut("every fold change has the same sign", is_severe=True)
    if (by_p := _lacks_large_p(figures, rows)) and by_p.is_severe:
        return by_p
    for values in (figures.signed, scores):
        if values is not None and (hole := _hole_around_zero(_known(values[rows]))):
            return Cut(f"no change is between {-hole:.3g} and {hole:.3g}")
    return by_p


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _lacks_large_p(figures: Figures, rows: Integers) -> Cut | None:
    given = figures.adjusted_p_values if figures.p_values is None else figures.p_values
    if given is None or not len(p_values := _known(given[rows])):
        return None
    largest = p_values.max()
    # The p-values of unchanged genes are even from 0 to 1. Adjusted ones may stop far short of 1.
    is_sure = (1 - _LEAST_NULL_SHARE * (1 - largest)) ** len(p_values) < 1e-4
    if largest <= 2 * LEVEL or (is_sure and figures.p_values is not None and largest < 0.9):
        return Cut(f"no p-value is over {largest:.2g}", bool(is_sure and largest <= _SEVERE_P))
    return None


def _hole_around_zero(changes: Floats) -> float:
    """Changes crowd towards 0, so as many lie under any size as between it and its double."""
    if not changes.min(initial=0) < 0 < changes.max(initial=0):
        return 0
    sizes = np.abs(changes)
    # Genes with the same few counts share a change, which may happen to be the smallest.
    if np.mean(_NARROWEST_HOLE * sizes > sizes.min()) > 0.5:
        return 0
    beside = sizes[sizes < 2 * sizes.min()]
    # Scores in a few steps, such as ±1, have a gap without any cut.
    return float(sizes.min()) if len(beside) > _BEYOND_CHANCE and len(set(beside)) > 3 else 0
