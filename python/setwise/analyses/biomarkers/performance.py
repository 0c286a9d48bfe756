"""What held-out scores say of a classifier: its ROC curve, and rates with 95% intervals."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers, Mask
from setwise.base.display import percent
from setwise.output.figures import Roc

_Z = NormalDist().inv_cdf(0.975)
_GRID = np.linspace(0, 1, 10_001)


def roc_curve(scores: Floats, in_first: Mask) -> pd.DataFrame:
    """The rates when scores from each threshold up are called the first class.

    `scores` has a row for each repeat of the folds, and the rows are pooled.
    """
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]]

    def share_below(chosen: Mask) -> Floats:
        own = np.sort(scores[:, chosen], axis=None)
        return np.asarray(np.searchsorted(own, thresholds)) / len(own)

    rates = {"sensitivity": 1 - share_below(in_first), "specificity": share_below(~in_first)}
    return pd.DataFrame(rates, pd.Index(thresholds, name="threshold"))


def area_under(roc: pd.DataFrame) -> float:
    heights = roc["sensitivity"].to_numpy()
    return float(-np.diff(roc["specificity"]) @ (heights[1:] + heights[:-1]) / 2)


def performance(scores: Floats, in_first: Mask, blocks: Integers) -> pd.DataFrame:
    """By measure: `estimate low high`. Neither repeats nor a block's samples narrow an interval."""
    first, second = (_independent_samples(blocks[side]) for side in (in_first, ~in_first))
    binomial = _GRID * (1 - _GRID)
    # Hanley and McNeil's variance, with the classes' mean size so that their order is no matter.
    pairs = (1 - _GRID) / (2 - _GRID) + _GRID / (1 + _GRID)
    of_area = binomial * (1 + ((first + second) / 2 - 1) * pairs) / (first * second)
    rows = {
        "auc": _with_interval(area_under(roc_curve(scores, in_first)), of_area),
        "sensitivity": _with_interval((scores[:, in_first] > 0).mean(), binomial / first),
        "specificity": _with_interval((scores[:, ~in_first] <= 0).mean(), binomial / second),
    }
    measures = pd.Index(list(rows), name="measure")
    return pd.DataFrame(list(rows.values()), measures, ["estimate", "low", "high"])


def with_balanced_accuracy(table: pd.DataFrame) -> pd.DataFrame:
    """Its interval joins those of the two rates, as in Newcombe's (1998) method."""
    rates = table.loc[["sensitivity", "specificity"]]
    mean = rates["estimate"].mean()
    below, above = (np.hypot(*(rates[end] - rates["estimate"])) / 2 for end in ("low", "high"))
    table = table.copy()
    table.loc["balanced_accuracy"] = mean, mean - below, mean + above
    return table


def measure(table: pd.DataFrame, name: str) -> tuple[float, float, float]:
    """NaN in a result that was saved without it."""
    row = table.reindex(index=[name], columns=["estimate", "low", "high"])
    estimate, low, high = row.to_numpy(float)[0].tolist()
    return estimate, low, high


def auc_in_words(table: pd.DataFrame) -> str:
    return "The AUC is {:.2f} (95% interval {:.2f} to {:.2f})".format(*measure(table, "auc"))


def rates_in_words(table: pd.DataFrame, positive: str) -> str:
    sensitivity, specificity = (
        "{} ({} to {})".format(*map(percent, measure(table, name)))
        for name in ("sensitivity", "specificity")
    )
    return f"sensitivity for {positive} is {sensitivity}, and specificity {specificity}"


def roc_figure(roc: pd.DataFrame, table: pd.DataFrame, positive: str) -> Roc:
    rates = measure(table, "sensitivity")[0], measure(table, "specificity")[0]
    return Roc(roc, positive, *rates, auc_in_words(table))


def _independent_samples(blocks: Integers) -> float:
    """As if a block's samples were copies: the number of blocks, or less if their sizes differ."""
    return float(len(blocks) ** 2 / np.sum(np.bincount(blocks) ** 2))


def _with_interval(estimate: float, variances: Floats) -> tuple[float, float, float]:
    """Wilson's interval: the true values whose own variance puts the estimate within reach."""
    kept = np.r_[estimate, _GRID[(_GRID - estimate) ** 2 <= _Z**2 * variances]]
    return float(estimate), float(kept.min()), float(kept.max())
