"""A validated panel: how well it did, and its use on new samples."""

from dataclasses import dataclass
from typing import Annotated, Unpack, cast

import pandas as pd

from setwise.analyses.biomarkers.evaluation import Evaluation, evaluation_of
from setwise.analyses.biomarkers.panel import Classifier, Recipe
from setwise.analyses.biomarkers.performance import (
    auc_in_words,
    measure,
    rates_in_words,
    roc_figure,
)
from setwise.analyses.biomarkers.trials import ENOUGH_HITS, MOST_PERMUTATIONS, ValidationSettings
from setwise.base.declarations import Help, public
from setwise.base.display import percent
from setwise.base.errors import InputError, counted, listed
from setwise.base.options import LEVEL
from setwise.inputs import arguments
from setwise.output.figures import AccuracyCurves, HeldOutScores, Lines, Shares
from setwise.output.summary import Figures
from setwise.results.naming import by_symbol
from setwise.results.result import Result
from setwise.results.schema import Parts, result_schema

_GENES_NAMED = 8
_GENES_PLOTTED = 30
_SETTLED_SHARE = 0.8
_HELD_OUT_TABLES = ("performance", "predictions", "panel", "frequency", "roc")
OPTIMISTIC = (
    "protocol='published' ranks genes and picks their number on the samples that it then tests, so"
    " its figures are optimistic: it reports success on pure noise. Use the default for evidence."
)

NewCovariates = Annotated[
    arguments.TableLike | pd.Series | None,
    Help("The new samples' sheet, if the panel adjusts for covariates."),
]
Standardise = Annotated[
    bool,
    Help(
        "Standardise each gene within the new cohort, as another platform or batch needs. The"
        " cohort should have both classes, in about the training's mix."
    ),
]
Patients = Annotated[
    arguments.BySample | None,
    Help("The sheet's column of patients, which the intervals then count.", metavar="COLUMN"),
]


