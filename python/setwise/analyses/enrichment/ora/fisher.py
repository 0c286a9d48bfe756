"""Each list against each set: Fisher's exact test, with any allowance for correlation."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Integers
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.sets import IndexedSets, decode
from setwise.data.spread import Bands, Spread
from setwise.engine import statistics
from setwise.engine.correlation import Factors

_ROWS_AT_ONCE = 100_000
#: Real scores have longer tails than normal ones, so spread this much more than their hits imply.
_OF_LONG_TAILS = 1.5
#: A list of more than this share of its background was hardly picked by significance alone.
_MOST_SIGNIFICANT = 0.25
#: A set's tightest part decides its count, and is less sure than its mean correlation. Without
#: these, 14% of studies with no signal have a hallmark among their top genes.
_OF_TIGHTEST_PART, _SHARE_OF_DF = 2, 2 / 3
#: The core's t distribution is rough below this. A typical correlation's tails are heavier still,
#: so it is raised instead, to what holds the level in yeast.
_LEAST_DF, _OF_TYPICAL = 2, 4


@dataclass(frozen=True)
class ListNoise:
    """As `over_representation::Noise` in the core."""

    correlations: Floats
    df: Floats
    spreads: Floats
    bands: list[Bands]

    @classmethod
    def of(
        cls, factors: Factors, sets: IndexedSets, lists: IndexedSets, spreads: list[Spread | None]
    ) -> Self:
        """`spreads` are by list, on the sets' genes. A list has the mean s² of its own genes."""
        of_lists, bands = _implied_spreads(lists.sizes / len(sets.genes)), []
        for place, spread in enumerate(spreads):
            is_banded = spread is not None and spread.bands.any()
            bands.append(spread.bands if spread and is_banded else np.zeros(0, np.uint8))
            if spread and spread.by_band is not None:
                of_lists[place] = spread.by_band[
                    np.sort(spread.bands[lists.members.get(place)])
                ].mean()
        correlations = (factors.variance - 1) / np.maximum(sets.sizes - 1, 1)
        correlations *= np.where(factors.covered, _OF_TIGHTEST_PART, _OF_TYPICAL)
        return cls(correlations, np.maximum(factors.df * _SHARE_OF_DF, _LEAST_DF), of_lists, bands)

    def of_lists(self, chosen: slice) -> Self:
        return replace(self, spreads=self.spreads[chosen], bands=self.bands[chosen])


def _implied_spreads(shares: Floats) -> Floats:
    """A bare list does not show s². Nearly all are of the genes that reached an adjusted p of 0.05.

    So it is taken to be what would make such a share of the genes significant.
    """
    from scipy.special import ndtri

    shares = np.minimum(shares, _MOST_SIGNIFICANT)
    return _OF_LONG_TAILS * (ndtri(LEVEL * shares / 2) / ndtri(shares / 2)) ** 2


def overlap_table(
    lists: IndexedSets,
    sets: IndexedSets,
    noise: ListNoise | None,
    alternative: str,
    runner: _core.Runner,
) -> pd.DataFrame:
    """By (list, set). Filling the columns a part at a time never holds the table twice."""
    step = max(_ROWS_AT_ONCE // len(sets), 1)
    columns: dict[str, Any] = {}
    for start in range(0, max(len(lists), 1), step):
        chosen = slice(start, start + step)
        some = lists.members.select(np.arange(len(lists))[chosen])
        part = _test_lists(some, sets, noise and noise.of_lists(chosen), alternative, runner)
        for name, values in part.items():
            if name not in columns:
                columns[name] = np.empty(len(lists) * len(sets), values.dtype)
            columns[name][start * len(sets) :][: len(values)] = values
    # pandas would copy wider codes into the narrowest signed type.
    narrowest = np.min_scalar_type(-len(lists) - 1)
    list_of_row = np.repeat(np.arange(len(lists), dtype=narrowest), len(sets))
    levels = [ids.index(lists.names), ids.index(sets.names)]
    codes = [list_of_row, columns.pop("set")]
    index = pd.MultiIndex(levels, codes, names=["list", "set"], verify_integrity=False)
    return pd.DataFrame(columns, index, copy=False)


def _test_lists(
    lists: _core.Sets,
    sets: IndexedSets,
    noise: ListNoise | None,
    alternative: str,
    runner: _core.Runner,
) -> dict[str, Any]:
    """The table's columns, a list after another. "set" is the place of each row's set."""
    total, drawn = len(sets.genes), lists.sizes()[:, None]
    ranked = _core.rank_overlaps(runner, lists, sets.members, total, alternative == "less", noise)
    by_list = len(lists), len(sets)
    size = sets.sizes[ranked.sets].reshape(by_list)
    overlap = ranked.shared.sizes().reshape(by_list)
    p_value = statistics.p_from_log(ranked.log_p).reshape(by_list)
    columns: dict[str, Any] = {
        "set": ranked.sets,
        # Narrow types, as many lists make millions of rows.
        "size": size.astype(np.int32),
        "overlap": overlap.astype(np.int32),
        "expected": size * (drawn / total),
        "odds_ratio": _odds_ratio(overlap, size, drawn, total),
        "p_value": p_value,
        "p_adjusted": statistics.adjust_sorted(p_value),
        "genes": decode(ranked.shared, sets.shown_genes),
        "fold_enrichment": overlap / (size * (drawn / total)),
    }
    if noise is not None:
        columns["p_independent"] = statistics.p_from_log(ranked.log_independent)
    return {name: values.ravel() for name, values in columns.items()}


def _odds_ratio(overlap: Integers, size: Integers, drawn: Integers, total: int) -> Floats:
    """The sample's. It is infinite if no pair is discordant, but 0 if none is concordant."""
    concordant = overlap * (total - size - drawn + overlap)
    discordant = (size - overlap) * (drawn - overlap)
    with np.errstate(divide="ignore"):
        return concordant / np.maximum(discordant, concordant == 0)
