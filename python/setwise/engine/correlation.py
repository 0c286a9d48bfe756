"""P-values that allow for the correlation of the noise on a set's genes.

The null hypothesis is that the true changes of a set's genes are like those of random genes. Only
the noise on them is correlated, so only its share of the variance is inflated. docs/enrich.md has
the steps and their names.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from setwise import _core
from setwise.base.arrays import Floats, Mask
from setwise.data.loadings import Loadings
from setwise.data.sets import IndexedSets
from setwise.engine.statistics import SMALLEST_P

#: The atlas is worth this many degrees of freedom alone, and this many beside a study's own.
ATLAS_ALONE, ATLAS_AS_PRIOR = 12, 8
#: Other tissues understate a tissue's own correlations. Without this, 6% of null sets reach 0.05.
ATLAS_MARGIN = 1.15
#: A reference speaks for a set if it has this many of its genes, and this share of them.
_LEAST_KNOWN, _LEAST_KNOWN_SHARE = 3, 0.25
#: About the median of the hallmarks in the atlas, and twice that of GO's processes.
TYPICAL_CORRELATION = 0.05


class Factors(NamedTuple):
    #: F: the variance of a set's mean noise, over what it would be for independent genes.
    variance: Floats
    #: k: how sure that is.
    freedom: Floats
    #: Whether the reference has enough of the set's genes.
    covered: Mask


@dataclass(frozen=True)
class Noise:
    """What is known of the correlation between the genes of one ranking."""

    #: From the atlas, or from other samples.
    reference: Loadings | None
    reference_freedom: float = ATLAS_ALONE
    #: What the reference's correlations are multiplied by, where nothing else is known.
    margin: float = 1
    #: The study's own, each gene's over its moderated deviation.
    residuals: Loadings | None = None
    residual_freedom: float = 0
    #: Those of the sets, if they were worked out ahead for several rankings.
    shared_factors: Factors | None = None

    def factors(self, sets: IndexedSets, runner: _core.Runner) -> Factors:
        if self.shared_factors is not None:
            return self.shared_factors
        # Sums in one order do not depend on how a set was written.
        sets = sets.ranked(np.arange(len(sets.genes), dtype=np.uint32))
        weights = None if sets.weights is None else sets.unit_weights
        borrowed, covered = self._borrowed(sets.members, weights, runner)
        if self.residuals is None:
            variance = 1 + (borrowed - 1) * self.margin
            return Factors(variance, np.full(len(variance), self.reference_freedom), covered)
        together, apart = _squares(self.residuals, sets.members, weights, runner)
        own = together / np.maximum(apart, SMALLEST_P)
        weight = covered * min(self.reference_freedom, ATLAS_AS_PRIOR)
        freedom = weight + self.residual_freedom
        variance = (weight * borrowed + self.residual_freedom * own) / freedom
        return Factors(np.maximum(variance, 1), freedom, covered)

    def _borrowed(
        self, sets: _core.Sets, weights: Floats | None, runner: _core.Runner
    ) -> tuple[Floats, Mask]:
        """With weights, a pair counts by their product, so genes of opposite signs cancel."""
        sizes = sets.sizes()
        if self.reference is None:
            return np.ones(len(sizes)), np.zeros(len(sizes), bool)

        def summed(terms: Floats | Mask) -> Floats:
            return np.add.reduceat(terms, sets.offsets()[:-1], dtype=float)

        is_known = self.reference.known[sets.members()]
        known = summed(is_known)
        covered = known >= np.minimum(np.maximum(_LEAST_KNOWN, _LEAST_KNOWN_SHARE * sizes), sizes)
        known_pairs, partners = known * (known - 1), sizes - 1.0
        if weights is not None:
            known_pairs = summed(np.abs(weights) * is_known) ** 2 - summed(weights**2 * is_known)
            partners = np.maximum(summed(np.abs(weights)) ** 2 - 1, 0)
        together, apart = _squares(self.reference, sets, weights, runner)
        correlation = (together - apart) / np.maximum(known_pairs, 1e-3)
        correlation = np.where(covered, np.clip(correlation, 0, 1), TYPICAL_CORRELATION)
        return 1 + partners * correlation, covered


def _squares(
    loadings: Loadings, sets: _core.Sets, weights: Floats | None, runner: _core.Runner
) -> tuple[Floats, Floats]:
    """The squared length of the sum of each set's centred rows, and the sum of their own."""
    squares = _core.summed_squares(runner, loadings.values, loadings.row_of, sets, weights)
    return squares.together * loadings.unit**2, squares.apart * loadings.unit**2


def inflation(factors: Factors, spread: float) -> Floats:
    """V. `spread` is s², the variance of the genes' z-scores, of which noise accounts for 1."""
    return 1 + (factors.variance - 1) / spread


def corrected_p(log_p: Floats, factors: Factors, spread: float, *, two_sided: bool) -> Floats:
    """From the log of the p-value against random sets."""
    from scipy import special

    sides, variance = 2 if two_sided else 1, inflation(factors, spread)
    score = special.ndtri_exp(log_p - np.log(sides)) / np.sqrt(variance)
    # Only F is estimated, so the surer the smaller its share of V (Satterthwaite 1946).
    freedom = factors.freedom * np.square(variance * spread / factors.variance)
    return np.clip(sides * special.stdtr(freedom, score), SMALLEST_P, 1)
