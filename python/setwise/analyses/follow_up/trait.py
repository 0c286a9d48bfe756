"""Regression of a trait on the scores of sets (Mootha et al. 2003)."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.enrichment.scores.result import SampleScores
from setwise.analyses.follow_up import trait_models
from setwise.base import options
from setwise.base.arrays import Floats
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.base.paths import as_path, is_path
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.matrix import Matrix
from setwise.engine import statistics
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.samples.annotations import Annotations, open_labels
from setwise.inputs.samples.design import choose_columns, encode_covariate, with_known_covariates
from setwise.inputs.samples.labels import as_phenotype
from setwise.output.figures import Scatter
from setwise.output.summary import Figures
from setwise.results.result import Result, RowName, load
from setwise.results.schema import Parts, result_schema
from setwise.results.settings import Settings

#: An intercept, a slope and one degree of freedom for the noise.
_FEWEST_SAMPLES = 3


class _Fit(NamedTuple):
    """The table's columns."""

    samples: int
    coefficient: Floats
    std_error: Floats
    r2_adjusted: Floats
    r2_adjusted_without: float
    f: Floats
    p_value: Floats


@dataclass(frozen=True, kw_only=True)
class TraitSettings(Settings):
    covariates: list[str]


def _without_covariates(parts: Parts) -> Parts:
    """Their values were not saved, so are unknown unless there were none."""
    had_none = not parts["params"]["covariates"]
    return parts | {"covariates": pd.DataFrame(index=parts["trait"].index) if had_none else None}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TraitResult(Result):
    """The result of `regress_trait`.

    `scores`, `trait` and `covariates` cover the samples that took part. A category has a column of
    0 and 1 for each of its levels but one.
    """

    schema = result_schema(
        "trait",
        "samples coefficient std_error r2_adjusted r2_adjusted_without f p_value p_adjusted",
        {"scores": pd.DataFrame, "trait": pd.Series, "covariates": pd.DataFrame | None},
        (_without_covariates,),
    )
    title = "Regression of a trait on set scores"
    significance = "p_adjusted"
    _kind_of_rows = "scatter"

    settings: TraitSettings
    scores: pd.DataFrame
    trait: pd.Series
    covariates: pd.DataFrame | None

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
    def procedure(self) -> str:
        covariates = "".join(f" and {name}" for name in self.settings.covariates)
        return (
            f"{self.trait.name} was regressed on each set's score{covariates} by least squares,"
            f" over {len(self.trait)} samples. The p-value is that of the F-test for adding the"
            " score."
        )

    @public
    def models(
        self, name: Annotated[str | None, Help("A set. The default is the strongest.")] = None
    ) -> pd.DataFrame:
        """Compare the models of the trait with and without a set's score and each covariate.

        Returns
        -------
        pandas.DataFrame
            By model: `r2_adjusted`, its `p_value`, and `p_of_score`, for adding the score to it.
        """
        score, trait, covariates = self._samples_of((name or self.table.index[0],))
        if covariates is None:
            raise InputError("This result was saved without its covariates. Run it again.")
        return trait_models.models_of(trait.to_numpy(), score.to_numpy(), covariates)

    def _samples_of(
        self, names: tuple[RowName, ...]
    ) -> tuple[pd.Series, pd.Series, pd.DataFrame | None]:
        """A set's score, the trait and the covariates, for the samples that have the score."""
        name, *others = names
        if others or name not in self.table.index:
            raise InputError(f"Name one set of the table, which has {listed(self.table.index, 3)}.")
        is_known = self.scores.loc[name].notna().to_numpy()
        covariates = None if self.covariates is None else self.covariates[is_known]
        return self.scores.loc[name][is_known], self.trait[is_known], covariates

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table} | (
            {} if self.covariates is None else {"models": self.models()}
        )

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Scatter:
        score, trait, covariates = self._samples_of(names)
        row, title = self.table.loc[score.name], f"Score of {score.name}"
        if not self.settings.covariates:
            caption = f"adjusted R² {row['r2_adjusted']:.2f}, p {row['p_value']:.2g}"
            return Scatter(score.rename(title), trait, caption)
        if covariates is None:
            return Scatter(score.rename(title), trait, "Not adjusted for the covariates")
        x, y = (
            pd.Series(
                trait_models.adjusted(values.to_numpy(), covariates.to_numpy()),
                name=f"{name}, adjusted",
            )
            for values, name in [(score, title), (trait, trait.name)]
        )
        given = ", ".join(self.settings.covariates)
        return Scatter(
            x, y, f"Given {given}: slope {row['coefficient']:.3g}, p {row['p_value']:.2g}"
        )

    def figures(self, top: int | None = None) -> Figures:
        return {"scatter": lambda: self._figure_of_rows((self.table.index[0],))}


