"""A run of the Broad's GSEA, opened as a result."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.base.arrays import largest_first
from setwise.base.declarations import Help, public
from setwise.base.paths import PathLike
from setwise.data import ids
from setwise.engine.walk import Walk
from setwise.engine.work import Work
from setwise.inputs.broad import read_run
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.matching import match_sets
from setwise.results.schema import result_schema
from setwise.results.walk_result import WalkResult, WalkSettings

#: Those that the Broad's tool offers. Its files do not say which was used.
_WEIGHTS = (1.0, 0.0, 1.5, 2.0)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BroadResult(WalkResult):
    """A run of the Broad's GSEA, as `read_broad` opens it."""

    schema = result_schema(
        "broad",
        "size es nes p_value fdr fwer peak leading_edge",
        {"sets": GeneSets, "ranking": pd.Series},
    )
    title = "A run of the Broad's GSEA"
    effect, significance, _drivers = "nes", "fdr", "leading_edge"

    @property
    def procedure(self) -> str:
        return (
            "The figures are those of the Broad's GSEA. Running sums and leading edges were worked"
            f" out from its ranking, with the weight ({self.settings.weight:g}) that gives its"
            " scores."
        )


@public
def read_broad(
    path: Annotated[PathLike, Help("The folder of one run. Its `edb` folder is enough.")],
) -> BroadResult:
    """Open the output folder of the Broad's GSEA, to plot it, save it or make a report of it.

    Returns
    -------
    BroadResult
        By set, largest |NES| first: `size es nes p_value fdr fwer peak leading_edge`.
    """
    call = Call()
    table, ranking, sets = read_run(path, call.notes)
    call.digests["sets"] = sets.digest
    matched = match_sets(sets, ids.array(ranking.index), call.notes)
    table, runner = table.loc[matched.names], Work().runner

    def walk_with(weight: float) -> Walk:
        return Walk.of(ranking.to_numpy(copy=True), matched, weight, join_ties=False)

    def misfit(weight: float) -> float:
        return np.nansum(np.abs(walk_with(weight).enrichment(runner, "two-sided").es - table["es"]))

    weight = min(_WEIGHTS, key=misfit)
    walk = walk_with(weight)
    found = walk.enrichment(runner, "two-sided")
    table = table.assign(peak=found.peak, leading_edge=found.leading_edge)
    table.insert(0, "size", matched.sizes)
    return BroadResult(
        table=table.iloc[largest_first(table["nes"].to_numpy())],
        settings=WalkSettings(weight=weight),
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(walk.sets),
        ranking=walk.ranking,
    )
