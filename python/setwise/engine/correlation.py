"""P-values that allow for the correlation of the noise on a set's genes.

The null hypothesis is that the true changes of a set's genes are like those of random genes of like
mean. Only the noise on them is correlated, so only its share of the variance is inflated.
docs/enrich.md has the steps and their names.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Mask, Places
from setwise.data import ids
from setwise.data.loadings import Loadings
from setwise.data.sets import IndexedSets
from setwise.data.spread import LEAST_SPREAD, Spread, centred
from setwise.engine.statistics import SMALLEST_P

#: The atlas is worth this many degrees of freedom alone, and this many beside a study's own.
ATLAS_ALONE, ATLAS_AS_PRIOR = 12, 8
#: Other tissues understate a tissue's own correlations. Without this, 6% of null sets reach 0.05.
ATLAS_MARGIN = 1.15
#: A reference speaks for a set if it has this many of its genes, and this share of them.
_LEAST_KNOWN, _LEAST_KNOWN_SHARE = 3, 0.25
#: For a set that the reference lacks: the median of GO's processes in yeast, whose genes move
#: together more than the worm's or Arabidopsis's. Some sets are far tighter, so it counts as one
#: degree of freedom. With four, about a tenth of yeast's rankings with no signal have a discovery.
TYPICAL_CORRELATION, _DF_OF_TYPICAL = 0.07, 1
#: A set gauges the atlas against a study if its F in the atlas is over this.
_LEAST_GAUGE = 2
#: A study's residual degree of freedom weighs this much against a ratio of 1 to the atlas.
_WEIGHT_OF_A_DF = 0.75
#: A gene's strength is a half at this many standard deviations of the scores.
_HALF_STRENGTH = 0.85
#: A gene that goes the other way takes away this share of its strength.
_AGAINST = 0.6


class Factors(NamedTuple):
    #: F: the variance of a set's mean noise, over what it would be for independent genes.
    variance: Floats
    #: k: its degrees of freedom.
    df: Floats
    #: Whether the reference has enough of the set's genes.
    covered: Mask

    @property
    def coverage(self) -> float:
        return float(self.covered.mean())


@dataclass(frozen=True)
class Noise:
    """What is known of the correlation between the genes of one ranking."""

    #: From the atlas, or from other samples.
    reference: Loadings | None
    reference_df: float = ATLAS_ALONE
    #: What the reference's correlations are multiplied by.
    scale: float = 1
    #: The study's own, each gene's over its moderated standard deviation.
    residuals: Loadings | None = None
    residual_df: float = 0

    def of_genes(self, places: Places) -> Self:
        return replace(
            self,
            reference=self.reference and self.reference.of_genes(places),
            residuals=self.residuals and self.residuals.of_genes(places),
        )

    def scaled_to_residuals(self, gauges: _core.Sets, runner: _core.Runner) -> Self:
        """With the reference as strong as the study's own correlations, on fixed sets.

        The atlas is of tissues, whose genes move together more than a cell line's do.
        """
        correlation, covered = self._borrowed(gauges, None, runner)
        borrowed = 1 + (gauges.sizes() - 1) * correlation
        ratios = (self._own(gauges, None, runner) / borrowed)[covered & (borrowed > _LEAST_GAUGE)]
        if len(ratios) == 0:
            return replace(self, scale=1)
        weight = _WEIGHT_OF_A_DF * self.residual_df
        return replace(self, scale=float(weight * ratios.mean() + 1) / (weight + 1))

    def factors(self, sets: IndexedSets, runner: _core.Runner) -> Factors:
        # Sums in one order depend neither on how a set was written, nor on the order of the genes.
        order = ids.hash_order(sets.genes)
        return self.of_genes(order)._factors(sets.ranked(order), runner)  # noqa: SLF001

    def _factors(self, sets: IndexedSets, runner: _core.Runner) -> Factors:
        weights = None if sets.weights is None else sets.unit_weights
        correlation, covered = self._borrowed(sets.members, weights, runner)
        partners = sets.sizes - 1.0
        if weights is not None:
            partners = np.maximum(_by_set(np.abs(weights), sets.members) ** 2 - 1, 0)
        prior = 1 + partners * np.where(covered, self.scale * correlation, TYPICAL_CORRELATION)
        if self.residuals is None:
            return Factors(prior, np.where(covered, self.reference_df, _DF_OF_TYPICAL), covered)
        own = self._own(sets.members, weights, runner)
        weight = np.where(covered, min(self.reference_df, ATLAS_AS_PRIOR), _DF_OF_TYPICAL)
        weight *= self.reference is not None
        df = weight + self.residual_df
        return Factors(np.maximum((weight * prior + self.residual_df * own) / df, 1), df, covered)

    def _own(self, sets: _core.Sets, weights: Floats | None, runner: _core.Runner) -> Floats:
        assert self.residuals is not None
        together, apart = _squares(self.residuals, sets, weights, runner)
        return together / np.maximum(apart, SMALLEST_P)

    def _borrowed(
        self, sets: _core.Sets, weights: Floats | None, runner: _core.Runner
    ) -> tuple[Floats, Mask]:
        """Each set's mean correlation in the reference, and whether that has enough of its genes.

        With weights, a pair counts by their product, so genes of opposite signs cancel.
        """
        sizes = sets.sizes()
        if self.reference is None or len(sizes) == 0:
            return np.zeros(len(sizes)), np.zeros(len(sizes), bool)
        is_known = self.reference.known[sets.members()]
        known = _by_set(is_known, sets)
        covered = known >= np.minimum(np.maximum(_LEAST_KNOWN, _LEAST_KNOWN_SHARE * sizes), sizes)
        pairs = known * (known - 1)
        if weights is not None:
            own = np.abs(weights) * is_known
            pairs = _by_set(own, sets) ** 2 - _by_set(own**2, sets)
        together, apart = _squares(self.reference, sets, weights, runner)
        return np.clip((together - apart) / np.maximum(pairs, 1e-3), 0, 1), covered


def _by_set(terms: Floats | Mask, sets: _core.Sets) -> Floats:
    return np.add.reduceat(terms, sets.offsets()[:-1], dtype=float)


def _squares(
    loadings: Loadings, sets: _core.Sets, weights: Floats | None, runner: _core.Runner
) -> tuple[Floats, Floats]:
    """The squared length of the sum of each set's centred rows, and the sum of their own."""
    squares = _core.summed_squares(runner, loadings.values, loadings.row_of, sets, weights)
    return squares.together * loadings.unit**2, squares.apart * loadings.unit**2


