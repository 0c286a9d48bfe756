"""Permutation tests of single genes, and SAM (Tusher et al. 2001)."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.enrichment.permutation.test import (
    METRIC_HELP,
    Asked,
    PermutationSettings,
    PermutationTest,
    SdFloor,
)
from setwise.base import options
from setwise.base.arrays import Floats, largest_first
from setwise.base.declarations import Help, public
from setwise.base.errors import counted
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.variances import ClassVariances, judged_rows
from setwise.engine.null import EachGene, Scales
from setwise.engine.scoring import CentredTwoClassMetric, LinearMetric, SampleNull, Scoring
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.study import ExpressionOrStudy
from setwise.output.figures import GeneScores, NullMaxima
from setwise.output.summary import Figures
from setwise.results.naming import by_symbol
from setwise.results.result import Result, directions_of
from setwise.results.schema import result_schema

_GENES_PLOTTED = 20


@dataclass(frozen=True, kw_only=True)
class RankGenesSettings(PermutationSettings):
    #: What SAM added to the standard error.
    fudge_factor: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankGenesResult(Result):
    """The result of `rank_genes`. `null_maxima` has each permutation's largest |score|."""

    schema = result_schema(
        "rank_genes", "score p_value p_adjusted fwer", {"null_maxima": np.ndarray}
    )
    title = "Tests of single genes"
    significance = "fdr"

    settings: RankGenesSettings
    null_maxima: Floats

    @property
    def finding(self) -> str:
        top, table = by_symbol(self.table).iloc[0], self.table
        passed = f"{(table['fwer'] < LEVEL).sum():,} reached FWER < {LEVEL}"
        if "fdr" in table:
            passed += f", and {(table['fdr'] < LEVEL).sum():,} FDR < {LEVEL}"
        direction = directions_of(self.settings.contrast).of(top["score"])
        return self.settings.too_small() or (
            f"Of {counted(len(table), 'gene')}, {passed}. The strongest is {top.name}:"
            f" {direction} (score {top['score']:.3g}, FWER {top['fwer']:.3g})."
        )

    @property
    def procedure(self) -> str:
        return (
            f"{self.settings.in_words()} Each gene's p-value is two-sided. FWER compares its"
            " score with the largest of any gene in each permutation, and the FDR with all of"
            " them (Tusher et al. 2001)."
        )

    def figures(self, top: int | None = None) -> Figures:
        shown = by_symbol(self.table.head(top or _GENES_PLOTTED))
        first, scores = shown.iloc[0], shown["score"]
        return {
            "scores": lambda: GeneScores(scores, "Score", directions_of(self.settings.contrast)),
            "maxima": lambda: NullMaxima(
                self.null_maxima, "gene", first.name, abs(first["score"]), first["fwer"]
            ),
        }


