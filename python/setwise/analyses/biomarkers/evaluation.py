"""How well a panel does in a cohort that it has never seen."""

from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers import performance
from setwise.analyses.biomarkers.panel import Classifier
from setwise.analyses.call import Call
from setwise.base.display import percent
from setwise.base.errors import InputError, counted, listed
from setwise.data import ids
from setwise.data.digest import digest
from setwise.inputs.arguments import LabelledOptions
from setwise.inputs.expression.reading import collapsed
from setwise.output.figures import HeldOutScores
from setwise.output.summary import Figures
from setwise.results.result import Result
from setwise.results.schema import Columns, result_schema
from setwise.results.settings import Settings


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings(Settings):
    contrast: tuple[str, str]
    standardise: bool
    blocks: str | None
    #: The panel's genes that the cohort has.
    genes: list[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """The result of `evaluate`. Its table has each measure with its 95% interval.

    Attributes
    ----------
    predictions
        By sample: `label predicted score`.
    roc
        By threshold of the score: `sensitivity specificity`.
    """

    schema = result_schema(
        "evaluation",
        "estimate low high",
        {"predictions": Columns("label predicted score"), "roc": pd.DataFrame},
    )
    title = "A panel in another cohort"

    settings: EvaluationSettings
    predictions: pd.DataFrame
    roc: pd.DataFrame

    @property
    def auc(self) -> float:
        """The area under the ROC curve."""
        return performance.measure(self.table, "auc")[0]

    @property
    def auc_interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return performance.measure(self.table, "auc")[1:]

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the sensitivity and the specificity."""
        return performance.measure(self.table, "balanced_accuracy")[0]

    @property
    def finding(self) -> str:
        (first, second), samples = self.settings.contrast, counted(len(self.predictions), "sample")
        accuracy = map(percent, performance.measure(self.table, "balanced_accuracy"))
        verdict = "better" if self.auc_interval[0] > 0.5 else "not shown to be better"
        reversed_ = " Might the labels be reversed?" * (self.auc_interval[1] < 0.5)
        return (
            f"In {samples} of another cohort, the panel tells {first} from {second} with a balanced"
            " accuracy of {} ({} to {}).".format(*accuracy)
        ) + (
            f" {performance.auc_in_words(self.table)}, which is {verdict} than chance;"
            f" {performance.rates_in_words(self.table, first)}.{reversed_}"
        )

    @property
    def procedure(self) -> str:
        genes = self.settings.genes
        scaled = ", after each was standardised within the cohort" * self.settings.standardise
        return (
            "Samples were classed by the nearest training centroid on"
            f" {counted(len(genes), 'gene')} ({listed(genes, 50)}){scaled}. The intervals are"
            " Wilson's, with Hanley and McNeil's variance for the AUC."
        )

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, "predictions": self.predictions, "roc": self.roc}

    def figures(self, top: int | None = None) -> Figures:
        classes, samples = self.settings.contrast, self.predictions
        return {
            "roc": lambda: performance.roc_figure(self.roc, self.table, classes[0]),
            "predictions": lambda: HeldOutScores(samples["score"], samples["label"], classes),
        }


def evaluation_of(
    classifier: Classifier,
    expression: object,
    labels: object,
    blocks: object,
    covariates: object,
    *,
    standardise: bool,
    **reading: Unpack[LabelledOptions],
) -> Evaluation:
    call, classes = Call(**reading), classifier.classes
    study = call.study(expression, labels, blocks)
    call.notes.extend(study.notes)
    matrix, names = collapsed(study.rows, call.options, call.notes), ids.clean(study.labels)
    if not set(classes) <= set(names):
        raise InputError(
            f"The panel tells {classes[0]!r} from {classes[1]!r}, but the labels have"
            f" {listed(ids.distinct(names), 12)}. It needs both, under those names."
        )
    is_used = ids.among(names, classes)
    call.notes.dropped(matrix.samples[~is_used], "sample", "of neither class")
    matrix = replace(
        matrix,
        values=matrix.values[:, is_used],
        samples=matrix.samples[is_used],
        annotations=study.sheet[is_used] if len(study.sheet) else None,
    )
    cohort = classifier.cohort(matrix, call.options, call.notes, standardise=standardise)
    cohort.refuse_training_samples()
    if not standardise and (doubt := cohort.doubt_of_scale()):
        call.notes.warn(doubt)
    predictions = cohort.predictions(covariates)
    predictions.insert(0, "label", names[is_used].tolist())
    scores, in_first = predictions["score"].to_numpy()[None], names[is_used] == classes[0]
    together = np.arange(len(in_first))
    if study.blocks is not None:
        together = pd.factorize(ids.clean(study.blocks)[is_used])[0]
    call.digests["scores"] = digest(scores, matrix.samples)
    return Evaluation(
        table=performance.with_balanced_accuracy(
            performance.performance(scores, in_first, together)
        ),
        settings=EvaluationSettings(
            contrast=classes,
            standardise=standardise,
            blocks=None if study.blocks is None else str(study.blocks.name or "blocks"),
            genes=list(cohort.panel.index),
        ),
        provenance=call.provenance(),
        notes=call.notes,
        predictions=predictions,
        roc=performance.roc_curve(scores, in_first),
    )
