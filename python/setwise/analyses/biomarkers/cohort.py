"""Puts a new cohort on the scale of the one that a panel was learnt from."""

from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from setwise.annotation.translation import find
from setwise.base.arrays import Ids
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.comparison import Comparison, GivenValues
from setwise.data.matrix import Matrix
from setwise.inputs.expression.scales import comparable, needs_offset, normalised, require_counts

_LEAST_GENES = 500


class Preparation(TypedDict):
    scale: GivenValues
    #: For counts, the log of each gene's typical count at a size factor of 1.
    reference: pd.Series | None


def preparation_of(study: Comparison) -> Preparation:
    if study.came_as != "counts":
        return Preparation(scale=study.came_as, reference=None)
    always = (study.values > 0).all(axis=1)
    logs = np.log(np.exp2(study.values[always]) - 1)
    typical = logs.mean(axis=1)
    # The size factors' geometric mean is only near 1. This gives a training sample its own again.
    typical += np.median(logs[:, 0] - typical)
    reference = pd.Series(typical, ids.index(study.genes[always], "gene"), name="log_count")
    return Preparation(scale="counts", reference=reference)


def prepared_alike(
    matrix: Matrix, preparation: Preparation, notes: Notes, *, translate: bool
) -> Matrix:
    """Each sample is treated alone, so that no prediction depends on the rest of its cohort."""
    scale = "counts" if preparation["scale"] == "cells" else preparation["scale"]
    reference = preparation["reference"]
    # A few genes' counts do not look like counts, so this is the cause to name first.
    if reference is not None and 2 * len(matrix.genes) < len(reference):
        raise _too_few_genes(reference, matrix.samples)
    if matrix.scale != scale and (matrix.scale != "unclear" or scale == "log"):
        raise InputError(
            f"The panel was learnt from values on the scale {scale!r}, but these look"
            f" {matrix.scale!r}. For another platform, pass standardise=True. Otherwise prepare"
            f" them alike, or pass scale={scale!r} if they are."
        )
    if scale != "counts":
        return matrix
    require_counts(matrix)
    values = matrix.values
    if reference is None:
        notes.append(counts.PER_CELL)
        return replace(matrix, values=counts.per_cell(values, np.nansum(values, axis=0)))
    rows = find(matrix.genes, ids.array(reference.index), notes, translate=translate)
    shared = values[rows[rows >= 0]]
    if (sparse := 2 * (shared > 0).sum(axis=0) < len(reference)).any():
        raise _too_few_genes(reference, matrix.samples[sparse])
    logs = np.log(np.where(shared > 0, shared, np.nan))
    factors = np.exp(np.nanmedian(logs - reference.to_numpy()[rows >= 0, None], axis=0))
    notes.append(
        f"Normalised counts against the training cohort, over {len(shared):,} genes. Size factors"
        f" run from {factors.min():.3g} to {factors.max():.3g}."
    )
    return replace(matrix, values=np.log2(values / factors + 1))


def prepared_alone(matrix: Matrix, preparation: Preparation, notes: Notes) -> Matrix:
    """For a cohort that will be standardised, and so need only be logged if the panel's was."""
    values, reference = matrix.values, preparation["reference"]
    if matrix.scale in ("counts", "unclear"):
        if len(values) < (
            _LEAST_GENES if reference is None else min(len(reference) / 2, _LEAST_GENES)
        ):
            raise InputError(
                f"Counts cannot be normalised on {len(values):,} genes. Pass every gene, not the"
                " panel's alone; or scale='linear' if they are normalised already."
            )
        require_counts(matrix)
        return comparable(matrix, notes) if counts.are_cells(values) else normalised(matrix, notes)
    # Values of both signs, such as sets' scores, are no amounts.
    if matrix.scale == "log" or preparation["scale"] == "linear" or np.mean(values < 0) > 0.01:
        return matrix
    notes.method("The values were logged.")
    return replace(matrix, values=np.log2(np.maximum(values, 0) + needs_offset(matrix)))


def _too_few_genes(reference: pd.Series, samples: Ids) -> InputError:
    return InputError(
        f"Counts are normalised against {len(reference):,} genes of the training cohort, and"
        f" {listed(samples)} have counts for under half of them. Pass every gene, not the panel's"
        " alone, and id_map if the ids differ."
    )
