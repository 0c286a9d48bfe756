"""The typical level of each sample, which differs by depth or loading and not by biology."""

import numpy as np

from setwise.base.arrays import Floats, thinning_step

#: In log2, the samples of normalised data lie within this of each other.
NORMALISED = 0.25
#: Values that show no trace of counts may differ by a batch, up to this.
PLAINLY_DEPTH = 1.0
_JUDGED_VALUES, _FEWEST_GENES = 100_000, 2000


def uneven_levels(values: Floats, by_more_than: float, *, are_logs: bool) -> Floats | None:
    """Each sample's median distance from the mean, in log2, on the genes that all samples show."""
    judged = max(_JUDGED_VALUES // values.shape[1], _FEWEST_GENES)
    with np.errstate(invalid="ignore"):
        means = values.mean(axis=1)
        is_seen = (values != 0 if are_logs else values > 0).all(axis=1) & ~np.isnan(means)
    # In order of their means, so that the order of a file's rows does not pick them.
    seen = np.flatnonzero(is_seen)[np.argsort(means[is_seen], kind="stable")]
    if len(seen) < 2:
        return None
    logs = values[seen[:: thinning_step(len(seen), judged)]]
    logs = logs if are_logs else np.log2(logs)
    distances = logs - logs.mean(axis=1, keepdims=True)
    levels = np.median(distances, axis=0)
    if np.ptp(levels) <= by_more_than:
        return None
    standard_error = 1.86 * np.median(np.abs(distances - levels)) / np.sqrt(len(logs))
    # With few genes and many samples, the furthest two are far apart by chance.
    by_chance = (2 * np.sqrt(2 * np.log(len(levels))) + 3) * standard_error
    return levels if np.ptp(levels) > by_chance else None


def levelled(logs: Floats, levels: Floats) -> Floats:
    """Logs whose floor is 0 had 1 added first, and a gene that was not seen stays at 0."""
    if np.fmin.reduce(logs, None) == 0:
        return np.log2(np.expm1(logs * np.log(2)) / 2**levels + 1)
    return logs - levels
