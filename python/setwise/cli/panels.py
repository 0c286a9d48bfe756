"""The command that applies a saved panel. In Python, it is a method."""

from typing import Annotated, Unpack

import pandas as pd

from setwise.analyses.biomarkers.validation_result import NewCovariates, ValidationResult
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.paths import PathLike
from setwise.inputs import arguments
from setwise.results.result import load


@public
def predict(
    result: Annotated[PathLike, Help("The folder that validate-biomarkers wrote.")],
    expression: arguments.Expression,
    *,
    covariates: NewCovariates = None,
    **reading: Unpack[arguments.CohortOptions],
) -> pd.DataFrame:
    """Classify new samples with a validated panel."""
    loaded = load(result)
    if not isinstance(loaded, ValidationResult):
        raise InputError(f"{result} holds no panel. Make one with validate-biomarkers.")
    return loaded.predict(expression, covariates=covariates, **reading)
