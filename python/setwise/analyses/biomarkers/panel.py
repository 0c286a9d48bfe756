"""The classifier that is learnt from all samples, and its use on new ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypedDict, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers.candidates import Candidates
from setwise.analyses.biomarkers.cohort import Preparation, prepared_alike, prepared_alone
from setwise.analyses.biomarkers.likeness import Training, difference_in_scale, were_trained_on
from setwise.annotation.translation import find
from setwise.base.arrays import Floats
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.data.matrix import standardise as standardised
from setwise.inputs.arguments import CohortOptions
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations
from setwise.inputs.samples.design import indicators, is_measurement, levels_of
from setwise.results.naming import by_symbol

#: A cohort may lack genes that carry this share of the panel's weight.
_MOST_LACKING = 1 / 3
_LEAST_TO_STANDARDISE = 6

#: Each covariate's levels, or `None` for a number.
Levels = dict[str, tuple[str, ...] | None]


class Recipe(TypedDict):
    """How new values are brought to the footing of those that the panel was learnt from."""

    preparation: Preparation
    levels: Levels
    #: The means of the covariates' columns, and each column's slope on each gene.
    centres: Floats
    slopes: Floats
    #: Panels that earlier releases saved have none.
    training: NotRequired[Training]


def learn_panel(
    pool: Candidates,
    genes: tuple[str, ...],
    covariates: pd.DataFrame,
    classes: tuple[str, str],
    preparation: Preparation,
) -> tuple[pd.DataFrame, Recipe]:
    """`covariates` has a row for each of the pool's samples, in its order."""
    values = pool.values[pool.rows[pd.Index(pool.genes).get_indexer(list(genes))]].T
    levels = _levels(covariates)
    values, centres, slopes = _adjusted(values, _encoded(covariates, levels))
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


def _levels(covariates: pd.DataFrame) -> Levels:
    return {
        str(name): None if is_measurement(column) else levels_of(column)
        for name, column in covariates.items()
    }


