"""A matrix whose samples can be compared, whatever scale it came on."""

from dataclasses import replace

import numpy as np

from setwise.base.arrays import Integers
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import counts, levels
from setwise.data.design import Design
from setwise.data.matrix import Matrix


def comparable(
    matrix: Matrix,
    notes: Notes,
    smallest_class: int | None = None,
    *,
    are_sums: bool = False,
    normalize: bool = True,
) -> Matrix:
    """Counts are filtered, normalised and logged. Other values stay as they are."""
    if matrix.scale == "unclear":
        totals = np.nansum(matrix.values, axis=0)
        raise InputError(
            f"The samples' totals run from {totals.min():.3g} to {totals.max():.3g}, as if their"
            " depths differed, but the values are not plain counts. Pass scale='counts' if they"
            " are estimates of counts, or scale='linear' if they are normalised already."
        )
    if matrix.scale != "counts":
        return matrix
    require_counts(matrix)
    if not are_sums and counts.are_cells(matrix.values):
        notes.method(counts.PER_CELL)
        totals = np.nansum(matrix.values, axis=0)
        return replace(matrix, values=counts.per_cell(matrix.values, totals), scale="log")
    matrix = well_counted_rows(matrix, notes, smallest_class)
    if not normalize:
        notes.method(
            "Counts were cut to the genes with enough reads (Chen et al. 2016), and logged."
        )
        return replace(matrix, values=np.log2(matrix.values + 1), scale="log")
    notes.method(
        "Counts were cut to the genes with enough reads (Chen et al. 2016), normalised by the"
        " median of ratios (Anders and Huber 2010), and logged."
    )
    return normalised(matrix, notes)


def well_counted_rows(matrix: Matrix, notes: Notes, smallest_class: int | None = None) -> Matrix:
    if (empty := np.nansum(matrix.values, axis=0) == 0).any():
        raise InputError(f"The samples {listed(matrix.samples[empty])} have no counts. Drop them.")
    # With no classes to go by, any two samples, or a tenth of them, may be one.
    samples = len(matrix.samples)
    least = smallest_class or min(max(samples // 10, 2), samples)
    kept = counts.well_counted(matrix.values, least)
    if not kept.any():
        raise InputError(
            "The values look like counts, but no gene has enough of them. If they are not counts,"
            " pass scale='linear' or 'log'."
        )
    notes.dropped(matrix.genes[~kept], "gene", "with too few counts")
    return matrix.rows(kept)


def logged(matrix: Matrix, notes: Notes, smallest_class: int = 1) -> Matrix:
    """Linear values as their log2. Values that can be 0, such as TPM, are filtered too."""
    if matrix.scale != "linear":
        return matrix
    if not needs_offset(matrix):
        notes.method("The values were logged.")
        return replace(matrix, values=np.log2(matrix.values), scale="log")
    kept = (matrix.values >= 1).sum(axis=1) >= smallest_class
    if not kept.any():
        raise InputError("No gene reaches 1 in a whole class. If these are logs, pass scale='log'.")
    notes.dropped(matrix.genes[~kept], "gene", "that hardly ever reach 1")
    notes.method(f"The {kept.sum():,} genes that reach 1 in enough samples were logged, plus 1.")
    matrix = matrix.rows(kept)
    return replace(matrix, values=np.log2(np.maximum(matrix.values, 0) + 1), scale="log")


def aligned(matrix: Matrix, columns: Integers, notes: Notes) -> Matrix:
    """Logs in which the samples at `columns` have one typical level."""
    found = levels.uneven_levels(matrix.values[:, columns], levels.NORMALISED, are_logs=True)
    if found is None:
        return matrix
    notes.method(
        f"The samples' typical levels differed by up to {np.ptp(found):.2f} in log2, so were"
        " aligned by their median distance from the genes' means."
    )
    values = matrix.values.copy()
    values[:, columns] = levels.levelled(values[:, columns], found)
    return replace(matrix, values=values)


def refuse_depth(matrix: Matrix, design: Design, *, only_of_counts: bool) -> None:
    """Levels that the blocks or covariates explain do no harm, and even totals show TPM."""
    columns, are_logs = design.phenotype.columns, matrix.scale == "log"
    values = matrix.values[:, columns]
    if (found := levels.uneven_levels(values, levels.PLAINLY_DEPTH / 2, are_logs=are_logs)) is None:
        return
    are_counts = (counts.are_logged_counts if are_logs else counts.are_whole)(values)
    if only_of_counts and not are_counts:
        return
    most = levels.PLAINLY_DEPTH / (1 + are_counts)
    totals = np.nansum(2 ** np.minimum(values, 99) if are_logs else values, axis=0)
    known = np.column_stack([design.blocks[:, None] == np.unique(design.blocks), design.covariates])
    found -= known @ np.linalg.lstsq(known, found, rcond=None)[0]
    if np.ptp(found) > most and totals.max() > 2**levels.NORMALISED * totals.min():
        low, high = matrix.samples[columns[[found.argmin(), found.argmax()]]]
        raise InputError(
            f"A typical gene is {2 ** min(np.ptp(found), 99):.3g} times as high in {high!r} as in"
            f" {low!r}, as if their depths differed. Pass the counts with scale='counts', or use"
            " enrich, which aligns the samples. To take the values as they are, pass"
            f" scale={matrix.scale!r}."
        )


def needs_offset(matrix: Matrix) -> bool:
    return bool(np.fmin.reduce(matrix.values, None) < 1)


def require_counts(matrix: Matrix) -> None:
    if (negative := (matrix.values < 0).any(axis=1)).any():
        raise InputError(f"Counts cannot be negative, as in {listed(matrix.genes[negative])}.")


def normalised(matrix: Matrix, notes: Notes, pseudocount: float = 1) -> Matrix:
    factors = counts.size_factors(matrix.values, notes)
    return replace(matrix, values=np.log2(matrix.values / factors + pseudocount), scale="log")
