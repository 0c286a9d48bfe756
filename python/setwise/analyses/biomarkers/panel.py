"""The classifier that is learnt from all samples, and its use on new ones."""

from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers.candidates import Candidates
from setwise.analyses.biomarkers.cohort import Preparation, prepared_alike
from setwise.annotation.translation import find
from setwise.base.arrays import Floats
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.inputs.arguments import CohortOptions
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations
from setwise.inputs.samples.design import indicators, is_measurement, levels_of
from setwise.results.naming import by_symbol

#: A cohort whose typical gene is this many standard deviations off was measured in some other way.
_FAR = 2

#: Each covariate's levels, or `None` for a number.
Levels = dict[str, tuple[str, ...] | None]


class Recipe(TypedDict):
    """How new values are brought to the footing of those that the panel was learnt from."""

    preparation: Preparation
    levels: Levels
    #: The means of the covariates' columns, and each column's slope on each gene.
    centres: Floats
    slopes: Floats


def learn_panel(
    pool: Candidates,
    genes: tuple[str, ...],
    covariates: pd.DataFrame,
    classes: tuple[str, str],
    preparation: Preparation,
) -> tuple[pd.DataFrame, Recipe]:
    """`covariates` has a row for each of the pool's samples, in its order."""
    values = pool.values[pool.rows[pd.Index(pool.genes).get_indexer(list(genes))]].T
    levels: Levels = {
        str(name): None if is_measurement(column) else levels_of(column)
        for name, column in covariates.items()
    }
    columns = _encoded(covariates, levels)
    centres = columns.mean(axis=0)
    slopes = np.linalg.lstsq(columns - centres, values - values.mean(axis=0), rcond=None)[0]
    values = values - (columns - centres) @ slopes
    in_first = pool.phenotype.values == 1
    first, second = values[in_first].mean(axis=0), values[~in_first].mean(axis=0)
    sd = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 0)
    weight = np.divide(first - second, sd**2, np.zeros(len(genes)), where=sd > 0)
    table = {
        "higher_in": np.where(first > second, *classes).tolist(),
        "first_mean": first,
        "second_mean": second,
        "deviation": sd,
        "weight": weight / (weight @ (first - second) / 2 or 1),
    }
    recipe = Recipe(preparation=preparation, levels=levels, centres=centres, slopes=slopes)
    return pd.DataFrame(table, ids.index(list(genes), "gene")), recipe


def classify(
    panel: pd.DataFrame,
    recipe: Recipe,
    classes: tuple[str, str],
    expression: object,
    covariates: object,
    **reading: Unpack[CohortOptions],
) -> pd.DataFrame:
    notes = Notes()
    options = InputOptions.of(notes, **reading)
    matrix = as_expression(expression, options, notes)
    matrix = prepared_alike(matrix, recipe["preparation"], notes, translate=options.translate)
    values = _values_of(panel, matrix, options, notes)
    if levels := recipe["levels"]:
        sheet = _covariates(covariates, list(levels), matrix, options, notes)
        values = values - (_encoded(sheet, levels) - recipe["centres"]) @ recipe["slopes"]
    elif covariates is not None:
        raise InputError("The panel was learnt without covariates, so it takes none.")
    offsets = values - (panel["first_mean"] + panel["second_mean"]).to_numpy() / 2
    _warn_if_far(offsets, panel["deviation"].to_numpy(), notes)
    scores = np.nan_to_num(offsets) @ panel["weight"].to_numpy()
    table = pd.DataFrame(
        {"predicted": np.where(scores > 0, *classes).tolist(), "score": scores},
        ids.index(matrix.samples, "sample"),
    )
    return notes.attach(table)


def _values_of(panel: pd.DataFrame, matrix: Matrix, options: InputOptions, notes: Notes) -> Floats:
    """Samples by genes."""
    genes, symbols = ids.array(panel.index), by_symbol(panel).index
    rows = find(matrix.genes, genes, notes, translate=options.translate)
    values = matrix.values[rows].T
    if (absent := (rows < 0) | np.isnan(values).all(axis=0)).any():
        ids_hint = " If its ids are of another kind, pass id_map." * bool((rows < 0).any())
        raise InputError(
            f"The data lacks values for {absent.sum()} of the panel's"
            f" {counted(len(genes), 'gene')}: {listed(symbols[absent])}. Validate again with the"
            f" genes that both cohorts have as candidates.{ids_hint}"
        )
    gaps = np.isnan(values)
    if (too_empty := 2 * gaps.sum(axis=1) > len(genes)).any():
        raise InputError(
            f"The samples {listed(matrix.samples[too_empty])} have no value for most of the"
            " panel's genes. Drop them."
        )
    if gaps.any():
        notes.append(f"{counted(gaps.sum(), 'missing value')} counted for neither class.")
    return values


def _covariates(
    source: object, names: list[str], matrix: Matrix, options: InputOptions, notes: Notes
) -> pd.DataFrame:
    if source is None and matrix.annotations is None:
        raise InputError(f"The panel adjusts for {listed(names)}. Pass them as covariates.")
    annotations = Annotations(None, matrix, options, notes)
    sheet = annotations.covariates(names if source is None else source).rename(columns=str)
    if lacking := [name for name in names if name not in sheet]:
        raise InputError(f"The panel adjusts for {listed(lacking)}, which covariates lacks.")
    return sheet


def _encoded(covariates: pd.DataFrame, levels: Levels) -> Floats:
    columns = [np.zeros((len(covariates), 0))]
    for name, known in levels.items():
        if known is None:
            numbers = pd.to_numeric(covariates[name], errors="coerce").to_numpy(np.float64)
            if not np.isfinite(numbers).all():
                raise InputError(f"The covariate {name!r} needs a number for every sample.")
            columns.append(numbers[:, None])
            continue
        if unknown := sorted(set(levels_of(covariates[name])) - set(known)):
            raise InputError(
                f"The panel knows {name!r} as {listed(known)}, so cannot adjust for"
                f" {listed(unknown)}."
            )
        columns.append(indicators(covariates[name], known))
    return np.hstack(columns)


def _warn_if_far(offsets: Floats, sds: Floats, notes: Notes) -> None:
    varies = sds > 0
    shifts = np.abs(np.nanmean(offsets, axis=0))[varies] / sds[varies]
    # One sample alone may well be a standard deviation or two from the others.
    if varies.any() and (shift := np.median(shifts)) > _FAR + 2 / np.sqrt(len(offsets)):
        notes.warn(
            f"The panel's genes are typically {shift:.1f} standard deviations from where they were"
            " in training. If the platform or batch differs, the predictions will not hold."
        )
