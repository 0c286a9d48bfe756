"""Weights for the samples that are clearly noisier than the rest.

A value's variance is taken as its gene's times its sample's (Ritchie et al. 2006), and each factor
is estimated in turn from the residuals.
"""

import numpy as np

from setwise.base.arrays import Floats, Integers
from setwise.data.design import Design
from setwise.data.quality.judged import moderated_variances, residuals

#: Only a variance over this many times the median is weighed down. Weights that follow every
#: difference favour samples that happen to agree, and break the level.
_CLEARLY_NOISIER = 2.5
_MOST_ROUNDS, _SETTLED = 25, 0.02
_WIDEST_RATIO = 1e4
#: Of the median depth.
_SHALLOW = 0.2


def sample_weights(values: Floats, design: Design) -> Floats:
    """At most 1. `values` has samples in rows."""
    count = len(values)
    # Residuals cannot tell apart the two samples of a class or a pair. All the samples can.
    start = _variances(values, np.zeros(count, np.int64), np.zeros((count, 1)), np.ones(count), 3)
    columns = np.column_stack([design.covariates, design.phenotype.indicators])
    variances = _variances(values, design.blocks, columns, start, _MOST_ROUNDS)
    return np.minimum(_CLEARLY_NOISIER / variances, 1).round(4)


def _variances(
    values: Floats, blocks: Integers, columns: Floats, variances: Floats, rounds: int
) -> Floats:
    """Over their median."""
    for _ in range(rounds):
        left, leverage = residuals(values, blocks, columns, 1 / variances)
        has_residual = leverage < 1 - 1e-9
        if not has_residual.any():
            return np.ones(len(values))
        by_gene = moderated_variances(left, len(values) - leverage.sum(), 2)
        misfit = (left**2 @ (1 / by_gene))[has_residual] / (1 - leverage[has_residual]) + 1e-100
        before, updated = variances, variances[has_residual] * misfit
        variances = np.ones(len(values))
        variances[has_residual] = updated / np.median(updated)
        variances = variances.clip(1 / _WIDEST_RATIO, _WIDEST_RATIO)
        if np.abs(np.log(variances / before)).max() < _SETTLED:
            break
    return variances


def by_depth(
    logs: Floats, weights: Floats, reads: Floats, variances: Floats
) -> tuple[Floats, Floats]:
    """For logs of counts with these typical `variances`: the logs, and a weight for each.

    A sample that is noisy for want of reads still measures its abundant genes well. So, as in voom,
    each of its values is weighed by the counting noise that it has beyond a usual sample's.
    """
    is_light, depths = weights < 1, reads / np.median(reads)
    means = np.nan_to_num(logs[:, ~is_light]).mean(axis=1, keepdims=True)
    counts = 2**means / np.exp(np.log(depths).mean())
    beyond = np.maximum(1 / depths[is_light] - 1, 0) / counts / np.log(2) ** 2
    own = variances[:, None] / (variances[:, None] + beyond)
    by_gene = np.ones(logs.shape)
    by_gene[:, is_light] = own * np.minimum(weights[is_light] / np.median(own, axis=0), 1)
    # A shallow sample's size factor came from the genes that it happened to catch, so is too high.
    abundant, levelled = means[:, 0] >= np.quantile(means, 0.75), logs.copy()
    shifts = np.nanmedian((logs[:, is_light] - means)[abundant], axis=0)
    levelled[:, is_light] -= shifts * (depths[is_light] < _SHALLOW)
    return levelled, by_gene
