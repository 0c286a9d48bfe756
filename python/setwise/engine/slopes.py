"""Weighted sets on one ranking: the slope of all genes' scores on a set's weights.

The slope is a weighted sum of the members' scores. Its tail among random sets comes from the
saddlepoint approximation, which follows the ranking's own skew and outliers.
"""

from typing import NamedTuple

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Ids
from setwise.data.sets import IndexedSets, decode, encode

#: The members in a leading edge make up this share of all that pushes the slope its way.
_LEADING_SHARE = 0.8


class Slopes(NamedTuple):
    correlation: Floats
    t: Floats
    #: The normal score with the same tail, among random sets with these weights.
    z: Floats
    leading_edge: Ids


def slopes(scores: Floats, sets: IndexedSets, runner: _core.Runner) -> Slopes:
    """`scores` are those of the sets' genes."""
    genes, set_of = len(scores), sets.set_of_member
    standard = (scores - scores.mean()) / scores.std()
    weights = sets.unit_weights
    pushes = weights * standard[sets.members.members()]
    # As the weights have a length of 1, this is the share of it that is left once they are centred.
    spread = 1 - np.bincount(set_of, weights) ** 2 / genes
    correlation = np.bincount(set_of, pushes) / np.sqrt(genes * np.maximum(spread, 1e-12))
    t = correlation * np.sqrt((genes - 2) / np.maximum(1 - correlation**2, np.finfo(float).eps))
    one_band, falls = np.zeros(genes, np.uint8), t < 0
    sums = _core.sum_tails(
        runner, [standard, -standard], one_band, [1], sets.members, weights, falls
    )
    z = np.where(falls, -sums.z, sums.z)
    return Slopes(correlation, t, z, _leading_edges(pushes * np.sign(t)[set_of], sets))


def _leading_edges(pushes: Floats, sets: IndexedSets) -> Ids:
    """The hardest push first."""
    set_of = sets.set_of_member
    order = np.lexsort((-pushes, set_of))
    helping = np.maximum(pushes[order], 0)
    totals = np.bincount(set_of, helping)
    before = np.cumsum(helping) - helping - (np.cumsum(totals) - totals)[set_of]
    leads = (helping > 0) & (before < _LEADING_SHARE * totals[set_of])
    sizes = np.bincount(set_of[leads], minlength=len(sets))
    return decode(encode(sizes, sets.members.members()[order[leads]]), sets.shown_genes)
