"""Combining and filtering the rows of a matrix."""

from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_rows, collapsed


@public
def collapse(
    expression: Annotated[arguments.Expression, Help("Probes in rows and samples in columns.")],
    id_map: Annotated[
        arguments.IdMap,
        Help(
            "Genes by probe. Without it, rows with the same id are combined. Probes with no gene,"
            " or several, are dropped and noted."
        ),
    ] = None,
    *,
    how: Annotated[
        options.Combination,
        Help(
            'What to take, in each sample, of the values present. "max_abs" is the value farthest'
            ' from 0, and "best_probe" the whole row with the highest mean.'
        ),
    ] = "max",
    **reading: Unpack[arguments.MatrixOptions],
) -> pd.DataFrame:
    """Combine the rows of each gene into one.

    Examples
    --------
    >>> probes = pd.DataFrame({"s1": [1.0, 5.0], "s2": [4.0, 2.0]}, index=["p1", "p2"])
    >>> collapse(probes, {"p1": "TP53", "p2": "TP53"}).loc["TP53"].tolist()
    [5.0, 4.0]
    """
    call = Call(id_map=id_map, duplicates=how, **reading)
    probes = as_rows(expression, call.options, call.notes)
    genes = collapsed(probes, call.options, call.notes)
    if np.may_share_memory(genes.values, probes.values):
        genes = replace(genes, values=genes.values.copy())
    return call.notes.attach(genes.frame())


@public
def filter_expressed(
    expression: arguments.Expression,
    *,
    level: Annotated[
        float,
        Within(-np.inf, np.inf),
        Help("On the scale of the data. The paper's 100 suits unlogged intensities."),
    ] = 100,
    min_samples: Annotated[int, Within(1), Help("How many samples must be above it.")] = 1,
    **reading: Unpack[arguments.MatrixOptions],
) -> pd.DataFrame:
    """Keep the genes that are above `level` in at least `min_samples` samples (Mootha 2003)."""
    call = Call(**reading)
    matrix = as_rows(expression, call.options, call.notes)
    kept = (matrix.values > level).sum(axis=1) >= min_samples
    if not kept.any():
        raise InputError(
            f"No gene is above level={level:g} in {min_samples} or more samples. If the values are"
            " logged, give the level on that scale."
        )
    reason = f"not above {level:g} in {min_samples} or more samples"
    call.notes.dropped(matrix.genes[~kept], "gene", reason)
    return call.notes.attach(matrix.rows(kept).frame())
