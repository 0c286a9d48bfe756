"""More draws for the rows whose significance, once corrected, is still in doubt."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from setwise.base.arrays import Floats, Integers, Mask
from setwise.base.declarations import Help
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.engine import statistics

FixedDraws = Annotated[
    bool, Help("Stop at `permutations`, even where that leaves an adjusted p-value in doubt.")
]
#: From rows, a number of draws and a seed, to each row's hits and the draws that it took.
Draw = Callable[[Integers, int, int], tuple[Integers, Integers]]

IN_WORDS = (
    " Further draws were made wherever sampling error left it in doubt whether the"
    f" Benjamini-Hochberg adjusted p-value was under {LEVEL}."
)

_STANDARD_ERRORS = 2.5
#: A p-value from this many hits is good to about 7%.
_ENOUGH_HITS = 200
#: A lone discovery needs p < LEVEL / rows, which is 20 hits in this many draws for each row.
_DRAWS_PER_ROW = 400
_LOWEST_LIMIT = 100_000


def deepened(
    p_value: Floats, hits: Integers, draws: Integers, draw: Draw, seed: int, notes: Notes
) -> Floats:
    """`p_value`, which came of `hits` in `draws`, after rounds that each double the draws."""
    p_value, hits, draws = p_value.copy(), hits.copy(), draws.copy()
    limit = max(_DRAWS_PER_ROW * len(hits), _LOWEST_LIMIT)
    seeds = np.random.SeedSequence(seed)
    while True:
        doubtful = in_doubt(hits, draws)
        is_open = doubtful & (hits < _ENOUGH_HITS) & (draws < limit)
        if not is_open.any():
            break
        # Those with the fewest draws go first, as they may settle the others' doubt.
        count = 2 * int(draws[is_open].min())
        rows = np.flatnonzero(is_open & (draws <= count))
        [round_seed] = seeds.spawn(1)[0].generate_state(1, np.uint64).tolist()
        more_hits, more_draws = draw(rows, count, round_seed)
        hits[rows] += more_hits
        draws[rows] += more_draws
        p_value[rows] = statistics.sampled_p(hits[rows], draws[rows])
    note_doubts(doubtful, notes)
    return p_value


def note_doubts(doubtful: Mask, notes: Notes) -> None:
    if doubtful.any():
        notes.append(
            f"For {doubtful.sum():,} of {len(doubtful):,}, the adjusted p-value is so near {LEVEL}"
            " that another seed could put it on the other side."
        )


def in_doubt(hits: Integers | Floats, draws: Integers | Floats) -> Mask:
    """Significant if each p-value is at the foot of its Wilson interval, but not if at the top."""
    square = _STANDARD_ERRORS**2
    centre = hits + square / 2
    margin = _STANDARD_ERRORS * np.sqrt(hits * (1 - hits / draws) + square / 4)
    low, high = (statistics.adjust((centre + way * margin) / (draws + square)) for way in (-1, 1))
    return (low < LEVEL) & (high >= LEVEL)