@public
def rank_genes(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    *,
    contrast: arguments.Contrast = None,
    metric: Annotated[
        Literal[CentredTwoClassMetric, LinearMetric, "sam"] | None,
        Help(
            f'{METRIC_HELP.text} "sam" is the difference of means over its standard error plus a'
            " fudge factor."
        ),
    ] = None,
    sd_floor: SdFloor = None,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    null: Annotated[
        SampleNull, Help('"labels" permutes samples. "rotation" suits very few samples.')
    ] = "labels",
    permutations: options.Permutations = 1000,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.StudyOptions],
) -> RankGenesResult:
    """Test each gene for a difference between the classes, in either direction.

    The null hypothesis is that the gene is unrelated to the phenotype.

    Returns
    -------
    RankGenesResult
        By gene, largest |score| first: `score p_value p_adjusted fwer fdr`. `p_adjusted` is the
        `fdr`, from the null scores of all genes.

    Examples
    --------
    >>> from setwise import example, read_study
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> top = rank_genes(study, contrast=("AML", "ALL")).table.head()
    """
    call = Call(**reading)
    asked = Asked(
        # SAM's statistic is a t, whose fudge factor is found from the plain one.
        metric="t" if metric == "sam" else metric,
        sd_floor=sd_floor,
        null=null,
        permutations=permutations,
        seed=seed,
        plain_metric="welch_t",
    )
    test = PermutationTest(
        call, call.study(expression, labels, blocks, covariates), contrast, asked
    )
    if metric is None and test.study.phenotype.classes and test.study.design.is_plain:
        test.scoring = _with_even_noise(test.scoring, call.notes)
    with Work(threads, progress, executor) as work:
        if metric == "sam":
            test.scoring = replace(test.scoring, fudge=_fudge_factor(test.scoring, work))
        drawn = test.null(EachGene(), work)
        tally, maxima = drawn.run(Scales(np.ones((len(test.genes), 2))), "largest")
    p_value = drawn.p_value(tally.above + tally.below)
    fdr = drawn.false_discovery_rate(tally.pooled, np.abs(drawn.scores))
    columns = {
        "score": drawn.scores,
        "p_value": p_value,
        "p_adjusted": fdr,
        "fwer": drawn.p_value(tally.largest),
        "fdr": fdr,
    }
    table = pd.DataFrame(columns, index=ids.index(test.genes, "gene"))
    settings = RankGenesSettings(**test.settings(drawn).as_dict())
    if metric == "sam":
        settings = replace(settings, metric="sam", fudge_factor=test.scoring.fudge)
    return RankGenesResult(
        table=call.with_symbols(table.iloc[largest_first(drawn.scores)]),
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        null_maxima=maxima.astype(np.float64),
    )


def _with_even_noise(scoring: Scoring, notes: Notes) -> Scoring:
    """Shuffling or rotating takes the classes to be equally noisy, so they are made so."""
    labels, [contrast] = (
        ids.array(scoring.design.phenotype.labels),
        scoring.design.phenotype.contrasts,
    )
    variances = ClassVariances.of(scoring.profiles(judged_rows(len(scoring.rows))), labels)
    if variances.understatement(contrast.weights) == 1:
        return scoring
    noisier = max(variances.ratios, key=variances.ratios.__getitem__)
    notes.method(
        f"The smaller class, {noisier!r}, was the noisier, so both were scaled to one noise."
    )
    values = scoring.values.copy()
    values[:, scoring.samples] = variances.evened(values[:, scoring.samples], labels)
    return replace(scoring, values=values)


def _fudge_factor(scoring: Scoring, work: Work) -> float:
    """The percentile of the standard errors that makes scores spread most evenly across them."""
    difference, error = _differences_and_errors(scoring, work)
    if len(error) < 20:
        return 0.0
    groups = min(100, len(error) // 5)
    evenly_spaced = np.linspace(0, len(error) - 1, groups * (len(error) // groups)).astype(int)
    by_group = evenly_spaced.reshape(groups, -1)

    def unevenness(fudge: float) -> float:
        scores = difference[by_group] / (error[by_group] + fudge)
        spread = np.median(np.abs(scores - np.median(scores, axis=1, keepdims=True)), axis=1)
        return float(spread.std() / max(spread.mean(), 1e-300))

    return float(min(np.quantile(error, np.linspace(0, 1, 21)), key=unevenness))


def _differences_and_errors(scoring: Scoring, work: Work) -> tuple[Floats, Floats]:
    """Of the genes that score, in order of error. The engine gives only ratios of the two."""
    probe = float(np.nanstd(scoring.profiles(slice(200)))) or 1.0

    def scores(fudge: float) -> Floats:
        return replace(scoring, fudge=fudge).source(work.runner).observed(work.runner)

    # t is difference / error, and `damped` is difference / (error + probe).
    t, damped = scores(0.0), scores(probe)
    t, damped = t[t != damped], damped[t != damped]
    error = probe * damped / (t - damped)
    order = np.argsort(error)
    return (t * error)[order], error[order]
