"""Each probe against shuffles of its samples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from setwise import _core
from setwise.analyses.literature import depth
from setwise.analyses.literature.lpv import pair_count
from setwise.analyses.literature.probe_array import Array
from setwise.analyses.literature.probe_result import ProbeSettings
from setwise.base.arrays import Floats, Integers
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.engine import statistics
from setwise.engine.work import Work

_SMALLEST_SHARD = 16
#: Probes share further shuffles if their kurtosis is within one such factor, counted from 2.
_LIKE_SHAPE = 2.5


class Windows(NamedTuple):
    """Each has a row for each probe, and all but `neighbours` a column for each window."""

    neighbours: NDArray[np.uint32]
    size: Integers
    linked: Integers
    #: The shuffles that did as well, and those that were tried.
    hits: Integers
    draws: Integers

    def p_values(self, permutations: int) -> Floats:
        # A run that ended early did so on a hit, so has no need of the extra one.
        ended_early = self.draws < permutations
        sampled = statistics.sampled_p(self.hits, self.draws)
        return np.where(ended_early, self.hits / self.draws, sampled)

    @property
    def shares(self) -> Floats:
        """Of each window's pairs, those that are similar."""
        return self.linked / np.maximum(pair_count(self.size), 1)


def judge_all(array: Array, targets: Integers, settings: ProbeSettings, work: Work) -> Windows:
    work.bar.start("Probes", len(targets))
    shards = work.split(targets, _SMALLEST_SHARD)
    parts_by_field = zip(*work.map(_judge, (array, settings), shards), strict=True)
    return Windows(*(np.concatenate(parts).reshape(len(targets), -1) for parts in parts_by_field))


def _judge(plan: tuple[Array, ProbeSettings], runner: _core.Runner, targets: Integers) -> Windows:
    array, settings = plan
    # A probe's shuffles follow from its own id, so do not depend on which others are judged.
    keyed = list(zip(targets.tolist(), ids.hashes(array.probes[targets]).tolist(), strict=True))
    given = array.for_the_core(settings.windows, settings.absolute)
    judged = _core.Links(runner, array.links, array.model_rows).judge_probes(
        runner, given, keyed, settings.permutations, settings.seed
    )
    return Windows(judged.neighbours, judged.size, judged.linked, judged.hits, judged.draws)


def deepened(
    array: Array,
    targets: Integers,
    found: Windows,
    settings: ProbeSettings,
    work: Work,
    notes: Notes,
) -> Floats:
    """The p-values at the window that is judged, with those in doubt from further shuffles.

    Only the shape of a profile survives a shuffle, so probes of like shape share them.
    """
    judged = settings.windows.index(settings.window)
    p_values, shares = found.p_values(settings.permutations)[:, judged], found.shares[:, judged]
    hits, draws = (count[:, judged].astype(float) for count in (found.hits, found.draws))
    rows = np.flatnonzero(depth.in_doubt(hits, draws))
    kurtosis = array.profiles.shape[1] * np.sum(array.profiles[targets[rows]] ** 4, axis=1)
    shapes = np.floor(np.log(kurtosis / 2) / np.log(_LIKE_SHAPE))
    groups = [rows[shapes == shape] for shape in np.unique(shapes)]
    shards = [(targets[own].tolist(), shares[own].tolist()) for own in groups]
    work.bar.start("Further shuffles", None)
    # Half of what a lone discovery needs.
    plan = array, settings, LEVEL / len(targets) / 2
    for own, tails in zip(groups, work.map(_tails, plan, shards), strict=True):
        p_values[own], hits[own], draws[own] = tails.p, tails.hits, tails.hits / tails.p
    depth.note_doubts(depth.in_doubt(hits, draws), notes)
    return p_values


def _tails(
    plan: tuple[Array, ProbeSettings, float],
    runner: _core.Runner,
    shard: tuple[list[int], list[float]],
) -> _core.Tails:
    array, settings, lowest_p = plan
    given = array.for_the_core([settings.window], settings.absolute)
    links = _core.Links(runner, array.links, array.model_rows)
    return links.tails(runner, given, *shard, lowest_p, settings.seed)
