"""What `prerank` and `enrich` share: sets against random sets, allowing for correlation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.enrichment.random_sets import RandomSets
from setwise.base.arrays import Floats, Ids
from setwise.base.errors import counted, listed
from setwise.base.notes import Notes
from setwise.base.options import Side
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.engine import correlation, statistics
from setwise.engine.correlation import Factors, Noise
from setwise.engine.walk import Walk
from setwise.inputs.references import Reference

#: One permutation of the genes holds many disjoint random sets. This many are scored.
SETS_PER_PERMUTATION = 4
SOURCES_IN_WORDS = {
    "atlas": "the atlas of setwise",
    "matrix": "a matrix that was given for it",
}


class Tested(NamedTuple):
    table: pd.DataFrame
    ranking: pd.Series | pd.DataFrame
    sets: IndexedSets
    notes: Notes
    #: Whether the reference lacked the genes of most sets.
    is_uncovered: bool = False


@dataclass(frozen=True, kw_only=True)
class Competition:
    """How each of a call's rankings is tested."""

    weight: float
    side: Side
    halves: tuple[str, str] | None = None
    draws: int
    seed: int

    def test(
        self,
        scores: Floats,
        sets: IndexedSets,
        noise: Noise | None,
        spread: float,
        runner: _core.Runner,
        notes: Notes,
    ) -> Tested:
        """`scores` and `noise` are of the sets' genes. With no `noise`, genes are independent."""
        walk = Walk.of(scores, sets, self.weight, join_ties=self.weight == 0)
        table = RandomSets(walk, self.draws, self.seed, runner, notes).test(self.side, self.halves)
        log_p = table.pop("log_p").to_numpy()
        table["p_value"] = statistics.p_from_log(log_p)
        is_uncovered = False
        if noise is not None:
            factors = self._factors(table.index, sets, noise, runner)
            _note_uncovered(table.index[~factors.covered], noise, notes)
            is_uncovered = bool(factors.covered.mean() < 0.5)
            two_sided = self.side == "two-sided"
            table = table.assign(
                p_independent=table["p_value"],
                p_value=correlation.corrected_p(log_p, factors, spread, two_sided=two_sided),
                inflation=correlation.inflation(factors, spread),
            ).sort_values("p_value", kind="stable")
        table["p_adjusted"] = statistics.adjust_sorted(table["p_value"].to_numpy())
        return Tested(table, walk.ranking, walk.sets, notes, is_uncovered)

    def _factors(
        self, names: pd.Index, sets: IndexedSets, noise: Noise, runner: _core.Runner
    ) -> Factors:
        """A set of two halves takes the larger of their factors."""
        factors = noise.factors(sets, runner)

        def larger_half(name: str) -> int:
            halves = (sets.place_of[name + ending] for ending in self.halves or ())
            return max(halves, key=factors.variance.__getitem__)

        places = ids.lookup(sets.names, ids.array(names))
        places[places < 0] = list(map(larger_half, names[places < 0]))
        return Factors._make(field[places] for field in factors)


def noise_from(reference: Reference | None, genes: Ids, notes: Notes) -> Noise:
    if reference is None:
        return Noise(None)
    margin = correlation.ATLAS_MARGIN if reference.loadings is None else 1
    return Noise(
        reference.loadings_of(genes, notes), min(reference.freedom, correlation.ATLAS_ALONE), margin
    )


def _note_uncovered(names: pd.Index, noise: Noise, notes: Notes) -> None:
    if noise.reference is None or names.empty:
        return
    instead = f"a typical correlation of {correlation.TYPICAL_CORRELATION}"
    if noise.residuals is not None:
        instead = "the correlation in these samples alone"
    notes.append(
        f"The atlas of correlations has too few genes of {counted(len(names), 'set')}, for which"
        f" {instead} was used: {listed(names)}."
    )


def by_group(tables: dict[str, pd.DataFrame], axis: str) -> pd.DataFrame:
    """One table whose outer level names the group. `pd.concat` would sort all the rows' names."""
    indexes = [table.index for table in tables.values()]
    rows, names = ids.numbered(np.concatenate(list(map(ids.array, indexes))))
    groups = np.repeat(np.arange(len(tables)), list(map(len, indexes)))
    levels = [ids.index(list(tables)), ids.index(names)]
    index = pd.MultiIndex(
        levels, [groups, rows], names=[axis, indexes[0].name], verify_integrity=False
    )
    return pd.concat(tables.values(), ignore_index=True).set_axis(index)


def stacked(parts: dict[str, Tested], axis: str, sets: IndexedSets) -> Tested:
    """Several groups' outcomes as one. `sets` are on all of their genes."""
    rankings = {
        name: np.append(part.ranking, np.nan)[ids.lookup(part.sets.genes, sets.genes)]
        for name, part in parts.items()
    }
    return Tested(
        table=by_group({name: part.table for name, part in parts.items()}, axis),
        ranking=pd.DataFrame(rankings, pd.Index(sets.genes, name="gene")),
        sets=sets,
        notes=Notes.of_groups({name: part.notes for name, part in parts.items()}),
        is_uncovered=any(part.is_uncovered for part in parts.values()),
    )
