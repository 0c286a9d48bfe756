"""Sets on one ranking, against random sets of their size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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


@dataclass(frozen=True)
class RandomSets:
    """Each test gives `size es nes log_p log2_error peak leading_edge` by set."""

    walk: Walk
    draws: int
    seed: int
    runner: _core.Runner
    notes: Notes

    def test(self, side: Side, halves: tuple[str, str] | None) -> pd.DataFrame:
        """Every set, with each pair of `halves` as one, strongest first."""
        pairs = _pair_halves(self.walk.sets, halves, self.notes)
        whole = np.setdiff1d(np.arange(len(self.walk.sets)), list(pairs.values()))
        is_weighted = self.walk.sets.are_weighted[whole]
        tests = (self._test_whole, whole[~is_weighted]), (self._test_weighted, whole[is_weighted])
        parts = [test(chosen, side) for test, chosen in tests if len(chosen)]
        if pairs:
            parts.append(self._test_halves(pairs, side))
        table = pd.concat(parts)
        return table.iloc[np.lexsort((-table["nes"].abs(), table["log_p"]))]

    def _test_whole(self, chosen: Integers, side: Side) -> pd.DataFrame:
        walk = self.walk.select(chosen)
        found = walk.enrichment(self.runner, side)
        # A ranking and its negation have their ends swapped, so just one of them is flipped.
        first, last = ids.hashes(walk.sets.genes[[0, -1]])
        estimates = walk.core.test(
            self.runner, walk.sets.members, side, self.draws, self.seed, flip=bool(first > last)
        )
        _note_doubts(walk.sets.names, found.es, estimates, self.notes)
        columns = {
            "size": walk.sets.sizes,
            "es": found.es,
            "nes": found.es / np.where(estimates.null_size > 0, estimates.null_size, 1),
            "log_p": estimates.log_p,
            "log2_error": estimates.log_error / np.log(2),
            "peak": found.peak,
            "leading_edge": found.leading_edge,
        }
        return pd.DataFrame(columns, ids.index(walk.sets.names, "set"))

    def _test_weighted(self, chosen: Integers, side: Side) -> pd.DataFrame:
        from scipy.special import log_ndtr

        sets = self.walk.sets.select(chosen)
        found = slopes(self.walk.scores, sets, self.runner)
        against = {"greater": -found.z, "less": found.z, "two-sided": -np.abs(found.z)}[side]
        columns = {
            "size": sets.sizes,
            "es": found.correlation,
            "nes": found.t,
            "log_p": np.minimum(log_ndtr(against) + np.log(2) * (side == "two-sided"), 0),
            "log2_error": np.nan,
            "peak": 0,
            "leading_edge": found.leading_edge,
        }
        return pd.DataFrame(columns, ids.index(sets.names, "set"))

    def _test_halves(self, pairs: dict[str, tuple[int, int]], side: Side) -> pd.DataFrame:
        """A positive score has the up half at the top and the down half at the bottom."""
        ups_then_downs = np.array(list(pairs.values())).T.ravel()
        at_top = self._test_whole(ups_then_downs, "greater")
        at_bottom = self._test_whole(ups_then_downs, "less")
        names, count = ids.index(list(pairs), "set"), len(pairs)
        agreeing = _joined(at_top[:count].set_axis(names), at_bottom[count:].set_axis(names))
        opposing = _joined(at_bottom[:count].set_axis(names), at_top[count:].set_axis(names))
        if side != "two-sided":
            return agreeing if side == "greater" else opposing
        agrees = agreeing["log_p"] <= opposing["log_p"]
        stronger = pd.concat([agreeing[agrees], opposing[~agrees]])
        return stronger.assign(log_p=np.minimum(stronger["log_p"] + np.log(2), 0))


def _joined(up: pd.DataFrame, down: pd.DataFrame) -> pd.DataFrame:
    """Both halves must agree, so the pair is only as sure as the weaker (Berger 1982)."""
    weaker = up.where(up["log_p"] >= down["log_p"], down)
    columns = {
        "size": up["size"] + down["size"],
        "es": (up["es"] - down["es"]) / 2,
        "nes": (up["nes"] - down["nes"]) / 2,
        "log_p": weaker["log_p"],
        "log2_error": weaker["log2_error"],
        "peak": up["peak"],
        "leading_edge": up["leading_edge"] + down["leading_edge"],
    }
    return pd.DataFrame(columns)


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
