"""The scores by which a table of results ranks its genes."""

import re

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.inputs.roles.names import Layout
from setwise.inputs.roles.statistics import Figures

#: `score_column` takes this for a table in which every column of numbers is a ranking.
EACH_COLUMN = "*"
_P_VALUES = ("p", "adjusted_p")
#: Scores that are infinite are put this far past the largest that is not.
_LEAD = 1.05
#: Fewer scores may run 1, 2, 3 by chance.
_FEWEST_POSITIONS = 10
_POSITION = re.compile(".*(rank(s|ing)?|position|order|percentile)")


def scores_in(
    figures: Figures, layout: Layout, score_column: str | None, notes: Notes
) -> dict[str | None, Floats]:
    """One column of scores under `None`, or several that are each a ranking, by name."""
    table = figures.table
    if score_column is not None and score_column != EACH_COLUMN:
        return {None: _as_given(figures, table.require(score_column, "score_column"))}
    if score_column == EACH_COLUMN or _are_rankings(figures):
        titles = [table.title(column) for column in figures.columns]
        if len(set(titles)) < len(titles):
            raise InputError(f"Each ranking needs a name of its own, unlike {table.titles()}.")
        return {table.title(column): _as_given(figures, column) for column in figures.columns}
    return {None: _of_one_comparison(figures, layout, notes)}


def _are_rankings(figures: Figures) -> bool:
    """Whether the columns are alike, and not the different figures of one test."""
    table, columns = figures.table, figures.columns
    roles = {figures.role(column) for column in columns}
    if not columns or not any(table.names) or any(map(figures.is_named_whole, columns)):
        return False
    if len(roles) > 1 or roles & {*_P_VALUES, "minus_log_p"}:
        return False
    is_frame_of_rankings = table.index_columns == 1 and table.width == 2
    return len(columns) > 1 or is_frame_of_rankings


def _as_given(figures: Figures, column: int) -> Floats:
    values = figures.table.numbers(column)
    if figures.role(column) in _P_VALUES and not ((values < 0) | (values > 1)).any():
        raise InputError(
            f"{figures.table.origin} would be ranked by the p-values in"
            f" {figures.table.title(column)!r}. They are smallest for the strongest genes and have"
            " no sign, so those genes would come last and weigh least. Rank by a test statistic, or"
            " give the fold changes too."
        )
    return values


def _of_one_comparison(figures: Figures, layout: Layout, notes: Notes) -> Floats:
    table, columns = figures.table, figures.columns
    if not any(table.names) and columns and _are_all_alike(figures):
        return table.numbers(columns[0])
    if len(columns) == 1 and figures.role(columns[0]) != "fold":
        return _as_given(figures, columns[0])
    statistic = figures.only("statistic", "unsigned_statistic")
    if (
        statistic is not None
        and (scores := _by_statistic(figures, statistic, layout, notes)) is not None
    ):
        return scores
    folds, has_statistics = figures.log_folds, len(figures.of("statistic")) > 1
    if folds is not None and figures.p_values is not None and not has_statistics:
        notes.append("Ranked by −log10 of the p-value, with the sign of the fold change.")
        with np.errstate(divide="ignore"):
            return np.abs(np.log10(figures.p_values)) * np.where(folds == 0, np.nan, np.sign(folds))
    if folds is not None and not has_statistics:
        notes.append("Ranked by the log of the fold change, as the table has no test statistic.")
        return folds
    if columns and all(figures.role(column) in _P_VALUES for column in columns):
        return _as_given(figures, columns[0])
    if not columns:
        raise InputError(
            f"{table.origin} should have a gene and a score in each row, but has {table.titles()}."
        )
    raise InputError(
        f"{table.origin} has no one signed statistic, and could be ranked by any of"
        f" {table.titles(columns)}. Pick one with score_column=."
    )


def _are_all_alike(figures: Figures) -> bool:
    first, *others = map(figures.table.numbers, figures.columns)
    return all(np.array_equal(first, other, equal_nan=True) for other in others)


