"""What the tests that permute or rotate samples share: `gsea`, `max_es` and `rank_genes`."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, get_args

import numpy as np
import pandas as pd

from setwise.analyses.call import INDEPENDENCE, Call
from setwise.base.arrays import Ids, Mask
from setwise.base.declarations import Help, Within
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.matrix import Ranges
from setwise.data.sets import IndexedSets
from setwise.engine import scoring as scorings
from setwise.engine.null import Null, Statistic
from setwise.engine.scoring import Scoring
from setwise.engine.statistics import smallest_p
from setwise.engine.work import Work
from setwise.inputs.comparisons import comparison_of
from setwise.inputs.samples.design import with_category_as_blocks
from setwise.inputs.study import Study
from setwise.results.settings import SetSettings, Settings

METRIC_HELP = Help(
    "How to score each gene. The default is signal-to-noise for two plain classes (Welch's t in"
    " rank_genes), Pearson's correlation for a continuous phenotype, t with blocks or covariates,"
    " and the moderated t with rotation."
)
Metric = Annotated[scorings.Metric | None, METRIC_HELP]
NullKind = Annotated[
    scorings.NullKind,
    Help(
        '"labels" permutes samples. "rotation" suits very few samples. "genes" draws random sets,'
        " which ignores the correlation between genes."
    ),
]
SdFloor = Annotated[
    float | None,
    Within(0, 100),
    Help("Raise each standard deviation to this share of its class's mean. The default is 0."),
]
Convention = Literal["setwise", "broad"]

_MANY_LEVELS = 10
_BROAD_SD_FLOOR = 0.2
_METRICS_IN_WORDS = {
    "signal_to_noise": "the signal-to-noise ratio",
    "t": "the t statistic of a linear model",
    "moderated_t": "the moderated t statistic (Smyth 2004)",
    "sam": "the SAM statistic (Tusher et al. 2001)",
    "welch_t": "Welch's t statistic",
    "difference": "the difference of class means",
    "ratio": "the ratio of class means",
    "log2_ratio": "the log2 ratio of class means",
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's correlation",
}


@dataclass(frozen=True, kw_only=True)
class PermutationSettings(Settings):
    #: `None` for a continuous phenotype.
    contrast: tuple[str, str] | None
    metric: Literal[scorings.Metric, "sam"]
    sd_floor: float
    blocks: str | None
    covariates: list[str]
    null: scorings.NullKind
    permutations: int
    seed: int
    draws: int
    #: Whether the draws were all the distinct labellings.
    enumerated: bool

    def too_small(self, sides: int = 2) -> str | None:
        """The whole finding, if no result could have been significant."""
        smallest = smallest_p(self.draws, sides, enumerated=self.enumerated)
        if smallest < LEVEL:
            return None
        if not self.enumerated:
            return f"With permutations={self.draws}, no p-value can be below {LEVEL}. Raise it."
        return (
            "The study is too small for this test: its samples can be labelled in only"
            f" {self.draws} ways, so no p-value can be below about {smallest:.2g}. Use enrich,"
            " which works from two samples a side."
        )

    def in_words(self) -> str:
        """The metric, design and null, as sentences for a methods paragraph."""
        compared = " over ".join(self.contrast or ["a continuous phenotype"])
        clauses = [f"Genes were scored by {_METRICS_IN_WORDS[self.metric]} for {compared}"]
        if self.sd_floor:
            clauses.append(f"with standard deviations no lower than {self.sd_floor:g} of the mean")
        if self.covariates:
            clauses.append(f"adjusted for {', '.join(self.covariates)}")
        if self.blocks:
            clauses.append(f"within blocks of {self.blocks}")
        shuffled = "the residuals (Freedman-Lane)" if self.covariates else "the sample labels"
        draws = {
            "labels": f"{self.draws:,} permutations of {shuffled}",
            "rotation": f"{self.draws:,} random rotations (Langsrud 2005)",
            "genes": f"{self.draws:,} draws of random gene sets",
        }[self.null]
        source = f"all {draws}" if self.enumerated else f"{draws} (seed {self.seed})"
        return f"{', '.join(clauses)}. The null distribution came from {source}."


@dataclass(frozen=True, kw_only=True)
class Asked:
    """The call's own words, before its study settles the defaults."""

    metric: scorings.Metric | None
    sd_floor: float | None
    null: scorings.NullKind
    permutations: int
    seed: int
    convention: Convention = "setwise"
    #: The default metric for two classes and nothing else.
    plain_metric: scorings.Metric = "signal_to_noise"


class PermutationTest:
    """A study, checked and ready for the engine."""

    def __init__(self, call: Call, study: Study, contrast: object, asked: Asked) -> None:
        correlates = asked.metric in get_args(scorings.Correlation)
        self.study = comparison_of(
            study, contrast, call.options, continuous=correlates or None, ranks_genes=True
        )
        call.notes.extend(self.study.notes)
        self.scoring = _scoring(self.study, asked, call.notes)
        #: In the engine's order.
        self.genes = self.study.genes[self.scoring.rows]
        _check_metric(self.scoring, self.genes, call.notes)
        call.digests.update(self.study.digests)
        self._call = call

    def matched_sets(self, sizes: SetSettings) -> IndexedSets:
        return self._call.match(
            self._call.sets(), self.genes, sizes, samples=self.study.matrix.samples
        )

    def null(self, statistic: Statistic, work: Work) -> Null:
        null = Null(self.scoring, statistic, work)
        null.note_resolution(self._call.notes)
        return null

    def settings(self, drawn: Null) -> PermutationSettings:
        return PermutationSettings(
            contrast=self.study.phenotype.classes,
            metric=self.scoring.metric,
            sd_floor=self.scoring.sd_floor,
            blocks=self.study.design.block_name,
            covariates=list(self.study.design.covariate_names),
            null=self.scoring.null,
            permutations=self.scoring.permutations,
            seed=self.scoring.seed,
            draws=drawn.draws,
            enumerated=drawn.enumerated,
        )


