"""Regression of a trait on the scores of sets (Mootha et al. 2003)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise import ids, plots, provenance, statistics
from setwise.enrichment.score_samples import SampleScores
from setwise.errors import InputError, Notes, counted, listed
from setwise.inputs.design import as_covariates, choose_columns
from setwise.inputs.expression import as_expression
from setwise.inputs.labels import as_phenotype
from setwise.io.text import as_path, is_path
from setwise.results import Drawing, Result, load
from setwise.statistics import LEVEL, Floats

_COLUMNS = [
    "samples",
    "coefficient",
    "std_error",
    "r2_adjusted",
    "r2_adjusted_without",
    "f",
    "p_value",
]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TraitResult(Result):
    """The result of `regress_trait`. `scores` and `trait` cover the samples that took part."""

    kind = "trait"
    title = "Regression of a trait on set scores"

    scores: pd.DataFrame
    trait: pd.Series

    @property
    def finding(self) -> str:
        top, passed = self.table.iloc[0], (self.table["p_adjusted"] < LEVEL).sum()
        return (
            f"{passed:,} of {counted(len(self.table), 'set')} predict {self.trait.name} at adjusted"
            f" p < {LEVEL}. The strongest is {top.name}: the trait"
            f" {'rises' if top['coefficient'] > 0 else 'falls'} with its score (adjusted R²"
            f" {top['r2_adjusted']:.2f}, against {top['r2_adjusted_without']:.2f} without it;"
            f" adjusted p = {top['p_adjusted']:.3g})."
        )

    @property
    def methods(self) -> str:
        covariates = "".join(f" and {name}" for name in self.params["covariates"])
        return (
            f"{self.trait.name} was regressed on each set's score{covariates} by least squares,"
            f" over {len(self.trait)} samples. The p-value is that of the F-test for adding the"
            " score."
        )

    def _draw_rows(self, names: tuple[Any, ...], ax: Any) -> Any:
        if len(names) > 1 or names[0] not in self.table.index:
            raise InputError(f"Name one set of the table, which has {listed(self.table.index, 3)}.")
        row = self.table.loc[names[0]]
        caption = f"adjusted R² {row['r2_adjusted']:.2f}, p {row['p_value']:.2g}"
        return plots.scatter(
            self.scores.loc[names[0]].rename(f"Score of {names[0]}"), self.trait, caption, ax=ax
        )

    def _drawings(self) -> dict[str, Drawing]:
        return {"scatter": lambda ax: self._draw_rows((self.table.index[0],), ax)}


def regress_trait(
    scores: Any, trait: Any, *, covariates: Any = None, label_column: str | None = None
) -> TraitResult:
    """Test whether each set's score predicts a trait, beyond what the covariates do.

    The null hypothesis is that adding the score to the linear model explains nothing more.

    Parameters
    ----------
    scores
        The result of `score_samples`, its folder, or a table with a row for each set.
    trait
        A number for each sample: a Series, dict, list, or a sheet with `label_column`.
    covariates
        A DataFrame by sample. Samples that miss the trait or a covariate are left out.

    Returns
    -------
    TraitResult
        By set, smallest p-value first: `samples coefficient std_error r2_adjusted
        r2_adjusted_without f p_value p_adjusted`.
    """
    notes = Notes()
    scores = load(scores) if is_path(scores) and as_path(scores).is_dir() else scores
    scores = scores.table if isinstance(scores, SampleScores) else scores
    if isinstance(scores, pd.Series):
        scores = scores.to_frame("score" if scores.name is None else scores.name).T
    matrix = as_expression(scores, notes)
    phenotype = as_phenotype(trait, matrix, notes, label_column, None, continuous=True)
    if phenotype.classes:
        notes.append(
            f"The trait is 1 for {phenotype.classes[0]!r}, and 0 for {phenotype.classes[1]!r}."
        )
    frame, phenotype = as_covariates(covariates, phenotype, matrix, notes)
    phenotype.require(1)
    values, response = matrix.values[:, phenotype.columns], phenotype.values
    nuisance = choose_columns(
        frame.iloc[phenotype.columns], np.zeros(len(response), np.int64), notes
    )[0]
    if len(response) - nuisance.shape[1] < 3:
        raise InputError(
            f"With {listed(frame.columns)}, {len(response)} samples leave no degrees of freedom."
        )
    figures = np.full((len(values), len(_COLUMNS)), np.nan)
    patterns = pd.factorize(ids.array(map(bytes, np.packbits(np.isnan(values), axis=1))))[0]
    for rows in pd.Series(patterns).groupby(patterns).indices.values():
        seen = ~np.isnan(values[rows[0]])
        if seen.sum() - nuisance.shape[1] >= 3 and np.ptp(response[seen]) > 0:
            figures[rows] = _fit(values[rows][:, seen], response[seen], nuisance[seen])
    fitted = ~np.isnan(figures).any(axis=1)
    notes.dropped(
        matrix.genes[~fitted], "set", "whose score is missing, constant or follows the covariates"
    )
    if not fitted.any():
        raise InputError("No set's score varies apart from the covariates.")
    table = pd.DataFrame(figures[fitted], ids.index(matrix.genes[fitted], "set"), _COLUMNS)
    table = table.astype({"samples": np.int64}).sort_values("p_value", kind="stable")
    name = label_column or getattr(trait, "name", None) or "the trait"
    samples = ids.index(matrix.samples[phenotype.columns], "sample")
    digests = {
        "scores": provenance.digest(values, matrix.genes),
        "trait": provenance.digest(response, nuisance),
    }
    return TraitResult(
        table=table.assign(p_adjusted=statistics.adjust_sorted(table["p_value"].to_numpy())),
        params=provenance.params({"covariates": list(frame.columns)}, **digests),
        notes=notes,
        scores=pd.DataFrame(values[fitted], ids.index(matrix.genes[fitted], "set"), samples),
        trait=pd.Series(response, samples, name=str(name)),
    )


def _fit(scores: Floats, trait: Floats, nuisance: Floats) -> Floats:
    """A row of `_COLUMNS` for each row of scores; NaN where a score adds no new direction."""
    from scipy import linalg, special

    count, basis = len(trait), linalg.orth(np.column_stack([np.ones(len(trait)), nuisance]))
    freedom, total = count - basis.shape[1] - 1, trait.var(ddof=1)
    centred = scores - scores[:, :1]
    x, y = centred - centred @ basis @ basis.T, trait - basis @ (basis.T @ trait)
    squares = np.square(x).sum(axis=1)
    squares = np.where(squares > 1e-20 * np.square(centred).sum(axis=1), squares, np.nan)
    slope = x @ y / squares
    variance = np.maximum(y @ y - slope**2 * squares, 1e-30 * total) / freedom
    f = slope**2 * squares / variance
    without = 1 - y @ y / (freedom + 1) / total if basis.shape[1] > 1 else 0.0
    p_value = np.maximum(special.fdtrc(1, freedom, f), statistics.SMALLEST_P)
    columns = count, slope, np.sqrt(variance / squares), 1 - variance / total, without, f, p_value
    return np.column_stack(np.broadcast_arrays(*columns))
