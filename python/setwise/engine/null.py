"""Runs the permutation engine, here or on a cluster, and adds up its tallies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Integers, Singles
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.base.options import LEVEL, Side
from setwise.engine.scoring import Scoring
from setwise.engine.statistics import count_at_least, running_minimum, sampled_p, smallest_p
from setwise.engine.work import Work

#: What to hand back of each draw, besides its part in the tally.
Keep = Literal["nothing", "largest", "scores"]

#: Scales come from the first draws, whose scores are kept until then: from `_FEWEST_FIRST`, and
#: from more or fewer to keep the number of scores within these bounds.
_FEWEST_FIRST = 1000
_FEWEST_KEPT, _MOST_KEPT = 8_000_000, 64_000_000
_SMALLEST_SHARD = 64


@dataclass(frozen=True)
class EachGene:
    """The genes are tested themselves."""

    side: Side = "two-sided"

    def in_core(self) -> _core.Statistic:
        return _core.Statistic.genes()


@dataclass(frozen=True)
class RunningSum:
    sets: _core.Sets
    weight: float
    side: Side = "two-sided"

    def in_core(self) -> _core.Statistic:
        return _core.Statistic.running_sum(self.sets, self.weight, self.side)


@dataclass(frozen=True)
class Sizes:
    """Each set's weighted mean |score|, and then the mean and standard deviation of all genes'."""

    sets: _core.Sets
    weights: Floats
    side: Side = "greater"

    def in_core(self) -> _core.Statistic:
        return _core.Statistic.sizes(self.sets, self.weights)


#: What is made of each draw's gene scores. Unlike the core's own, these can be sent to workers.
Statistic = EachGene | RunningSum | Sizes


class Scales(NamedTuple):
    """What makes items comparable with each other."""

    #: A row for each item, with the factors of its positive and its negative scores.
    factors: Floats
    #: Whether to sum the shares too, which only the Broad's FDR needs.
    with_shares: bool = False


class Draws(NamedTuple):
    tally: _core.Tally
    kept: Singles


def _run_shard(
    scales: Scales | None,
    keep: Keep,
    job: tuple[Scoring, Statistic],
    runner: _core.Runner,
    span: range,
) -> Draws:
    scoring, statistic = job
    engine = _core.Engine(runner, scoring.source(runner), statistic.in_core())
    drawn = engine.run(runner, span.start, span.stop, scales, keep)
    return Draws(drawn.tally, drawn.kept)


class Null:
    """The null distribution of a statistic."""

    def __init__(self, scoring: Scoring, statistic: Statistic, work: Work) -> None:
        self._job, self._statistic, self._work = (scoring, statistic), statistic, work
        self._source = scoring.source(work.runner)
        #: The genes' observed scores.
        self.scores = self._source.observed(work.runner)
        if not self.scores.any():
            raise InputError("Every gene scores 0, as its values are constant or missing.")
        distinct = scoring.labellings().enumerated if scoring.null == "labels" else None
        self.enumerated = distinct is not None
        self.draws = distinct or scoring.permutations

    @cached_property
    def _engine(self) -> _core.Engine:
        return _core.Engine(self._work.runner, self._source, self._statistic.in_core())

    def statistic_of(self, scores: Floats) -> Singles:
        """Each item's, if the genes had these scores."""
        source = _core.Source.shuffled_genes(scores, 0)
        return _core.Engine(self._work.runner, source, self._statistic.in_core()).observed

    def run(self, scales: Scales | None, keep: Keep = "nothing") -> Draws:
        """The tally of all draws."""
        self._work.bar.start("Permutations", self.draws)
        return self._run(range(self.draws), scales, keep)

    def _run(self, span: range, scales: Scales | None, keep: Keep) -> Draws:
        work = self._work
        if work.cluster is None:
            drawn = self._engine.run(work.runner, span.start, span.stop, scales, keep)
            return Draws(drawn.tally, drawn.kept)
        shards = work.split(span, _SMALLEST_SHARD)
        parts = work.map(partial(_run_shard, scales, keep), self._job, shards)
        tally, first_kept = next(parts)
        kept = [first_kept]
        for part in parts:
            tally += part.tally
            kept.append(part.kept)
        return Draws(tally, np.concatenate(kept))

    def run_scaled(self, scales_of: Callable[[_core.Tally], Scales]) -> tuple[_core.Tally, Scales]:
        """The tally of all draws, in one pass, with the scales that follow from the first ones."""
        items = len(self._engine.observed)
        fitting = np.clip(_FEWEST_FIRST, _FEWEST_KEPT // items, _MOST_KEPT // items + 1)
        first = min(int(fitting), self.draws)
        self._work.bar.start("Permutations", self.draws)
        tally, kept = self._run(range(first), None, "scores")
        scales = scales_of(tally)
        tally += self._engine.recount(self._work.runner, kept, scales)
        del kept
        if first < self.draws:
            tally += self._run(range(first, self.draws), scales, "nothing").tally
        return tally, scales

    def p_value(self, hits: Integers, draws: Integers | None = None) -> Floats:
        return sampled_p(hits, self.draws if draws is None else draws, enumerated=self.enumerated)

    def false_discovery_rate(self, pooled: Integers, strength: Floats) -> Floats:
        """From the null scores of all items and either sign that reach each item's `strength`."""
        observed = count_at_least(strength)
        # The data as they are count as one draw, so no rate is below one over the draws.
        if self.enumerated:
            expected = np.maximum(pooled, observed) / self.draws
        else:
            expected = (pooled + observed) / (self.draws + 1)
        return running_minimum(np.minimum(expected / observed, 1), strength)

    def note_resolution(self, notes: Notes) -> None:
        sides = 2 if self._statistic.side == "two-sided" else 1
        smallest = smallest_p(self.draws, sides, enumerated=self.enumerated)
        if not self.enumerated:
            if smallest >= LEVEL:
                notes.warn(f"With permutations={self.draws}, no p-value can be below {LEVEL}.")
            return
        notes.append(f"All {self.draws:,} distinct labellings were tried, so p-values are exact.")
        if smallest >= LEVEL:
            notes.warn(
                f"With so few samples, the smallest p-value is about {smallest:.2g}."
                " Use enrich, or null='rotation'."
            )

    def note_floor(self, p_value: Floats, adjusted: Floats, instead: str, notes: Notes) -> None:
        near_floor = p_value < 3 / self.draws
        if not self.enumerated and (adjusted[near_floor] > 0.01).any():
            notes.append(
                f"With {self.draws:,} permutations, no p_value is below {p_value.min():.2g}, which"
                f" limits p_adjusted for the strongest rows. Read {instead}, or raise permutations."
            )
