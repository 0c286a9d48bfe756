"""What `prerank` and `enrich` share: sets against random sets, allowing for correlation."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.enrichment.competitive.random_sets import RandomSets, Rows, taken
from setwise.base.arrays import Floats, Ids
from setwise.base.notes import Notes
from setwise.base.options import Side
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.data.spread import Spread
from setwise.engine import correlation, statistics
from setwise.engine.correlation import Factors
from setwise.engine.walk import Walk

#: One permutation of the genes holds many disjoint random sets. This many are scored.
SETS_PER_PERMUTATION = 4


class Tested(NamedTuple):
    table: pd.DataFrame
    #: Before they were ranked. Groups mostly share this array.
    genes: Ids
    #: By gene, or for several groups a table.
    scores: Floats | pd.DataFrame
    #: On the ranked genes.
    sets: IndexedSets
    notes: Notes
    #: The share of the sets whose genes the reference has.
    coverage: float = 1

    @property
    def ranking(self) -> pd.Series | pd.DataFrame:
        if isinstance(self.scores, pd.DataFrame):
            return self.scores
        ranked = self.scores[_core.descending(self.scores)]
        return pd.Series(ranked, ids.index(self.sets.genes, "gene"), name="score")


@dataclass(kw_only=True)
class Competition:
    """How each of a call's rankings is tested."""

    weight: float
    side: Side
    halves: tuple[str, str] | None = None
    draws: int
    seed: int
    _latest: tuple[tuple[int, int], _core.RandomSets] | None = field(default=None, init=False)

    def test(
        self,
        ranking: Floats,
        scores: Floats,
        spread: Spread,
        sets: IndexedSets,
        factors: Factors | None,
        runner: _core.Runner,
        notes: Notes,
    ) -> Tested:
        """The running sum walks the `ranking` of the sets' genes.

        With `factors`, the p-value is that of the genes' `scores`, which have that `spread`.
        """
        walk = Walk.of(ranking, sets, self.weight, join_ties=self.weight == 0)
        rows = RandomSets(walk, self._drawn_for(sets), runner, notes).test(self.side, self.halves)
        rows["p_value"] = statistics.p_from_log(rows.pop("log_p"))
        if factors is not None:
            if spread.bands.any():
                notes.method("Sets were compared with random genes of like mean expression.")
            order = walk.order
            ranked = Spread(walk.sets.genes, spread.bands[order], spread.by_band)
            rows = self._corrected(rows, scores[order], ranked, walk.sets, factors, runner)
        rows["p_adjusted"] = statistics.adjust_sorted(rows["p_value"])
        del rows["up"], rows["down"]
        index = ids.index(rows.pop("set"), "set")
        table = pd.DataFrame(rows, index)
        coverage = 1 if factors is None else factors.coverage
        return Tested(table, sets.genes, ranking, walk.sets, notes, coverage)

    def _drawn_for(self, sets: IndexedSets) -> _core.RandomSets:
        """Rankings of as many genes share theirs."""
        shape = len(sets.genes), int(sets.sizes.max())
        if (latest := self._latest) is None or latest[0] != shape:
            self._latest = latest = shape, _core.RandomSets(*shape, self.draws, self.seed)
        return latest[1]

    def _corrected(
        self,
        rows: Rows,
        scores: Floats,
        spread: Spread,
        sets: IndexedSets,
        factors: Factors,
        runner: _core.Runner,
    ) -> Rows:
        """Each row is tested in the direction of its score. Of two halves, the weaker counts."""
        is_two_sided = self.side == "two-sided"
        row_falls = rows["es"] < 0 if is_two_sided else self.side == "less"
        ups, downs = rows["up"], rows["down"]
        falls = np.empty(len(sets), bool)
        falls[downs], falls[ups] = np.logical_not(row_falls), row_falls
        p, inflation = correlation.corrected(scores, spread, sets, falls, factors, runner)
        weaker = np.maximum(p[ups], p[downs]) * (1 + is_two_sided)
        rows = rows | {
            "p_independent": rows["p_value"],
            "p_value": np.clip(weaker, statistics.SMALLEST_P, 1),
            "inflation": np.maximum(inflation[ups], inflation[downs]),
        }
        return taken(rows, np.argsort(rows["p_value"], kind="stable"))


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
    scores, genes = np.empty((len(parts), len(sets.genes))), None
    for row, part in zip(scores, parts.values(), strict=True):
        if part.genes is not genes:
            genes, places = part.genes, ids.lookup(part.genes, sets.genes)
        row[:] = np.append(part.scores, np.nan)[places]
    return Tested(
        table=by_group({name: part.table for name, part in parts.items()}, axis),
        genes=sets.genes,
        scores=pd.DataFrame(scores.T, pd.Index(sets.genes, name="gene"), list(parts), copy=False),
        sets=sets,
        notes=Notes.of_groups({name: part.notes for name, part in parts.items()}),
        coverage=float(np.mean([part.coverage for part in parts.values()])),
    )
