"""Sets on one ranking, against random sets of their size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from setwise import _core
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import Side
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.data.weights import refuse_weights
from setwise.engine.slopes import slopes
from setwise.engine.walk import Walk

_FEW_OF_SIGN = 10
_ROUGH_LOG_ERROR = 0.6


#: Columns by name. A screen has thousands of short tables, on which pandas would take too long.
Rows = dict[str, NDArray[Any]]


def taken(rows: Rows, chosen: Integers | slice) -> Rows:
    return {name: column[chosen] for name, column in rows.items()}


@dataclass(frozen=True)
class RandomSets:
    """Each test gives `set up down size es nes log_p log2_error peak leading_edge`.

    `up` and `down` are the places of a row's halves among the sets. A whole set is both.
    """

    walk: Walk
    drawn: _core.RandomSets
    runner: _core.Runner
    notes: Notes

    def test(self, side: Side, halves: tuple[str, str] | None) -> Rows:
        """Every set, with each pair of `halves` as one, strongest first."""
        sets = self.walk.sets
        pairs, is_whole = _pair_halves(sets, halves, self.notes), np.ones(len(sets), bool)
        is_whole[list(pairs.values())] = False
        tests = (self._test_whole, ~sets.are_weighted), (self._test_weighted, sets.are_weighted)
        parts = [
            test(chosen, side) | {"set": sets.names[chosen], "up": chosen, "down": chosen}
            for test, suits in tests
            if len(chosen := np.flatnonzero(is_whole & suits))
        ]
        if pairs:
            parts.append(self._test_halves(pairs, side))
        rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return taken(rows, np.lexsort((-np.abs(rows["nes"]), rows["log_p"])))

    def _test_whole(self, chosen: Integers, side: Side) -> Rows:
        walk = self.walk.select(chosen)
        found = walk.enrichment(self.runner, side)
        # A ranking and its negation have their ends swapped, so just one of them is flipped.
        first, last = ids.hashes(walk.sets.genes[[0, -1]])
        estimates = walk.core.test(
            self.runner, walk.sets.members, side, self.drawn, flip=bool(first > last)
        )
        _note_doubts(walk.sets.names, found.es, estimates, self.notes)
        return {
            "size": walk.sets.sizes,
            "es": found.es,
            "nes": found.es / np.where(estimates.null_size > 0, estimates.null_size, 1),
            "log_p": estimates.log_p,
            "log2_error": estimates.log_error / np.log(2),
            "peak": found.peak,
            "leading_edge": found.leading_edge,
        }

    def _test_weighted(self, chosen: Integers, side: Side) -> Rows:
        from scipy.special import log_ndtr

        sets = self.walk.sets.select(chosen)
        found = slopes(self.walk.scores, sets, self.runner)
        against = {"greater": -found.z, "less": found.z, "two-sided": -np.abs(found.z)}[side]
        return {
            "size": sets.sizes,
            "es": found.correlation,
            "nes": found.t,
            "log_p": np.minimum(log_ndtr(against) + np.log(2) * (side == "two-sided"), 0),
            "log2_error": np.full(len(sets), np.nan),
            "peak": np.zeros(len(sets), np.int64),
            "leading_edge": found.leading_edge,
        }

    def _test_halves(self, pairs: dict[str, tuple[int, int]], side: Side) -> Rows:
        """A positive score has the up half at the top and the down half at the bottom."""
        ups, downs = np.array(list(pairs.values())).T
        at_top = self._test_whole(np.r_[ups, downs], "greater")
        at_bottom = self._test_whole(np.r_[ups, downs], "less")
        of_ups, of_downs = slice(len(pairs)), slice(len(pairs), None)
        agreeing = _joined(taken(at_top, of_ups), taken(at_bottom, of_downs))
        opposing = _joined(taken(at_bottom, of_ups), taken(at_top, of_downs))
        if side == "two-sided":
            agrees = agreeing["log_p"] <= opposing["log_p"]
            rows = {name: np.where(agrees, agreeing[name], opposing[name]) for name in agreeing}
            rows["log_p"] = np.minimum(rows["log_p"] + np.log(2), 0)
        else:
            rows = agreeing if side == "greater" else opposing
        return rows | {"set": ids.array(pairs), "up": ups, "down": downs}


def _joined(up: Rows, down: Rows) -> Rows:
    """Both halves must agree, so the pair is only as sure as the weaker (Berger 1982)."""
    up_is_weaker = up["log_p"] >= down["log_p"]
    return {
        "size": up["size"] + down["size"],
        "es": (up["es"] - down["es"]) / 2,
        "nes": (up["nes"] - down["nes"]) / 2,
        "log_p": np.maximum(up["log_p"], down["log_p"]),
        "log2_error": np.where(up_is_weaker, up["log2_error"], down["log2_error"]),
        "peak": up["peak"],
        "leading_edge": up["leading_edge"] + down["leading_edge"],
    }


def _pair_halves(
    sets: IndexedSets, halves: tuple[str, str] | None, notes: Notes
) -> dict[str, tuple[int, int]]:
    """The places of the up and the down half of each set that has both."""
    if halves is None:
        return {}
    (up, down), place_of = halves, sets.place_of
    stems = (name.removesuffix(up) for name in sets.names if name.endswith(up))
    paired = [stem for stem in stems if stem + down in place_of and stem not in place_of]
    if not paired:
        raise InputError(f"No two sets of a fit size differ only by the endings {halves!r}.")
    refuse_weights(sets.named(stem + end for stem in paired for end in halves), "halves=")
    notes.append(f"Tested {counted(len(paired), 'pair')} of halves as one set each.")
    return {stem: (place_of[stem + up], place_of[stem + down]) for stem in paired}


def _note_doubts(names: Ids, es: Floats, estimates: _core.Estimates, notes: Notes) -> None:
    bounded = estimates.is_bound
    rare = (estimates.same_sign < _FEW_OF_SIGN) & (es != 0)
    rough = (estimates.log_error > _ROUGH_LOG_ERROR) & ~rare & ~bounded
    if bounded.any():
        notes.append(
            f"No random set scored like {counted(bounded.sum(), 'set')}, whose p-values are"
            f" therefore upper bounds: {listed(names[bounded])}."
        )
    if rare.any():
        notes.append(
            f"Hardly any random set has the sign of {counted(rare.sum(), 'set')}, as the ranking is"
            f" lopsided, so their NES and p-values are rough: {listed(names[rare])}."
        )
    if rough.any():
        notes.append(
            f"Few draws scored like {counted(rough.sum(), 'set')}, whose p-values may be further"
            f" out than log2_error says: {listed(names[rough])}."
        )
