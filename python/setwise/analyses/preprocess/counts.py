"""Normalising the counts of RNA-seq."""

from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError
from setwise.data import counts
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_rows
from setwise.inputs.expression.scales import normalised, require_counts, well_counted_rows


@public
def normalize_counts(
    expression: arguments.Expression,
    *,
    pseudocount: Annotated[
        float, Within(1e-12, 1e12), Help("What is added before the logarithm is taken.")
    ] = 1,
    keep_low: Annotated[
        bool, Help("Keep the genes with too few counts to be compared, which are mostly noise.")
    ] = False,
    **reading: Unpack[arguments.MatrixOptions],
) -> pd.DataFrame:
    """Drop the low counts of RNA-seq, normalise the rest by the median of ratios, and take log2.

    Each count is divided by its sample's size factor: the median ratio of its counts to the genes'
    geometric means, over the genes counted in every sample (Anders and Huber 2010).
    """
    call = Call(**reading)
    matrix = as_rows(expression, call.options, call.notes)
    require_counts(matrix)
    if matrix.scale == "linear":
        raise InputError("The table has intensities or FPKM, not counts. enrich takes it as it is.")
    values = matrix.values[~np.isnan(matrix.values)]
    if counts.scale_of(matrix.values) == "log" and (values % 1 > 0).mean() > 0.1:
        raise InputError(
            f"The values are logged already: they reach only {values.max():.3g}, and are not whole."
            " Pass the counts themselves, or use these values as they are."
        )
    matrix = matrix if keep_low else well_counted_rows(matrix, call.notes)
    return call.notes.attach(normalised(matrix, call.notes, pseudocount).frame())
