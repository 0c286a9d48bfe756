"""What a panel keeps of its training cohort, to know those samples and their scale again.

A sample is kept only as the order of some of its genes, which neither logs nor depth can change.
"""

from typing import TypedDict

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Mask
from setwise.data import ids

_GENES = 128
#: The same sample is this much nearer to itself than to any other, even if processed again.
_SAME = 0.25
#: Orders that typically differ by fewer places than this, in all, tell no samples apart.
_LEAST_DISTANCE = 12
_LEAST_GENES = 10
#: How many times as wide one cohort's interquartile range may be as another's.
_WIDER = 2
#: The quartile of a normal distribution.
_QUARTILE = 0.674
#: The standard deviations by which the typical gene may be off.
_FAR, _FAR_IN_THE_PANEL = 1, 2


class Training(TypedDict):
    #: By gene: `mean sd`.
    levels: pd.DataFrame
    #: The same genes by samples, with no names.
    ranks: np.ndarray


def remembered(values: Floats, genes: Ids, panel: tuple[str, ...]) -> Training:
    """The panel's genes, and some of the higher half by a hash of their ids."""
    means = values.mean(axis=1)
    usable = np.flatnonzero(np.isfinite(means))
    is_low = means[usable] < np.median(means[usable]) if len(usable) else np.zeros(0, bool)
    rows = usable[np.lexsort((ids.hashes(genes[usable]), is_low))][:_GENES]
    rows = np.r_[rows, np.setdiff1d(usable[ids.among(genes[usable], panel)], rows)]
    levels = {"mean": means[rows], "sd": values[rows].std(axis=1)}
    return Training(
        levels=pd.DataFrame(levels, ids.index(genes[rows], "gene")),
        ranks=_ranks(values[rows]).astype(np.float32),
    )


def _ranks(values: Floats) -> Floats:
    return pd.DataFrame(values).rank().to_numpy()


def were_trained_on(values: Floats, training: Training) -> Mask | None:
    """For each sample, or `None` if too few genes are shared to tell.

    `values` has a row for each of the training's genes, which is NaN if the cohort lacks it.
    """
    from scipy.spatial.distance import cdist

    shared = ~np.isnan(values).any(axis=1)
    old, values = _ranks(training["ranks"][shared]).T, values[shared]
    apart = cdist(old, old, "cityblock")
    np.fill_diagonal(apart, np.inf)
    nearest = apart.min(axis=1)
    if (usual := np.median(nearest)) < _LEAST_DISTANCE:
        return None
    # If the genes were centred or standardised since, this undoes it.
    means, sds = training["levels"][["mean", "sd"]].to_numpy()[shared].T[..., None]
    centred = values - values.mean(axis=1, keepdims=True)
    restored = means + sds * centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-100)
    distances = (cdist(_ranks(own).T, old, "cityblock") for own in (values, restored))
    return (np.minimum(*distances) <= _SAME * np.minimum(nearest, usual)).any(axis=1)


def difference_in_scale(values: Floats, levels: pd.DataFrame, *, of_panel: bool) -> str | None:
    """In words, how a cohort's values are unlike the training's, if they are."""
    is_usable = (levels["sd"].to_numpy() > 0) & ~np.isnan(values).all(axis=1)
    values, (means, sds) = values[is_usable], levels[["mean", "sd"]].to_numpy()[is_usable].T
    if not len(values):
        return None
    own_means = np.nanmean(values, axis=1)
    # One sample alone may well be a standard deviation or two from the others.
    limit = (_FAR_IN_THE_PANEL if of_panel else _FAR) + 2 / np.sqrt(values.shape[1])
    if (shift := np.median(np.abs(own_means - means) / sds)) > limit:
        return (
            f"genes are typically {shift:.1f} standard deviations from where they were in training"
        )
    if len(values) < _LEAST_GENES:
        return None
    as_trained = means + np.outer([-_QUARTILE, _QUARTILE], sds)
    new, old = (np.ptp(np.nanquantile(own, [0.25, 0.75])) for own in (values, as_trained))
    most = _WIDER * (1 + 4 / np.sqrt(values.size))
    return (
        None
        if old / most <= new <= old * most
        else f"values spread {new / old:.2g} times as far as in training"
    )
