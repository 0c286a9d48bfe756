"""Scaling the intensities of arrays to a reference (Mootha et al. 2003)."""

from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.base.arrays import Floats, Ids
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.data import ids
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_rows


@public
def scale_to_reference(
    expression: arguments.Expression,
    *,
    reference: Annotated[
        str | None,
        Help("A sample's name. The default is the sample whose curve is nearest the median curve."),
    ] = None,
    bins: Annotated[int, Within(2), Help("How many points make a curve.")] = 100,
    **reading: Unpack[arguments.MatrixOptions],
) -> pd.DataFrame:
    """Map each sample's intensities onto those of a reference sample (Mootha 2003).

    A sample's curve is the medians of its sorted values in `bins` bins of equal count. Values are
    interpolated from their own curve to the reference's, and follow its end segments beyond it.
    """
    call = Call(**reading)
    matrix = as_rows(expression, call.options, call.notes)
    present = (~np.isnan(matrix.values)).sum(axis=0)
    if (present < 2).any():
        raise InputError(f"Too few values to scale {listed(matrix.samples[present < 2])}.")
    bins = min(bins, present.min())
    curves = np.array([_curve(values, bins) for values in matrix.values.T])
    chosen = _reference_column(reference, matrix.samples, curves)
    scaled = np.empty_like(matrix.values)
    for column, sample in enumerate(matrix.samples):
        if np.ptp(curves[column]) == 0:
            raise InputError(f"Cannot scale {sample!r}: its values hardly vary.")
        scaled[:, column] = _mapped(matrix.values[:, column], curves[column], curves[chosen])
    call.notes.append(f"Scaled every sample to {matrix.samples[chosen]!r}, with {bins} bins.")
    return call.notes.attach(replace(matrix, values=scaled).frame())


def _curve(values: Floats, bins: int) -> Floats:
    ordered = np.sort(values[~np.isnan(values)])
    # The first `longer` bins hold one value more than the rest.
    size, longer = divmod(len(ordered), bins)
    edges = np.arange(bins + 1) * size + np.minimum(np.arange(bins + 1), longer)
    twice_the_middle = edges[:-1] + edges[1:] - 1
    return (ordered[twice_the_middle // 2] + ordered[(twice_the_middle + 1) // 2]) / 2


def _reference_column(reference: str | None, samples: Ids, curves: Floats) -> int:
    if reference is None:
        return int(np.abs(curves - np.median(curves, axis=0)).sum(axis=1).argmin())
    [column] = ids.lookup(samples, ids.clean([reference]))
    if column < 0:
        raise InputError(f"reference must be one of {listed(samples)}, not {reference!r}.")
    return int(column)


def _mapped(values: Floats, curve: Floats, reference: Floats) -> Floats:
    """Where the curve is flat, its level goes to the mean of the reference's points."""
    own, level = np.unique(curve, return_inverse=True)
    target = np.bincount(level, reference) / np.bincount(level)
    segment = np.clip(np.searchsorted(own, values) - 1, 0, len(own) - 2)
    slopes = np.diff(target) / np.diff(own)
    return target[segment] + slopes[segment] * (values - own[segment])
