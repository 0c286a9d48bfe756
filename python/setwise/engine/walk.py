"""The running sums of sets on one observed ranking."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Ids, Integers, Places
from setwise.base.options import Side
from setwise.data import ids
from setwise.data.sets import IndexedSets, decode


class Enrichment(NamedTuple):
    es: Floats
    #: The number of genes walked when each score is reached.
    peak: Integers
    leading_edge: Ids


class Heights(NamedTuple):
    before: Floats
    after: Floats


@dataclass(frozen=True)
class Walk:
    #: On the ranked genes, with their members as ascending places.
    sets: IndexedSets
    #: Highest first.
    scores: Floats
    core: _core.Ranking
    #: Whether a run of tied scores is one step.
    joins_ties: bool
    #: The place that each ranked gene had before.
    order: Places

    @classmethod
    def of(cls, scores: Floats, sets: IndexedSets, weight: float, *, join_ties: bool) -> Self:
        """`scores` are those of the sets' genes, whose order breaks ties."""
        order = _core.descending(scores)
        ranked = scores[order]
        core = _core.Ranking(ranked, weight, join_ties)
        return cls(sets.ranked(order), ranked, core, join_ties, order)

    def select(self, chosen: Integers) -> Self:
        """Some of the sets, on the same ranking."""
        return replace(self, sets=self.sets.select(chosen))

    @property
    def ranking(self) -> pd.Series:
        return pd.Series(self.scores, index=ids.index(self.sets.genes, "gene"), name="score")

    def enrichment(self, runner: _core.Runner, side: Side) -> Enrichment:
        found = self.core.enrichment(runner, self.sets.members, side)
        return Enrichment(
            found.score, found.walked, decode(found.leading_edges, self.sets.shown_genes)
        )

    def heights(self, name: str) -> Heights:
        """A set's running sum before and after each member. Empty if they have no weight."""
        places = self.sets.members.get(self.sets.place_of[name])
        return Heights(*self.core.profile(places).reshape(-1, 2).T)

    def corners(self, name: str) -> tuple[Integers, Floats]:
        """The genes walked, and the height, at each corner of a set's running sum."""
        before, after = self.heights(name)
        places, genes = self.sets.places(name)[: len(before)], len(self.scores)
        starts, ends = places, places + 1
        if self.joins_ties:
            rising = -self.scores
            starts = np.searchsorted(rising, rising[places], "left")
            ends = np.searchsorted(rising, rising[places], "right")
            opens_run = np.diff(starts, prepend=-1) > 0
            closes_run = np.diff(ends, append=genes + 1) > 0
            starts, before = starts[opens_run], before[opens_run]
            ends, after = ends[closes_run], after[closes_run]
        walked = np.column_stack([starts, ends]).ravel()
        heights = np.column_stack([before, after]).ravel()
        return np.r_[0, walked, genes], np.r_[0, heights, 0]


def step_unit(size: Integers | int, genes: int) -> Floats:
    """The steps of Mootha et al. (2003), over those of a running sum that rises to 1."""
    return np.sqrt(size * (genes - size))