@public
def regress_trait(
    scores: Annotated[
        SampleScores | arguments.TableLike | pd.Series,
        Help("The result of `score_samples`, its folder, or a table with a row for each set."),
    ],
    trait: Annotated[
        arguments.BySample,
        Help(
            "A number for each sample: a Series, dict, list, or a sheet with `label_column`.",
            command="A sample sheet with the trait in its --label-column.",
        ),
    ],
    *,
    covariates: arguments.Covariates = None,
    label_column: options.LabelColumn = None,
    sample_column: options.SampleColumn = None,
) -> TraitResult:
    """Test whether each set's score predicts a trait, beyond what the covariates do.

    The null hypothesis is that adding the score to the linear model explains nothing more. Samples
    that miss the trait or a covariate are left out.

    Returns
    -------
    TraitResult
        By set, smallest p-value first: `samples coefficient std_error r2_adjusted
        r2_adjusted_without f p_value p_adjusted`.

    Examples
    --------
    >>> regress_trait(scores, "samples.tsv", label_column="vo2max")  # doctest: +SKIP
    """
    call = Call(label_column=label_column, sample_column=sample_column)
    notes = call.notes
    matrix = as_expression(_score_table(scores), call.options, notes)
    annotations = Annotations(open_labels(trait, call.options), matrix, call.options, notes)
    labels = annotations.labels()
    phenotype = as_phenotype(labels, matrix.samples, None, True, notes)
    if phenotype.classes:
        first, second = phenotype.classes
        notes.append(f"The trait is 1 for {first!r}, and 0 for {second!r}.")
    sheet = (
        pd.DataFrame(index=labels.index)
        if covariates is None
        else annotations.covariates(covariates)
    )
    phenotype = with_known_covariates(phenotype, sheet, matrix.samples, notes)
    phenotype.require(1)
    used, response = phenotype.columns, phenotype.values
    matrix = Matrix(matrix.values[:, used], matrix.genes, matrix.samples[used])
    nuisance, _ = choose_columns(sheet.iloc[used], np.zeros(len(used), np.int64), notes)
    if len(used) - nuisance.shape[1] < _FEWEST_SAMPLES:
        raise InputError(
            f"With {listed(sheet.columns)}, {len(used)} samples leave no degrees of freedom."
        )
    table = _fit_each(matrix, response, nuisance)
    fitted = table.notna().all(axis=1).to_numpy()
    reason = "whose score is missing, constant or follows the covariates"
    notes.dropped(matrix.genes[~fitted], "set", reason)
    if not fitted.any():
        raise InputError("No set's score varies apart from the covariates.")
    table = table[fitted].astype({"samples": np.int64}).sort_values("p_value", kind="stable")
    name = labels.name or "the trait"
    if phenotype.classes:
        name = f"being {phenotype.classes[0]}"
    call.digests.update(
        scores=digest(matrix.values, matrix.genes), trait=digest(response, nuisance)
    )
    return TraitResult(
        table=table.assign(p_adjusted=statistics.adjust_sorted(table["p_value"].to_numpy())),
        settings=TraitSettings(covariates=list(sheet.columns)),
        provenance=call.provenance(),
        notes=notes,
        scores=matrix.rows(fitted).frame().rename_axis("set"),
        trait=pd.Series(response, ids.index(matrix.samples, "sample"), name=str(name)),
        covariates=_encoded(sheet.iloc[used], ids.index(matrix.samples, "sample")),
    )


def _encoded(sheet: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    parts = {str(name): encode_covariate(str(name), sheet[name], Notes()) for name in sheet}
    names = [name for name, columns in parts.items() for _ in columns.T]
    values = np.hstack([np.zeros((len(samples), 0)), *parts.values()])
    return pd.DataFrame(values, samples, ids.index(names))


def _score_table(scores: object) -> object:
    if is_path(scores) and as_path(scores).is_dir():
        scores = load(scores)
    if isinstance(scores, pd.Series):
        return scores.to_frame("score" if scores.name is None else scores.name).T
    return scores.table if isinstance(scores, SampleScores) else scores


def _fit_each(scores: Matrix, trait: Floats, nuisance: Floats) -> pd.DataFrame:
    """Sets that miss the same samples are fitted together. Those that cannot be have NaN."""
    figures = np.full((len(scores.genes), len(_Fit._fields)), np.nan)
    missing = np.isnan(scores.values)
    patterns, _ = pd.factorize(ids.array(map(bytes, np.packbits(missing, axis=1))))
    for rows in pd.Series(patterns).groupby(patterns).indices.values():
        seen = ~missing[rows[0]]
        if seen.sum() - nuisance.shape[1] >= _FEWEST_SAMPLES and np.ptp(trait[seen]) > 0:
            fit = _fit(scores.values[rows][:, seen], trait[seen], nuisance[seen])
            figures[rows] = np.column_stack(np.broadcast_arrays(*fit))
    return pd.DataFrame(figures, ids.index(scores.genes, "set"), list(_Fit._fields))


def _fit(scores: Floats, trait: Floats, nuisance: Floats) -> _Fit:
    """NaN where a score adds no new direction to the nuisance."""
    from scipy import linalg, special

    basis = linalg.orth(np.column_stack([np.ones(len(trait)), nuisance]))
    df, total = len(trait) - basis.shape[1] - 1, trait.var(ddof=1)
    centred = scores - scores[:, :1]
    x = centred - centred @ basis @ basis.T
    y = trait - basis @ (basis.T @ trait)
    squares = np.square(x).sum(axis=1)
    squares = np.where(squares > 1e-20 * np.square(centred).sum(axis=1), squares, np.nan)
    slope = x @ y / squares
    variance = np.maximum(y @ y - slope**2 * squares, 1e-30 * total) / df
    f = slope**2 * squares / variance
    has_covariates = basis.shape[1] > 1
    return _Fit(
        samples=len(trait),
        coefficient=slope,
        std_error=np.sqrt(variance / squares),
        r2_adjusted=1 - variance / total,
        r2_adjusted_without=1 - y @ y / (df + 1) / total if has_covariates else 0.0,
        f=f,
        p_value=np.maximum(special.fdtrc(1, df, f), statistics.SMALLEST_P),
    )
