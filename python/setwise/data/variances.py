"""Classes that are noisier than others, across all genes.

A test that pools the classes' variances is too sure of a small, noisy class's mean.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from setwise.base.arrays import Floats, Ids, thinning_step

_GENES_JUDGED, _LEAST_GENES = 4000, 50
#: An understatement of less than this is within what the estimate can tell.
_NEGLIGIBLE = 1.1


def judged_rows(count: int) -> slice:
    """The genes that noise is judged on. Given only those, `ClassVariances` takes them all."""
    return slice(None, None, thinning_step(count, _GENES_JUDGED))


@dataclass(frozen=True)
class ClassVariances:
    sizes: dict[str, int]
    #: Each class's, over the pooled variance.
    ratios: dict[str, float]

    @classmethod
    def of(cls, values: Floats, labels: Ids) -> Self:
        """`values` must be in an order that no file's has an effect on."""
        names, counts = np.unique(labels, return_counts=True)
        sizes = {name: int(count) for name, count in zip(names, counts, strict=True) if count > 1}
        ratios = np.ones(len(sizes))
        # Between two classes of one size, the errors of pooling cancel.
        if len(sizes) > 2 or len(set(sizes.values())) > 1:
            some = values[judged_rows(len(values))]
            logs = np.array([_log_variances(some[:, labels == name]) for name in sizes])
            logs = logs[:, np.isfinite(logs).all(axis=0)]
            if logs.shape[1] >= _LEAST_GENES:
                ratios = np.exp((logs - logs[0]).mean(axis=1))
                ratios /= np.average(ratios, weights=np.array(list(sizes.values())) - 1)
        return cls(sizes, dict(zip(sizes, ratios.round(6).tolist(), strict=True)))

    def understatement(self, weights: Mapping[str, float]) -> float:
        """A contrast's true variance over what pooling makes it, or 1 if that is no matter."""
        terms = {name: weight**2 / self.sizes[name] for name, weight in weights.items()}
        factor = sum(term * self.ratios[name] for name, term in terms.items()) / sum(terms.values())
        return factor if factor > _NEGLIGIBLE else 1.0

    def evened(self, values: Floats, labels: Ids) -> Floats:
        """The values of two classes, with both as noisy as their pool and each gene's t kept."""
        first, second = (np.ma.masked_invalid(values[:, labels == name]) for name in self.sizes)
        own = [1 / np.maximum(part.count(axis=1, keepdims=True), 1) for part in (first, second)]
        ratios = list(self.ratios.values())
        shrinkage = np.sqrt((own[0] + own[1]) / (own[0] * ratios[0] + own[1] * ratios[1]))
        means = [part.mean(axis=1, keepdims=True) for part in (first, second)]
        centres = [means[1] + (means[0] - means[1]) * shrinkage, means[1]]
        evened = values.copy()
        for name, part, mean, centre in zip(
            self.sizes, (first, second), means, centres, strict=True
        ):
            scaled = (part - mean) / np.sqrt(self.ratios[name]) + centre
            evened[:, labels == name] = scaled.filled(np.nan)
        return evened


def _log_variances(values: Floats) -> Floats:
    """Each row's, less the bias that its degrees of freedom give it."""
    from scipy.special import digamma

    known = np.ma.masked_invalid(values)
    half = np.maximum(known.count(axis=1) - 1, 1) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(known.var(axis=1, ddof=1).filled(np.nan)) - digamma(half) + np.log(half)
