"""P-values that were rounded to 0, as far as the rest of their table restores them."""

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.data.spread import bands_of, z_behind

#: A table whose least p-value but 0 is under this was not rounded; its zeros are underflow.
_FINEST_STEP = 1e-8


def unrounded(
    p_values: Floats, folds: Floats, errors: Floats | None, means: Floats | None
) -> Floats:
    """Each 0 as its fold change and standard error suggest, but no more than rounds to 0.

    With no standard errors, that of the genes of like mean stands in, as their p-values show it.
    """
    step, is_zero = np.min(p_values, initial=1, where=p_values > 0), p_values == 0
    is_telling = (p_values > 0) & (p_values < 0.5) & (np.abs(folds) > 0)
    if step < _FINEST_STEP or not (is_zero.any() and is_telling.any()):
        return p_values
    from scipy import special

    sizes = np.abs(np.nan_to_num(folds))
    implied = np.where(is_telling, sizes, np.nan) / z_behind(np.where(is_telling, p_values, 0.5))
    # Shrunken fold changes, or a test against a least change, do not give the p-values.
    if errors is None or not np.allclose(np.median((implied / errors)[is_telling]), 1, atol=0.05):
        by_band = pd.Series(implied).groupby(bands_of(means, folds)).transform("median")
        errors = by_band.fillna(np.nanmedian(implied)).to_numpy()
    with np.errstate(all="ignore"):
        suggested = 2 * special.ndtr(-sizes / errors)
    return np.where(is_zero, np.fmin(np.maximum(suggested, 1e-300), step / 2), p_values)
