"""The result of `prerank`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from setwise.analyses.enrichment.competitive import priors
from setwise.base import options
from setwise.base.errors import InputError
from setwise.base.options import LEVEL
from setwise.engine import statistics
from setwise.inputs.rankings.reading import NOISE
from setwise.inputs.references import Source
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.results.schema import Parts, result_schema
from setwise.results.set_result import Rerun
from setwise.results.settings import SetSettings
from setwise.results.walk_result import WalkResult, WalkSettings

COLUMNS = "size es nes p_value log2_error p_adjusted peak leading_edge"
CORRECTED_COLUMNS = f"{COLUMNS} p_independent inflation"
#: What a result records of a ranking that has no name.
SOLE = "ranking"
_UNKNOWN_SCALE = (
    "The scores do not show how noisy they are",
    "For more power, pass the whole table of results with its raw p-values, or the samples to"
    " enrich. For a t or a z, say so with statistic=; for scores that are not from expression, pass"
    " correlation='none'.",
)
_CELLS_AS_REPLICATES = (
    "The table's p-values took cells as replicates",
    "To compare conditions, pass the cells to enrich with replicates=. To describe clusters by"
    " their markers, use ora.",
)


@dataclass(frozen=True, kw_only=True)
class PrerankSettings(SetSettings, WalkSettings):
    alternative: options.Side
    halves: tuple[str, str] | None
    join_ties: bool
    permutations: int
    draws: int
    seed: int
    correlation: Source = "none"
    #: By ranking, s²; or `None` where it could not be known, and 1 stood in.
    spread: dict[str, float | None] = field(default_factory=dict)
    #: Whether any ranking's p-values took cells as replicates.
    of_cells: bool = False
    coverage: priors.Coverage = None


def _with_noise(parts: Parts) -> Parts:
    """Version 2 had one s² for all genes."""
    spread = parts["params"].get("spread", {}).get(SOLE)
    noise = {
        "upper_bands": [],
        "by_band": spread and [spread],
        "statistic": None,
        "of_cells": False,
    }
    return parts | {"noise": noise}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PrerankResult(WalkResult):
    """The result of `prerank`."""

    schema = result_schema(
        "prerank",
        COLUMNS,
        {"sets": GeneSets, "ranking": pd.Series | pd.DataFrame, "noise": dict},
        (_with_noise,),
    )
    title = "Preranked enrichment analysis"
    _group_axis = "ranking"
    effect, significance, _drivers = "nes", "p_adjusted", "leading_edge"

    settings: PrerankSettings
    #: Of a single ranking, to test other sets alike.
    noise: dict[str, Any]

    @property
    def _halves(self) -> tuple[str, str] | None:
        return self.settings.halves

    @property
    def _joins_ties(self) -> bool:
        return self.settings.join_ties

    @property
    def _draws(self) -> int:
        return self.settings.draws

    @property
    def finding(self) -> str:
        is_scale_unknown = None in self.settings.spread.values()
        caveats = [self._of_unknown_scale()] if is_scale_unknown else []
        return " ".join([super().finding, *caveats, *priors.caveats(self.settings.coverage)])

    def _of_unknown_scale(self) -> str:
        independent = self.table["p_independent"]
        groups = independent.groupby(level=0) if self.group_names else [("", independent)]
        calls = sum((statistics.adjust(p.to_numpy()) < LEVEL).sum() for _, p in groups)
        cause, remedy = _UNKNOWN_SCALE
        if self.settings.of_cells:
            cause, remedy = _CELLS_AS_REPLICATES
        return (
            f"{cause}, so all of the ranking's spread was taken for noise, which"
            " is safe but has little power. With genes taken as independent (p_independent),"
            f" {calls:,} would reach {LEVEL}, but that test makes many false calls. {remedy}"
        )

    @property
    def procedure(self) -> str:
        settings = self.settings
        corrected = priors.test_in_words(settings.correlation, settings.coverage, with_own=False)
        halves = " A set of two halves took the p-value of the weaker." if settings.halves else ""
        tails = "importance sampling" + ", or exactly where no scores tie" * (settings.weight == 0)
        scoring = self._scoring_in_words(
            settings.sizes_in_words,
            f"with weight {settings.weight:g} (alternative: {settings.alternative}), and compared"
            f" with {settings.draws:,} random sets of each size (seed {settings.seed}). Smaller"
            f" p-values were found by {tails}.{halves}",
        )
        return (
            f"{scoring}{corrected} P-values were adjusted by the method of Benjamini and Hochberg,"
            " for each ranking on its own."
        )

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        prerank = resolve_name("setwise:prerank")
        again, ranking = rerun.without_input().arguments_for(prerank, self), self.ranking.copy()
        if self.settings.correlation == "matrix":
            if rerun.expression is None:
                raise InputError("Pass the matrix that gave the correlation as the expression.")
            again["correlation"] = rerun.expression
        ranking.attrs[NOISE] = self.noise
        return prerank(ranking, sets, **again).table