def _adjusted(values: Floats, columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Samples by genes, less what the columns explain; with the columns' means and slopes."""
    centres, centred = columns.mean(axis=0), np.nan_to_num(values - np.nanmean(values, axis=0))
    slopes = np.linalg.lstsq(columns - centres, centred, rcond=None)[0]
    return values - (columns - centres) @ slopes, centres, slopes


@dataclass(frozen=True)
class Classifier:
    panel: pd.DataFrame
    recipe: Recipe
    classes: tuple[str, str]
    #: Of the training samples.
    share_of_first: float

    def cohort(
        self, matrix: Matrix, options: InputOptions, notes: Notes, *, standardise: bool
    ) -> Cohort:
        preparation, given = self.recipe["preparation"], Cohort(self, matrix, options, notes, False)
        may_serve = "training" in self.recipe and preparation["scale"] in ("log", "linear")
        # Values like the training's will do, whatever scale they look like.
        if may_serve and not standardise and not given.doubt_of_scale():
            return given
        if not standardise:
            matrix = prepared_alike(matrix, preparation, notes, translate=options.translate)
        elif len(matrix.samples) < _LEAST_TO_STANDARDISE:
            raise OptionError("standardise", f"needs {_LEAST_TO_STANDARDISE} samples or more.")
        else:
            matrix = prepared_alone(matrix, preparation, notes)
        return Cohort(self, matrix, options, notes, standardise)

    def predict(
        self,
        expression: object,
        covariates: object,
        *,
        standardise: bool,
        **reading: Unpack[CohortOptions],
    ) -> pd.DataFrame:
        notes = Notes()
        options = InputOptions.of(notes, **reading)
        matrix = as_expression(expression, options, notes)
        cohort = self.cohort(matrix, options, notes, standardise=standardise)
        if not standardise and (doubt := cohort.doubt_of_scale()):
            raise InputError(doubt)
        return notes.attach(cohort.predictions(covariates))


@dataclass(frozen=True)
class Cohort:
    """New samples, as a classifier sees them."""

    classifier: Classifier
    matrix: Matrix
    options: InputOptions
    notes: Notes
    standardise: bool

    def _values_of(self, genes: pd.Index) -> Floats:
        """Genes by samples, with NaN for those that the cohort lacks."""
        rows = find(
            self.matrix.genes, ids.array(genes), self.notes, translate=self.options.translate
        )
        return np.where(rows[:, None] >= 0, self.matrix.values[rows], np.nan)

    @cached_property
    def panel(self) -> pd.DataFrame:
        """The genes that the cohort has, with weights that keep the centroids at 1 and -1."""
        panel = self.classifier.panel
        absent = np.isnan(self._values_of(panel.index)).all(axis=1)
        lacking = (panel["weight"] * (panel["first_mean"] - panel["second_mean"]) / 2)[absent].sum()
        names = by_symbol(panel).index[absent]
        if lacking > _MOST_LACKING or absent.all():
            raise InputError(
                f"The data lacks values for {absent.sum()} of the panel's"
                f" {counted(len(panel), 'gene')}: {listed(names)}. Validate again with the genes"
                " that both cohorts have as candidates. For other ids, pass id_map."
            )
        if absent.any():
            self.notes.warn(
                f"The data lacks {listed(names)}, with {lacking:.0%} of the panel's weight."
                " The other genes stand in."
            )
        return panel[~absent].assign(weight=panel["weight"][~absent] / (1 - lacking))

    @property
    def _means(self) -> Floats:
        """Of the panel's genes, over all the training samples."""
        share, panel = self.classifier.share_of_first, self.panel
        return (share * panel["first_mean"] + (1 - share) * panel["second_mean"]).to_numpy()

    def doubt_of_scale(self) -> str | None:
        recipe = self.classifier.recipe
        if "training" in recipe:
            levels = recipe["training"]["levels"]
            parts = [
                (levels, False),
                (levels[levels.index.isin(self.classifier.panel.index)], True),
            ]
        else:
            levels = pd.DataFrame({"mean": self._means, "sd": self.panel["deviation"]})
            parts = [] if recipe["levels"] else [(levels, True)]
        for own, of_panel in parts:
            if text := difference_in_scale(self._values_of(own.index), own, of_panel=of_panel):
                return (
                    f"These samples are on another scale than the panel's: their {text}, so"
                    " their classes would be wrong. Prepare them alike, or for"
                    " another platform or batch pass standardise=True."
                )
        return None

    def refuse_training_samples(self) -> None:
        training = self.classifier.recipe.get("training")
        are_old = training and were_trained_on(self._values_of(training["levels"].index), training)
        if are_old is None:
            reason = "the data has too few genes" if training else "an earlier release saved it"
            self.notes.append(f"The panel's own samples could not be looked for, as {reason}.")
        elif are_old.all():
            raise InputError(
                f"The panel was learnt from all these samples ({listed(self.matrix.samples)}),"
                " which would flatter it. Evaluate it in another study."
            )
        elif len(names := self.matrix.samples[are_old]):
            raise InputError(
                f"The panel was learnt from {counted(len(names), 'sample')} of this cohort, which"
                f" would flatter it. Pass exclude={list(names)!r}."
            )

    def predictions(self, covariates: object) -> pd.DataFrame:
        panel, samples = self.panel, self.matrix.samples
        values = self._values_of(panel.index).T
        gaps = np.isnan(values)
        if (too_empty := 2 * gaps.sum(axis=1) > len(panel)).any():
            raise InputError(
                f"The samples {listed(samples[too_empty])} have no value for most of the panel's"
                " genes. Drop them."
            )
        if gaps.any():
            self.notes.append(f"{counted(gaps.sum(), 'missing value')} counted for neither class.")
        values = self._less_covariates(values, covariates)
        if self.standardise:
            scale = panel["deviation"].to_numpy() * np.sqrt(len(samples) / (len(samples) - 1))
            values = self._means + standardised(values.T).T * scale
        offsets = values - (panel["first_mean"] + panel["second_mean"]).to_numpy() / 2
        scores = np.nan_to_num(offsets) @ panel["weight"].to_numpy()
        predicted = np.where(scores > 0, *self.classifier.classes).tolist()
        return pd.DataFrame({"predicted": predicted, "score": scores}, ids.index(samples, "sample"))

    def _less_covariates(self, values: Floats, covariates: object) -> Floats:
        """The training's slopes do not hold on another scale, so such a cohort gives its own."""
        recipe = self.classifier.recipe
        if not (levels := recipe["levels"]):
            if covariates is not None:
                raise InputError("The panel was learnt without covariates, so it takes none.")
            return values
        sheet = _covariates(covariates, list(levels), self.matrix, self.options, self.notes)
        if self.standardise:
            own = {name: known and levels_of(sheet[name]) for name, known in levels.items()}
            return _adjusted(values, _encoded(sheet, own))[0]
        slopes = recipe["slopes"][:, self.classifier.panel.index.isin(self.panel.index)]
        return values - (_encoded(sheet, levels) - recipe["centres"]) @ slopes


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
