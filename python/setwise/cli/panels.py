"""The commands that apply a saved panel. In Python, they are methods."""

from typing import Annotated, Unpack

import pandas as pd

from setwise.analyses.biomarkers.evaluation import Evaluation
from setwise.analyses.biomarkers.validation_result import (
    NewCovariates,
    Patients,
    Standardise,
    ValidationResult,
)
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.paths import PathLike
from setwise.inputs import arguments
from setwise.results.result import load

Saved = Annotated[PathLike, Help("The folder that validate-biomarkers wrote.")]


def _panel(result: PathLike) -> ValidationResult:
    loaded = load(result)
    if not isinstance(loaded, ValidationResult):
        raise InputError(f"{result} holds no panel. Make one with validate-biomarkers.")
    return loaded


@public
def predict(
    result: Saved,
    expression: arguments.Expression,
    *,
    standardise: Standardise = False,
    covariates: NewCovariates = None,
    **reading: Unpack[arguments.CohortOptions],
) -> pd.DataFrame:
    """Classify new samples with a validated panel."""
    return _panel(result).predict(
        expression, standardise=standardise, covariates=covariates, **reading
    )


@public
def evaluate(
    result: Saved,
    expression: arguments.Expression,
    labels: arguments.Labels = None,
    *,
    standardise: Standardise = False,
    blocks: Patients = None,
    covariates: NewCovariates = None,
    **reading: Unpack[arguments.LabelledOptions],
) -> Evaluation:
    """Measure how well a validated panel classifies another cohort."""
    return _panel(result).evaluate(
        expression, labels, standardise=standardise, blocks=blocks, covariates=covariates, **reading
    )
