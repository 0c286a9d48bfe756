"""A trait's models with and without one set's score."""

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.engine.statistics import SMALLEST_P


def adjusted(values: Floats, covariates: Floats) -> Floats:
    """What the covariates leave of the values, about the values' own mean."""
    return _fit(values, covariates)[0] + values.mean()


def _fit(trait: Floats, columns: Floats) -> tuple[Floats, int]:
    """The residuals, and their degrees of freedom."""
    design = np.column_stack([np.ones(len(trait)), columns - columns.mean(axis=0)])
    coefficients, _, rank, _ = np.linalg.lstsq(design, trait)
    return trait - design @ coefficients, len(trait) - int(rank)


def _p_of_adding(trait: Floats, smaller: Floats, larger: Floats) -> float:
    from scipy import special

    (before, df_before), (after, df) = _fit(trait, smaller), _fit(trait, larger)
    added, left = df_before - df, max(float(after @ after), SMALLEST_P)
    if added == 0:
        return 1.0
    return float(special.fdtrc(added, df, (before @ before - left) / added / (left / df)))


def models_of(trait: Floats, score: Floats, covariates: pd.DataFrame) -> pd.DataFrame:
    """No covariate, each alone, and all; each without the score and with it."""
    names = list(covariates.columns.unique())
    choices = dict.fromkeys([(), *((name,) for name in names), tuple(names)])
    nothing, rows = np.zeros((len(trait), 0)), {}

    def figures(columns: Floats) -> list[float]:
        residuals, df = _fit(trait, columns)
        r2_adjusted = 1 - residuals @ residuals / df / trait.var(ddof=1)
        return [float(r2_adjusted), _p_of_adding(trait, nothing, columns)]

    for chosen in choices:
        without = covariates.loc[:, covariates.columns.isin(chosen)].to_numpy()
        with_score = np.column_stack([without, score])
        if chosen:
            rows[" + ".join(chosen)] = [*figures(without), np.nan]
        p_of_score = _p_of_adding(trait, without, with_score)
        rows[" + ".join([*chosen, "the score"])] = [*figures(with_score), p_of_score]
    columns = ["r2_adjusted", "p_value", "p_of_score"]
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="model"), columns)