def corrected(
    scores: Floats,
    spread: Spread,
    sets: IndexedSets,
    falls: Mask,
    factors: Factors,
    runner: _core.Runner,
) -> tuple[Floats, Floats]:
    """The one-sided p-value of each set's summed strength in the direction of `falls`, and V.

    A strength is bounded, so no few genes make a set, and is flat near 0, where most noise is.
    """
    from scipy import special

    shifted, variances = centred(scores, spread.bands)
    # Bands that show little but noise, such as genes with hardly a read, count for less: in the
    # unit of the scores, and in the sums.
    shares, s = variances * np.bincount(spread.bands), np.sqrt(spread.or_assumed(LEAST_SPREAD))
    unit = _HALF_STRENGTH * np.sqrt(variances @ (shares / max(shares.sum(), SMALLEST_P)))
    size = 1 - 1 / (1 + np.minimum(np.abs(shifted) / max(unit, SMALLEST_P), 1e6) ** 2)
    size *= s[spread.bands]
    strengths = [size * np.where(way * shifted > 0, 1, -_AGAINST) for way in (1, -1)]
    weights = None if sets.weights is None else sets.weights_or_ones
    noise = (1 / s).tolist()
    sums = _core.sum_tails(runner, strengths, spread.bands, noise, sets.members, weights, falls)
    inflation = 1 + (factors.variance - 1) * sums.noise_share
    # Only F is estimated, so the surer the smaller its share of V (Satterthwaite 1946).
    df = factors.df * np.square(inflation / (factors.variance * sums.noise_share))
    return special.stdtr(df, -sums.z / np.sqrt(inflation)), inflation
