"""The correction for correlation, from whole matrices of correlations."""

import numpy as np
from scipy import integrate, stats


def borrowed_factor(profiles, members):
    """F from a matrix of samples, with a row for each ranked gene."""
    rows = profiles - profiles.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    own = (rows - rows.mean(axis=0))[members]
    pairs = (own @ own.T)[~np.eye(len(members), dtype=bool)]
    return max(1 + (len(members) - 1) * pairs.mean(), 1)


def spread(z):
    """s² of a few hundred to 10,000 normal scores in one band."""
    return max(capped_variance(z) / stats.norm.expect(lambda x: min(x * x, 9.55)) - 0.25, 0.9)


def capped_variance(scores):
    sizes = np.abs(scores - np.median(scores))
    return np.mean(np.minimum(sizes, np.sort(sizes)[-21]) ** 2)


def strengths(scores):
    """What each gene adds to a set that is tested for rising."""
    u = (scores - np.median(scores)) / (0.85 * np.sqrt(capped_variance(scores)))
    return np.where(u > 0, 1, -0.6) * u**2 / (1 + u**2)


def random_sums(values, size, draws=100_000):
    places = np.random.default_rng(0).integers(len(values), size=(draws, size))
    # Drawn with replacement, so narrowed to what sets of distinct genes give.
    return (values - values.mean())[places].sum(axis=1) * np.sqrt(1 - size / len(values))


def corrected_p(p_of_sum, factor, spread, df):
    inflation = 1 + (factor - 1) / spread
    score = stats.norm.isf(p_of_sum) / np.sqrt(inflation)
    return min(2 * stats.t.sf(score, df * (inflation * spread / factor) ** 2), 1)


def overlap_p(overlap, size, share, correlation, df):
    """The chance of so many listed genes, if they share one factor with a t distribution."""

    def given(factor):
        shifted = np.sqrt(correlation) * factor - stats.norm.isf(share)
        chance = stats.norm.cdf(shifted / np.sqrt(1 - correlation))
        return stats.binom.sf(overlap - 1, size, chance) * stats.t.pdf(factor, df)

    return integrate.quad(given, -40, 40, points=[0, 2, 5, 10])[0]