def _by_statistic(figures: Figures, column: int, layout: Layout, notes: Notes) -> Floats | None:
    """`None` if the column has no sign, and is no test's that the fold changes could give one."""
    table, folds = figures.table, figures.log_folds
    title, values = table.title(column), table.numbers(column)
    if folds is not None and layout.signed_by_fold:
        notes.append(f"Ranked by the column {title!r}, with the sign of the fold change.")
        return np.abs(values) * np.sign(folds)
    has_no_sign = figures.role(column) == "unsigned_statistic" or _ignores_sign(values, folds)
    if not has_no_sign:
        if folds is not None and np.nanmean(np.sign(values) * np.sign(folds)) < -0.5:
            raise InputError(
                f"In {table.origin}, {title!r} and the fold changes have opposite signs, so either"
                " could say which genes go up. Pick one with score_column=."
            )
        notes.append(f"Ranked by the column {title!r}.")
        return values
    if folds is None or "score" in table.keys[column] or not _grows_with_evidence(values, figures):
        return None
    notes.append(f"Ranked by the root of {title!r}, with the sign of the fold change.")
    return np.sqrt(np.maximum(values, 0)) * np.sign(folds)


def _grows_with_evidence(values: Floats, figures: Figures) -> bool:
    """F and the likelihood ratio do. Mann-Whitney's U is extreme at both of its ends."""
    if figures.p_values is None:
        return True
    ranks = pd.DataFrame({"size": values, "p": figures.p_values}).corr("spearman")
    return not ranks.to_numpy()[0, 1] > -0.8


def refuse_positions(scores: Floats, figures: Figures) -> None:
    """Positions are evenly spaced, but for ties, unless rows were dropped after they were given."""
    count, table = len(scores), figures.table
    if count < _FEWEST_POSITIONS or not 0 <= np.min(scores) < np.max(scores):
        return
    keys = [table.keys[column] for column in figures.columns]
    is_named_so = all(_POSITION.fullmatch(key) for key in keys) and (
        np.max(scores) <= 1 or not (2 * scores % 1).any()
    )
    places = (np.sort(scores) - np.min(scores)) / np.ptp(scores) * (count - 1)
    is_even = (
        np.abs(places - np.arange(count)).max() <= 1e-6 + count // 100
        and np.min(scores) <= np.ptp(scores) / 5
    )
    if is_named_so or is_even:
        raise InputError(
            f"{table.origin} has positions as its scores. Which end is the top? Give the statistic"
            " that they came from. Or, if the first is the gene that goes up most, give the"
            " mean position less each gene's, and if it is the last, each gene's less the mean."
        )


def _ignores_sign(values: Floats, folds: Floats | None) -> bool:
    """A likelihood ratio is positive for falling genes too, though rounding may make a few not."""
    if folds is None:
        return False
    of_falling = values[folds < 0]
    return bool(np.nansum(of_falling) > 0 and np.nansum(values[folds > 0]) >= 0)


def with_finite_leaders(scores: Floats, folds: Floats | None, notes: Notes) -> Floats:
    """Infinite scores, as from a p-value of 0, go just past the rest, in order of fold change."""
    infinite = np.flatnonzero(np.isinf(scores))
    if not infinite.size:
        return scores
    largest = np.abs(scores[np.isfinite(scores)]).max(initial=0) or 1.0
    sizes = np.zeros(len(infinite)) if folds is None else np.nan_to_num(np.abs(folds[infinite]))
    _, rank = np.unique(sizes, return_inverse=True)
    lead = 1 + (_LEAD - 1) * (rank + 1) / (rank.max() + 1)
    notes.append(f"Put {len(infinite):,} infinite scores just past the largest finite one.")
    scores = scores.copy()
    scores[infinite] = np.sign(scores[infinite]) * min(largest, 1e300) * lead
    return scores
