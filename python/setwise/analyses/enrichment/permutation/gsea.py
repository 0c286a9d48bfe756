"""Weighted gene set enrichment analysis (Subramanian et al. 2005)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.call import Call, labels_and_sets
from setwise.analyses.enrichment.permutation.result import PermutedSetResult, PermutedSetSettings
from setwise.analyses.enrichment.permutation.test import (
    Asked,
    Convention,
    Metric,
    NullKind,
    PermutationTest,
    SdFloor,
)
from setwise.analyses.enrichment.sampled import SAVED_PARTS
from setwise.base import options
from setwise.base.arrays import Floats, Ids, Mask
from setwise.base.declarations import Help, public
from setwise.data import ids
from setwise.engine import statistics
from setwise.engine.null import Null, RunningSum, Scales
from setwise.engine.walk import Walk
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.study import ExpressionOrStudy
from setwise.results.schema import result_schema
from setwise.results.set_result import Rerun, set_table

#: Sets that only this many sampled draws reach cannot be told from those that none does.
_TOO_FEW_TO_TELL = 2


@dataclass(frozen=True, kw_only=True)
class GseaSettings(PermutedSetSettings):
    convention: Convention
    #: How many sets are at the floor of the p-value. They lead the table, in order of |ES|.
    tied: int = 0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GseaResult(PermutedSetResult):
    """The result of `gsea`. `labels` and `design` describe the samples that took part."""

    schema = result_schema(
        "gsea", "size es nes p_value p_adjusted fdr fwer higher_in peak leading_edge", SAVED_PARTS
    )
    title = "Gene set enrichment analysis"
    effect, significance, _drivers = "nes", "fdr", "leading_edge"

    settings: GseaSettings

    @property
    def finding(self) -> str:
        settings, text = self.settings, super().finding
        if 1 < settings.tied <= len(self.table):
            text += (
                f" The first {settings.tied:,} sets tie, at the smallest p-value that the draws"
                " can tell, and are ordered by the size of their effect (ES)."
            )
        return settings.too_small() or text

    @property
    def procedure(self) -> str:
        settings = self.settings
        broad = ", with the conventions of the Broad's GSEA"
        return (
            f"{settings.in_words()} {settings.sizes_in_words} were scored by the running sum of"
            f" Subramanian et al. (2005) with weight {settings.weight:g}"
            f"{broad if settings.convention == 'broad' else ''}. Scores were normalised by the mean"
            " null score of the same sign, and FDR and FWER were estimated from the normalised null"
            " of all sets."
        )

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        return self._run_again(gsea, sets, rerun)


@public
def gsea(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    sets: arguments.SetsAfterLabels = None,
    *,
    contrast: arguments.Contrast = None,
    metric: Metric = None,
    weight: options.Weight = 1.0,
    sd_floor: SdFloor = None,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    null: NullKind = "labels",
    convention: Annotated[
        Convention, Help('"broad" gives the numbers of the Broad\'s GSEA.')
    ] = "setwise",
    permutations: options.Permutations = 1000,
    seed: options.Seed = 0,
    min_size: options.MinSize = 15,
    max_size: options.MaxSize = 500,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.StudyOptions],
) -> GseaResult:
    """Test which sets lie towards either end of the genes' ranking by a phenotype.

    The null hypothesis is that no gene is related to the phenotype. With the default weight, it
    is chiefly the set's own genes that count.

    Returns
    -------
    GseaResult
        By set, strongest first: `size es nes p_value p_adjusted fdr fwer higher_in peak
        leading_edge`.

    Examples
    --------
    >>> from setwise import example
    >>> result = gsea(example.EXPRESSION, example.SAMPLES, example.SETS, id_map=example.PROBES)
    >>> result.table.loc["granulocyte migration", "higher_in"]
    'AML'
    """
    labels, sets = labels_and_sets(expression, labels, sets)
    call = Call(sets, **reading)
    sizes = call.sizes(min_size, max_size)
    study = call.study(expression, labels, blocks, covariates, as_broad=convention == "broad")
    asked = Asked(metric=metric, sd_floor=sd_floor, null=null, permutations=permutations, seed=seed)
    test = PermutationTest(call, study, contrast, replace(asked, convention=convention))
    matched = test.matched_sets(sizes)
    with Work(threads, progress, executor) as work:
        drawn = test.null(RunningSum(matched.members, weight), work)
        walk = Walk.of(drawn.scores, matched, weight, join_ties=False)
        found = walk.enrichment(work.runner, "two-sided")
        columns = _significance(found.es, drawn, broad=convention == "broad")
    drawn.note_floor(columns["p_value"], columns["p_adjusted"], "fdr", call.notes)
    columns["higher_in"] = _higher_in(found.es, test.study.phenotype.classes)
    columns["peak"], columns["leading_edge"] = found.peak, found.leading_edge
    # A strong effect widens its own null, so NES cannot order the sets at the floor of p.
    is_tied = columns.pop("is_at_floor") & (convention != "broad")
    is_called = columns["fdr"] < options.LEVEL
    is_tied &= is_called if is_called.any() else True
    order = np.lexsort((-np.abs(np.where(is_tied, found.es, columns["nes"])), ~is_tied))
    return GseaResult(
        table=set_table(matched, columns, order),
        settings=GseaSettings(
            **sizes.as_dict(),
            **test.settings(drawn).as_dict(),
            weight=weight,
            convention=convention,
            tied=int(is_tied.sum()),
        ),
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(walk.sets),
        ranking=walk.ranking,
        labels=test.study.labels,
        design=test.study.design_table,
    )


def _significance(es: Floats, null: Null, *, broad: bool) -> dict[str, Any]:
    is_down = es < 0
    tally, scales = null.run_scaled(lambda first: Scales(_factors(first), with_shares=broad))
    nes = es * np.where(is_down, scales.factors[:, 1], scales.factors[:, 0])

    as_extreme = np.where(is_down, tally.below, tally.above)
    p_value = null.p_value(as_extreme, np.where(is_down, tally.negative, tally.positive))
    of_its_sign = np.where(is_down, tally.lowest, tally.highest)
    fwer = null.p_value(of_its_sign if broad else tally.largest)
    p_value[es == 0] = fwer[es == 0] = 1
    if broad:
        fdr = _broads_fdr(nes, tally)
    else:
        fdr = np.maximum(null.false_discovery_rate(tally.pooled, np.abs(nes)), p_value.min())
    return {
        "es": es,
        "nes": nes,
        "p_value": p_value,
        "p_adjusted": statistics.adjust(p_value),
        "fdr": fdr,
        "is_at_floor": (as_extreme <= (1 if null.enumerated else _TOO_FEW_TO_TELL)) & (es != 0),
        "fwer": fwer,
    }


def _factors(tally: _core.Tally) -> Floats:
    """One over the mean size of each set's positive null scores, and of its negative ones."""
    up = tally.positive_sum / np.maximum(tally.positive, 1)
    down = tally.negative_sum / np.maximum(tally.negative, 1)
    # A sign that the null never took borrows the other's scale.
    up, down = np.where(up > 0, up, down), np.where(down > 0, down, up)
    return 1 / np.column_stack([np.where(up > 0, up, 1), np.where(down > 0, down, 1)])


def _broads_fdr(nes: Floats, tally: _core.Tally) -> Floats:
    """For each sign, the null's share of scores as extreme, over the observed share."""
    fdr = np.ones(len(nes))

    def fill(side: Mask, mean_share: Floats, null_scores: np.integer) -> None:
        null_share = np.maximum(mean_share[side], 1 / (null_scores + 1))
        strength = np.abs(nes[side])
        rate = np.minimum(null_share * side.sum() / statistics.count_at_least(strength), 1)
        # Shares are summed in steps, which must not take 0.05 below itself.
        fdr[side] = rate.round(9)

    fill(nes > 0, tally.positive_share / np.maximum(tally.positive_draws, 1), tally.positive.sum())
    fill(nes < 0, tally.negative_share / np.maximum(tally.negative_draws, 1), tally.negative.sum())
    return fdr


def _higher_in(es: Floats, classes: tuple[str, str] | None) -> Ids:
    first, second = classes or ("positive", "negative")
    return ids.array([second, "", first])[np.sign(es).astype(int) + 1]
