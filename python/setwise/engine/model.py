"""One linear model for each gene, with any number of contrasts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Integers, Places, Singles
from setwise.data.design import Design
from setwise.data.spread import band_count, two_sided_p


@dataclass(frozen=True)
class Model:
    """The arrays of contrasts have a row for each, with NaN where a gene cannot be tested."""

    log_folds: Floats
    t: Floats
    p_values: Floats
    mean: Floats
    #: Of each gene's t, and of its residuals alone.
    df: Floats
    residual_df: Floats
    #: By gene and sample, over the gene's moderated standard deviation.
    residuals: Singles
    prior_variances: Floats
    has_trend: bool

    @classmethod
    def fit(cls, values: Floats, design: Design, runner: _core.Runner, *, trend: bool) -> Self:
        genes = len(values)
        fit = _fit(values, design, design.models, runner, trend)
        t = fit.t.reshape(-1, genes)
        df = _total_df(fit)
        return cls(
            log_folds=fit.coefficients.reshape(-1, genes),
            t=t,
            p_values=two_sided_p(t, df),
            mean=fit.mean,
            df=df,
            residual_df=fit.df,
            residuals=fit.residuals.reshape(genes, -1),
            prior_variances=fit.prior_variances,
            has_trend=trend,
        )

    def of_genes(self, kept: Places) -> Self:
        return replace(
            self,
            log_folds=self.log_folds[:, kept],
            t=self.t[:, kept],
            p_values=self.p_values[:, kept],
            mean=self.mean[kept],
            df=self.df[kept],
            residual_df=self.residual_df[kept],
            residuals=self.residuals[kept],
            prior_variances=self.prior_variances[kept],
        )

    def scores(self, contrast: int) -> tuple[Integers, Floats]:
        """The genes that a contrast tests, and what they are ranked by."""
        tested = np.flatnonzero(~np.isnan(self.t[contrast]))
        t = self.t[contrast, tested]
        return tested, _quantile_normalised(t, self.mean[tested]) if self.has_trend else t


def _fit(
    values: Floats, design: Design, models: list[Floats], runner: _core.Runner, trend: bool
) -> _core.Fit:
    weights = np.ones(len(design.blocks)) if design.weights is None else design.weights
    return _core.fit_model(
        runner, values, design.blocks.tolist(), models, np.atleast_2d(weights), trend
    )


def _total_df(fit: _core.Fit) -> Floats:
    """As in limma, the prior is worth no more than all the genes that it came from."""
    return np.minimum(fit.df + fit.prior_df, fit.df.sum())


def moderated_f(
    values: Floats, design: Design, runner: _core.Runner, *, trend: bool
) -> tuple[Floats, Floats]:
    """Each gene's F for any difference among the classes, and its p-value.

    Each class is added to the model in turn, so that their t are orthogonal.
    """
    from scipy import special

    classes = design.phenotype.indicators[:, 1:]
    counts = range(classes.shape[1], 0, -1)
    models = [np.column_stack([design.covariates, classes[:, :count]]) for count in counts]
    fit = _fit(values, design, models, runner, trend)
    squares = fit.t.reshape(len(models), -1) ** 2
    terms = (~np.isnan(squares)).sum(axis=0)
    f = np.nansum(squares, axis=0) / np.where(terms > 0, terms, np.nan)
    return f, np.maximum(special.fdtrc(terms, _total_df(fit), f), np.finfo(float).tiny)


def _quantile_normalised(t: Floats, means: Floats) -> Floats:
    """t, quantile-normalised within bands of mean expression.

    More reads give the same change a larger t, so any set of abundant genes would stand out.
    """
    count = len(t)
    shares = np.empty(count)
    for band in np.array_split(_core.descending(-means), band_count(count)):
        shares[band[_core.descending(-t[band])]] = (np.arange(len(band)) + 0.5) / len(band)
    evened = np.empty(count)
    evened[np.lexsort((t, shares))] = np.sort(t)
    return evened
