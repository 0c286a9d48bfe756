"""Samples that failed, or are copies, judged on the values as they came."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from setwise.base.arrays import Floats, Ids, Integers, Mask
from setwise.data.matrix import Matrix
from setwise.data.quality.judged import LEAST_GENES, judged_rows

#: A library failed with under this share of the median reads, if it lost genes too.
_FEW_READS, _FEWER_GENES = 0.005, 0.9
#: Other values failed with under this share of the genes that the others and their class detect.
_FEW_GENES = 0.4
#: Where most samples correlate this well with their mean, one under the second with any failed.
_ALIKE, _UNLIKE = 0.85, 0.3
#: A copy is this much nearer than replicates are. Rescaling and rounding leave some distance.
_COPY = 0.07
_COMPARED_AT_ONCE = 1000


def is_detected(values: Floats) -> Mask:
    """Zeros are not, nor is a sample's lowest value if many genes share it, as logged zeros do."""
    at_floor = values == np.fmin.reduce(values, axis=0)
    at_floor &= at_floor.mean(axis=0) > 0.02
    return ~(at_floor | (values == 0) | np.isnan(values))


def rough_logs(values: Floats, scale: str | None, depths: Floats) -> Floats:
    """Logs that any sample has, however few its reads."""
    if scale == "log" or (values < 0).any():
        return values
    if scale == "counts":
        values = values * (np.median(depths) / np.maximum(depths, 1))
    return np.log2(values + 1)


def unit_columns(logs: Floats) -> Floats:
    """Whose products are the samples' correlations. A gap stands at its gene's mean."""
    if (gaps := np.isnan(logs)).any():
        means = np.nansum(logs, axis=1) / np.maximum((~gaps).sum(axis=1), 1)
        logs = np.where(gaps, means[:, None], logs)[~gaps.all(axis=1)]
    centred = logs - logs.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-150)


@dataclass(frozen=True)
class Faults:
    samples: Ids
    labels: Ids | Floats
    #: NaN unless the values are counts.
    reads: Floats
    #: Of some of the genes.
    detected: Mask
    logs: Floats
    may_fail: bool = True

    @classmethod
    def of(cls, matrix: Matrix, columns: Integers, labels: Ids | Floats) -> Self:
        reads = np.full(len(columns), np.nan)
        if matrix.scale == "counts":
            reads = np.nansum(matrix.values, axis=0)[columns]
        some = matrix.values[judged_rows(matrix.genes, len(columns))][:, columns]
        detected = is_detected(some)
        expressed = detected.mean(axis=1) >= 0.5
        logs = rough_logs(some[expressed], matrix.scale, reads)
        return cls(matrix.samples[columns], labels, reads, detected, logs)

    @cached_property
    def nearest(self) -> tuple[Integers, Floats]:
        """For each sample, the one that it correlates best with, and how well."""
        places, best = np.arange(len(self.samples)), np.full(len(self.samples), np.nan)
        if len(self.logs) < LEAST_GENES:
            return places, best
        units = unit_columns(self.logs)
        for part in np.array_split(places.copy(), len(places) // _COMPARED_AT_ONCE + 1):
            correlations = units[:, part].T @ units
            correlations[np.arange(len(part)), part] = -1
            places[part], best[part] = correlations.argmax(axis=1), correlations.max(axis=1)
        return places, best

    @property
    def _share_a_profile(self) -> bool:
        """Ratios and standardised values do not."""
        if len(self.logs) < LEAST_GENES or self.nearest[1].min() >= _UNLIKE:
            return False
        units = unit_columns(self.logs)
        mean = unit_columns(units.mean(axis=1, keepdims=True))
        return bool(np.median(mean.T @ units) > _ALIKE)

    @cached_property
    def failures(self) -> dict[int, str]:
        """By place, what shows that a sample failed."""
        if len(self.detected) < LEAST_GENES or not self.may_fail:
            return {}
        genes, best = self.detected.sum(axis=0), self.nearest[1]
        shares, usual_reads = genes / max(np.median(genes), 1), np.median(self.reads)
        found: dict[int, str] = {
            int(place): f"it correlates with no other sample (r = {best[place]:.2f} at best)"
            for place in np.flatnonzero((best < _UNLIKE) & self._share_a_profile)
        }
        for place in np.flatnonzero((shares < _FEW_GENES) & np.isnan(self.reads)):
            # The controls of a pull-down all have few proteins.
            is_mate = (self.labels == self.labels[place]) & (np.arange(len(genes)) != place)
            if not is_mate.any() or genes[place] < _FEW_GENES * genes[is_mate].max():
                found[int(place)] = f"it detects {shares[place]:.0%} as many genes as most samples"
        for place in np.flatnonzero(
            (self.reads < _FEW_READS * usual_reads) & (shares < _FEWER_GENES)
        ):
            found[int(place)] = (
                f"it has {self.reads[place]:,.0f} reads where the median is {usual_reads:,.0f},"
                f" and detects {shares[place]:.0%} as many genes"
            )
        return found

    @cached_property
    def copies(self) -> dict[int, int]:
        """By place, the sample that it is a copy of, or that is a copy of it."""
        places, best = self.nearest
        if len(self.logs) < LEAST_GENES or best.max() < 0.99:
            return {}
        means = np.nanmean(self.logs, axis=1)
        units = unit_columns(self.logs[means >= np.median(means)])
        distances = np.abs(units - units[:, places]).mean(axis=0)
        is_copy = (distances < _COPY * np.quantile(distances, 0.75)) | (best > 1 - 1e-9)
        return {int(place): places[place] for place in np.flatnonzero(is_copy & (best >= 0.99))}

    @property
    def remarks(self) -> dict[int, tuple[str, str]]:
        """By place, a flag and a sentence."""
        found = {}
        for place, other in self.copies.items():
            first, second = sorted(self.samples[[place, other]])
            found[place] = "copy", f"The samples {first!r} and {second!r} are copies."
        for place, sign in self.failures.items():
            found[place] = "failed", f"The sample {self.samples[place]!r} failed: {sign}."
        return found

    @property
    def spare(self) -> list[str]:
        """The samples without which none is at fault."""
        copies = (max(self.samples[list(pair)]) for pair in self.copies.items())
        return sorted({*self.samples[list(self.failures)], *copies})
