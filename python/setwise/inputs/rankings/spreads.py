"""What a table of results says of how much of its genes' spread is noise."""

import numpy as np

from setwise.base.arrays import Floats, Integers
from setwise.data.spread import Spread, bands_of, df_behind, z_behind
from setwise.inputs.rankings.gene_table import GeneTable
from setwise.inputs.roles.statistics import Figures


def spread_in(table: GeneTable, rows: Integers, signs: Floats | None, *, is_cut: bool) -> Spread:
    """Of some rows that all have figures. `signs` are scores or fold changes, for every row."""
    figures, genes = table.figures, table.names[rows]
    means = None if figures.means is None else figures.means[rows]
    # P-values that took cells for replicates make noise look like signal.
    sizes, df = (None, 0.0) if is_cut or table.layout.tests_cells else _sizes_of_t(figures, rows)
    if sizes is None:
        scores = (
            np.zeros(len(rows)) if signs is None else np.nan_to_num(signs[rows], posinf=0, neginf=0)
        )
        return Spread(genes, bands_of(means, scores))
    if _tests_against_a_least_change(figures, rows):
        signs = figures.log_folds
    if signs is None:
        t = sizes * (-1) ** np.argsort(np.argsort(sizes))
    else:
        t = np.copysign(sizes, signs[rows])
    return Spread(genes, bands_of(means, t)).of_t(t, min(df, table.layout.most_df))


def _tests_against_a_least_change(figures: Figures, rows: Integers) -> bool:
    """Such a test gives most genes a p of 1, which hides their spread."""
    return figures.p_values is not None and bool(np.mean(figures.p_values[rows] == 1) > 0.5)


def _sizes_of_t(figures: Figures, rows: Integers) -> tuple[Floats | None, float]:
    """The table's own statistic if its p-values show it to be a t, or its square; or else a z."""
    column = figures.only("statistic", "unsigned_statistic")
    is_one_comparison = len(figures.of("log_fold")) <= 1 and (
        column is not None or not figures.of("statistic")
    )
    if figures.p_values is None or not is_one_comparison:
        return None, 0
    p_values = figures.p_values[rows]
    if np.isnan(p_values).all():
        return None, 0
    if _tests_against_a_least_change(figures, rows):
        if figures.errors is None or figures.log_folds is None:
            return None, 0
        with np.errstate(all="ignore"):
            return np.nan_to_num(np.abs(figures.log_folds / figures.errors)[rows], posinf=0), np.inf
    if column is not None:
        given = np.abs(figures.table.numbers(column)[rows])
        given = np.nan_to_num(given, posinf=np.max(given, initial=0, where=np.isfinite(given)))
        for sizes in (given, np.sqrt(given)):
            if df := df_behind(sizes, p_values):
                return sizes, df
    return z_behind(np.nan_to_num(p_values, nan=1)), np.inf
