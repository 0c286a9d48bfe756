"""The small formulas that many analyses share."""

from typing import Any

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Integers

#: What a p-value too small for a double is reported as, since none is 0.
SMALLEST_P = float(np.finfo(np.float64).tiny)


def sampled_p(hits: Any, draws: Any, *, enumerated: bool = False) -> Floats:
    """The share of draws that are hits, counting the observed data once."""
    if enumerated:
        return np.minimum(np.maximum(hits, 1) / np.maximum(draws, 1), 1.0)
    return np.minimum((hits + 1) / (draws + 1), 1.0)


def p_from_log(log_p: Floats) -> Floats:
    return np.maximum(np.exp(np.maximum(log_p, -745)), SMALLEST_P)


def running_minimum(values: Floats, strength: Floats) -> Floats:
    """For each item, the lowest of `values` among itself and the items that are no stronger."""
    order = np.lexsort((values, strength))
    lowest = np.empty_like(values)
    lowest[order] = np.minimum.accumulate(values[order])
    return lowest


def adjust_sorted(p_values: Floats) -> Floats:
    """Benjamini-Hochberg on p-values that rise along the last axis."""
    count = p_values.shape[-1]
    scaled = p_values * (count / np.arange(1, count + 1))
    return np.minimum.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1]


def adjust(p_values: Floats) -> Floats:
    """Benjamini-Hochberg."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = adjust_sorted(p_values[order])
    return adjusted


def count_at_least(values: Floats) -> Integers:
    """For each value, how many are at least as large, itself included."""
    return len(values) - np.searchsorted(np.sort(values), values)


def log_fisher_tail(
    runner: _core.Runner, overlap: Any, marked: Any, drawn: Any, total: Any
) -> Floats:
    """ln of the right tail of the hypergeometric distribution. The arguments broadcast."""
    table = np.broadcast_arrays(*(np.asarray(n, np.int64) for n in (overlap, marked, drawn, total)))
    flat = (column.reshape(-1) for column in table)
    return _core.log_fisher_tails(runner, *flat).reshape(table[0].shape)


def smallest_p(draws: int, sides: int, *, enumerated: bool) -> float:
    """Among all labellings, the observed one's mirror is as extreme in a two-sided test."""
    return sides / draws if enumerated else 1 / (draws + 1)