def _with_no_classifier(parts: Parts) -> Parts:
    """Version 2 kept the panel's genes, but neither their centroids nor any sample's score."""
    return parts | {
        **{name: pd.DataFrame() for name in _HELD_OUT_TABLES},
        "recipe": {},
        "least_p_value": 0.0,
        "outside_rankings": (),
    }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ValidationResult(Result):
    """The result of `validate_biomarkers`. The first class of the contrast is the positive one.

    Attributes
    ----------
    accuracy, balanced_accuracy
        Of the whole procedure, in which each fold picks its own number of genes, as a mean over
        the repeats. The best row of `table` flatters it.
    majority_accuracy
        Of always guessing the larger class.
    p_value, least_p_value
        The chance of such a balanced accuracy with shuffled labels, and the least it could be.
    random_p_value
        The share of random sets of as many genes that do as well.
    performance
        The AUC, sensitivity and specificity, with 95% intervals: `estimate low high`.
    predictions
        By sample, when held out: `label predicted score share_right`.
    roc
        By threshold of the score: `sensitivity specificity`.
    genes
        The genes to take forward: the top ones on all samples, as many as the mean fold chose.
    panel
        The classifier on those genes, which `predict` uses with the scaling in `recipe`.
    frequency
        Each gene that any fold chose, with the share of folds that did.
    comparison
        The main figures for each ranking. With several, the attributes are those of the first, and
        `table` is by (ranking, genes).
    outside_rankings
        The names of those that were given, and not learnt inside the folds.
    """

    schema = result_schema(
        "validation",
        "accuracy balanced_accuracy",
        {
            "accuracy": float,
            "balanced_accuracy": float,
            "majority_accuracy": float,
            "p_value": float,
            "least_p_value": float,
            "random_p_value": float,
            "genes": tuple,
            "comparison": pd.DataFrame,
            **dict.fromkeys(_HELD_OUT_TABLES, pd.DataFrame),
            "recipe": dict,
            "outside_rankings": tuple,
        },
        (_with_no_classifier,),
    )
    title = "Validation of biomarkers"
    _group_axis = "ranking"

    settings: ValidationSettings
    accuracy: float
    balanced_accuracy: float
    majority_accuracy: float
    p_value: float
    least_p_value: float
    random_p_value: float
    genes: tuple[str, ...]
    comparison: pd.DataFrame
    performance: pd.DataFrame
    predictions: pd.DataFrame
    panel: pd.DataFrame
    frequency: pd.DataFrame
    roc: pd.DataFrame
    recipe: dict[str, object]
    outside_rankings: tuple[str, ...]

    @property
    def auc(self) -> float:
        """The area under the ROC curve of the held-out scores."""
        return measure(self.performance, "auc")[0]

    @property
    def auc_interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return measure(self.performance, "auc")[1:]

    @property
    def _classifier(self) -> Classifier:
        if self.panel.empty:
            raise InputError(
                "This result was saved without its classifier. Run validate_biomarkers again."
            )
        classes = self.settings.contrast
        share = (self.predictions["label"] == classes[0]).mean()
        return Classifier(self.panel, cast(Recipe, self.recipe), classes, share)

    @public
    def predict(
        self,
        expression: arguments.Expression,
        *,
        standardise: Standardise = False,
        covariates: NewCovariates = None,
        **reading: Unpack[arguments.CohortOptions],
    ) -> pd.DataFrame:
        """Classify new samples with the panel. On another scale, they need `standardise`.

        Returns
        -------
        DataFrame
            By sample: `predicted score`. The score is 1 at the first class's centroid, and -1 at
            the second's.
        """
        return self._classifier.predict(expression, covariates, standardise=standardise, **reading)

    @public
    def evaluate(
        self,
        expression: arguments.Expression,
        labels: arguments.Labels = None,
        *,
        standardise: Standardise = False,
        blocks: Patients = None,
        covariates: NewCovariates = None,
        **reading: Unpack[arguments.LabelledOptions],
    ) -> Evaluation:
        """Measure how well the panel classifies another cohort, with no sample of its own.

        Returns
        -------
        Evaluation
            By measure (`auc sensitivity specificity balanced_accuracy`): `estimate low high`.

        Examples
        --------
        >>> panel.evaluate("second.tsv", "second.csv", standardise=True).auc  # doctest: +SKIP
        """
        given = expression, labels, blocks, covariates
        return evaluation_of(self._classifier, *given, standardise=standardise, **reading)

    @property
    def finding(self) -> str:
        first, second = self.settings.contrast
        names = list(self.genes if self.panel.empty else by_symbol(self.panel).index)
        panel = ", ".join(names[:_GENES_NAMED])
        if len(names) > _GENES_NAMED:
            panel += " and others"
        sentences = [
            f"The panel has {counted(len(names), 'gene')}: {panel}.",
            f"Genes ranked by {self.comparison.index[0]} tell {first} from {second} with a balanced"
            f" accuracy of {percent(self.balanced_accuracy)} (accuracy {percent(self.accuracy)};"
            f" guessing the larger class gives {percent(self.majority_accuracy)}).",
            self._verdict(),
        ]
        if not self.performance.empty:
            rates = rates_in_words(self.performance, first)
            sentences.append(f"{auc_in_words(self.performance)}; {rates}.")
        is_learnt = self.comparison.index[0] not in self.outside_rankings
        if is_learnt and not self.panel.empty and self.settings.protocol == "nested":
            steady = (self.panel["frequency"] >= 0.5).sum()
            sentences.append(f"At least half the folds chose {steady} of the panel's genes.")
            if self.panel["frequency"].median() < _SETTLED_SHARE:
                sentences.append(
                    "Other genes would do about as well, so the figures are those of the"
                    " procedure, and this panel needs a cohort of its own."
                )
        if self.outside_rankings:
            sentences.append(
                f"The figures for {listed(self.outside_rankings)} hold only if that ranking was"
                " made without these samples' labels."
            )
        return " ".join(sentences)

    def _verdict(self) -> str:
        published = self.settings.protocol == "published"
        if self.least_p_value >= LEVEL:
            draws = self.settings.random_sets if published else self.settings.permutations
            remedy = "more samples or blocks"
            if 1 / (draws + 1) >= LEVEL:
                remedy = "more random_sets" if published else "more permutations"
            return (
                f"The test cannot say whether that beats chance: p = {self.p_value:.3g}, and no"
                f" result could go below {self.least_p_value:.3g}. It needs {remedy}."
            )
        verdict = "better than" if self.p_value < LEVEL else "not shown to be better than"
        chance = "random genes, by an optimistic test" if published else "chance"
        return f"That is {verdict} {chance} (p = {self.p_value:.3g})."

    @property
    def procedure(self) -> str:
        settings = self.settings
        start = "Samples were classed by the nearest centroid of the top standardised genes"
        if settings.protocol == "published":
            unit = "block " if settings.blocks else ""
            sentences = [
                f"{start}, leaving one {unit}out at a time (Wang et al. 2016).",
                OPTIMISTIC,
            ]
        else:
            sentences = [
                f"{start}, in {settings.folds} stratified folds (seed {settings.seed}). The"
                f" scaling, the ranking and the number of genes (up to {settings.max_genes}, by an"
                " inner cross-validation) were learnt inside each fold. The p-value repeats all of"
                f" this for up to {settings.permutations:,} permutations of the labels, stopping at"
                f" {ENOUGH_HITS} as accurate."
            ]
            if settings.repeats > 1:
                tested = "those of the first" if settings.fixed_draws else "of that mean"
                sentences.append(
                    f"Accuracies are means over {settings.repeats} divisions into folds, and"
                    f" p-values are {tested}."
                )
            if not settings.fixed_draws:
                sentences.append(
                    f"A p-value near {LEVEL} was given more divisions and permutations, up to"
                    f" {MOST_PERMUTATIONS:,}."
                )
            if settings.blocks:
                sentences.append(
                    f"Each block of {settings.blocks!r} stayed in one fold. Labels were permuted"
                    " within blocks that held both classes, and between whole blocks otherwise."
                )
        if settings.covariates:
            sentences.append(
                f"Genes were adjusted for {listed(settings.covariates, 20)} by least squares on"
                " each fold's training samples."
            )
        return " ".join(sentences)

    def _shown_table(self) -> pd.DataFrame:
        if self.panel.empty:
            return self.table
        first = self.panel.filter(["symbol", "higher_in", "frequency"])
        return self.panel[list(dict.fromkeys([*first, *self.panel]))]

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        held_out = {name: getattr(self, name) for name in _HELD_OUT_TABLES}
        kept = {name: table for name, table in held_out.items() if not table.empty}
        return {"table": self.table, "comparison": self.comparison, **kept}

    def figures(self, top: int | None = None) -> Figures:
        settings = self.settings
        figures: Figures = {
            "accuracy": lambda: accuracy_lines(self.table, self.comparison.index, settings)
        }
        if self.predictions.empty:
            return figures
        often, predictions = self.frequency.head(top or _GENES_PLOTTED), self.predictions
        figures["roc"] = lambda: roc_figure(self.roc, self.performance, settings.contrast[0])
        figures["predictions"] = lambda: HeldOutScores(
            predictions["score"], predictions["label"], settings.contrast
        )
        figures["frequency"] = lambda: Shares(
            by_symbol(often)["frequency"], often.index.isin(self.genes)
        )
        if settings.protocol == "nested":
            # Its peak flatters, so it comes last.
            figures["accuracy"] = figures.pop("accuracy")
        return figures


def accuracy_lines(
    table: pd.DataFrame, rankings: pd.Index, settings: ValidationSettings
) -> AccuracyCurves:
    """The measure that picked the number of genes: the paper's is plain accuracy."""
    published = settings.protocol == "published"
    curve = table["accuracy" if published else "balanced_accuracy"]
    lines = curve.unstack(0)[rankings] if table.index.nlevels > 1 else curve.to_frame(rankings[0])
    name, chance = ("Accuracy", None) if published else ("Balanced accuracy", 0.5)
    return AccuracyCurves(Lines(lines, "Top genes used", name, chance))
