"""Weighted sets on one ranking: the slope of all genes' scores on a set's weights.

The slope is a weighted sum of the members' scores. Its tail among random sets comes from the
saddlepoint approximation (Barndorff-Nielsen 1986), which follows the ranking's own skew and
outliers, as a t distribution would not. O(members) for each step of a bisection.
"""

from typing import NamedTuple

import numpy as np

from setwise.base.arrays import Floats, Ids, Integers
from setwise.data.sets import IndexedSets, decode, encode

#: The members in a leading edge make up this share of all that pushes the slope its way.
_LEADING_SHARE = 0.8
#: Within this many deviations of its mean, a sum is taken to be normal.
_NEAR_THE_MEAN = 0.3
_TILTS = np.sinh(np.linspace(-1, 1, 400) * np.arcsinh(400)) / 20
_EXTREMES_KEPT, _MIDDLE_GROUPS, _BISECTIONS = 200, 400, 18


class Slopes(NamedTuple):
    correlation: Floats
    t: Floats
    #: The normal score with the same tail, among random sets with these weights.
    z: Floats
    leading_edge: Ids


def slopes(scores: Floats, sets: IndexedSets) -> Slopes:
    """`scores` are those of the sets' genes."""
    genes, set_of = len(scores), sets.set_of_member
    standard = (scores - scores.mean()) / scores.std()
    weights = sets.unit_weights
    pushes = weights * standard[sets.members.members()]
    # As the weights have a length of 1, this is the share of it that is left once they are centred.
    spread = 1 - np.bincount(set_of, weights) ** 2 / genes
    correlation = np.bincount(set_of, pushes) / np.sqrt(genes * np.maximum(spread, 1e-12))
    t = correlation * np.sqrt((genes - 2) / np.maximum(1 - correlation**2, np.finfo(float).eps))
    z = _normal_scores(correlation * np.sqrt(genes - 1), standard, weights, set_of)
    return Slopes(correlation, t, z, _leading_edges(pushes * np.sign(t)[set_of], sets))


def _cumulants(standard: Floats) -> tuple[Floats, Floats, Floats]:
    """At each of `_TILTS`: the cumulant function over the tilt's square, and two derivatives."""
    ordered, last = np.sort(standard), len(standard) - 1
    ends = np.arange(min(_EXTREMES_KEPT, last))
    starts = np.unique(np.r_[ends, np.linspace(0, last, _MIDDLE_GROUPS).astype(int), last - ends])
    counts = np.diff(starts, append=last + 1)
    values = np.add.reduceat(ordered, starts) / counts
    exponents = np.outer(_TILTS, values)
    largest = exponents.max(axis=1)
    shares = counts * np.exp(exponents - largest[:, None])
    total = shares.sum(axis=1)
    mean = shares @ values / total
    variance = np.maximum(shares @ values**2 / total - mean**2, 1e-12)
    return (largest + np.log(total / len(standard))) / _TILTS**2, mean, variance


def _normal_scores(sums: Floats, standard: Floats, weights: Floats, set_of: Integers) -> Floats:
    """`sums` have a variance of 1 among random sets."""
    scaled_cumulant, mean, variance = _cumulants(standard)
    starts = np.flatnonzero(np.diff(set_of, prepend=-1))
    low, high = (np.full(len(sums), np.log(end)) for end in (1e-3, 1e3))

    def summed(factors: Floats, function: Floats, tilt: Floats) -> Floats:
        terms = factors * np.interp(tilt[set_of] * weights, _TILTS, function)
        return np.add.reduceat(terms, starts)

    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        tilt = np.copysign(np.exp(middle), sums)
        falls_short = np.abs(summed(weights, mean, tilt)) < np.abs(sums)
        low, high = np.where(falls_short, middle, low), np.where(falls_short, high, middle)
    surprise = tilt * sums - tilt**2 * summed(weights**2, scaled_cumulant, tilt)
    root = np.sqrt(np.maximum(2 * surprise, 1e-12))
    curvature = np.abs(tilt) * np.sqrt(summed(weights**2, variance, tilt))
    corrected = np.clip(
        root + np.log(np.maximum(curvature, 1e-12) / root) / root, root / 2, root + 1
    )
    # A sum at the very edge of what the scores allow has no saddlepoint.
    corrected = np.where(high > np.log(999), np.minimum(corrected, np.abs(sums)), corrected)
    return np.where(np.abs(sums) < _NEAR_THE_MEAN, sums, np.copysign(corrected, sums))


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
