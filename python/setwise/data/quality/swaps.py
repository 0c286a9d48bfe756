"""Two samples whose exchange would make the classes differ far more."""

from itertools import combinations

import numpy as np

from setwise.base.arrays import Floats, Integers
from setwise.data.design import Design
from setwise.data.quality.judged import moderated_variances, residuals

#: The samples that fit worst are tried in every pair.
_SUSPECTS = 6
#: The genes' mean F must more than double, and show a clear change.
_LEAST_GAIN, _CLEAR_CHANGE = 2, 3


def likely_swaps(values: Floats, design: Design) -> tuple[list[tuple[int, int]], float]:
    """The readings that fit best, and how many times the genes' mean F grows under them.

    `values` has samples in rows. With two samples a side, two readings fit alike.
    """
    classes, blocks, covariates = design.phenotype.indicators, design.blocks, design.covariates
    if np.abs(residuals(classes, blocks, covariates)[0]).max() < 1e-7:
        # Subjects that are nested in the classes would leave the classes nothing to explain.
        blocks = np.zeros_like(blocks)
    given = _Fit(values, blocks, covariates)
    misfits = np.zeros(len(values))
    # Within a pair, a stray sample and its partner fit equally badly.
    for own in blocks, np.zeros_like(blocks):
        left, leverage = residuals(values, own, np.column_stack([covariates, classes]))
        by_gene = moderated_variances(left, max(len(values) - leverage.sum(), 1))
        misfits += left**2 @ (1 / by_gene) / np.maximum(1 - leverage, 1e-9)
    scores = {}
    for pair in combinations(sorted(np.argsort(-misfits.round(6), kind="stable")[:_SUSPECTS]), 2):
        order, one, other = np.arange(len(values)), *pair
        order[[one, other]] = other, one
        # Either the labels were exchanged in the sheet, or the tubes on the bench.
        relabelled = given.mean_f(classes[order]) if (classes[order] != classes).any() else 0
        is_alike = blocks[one] == blocks[other] and (covariates[order] == covariates).all()
        exchanged = 0 if is_alike else _Fit(values[order], blocks, covariates).mean_f(classes)
        scores[pair] = max(relabelled, exchanged)
    best, before = max(scores.values()), max(given.mean_f(classes), 1e-9)
    if best < max(_LEAST_GAIN * before, _CLEAR_CHANGE):
        return [], 1
    return [pair for pair, score in scores.items() if score > 0.999 * best], best / before


class _Fit:
    """The genes under the blocks and covariates alone."""

    def __init__(self, values: Floats, blocks: Integers, covariates: Floats) -> None:
        self._blocks, self._covariates = blocks, covariates
        self._left, leverage = residuals(values, blocks, covariates)
        self._df = len(values) - leverage.sum()
        self.squares = np.maximum(np.einsum("ij,ij->j", self._left, self._left), 1e-100)

    def mean_f(self, classes: Floats) -> float:
        columns = np.column_stack([self._covariates, classes])
        left, leverage = residuals(self._left, self._blocks, columns)
        df = len(left) - leverage.sum()
        if min(df, self._df - df) < 0.5:
            return 0
        explained = (self.squares - np.einsum("ij,ij->j", left, left)) / (self._df - df)
        return float(np.mean(explained / moderated_variances(left, df)))
