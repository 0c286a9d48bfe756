"""SRVS as a step in scikit-learn pipelines. This module needs the `sklearn` extra."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from setwise import _core
from setwise.analyses.biomarkers import sweeps
from setwise.analyses.biomarkers.srvs import srvs
from setwise.base import checks
from setwise.base.arrays import Floats, Mask
from setwise.base.declarations import declaration_of
from setwise.base.notes import Notes
from setwise.engine.work import Work


class SRVSSelector(SelectorMixin, BaseEstimator):
    """Keep the `n_features` features with the highest SRVS score.

    With more than two classes, a feature's score is its highest for any one class against the
    rest. A target of floats is continuous.

    Parameters
    ----------
    n_features
        How many features to keep.
    solver, window, genes_per_window, residual, tolerance, max_sweeps
        As in `setwise.srvs`.
    random_state
        Its seed.
    n_jobs
        Its threads.

    Attributes
    ----------
    scores_
        Each feature's score.
    converged_
        Whether the sweeps converged.
    """

    def __init__(
        self,
        n_features: int = 10,
        *,
        solver: sweeps.Solver = "omp",
        window: int | None = None,
        genes_per_window: int = sweeps.GENES_PER_WINDOW,
        residual: float = sweeps.RESIDUAL,
        tolerance: float = sweeps.TOLERANCE,
        max_sweeps: int = sweeps.MAX_SWEEPS,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features = n_features
        self.solver = solver
        self.window = window
        self.genes_per_window = genes_per_window
        self.residual = residual
        self.tolerance = tolerance
        self.max_sweeps = max_sweeps
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Score the features of `X`, which has a row for each sample, against the target `y`."""
        values, target = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        checks.whole("n_features", self.n_features, 1)
        samples, features = values.shape
        options = self._options_of_srvs()
        settings = sweeps.SweepSettings.from_params(options).fitted_to(features, samples).in_core()
        runner = Work(options["threads"]).runner
        genes = _core.Genes(runner, values.T, np.arange(features, dtype=np.uint32))
        fits = [
            genes.select(runner, (response - response.mean()).tolist(), settings)
            for response in _responses(target)
        ]
        self.scores_ = np.abs([fit.weights for fit in fits]).max(axis=0) / np.sqrt(samples - 1)
        self.converged_ = all(fit.converged for fit in fits)
        if not self.converged_:
            Notes().warn(f"SRVS did not converge in max_sweeps={self.max_sweeps}.")
        return self

    def _options_of_srvs(self) -> dict[str, Any]:
        """The parameters under that function's names, checked as it checks them."""
        threads = None if self.n_jobs == -1 else self.n_jobs
        given = self.get_params() | {"seed": self.random_state, "threads": threads}
        declared = (option for option in declaration_of(srvs).parameters if option.name in given)
        return {option.name: option.checked(given[option.name]) for option in declared}

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        best = _core.descending(self.scores_)[: self.n_features]
        return np.isin(np.arange(len(self.scores_)), best)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _responses(target: Any) -> Floats:
    """A row for a continuous target or two classes, and otherwise one for each class."""
    if target.dtype.kind == "f":
        return target[None].astype(np.float64)
    type_of_target(target, raise_unknown=True)
    in_class = pd.get_dummies(target).to_numpy(np.float64).T
    return in_class[:1] if len(in_class) == 2 else in_class