def _scoring(study: Comparison, asked: Asked, notes: Notes) -> Scoring:
    metric, sd_floor, broad = asked.metric, asked.sd_floor, asked.convention == "broad"
    if metric is None and asked.null == "rotation":
        # Rotation is for few samples, whose plain t is led by the genes that happen not to vary.
        metric = "moderated_t"
    elif metric is None and not study.design.is_plain:
        metric = "t"
    elif metric is None:
        metric = asked.plain_metric if study.phenotype.classes else "pearson"
    if sd_floor is None:
        sd_floor = _BROAD_SD_FLOOR if broad and metric in ("signal_to_noise", "welch_t") else 0.0
    file_order = np.arange(len(study.genes), dtype=np.uint32)
    rows = file_order if broad else ids.hash_order(study.genes)
    ranges = study.matrix.ranges(study.phenotype.columns)
    if not broad:
        is_scorable = _scorable(study, ranges)
        if not is_scorable.any():
            raise InputError("No gene can be scored, as their values are constant or missing.")
        notes.dropped(study.genes[~is_scorable], "gene", "with constant or too few values")
        rows = rows[is_scorable[rows]]
    scoring = Scoring(
        values=study.matrix.values,
        rows=rows,
        samples=study.phenotype.columns.astype(np.uint32),
        design=study.design,
        metric=metric,
        sd_floor=sd_floor,
        null=asked.null,
        permutations=asked.permutations,
        seed=asked.seed,
    )
    scoring = _within_levels(scoring, notes)
    if incomplete := int(ranges.is_incomplete[rows].sum()):
        notes.append(f"Missing values in {counted(incomplete, 'gene')} were left out gene by gene.")
    if scoring.null == "genes":
        notes.append(INDEPENDENCE)
    return scoring


def _within_levels(scoring: Scoring, notes: Notes) -> Scoring:
    """As blocks, a covariate of many levels gives the same scores, and costs nothing a level."""
    design = with_category_as_blocks(scoring.design, _MANY_LEVELS)
    # Too few labellings within the levels would coarsen the p-values.
    if design is None or (blocked := replace(scoring, design=design)).labellings().enumerated:
        return scoring
    if scoring.null == "labels":
        notes.method(f"Samples were permuted within each level of {design.block_name!r}.")
    return blocked


def _scorable(study: Comparison, ranges: Ranges) -> Mask:
    """The others would tie at 0 in the middle of the ranking, and any set would avoid them."""
    phenotype, blocks = study.phenotype, study.design.blocks
    is_scorable, gappy = ranges.widths > 0, np.flatnonzero(ranges.is_incomplete)
    if not len(gappy):
        return is_scorable
    is_known = ~np.isnan(study.matrix.values[np.ix_(gappy, phenotype.columns)])
    for name in phenotype.classes or ():
        is_scorable[gappy] &= is_known[:, phenotype.labels == name].sum(axis=1) >= 2
    by_block = pd.DataFrame(is_known.T).groupby(blocks).sum().to_numpy()
    compared = np.maximum(by_block - 1, 0).sum(axis=0)
    is_scorable[gappy] &= compared >= study.design.covariates.shape[1] + 2
    return is_scorable


def _check_metric(scoring: Scoring, genes: Ids, notes: Notes) -> None:
    linear_metrics = get_args(scorings.LinearMetric)
    if scoring.is_linear and scoring.metric not in linear_metrics:
        raise InputError(
            "With blocks, covariates, rotation or a continuous phenotype, metric must be one of"
            f" {listed(linear_metrics)}, not {scoring.metric!r}."
        )
    if scoring.metric == "spearman" and scoring.null == "rotation":
        raise InputError("Ranks cannot be rotated. Use metric='pearson', or null='labels'.")
    if scoring.is_linear and scoring.sd_floor:
        raise OptionError(
            "sd_floor", "applies only to two plain classes. Try metric='moderated_t'."
        )
    if scoring.metric in ("ratio", "log2_ratio"):
        _require_positive_means(scoring, genes)
    elif scoring.sd_floor and scoring.metric != "difference":
        _warn_of_floor(scoring, notes)


def _by_class(scoring: Scoring) -> list[np.ma.MaskedArray]:
    values = np.ma.masked_invalid(scoring.profiles())
    in_first = scoring.design.phenotype.values == 1
    return [values[:, in_first], values[:, ~in_first]]


def _require_positive_means(scoring: Scoring, genes: Ids) -> None:
    in_either = [(part.mean(axis=1) <= 0).filled(False) for part in _by_class(scoring)]
    if (lacking := np.any(in_either, axis=0)).any():
        raise InputError(
            f"metric={scoring.metric!r} needs positive means, which"
            f" {counted(lacking.sum(), 'gene')} lack: {listed(genes[lacking])}. For logged values,"
            " use metric='difference'."
        )


def _warn_of_floor(scoring: Scoring, notes: Notes) -> None:
    floored = [
        (part.std(axis=1, ddof=1) < scoring.sd_floor * abs(part.mean(axis=1))).filled(False)
        for part in _by_class(scoring)
    ]
    if (share := np.mean(floored)) > 0.5:
        notes.warn(
            f"sd_floor={scoring.sd_floor} replaces the standard deviation of {share:.0%} of"
            " genes, so the ranking all but ignores their noise. It suits unlogged intensities; on"
            " logged values, use sd_floor=0."
        )
