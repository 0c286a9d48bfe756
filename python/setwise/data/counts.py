"""What scale a matrix is on, and how counts become values that can be compared."""

from typing import Literal

import numpy as np

from setwise.base.arrays import Floats, Mask, thinning_step
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.base.options import Scale

#: Logs stay under this, as do genotypes and grades.
_LARGEST_LOG = 50
#: A few may stray past it, but not as far as a wild value.
_STRAY_LOGS, _WILD, _MOST_WILD = 0.005, 100, 0.05
#: Intensities that were rounded have a floor of at least this.
_SMALL_COUNT = 20
_LEAST_INTENSITY = 500
_JUDGED_VALUES = 200_000
#: The defaults of edgeR's `filterByExpr`.
_LEAST_COUNT, _LEAST_TOTAL, _LARGE_CLASS, _SHARE_OF_LARGE_CLASS = 10, 15, 10, 0.7
_COUNTS_PER_CELL = 10_000
_MANY_CELLS = 100


def scale_of(values: Floats, by_layout: str | None = None) -> Scale | Literal["unclear"]:
    """It is "unclear" if the samples' totals differ as depths do, but the values are no counts.

    A tool's layout counts unless the values have plainly been logged since.
    """
    some = values[:: thinning_step(values.size, _JUDGED_VALUES)]
    known = some[~np.isnan(some)]
    positive = known[known > 0]
    is_whole = 2 * np.count_nonzero(positive == np.floor(positive)) > len(positive)
    if by_layout == "counts" and is_whole:
        return "counts"
    if is_whole and known.min(initial=0) == 0 and positive.max(initial=0) > 2 and are_cells(values):
        return "linear" if are_intensities(values) else "counts"
    if known.max(initial=0) < _LARGEST_LOG and not np.fmax.reduce(values, None) >= _LARGEST_LOG:
        return "log"
    if not is_whole and np.mean(known >= _LARGEST_LOG) < _STRAY_LOGS and np.nanmax(values) < _WILD:
        return "log"
    if known.min(initial=0) < 0 or by_layout == "linear":
        return "linear"
    if by_layout == "counts":
        return "counts"
    if are_intensities(values):
        return "linear"
    if is_whole and 0 <= np.nanmin(values) < _SMALL_COUNT:
        return "counts"
    # Arrays have no zeros, and their totals vary somewhat with no harm.
    has_zeros = len(positive) < 0.99 * len(known)
    totals = np.nansum(values, axis=0)
    is_uneven = totals.max() > (1.5 if has_zeros or is_whole else 2) * totals.min()
    return "unclear" if is_uneven and len(values) >= 1000 else "linear"


def wild_among_logs(values: Floats) -> Mask | None:
    """A few values far beyond the rest, which are logs: a slip, or a code for a missing value."""
    some = np.abs(values[:: thinning_step(values.size, _JUDGED_VALUES // 10)])
    if np.mean(some >= _LARGEST_LOG) > _MOST_WILD or are_whole(
        np.where(some < _LARGEST_LOG, some, 0)
    ):
        return None
    if not max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) >= _WILD:
        return None
    sizes = np.abs(values)
    is_wild = sizes >= _WILD
    return is_wild if sizes[is_wild].min() > 3 * np.fmax.reduce(sizes[~is_wild]) else None


def are_whole(values: Floats) -> bool:
    """Whether nearly all that are not 0 are whole, and none is negative."""
    some = values[:: thinning_step(values.size, _JUDGED_VALUES)]
    known = some[(some != 0) & ~np.isnan(some)]
    return bool(np.all(known > 0) and np.count_nonzero(known % 1) <= 0.01 * len(known))


def are_logged_counts(logs: Floats) -> bool:
    """Whether the lowest, which rounding spares, are the log2 of whole numbers."""
    some = logs[:: thinning_step(logs.size, _JUDGED_VALUES)]
    small = 2 ** some[(some > 0) & (some < 5)]
    return len(set(small)) > 5 and bool(np.mean(np.abs(small - small.round()) < 0.12) > 0.95)


def are_cells(values: Floats) -> bool:
    """A bulk study may be half zeros too, but there many genes are in every sample."""
    some = values[:: thinning_step(values.size, 10 * _JUDGED_VALUES)]
    # Scaling moves a gene's zeros to its lowest value.
    is_zero = some == np.fmin.reduce(some, axis=1, keepdims=True, initial=0)
    # A library that failed would leave no gene in every sample.
    detected = len(some) - is_zero.sum(axis=0)
    share_of_zeros = is_zero[:, detected >= np.median(detected) / 3].mean(axis=1)
    in_each, in_all = 1 - share_of_zeros.mean(), np.mean(share_of_zeros < 0.05)
    # The fewer the columns, the less they must have in common to be taken for cells.
    return bool(
        in_each < 0.5 and in_each > 0 and in_all < min(0.1, in_each * values.shape[1] / _MANY_CELLS)
    )


def are_intensities(values: Floats, *, logged: bool = False) -> bool:
    """A mass spectrometer's may be whole or 0, but none is small, as some counts always are."""
    some = values[:: thinning_step(values.size, _JUDGED_VALUES)]
    least = np.log2(_LEAST_INTENSITY) if logged else _LEAST_INTENSITY
    return bool((some > 0).any() and not ((some != 0) & (some < least)).any())


def per_cell(counts: Floats, totals: Floats) -> Floats:
    """Cells share too few genes for ratios, so each is scaled by its own total."""
    return np.log2(1 + counts * (_COUNTS_PER_CELL / np.maximum(totals, 1)))


PER_CELL = f"Each cell's counts were scaled to a total of {_COUNTS_PER_CELL:,}, and logged."


def well_counted(counts: Floats, smallest_class: int) -> Mask:
    """The genes with enough counts in as many samples as the smallest class has."""
    depths = np.nansum(counts, axis=0)
    enough = np.maximum(_LEAST_COUNT * depths / np.median(depths), np.finfo(float).tiny)
    samples = smallest_class - max(smallest_class - _LARGE_CLASS, 0) * (1 - _SHARE_OF_LARGE_CLASS)
    in_enough_samples = (counts >= enough).sum(axis=1) >= samples - 1e-9
    return in_enough_samples & (np.nansum(counts, axis=1) >= _LEAST_TOTAL)


def size_factors(counts: Floats, notes: Notes) -> Floats:
    """The median ratio of each sample to the genes' geometric means (Anders and Huber 2010)."""
    logs = np.log(counts[(counts > 0).all(axis=1)])
    if len(logs) == 0:
        raise InputError(
            "No gene is counted in every sample, so there are no ratios to take the median of."
            " Drop the emptiest samples; for single cells, normalise with a tool made for them."
        )
    factors = np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))
    notes.append(
        f"Normalised counts by the median of ratios over {len(logs):,} genes. Size factors run from"
        f" {factors.min():.3g} to {factors.max():.3g}."
    )
    return factors
