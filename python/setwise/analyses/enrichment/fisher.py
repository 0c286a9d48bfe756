"""Fisher's exact test of each list against each set."""

from typing import Any

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Integers
from setwise.data.sets import IndexedSets, decode
from setwise.engine import statistics

_ROWS_AT_ONCE = 100_000


def fisher_columns(
    runner: _core.Runner, lists: _core.Sets, sets: IndexedSets, alternative: str
) -> dict[str, Any]:
    """The table's columns, a list after another. "set" is the place of each row's set."""
    step = max(_ROWS_AT_ONCE // len(sets), 1)
    if len(lists) <= step:
        return _test_lists(runner, lists, sets, alternative)
    # Filling the columns a part at a time never holds the table twice.
    columns: dict[str, Any] = {}
    for start in range(0, len(lists), step):
        stop = min(start + step, len(lists))
        part = _test_lists(runner, lists.select(np.arange(start, stop)), sets, alternative)
        for name, values in part.items():
            if name not in columns:
                columns[name] = np.empty(len(lists) * len(sets), values.dtype)
            columns[name][start * len(sets) : stop * len(sets)] = values
    return columns


def _test_lists(
    runner: _core.Runner, lists: _core.Sets, sets: IndexedSets, alternative: str
) -> dict[str, Any]:
    total, drawn = len(sets.genes), lists.sizes()[:, None]
    ranked = _core.rank_overlaps(runner, lists, sets.members, total, fewer=alternative == "less")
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
    return {name: values.ravel() for name, values in columns.items()}


def _odds_ratio(overlap: Integers, size: Integers, drawn: Integers, total: int) -> Floats:
    """The sample's. It is infinite if no pair is discordant, but 0 if none is concordant."""
    concordant = overlap * (total - size - drawn + overlap)
    discordant = (size - overlap) * (drawn - overlap)
    with np.errstate(divide="ignore"):
        return concordant / np.maximum(discordant, concordant == 0)
