"""How widely a ranking's genes spread, in units of their noise: s² in docs/enrich.md."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from setwise.base.arrays import Floats, Ids, Integers
from setwise.data import ids

Bands = NDArray[np.uint8]

#: Genes are compared with those of like mean, in up to this many bands of at least this size.
_MOST_BANDS, _LEAST_IN_A_BAND = 10, 200
#: Means that explain more of the scores' variance are the changes themselves, as log ratios' are.
_MOST_EXPLAINED = 0.2
#: The largest scores, such as sex genes' or a transgene's, are capped: this share, or this many.
_CAPPED_SHARE, _CAPPED_GENES = 0.002, 20
#: Correlated noise alone often adds this much to s², so it does not count as signal.
_BY_CHANCE = 0.25
#: With no signal, the size of a set's noise varies too, as if it were a little over all the spread.
LEAST_SPREAD = 0.9
#: A t explains a table's p-values if it misses them by less than this, which allows for rounding.
_MOST_MISFIT = 0.004


@dataclass(frozen=True)
class Spread:
    """Genes in bands of like mean, and s² in each band."""

    genes: Ids
    bands: Bands
    #: `None` if the scores do not show how much of their spread is noise.
    by_band: Floats | None = None

    def of_t(self, t: Floats, df: float) -> Self:
        """With s² from each gene's t. `df` is infinite for a z."""
        variances = centred(t, self.bands)[1] / _variance_of_t(df)
        return replace(self, by_band=np.maximum(variances - _BY_CHANCE, LEAST_SPREAD))

    def or_assumed(self, spread: float) -> Floats:
        """s² by band, with `spread` for all if it is not known."""
        count = int(self.bands.max(initial=0)) + 1
        return np.full(count, spread) if self.by_band is None else self.by_band

    @property
    def mean(self) -> float | None:
        if self.by_band is None:
            return None
        return float(
            np.average(self.by_band, weights=np.bincount(self.bands, None, len(self.by_band)))
        )

    def onto(self, genes: Ids, places: Integers) -> Self:
        """For other `genes`, among which each present one has a place or -1.

        Of rows that become one gene, the most abundant counts.
        """
        bands = np.zeros(len(genes) + 1, np.uint8)
        np.maximum.at(bands, places, self.bands)
        return replace(self, genes=genes, bands=bands[:-1])

    def of_genes(self, genes: Ids) -> Self:
        places = ids.lookup(self.genes, genes)
        return replace(self, genes=genes, bands=np.append(self.bands, np.uint8(0))[places])

    def as_dict(self) -> dict[str, Any]:
        """As text and numbers, which pandas can copy, compare and save among a table's `attrs`."""
        upper = range(1, int(self.bands.max(initial=0)) + 1)
        return {
            "upper_bands": ["\t".join(self.genes[self.bands == band]) for band in upper],
            "by_band": None if self.by_band is None else self.by_band.tolist(),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        members = [band.split("\t") for band in saved["upper_bands"]]
        bands = np.repeat(np.arange(1, len(members) + 1, dtype=np.uint8), list(map(len, members)))
        by_band = None if saved["by_band"] is None else np.array(saved["by_band"])
        return cls(ids.array(gene for band in members for gene in band), bands, by_band)


def band_count(genes: int) -> int:
    return min(max(genes // _LEAST_IN_A_BAND, 1), _MOST_BANDS)


def bands_of(means: Floats | None, *rankings: Floats) -> Bands:
    """Genes of like mean, for rankings in which NaN is no score. Without `means`, there is one."""
    one = np.zeros(len(rankings[0]), np.uint8)
    if means is None or (count := band_count(len(one))) == 1:
        return one
    means = np.nan_to_num(means, nan=-np.inf)
    edges = np.sort(means)[np.arange(1, count) * len(means) // count]
    bands = np.searchsorted(np.unique(edges), means, "right").astype(np.uint8)
    for scores in rankings:
        known = ~np.isnan(scores)
        within, whole = (_mean_variance(scores[known], own[known]) for own in (bands, one))
        if within < (1 - _MOST_EXPLAINED) * whole:
            return one
    return bands


def centred(scores: Floats, bands: Bands) -> tuple[Floats, Floats]:
    """The scores less their band's median, and each band's variance with the largest capped."""
    # Sorted, so that the order of the genes does not reach the last bit.
    parts = [np.sort(scores[bands == band]) for band in range(int(bands.max(initial=0)) + 1)]
    parts = [part if len(part) else np.zeros(1) for part in parts]
    medians = np.array([(part[len(part) // 2] + part[~(len(part) // 2)]) / 2 for part in parts])
    shifted = scores - medians[bands]
    capped = max(int(len(scores) * _CAPPED_SHARE), min(_CAPPED_GENES, len(scores) // 50))
    sizes = np.abs(shifted)
    cap = np.partition(sizes, ~capped)[~capped] or sizes.max()
    by_band = (np.abs(part - median) for part, median in zip(parts, medians, strict=True))
    return shifted, np.array([np.mean(np.minimum(part, cap) ** 2) for part in by_band])


def _mean_variance(scores: Floats, bands: Bands) -> float:
    return float(centred(scores, bands)[1] @ np.bincount(bands)) / len(scores)


def _variance_of_t(df: float) -> float:
    """With its extremes capped as the scores' are, so that it is finite for any `df`."""
    from scipy import special

    tails = np.arange(_CAPPED_SHARE / 2, 0.5, _CAPPED_SHARE)
    quantiles = special.ndtri(tails) if np.isinf(df) else special.stdtrit(df, tails)
    return float(np.mean(quantiles**2))


def two_sided_p(t: Floats, df: Floats | float) -> Floats:
    from scipy import special

    return np.maximum(2 * special.stdtr(df, -np.abs(t)), np.finfo(float).tiny)


def df_behind(sizes: Floats, p_values: Floats) -> float | None:
    """The degrees of freedom under which `sizes` of t have these p-values, if any has them."""
    telling = np.flatnonzero((p_values > 0.01) & (p_values < 0.5))
    if len(telling) == 0:
        return None
    telling = telling[np.lexsort((p_values[telling], sizes[telling]))]
    telling = telling[np.linspace(0, len(telling) - 1, 15).astype(int)]
    candidates = 1 / np.linspace(1e-6, 1, 201)
    misfits = np.abs(two_sided_p(sizes[telling], candidates[:, None]) - p_values[telling])
    best = np.median(misfits, axis=1).argmin()
    return float(candidates[best]) if np.median(misfits[best]) < _MOST_MISFIT else None


def z_behind(p_values: Floats) -> Floats:
    """The sizes of z with these two-sided p-values. One rounded to 0 counts as the next lowest."""
    from scipy import special

    lowest = np.min(p_values, initial=1, where=p_values > 0)
    return -special.ndtri(np.maximum(p_values, max(lowest, 1e-300)) / 2)
