"""The permutation test of the maximum enrichment score (Mootha et al. 2003)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call, labels_and_sets
from setwise.analyses.enrichment.permutation.result import PermutedSetResult, PermutedSetSettings
from setwise.analyses.enrichment.permutation.test import (
    Asked,
    Metric,
    NullKind,
    PermutationTest,
    SdFloor,
)
from setwise.analyses.enrichment.sampled import SAVED_PARTS
from setwise.base import options
from setwise.base.arrays import Floats, largest_first
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.options import LEVEL
from setwise.engine.null import RunningSum, Scales
from setwise.engine.walk import Walk, step_unit
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.study import ExpressionOrStudy
from setwise.output.figures import NullMaxima
from setwise.output.summary import Figures
from setwise.results.result import RowName
from setwise.results.schema import result_schema
from setwise.results.set_result import Rerun, set_name, set_table

Alternative = Literal["greater", "two-sided"]


@dataclass(frozen=True, kw_only=True)
class MaxEsSettings(PermutedSetSettings):
    alternative: Alternative
    weight: float = 0.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MaxEsResult(PermutedSetResult):
    """The result of `max_es`. `null_maxima` has each permutation's highest score."""

    schema = result_schema(
        "max_es", "size es p_value fwer", {**SAVED_PARTS, "null_maxima": np.ndarray}
    )
    title = "Test of the maximum enrichment score"
    effect, significance = "es", "fwer"
    _in_steps_of_2003 = True

    settings: MaxEsSettings
    null_maxima: Floats

    @property
    def top_set(self) -> str:
        """The set with the highest score."""
        return self.table.index[0]

    @property
    def p_value(self) -> float:
        """The chance that some set would score as high as `top_set` if the labels meant nothing."""
        return float(self.table["fwer"].iloc[0])

    @property
    def finding(self) -> str:
        settings, score = self.settings, self.table["es"].iloc[0]
        verdict = "more than" if self.p_value < LEVEL else "no more than"
        return settings.too_small(1 if settings.alternative == "greater" else 2) or (
            f"{self._label(self.top_set)} scores highest of {len(self.table):,} sets, with its"
            f" genes {self._directions.of(score)} (ES {score:.1f}). That is {verdict} the best set"
            f" reaches if no gene is related to the phenotype (global p = {self.p_value:.4g})."
        )

    @property
    def procedure(self) -> str:
        settings = self.settings
        sides = "one-sided" if settings.alternative == "greater" else "two-sided"
        return (
            f"{settings.in_words()} {settings.sizes_in_words} were scored by the {sides}"
            " unweighted running sum of Mootha et al. (2003), and compared with the maximum score"
            " over all sets in each permutation."
        )

    def driving_genes(self, name: RowName) -> tuple[str, ...]:
        self._require_row(name)
        walk = self._walk([set_name(name)])
        return walk.enrichment(Work(1).runner, self.settings.alternative).leading_edge[0]

    def figures(self, top: int | None = None) -> Figures:
        score = abs(self.table["es"].iloc[0])
        maxima = NullMaxima(self.null_maxima, "set", self.top_set, score, self.p_value)
        return {"maxima": lambda: maxima, **super().figures(top)}

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        return self._run_again(max_es, sets, rerun)


@public
def max_es(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    sets: arguments.SetsAfterLabels = None,
    *,
    contrast: Annotated[
        arguments.Contrast,
        Help("Required for classes, as the test looks only for sets that are higher in the first."),
    ] = None,
    alternative: Annotated[
        Alternative, Help("The paper looks only at the top of the ranking.")
    ] = "greater",
    metric: Metric = None,
    sd_floor: SdFloor = None,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    null: NullKind = "labels",
    permutations: options.Permutations = 1000,
    seed: options.Seed = 0,
    min_size: options.MinSize = 15,
    max_size: options.MaxSize = 500,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.StudyOptions],
) -> MaxEsResult:
    """Test whether the best of all sets is nearer the top of the ranking than chance would put it.

    The null hypothesis is that no gene at all is related to the phenotype. So where other genes
    change, a set that does not may still stand out.

    Returns
    -------
    MaxEsResult
        By set, highest score first: `size es p_value fwer`.

    Examples
    --------
    >>> from setwise import example, read_study
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> result = max_es(study, example.SETS, contrast=("AML", "ALL"))
    """
    labels, sets = labels_and_sets(expression, labels, sets)
    call = Call(sets, **reading)
    sizes, study = (
        call.sizes(min_size, max_size),
        call.study(expression, labels, blocks, covariates),
    )
    asked = Asked(metric=metric, sd_floor=sd_floor, null=null, permutations=permutations, seed=seed)
    test = PermutationTest(call, study, contrast, asked)
    classes = test.study.phenotype.classes
    if classes and contrast is None and alternative == "greater":
        raise InputError(
            f"max_es is one-sided, so needs a contrast: {classes!r} looks for sets that are higher"
            f" in {classes[0]!r}. Or pass alternative='two-sided'."
        )
    matched = test.matched_sets(sizes)
    unit = step_unit(matched.sizes, len(test.genes))
    with Work(threads, progress, executor) as work:
        drawn = test.null(RunningSum(matched.members, 0, alternative), work)
        walk = Walk.of(drawn.scores, matched, 0, join_ties=False)
        es = walk.enrichment(work.runner, alternative).es * unit
        tally, maxima = drawn.run(Scales(np.column_stack([unit, unit])), "largest")
    hits = tally.above + tally.below if alternative == "two-sided" else tally.above
    columns = {"es": es, "p_value": drawn.p_value(hits), "fwer": drawn.p_value(tally.largest)}
    return MaxEsResult(
        table=set_table(matched, columns, largest_first(es)),
        settings=MaxEsSettings(
            **sizes.as_dict(), **test.settings(drawn).as_dict(), alternative=alternative
        ),
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(walk.sets),
        ranking=walk.ranking,
        labels=test.study.labels,
        design=test.study.design_table,
        null_maxima=maxima.astype(np.float64),
    )
