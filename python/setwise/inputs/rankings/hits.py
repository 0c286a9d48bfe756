"""The genes that a table of results calls significant, and those that it tested."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from setwise.base.arrays import Floats, Ids, Integers, Mask
from setwise.base.errors import InputError, OptionError, counted
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.data.spread import Spread
from setwise.inputs.rankings.cuts import Cut, cut_in
from setwise.inputs.rankings.gene_table import GeneTable
from setwise.inputs.rankings.spreads import spread_in
from setwise.inputs.roles.calls import calls_in
from setwise.inputs.roles.statistics import Figures

SOLE_LIST = "genes"


@dataclass(frozen=True)
class Cutoffs:
    max_p_adjusted: float
    min_log_fold: float


@dataclass(frozen=True, eq=False)
class TestedRows:
    """One comparison of a table of results."""

    table: GeneTable
    rows: Integers

    @property
    def genes(self) -> Ids:
        return self.table.names[self.rows]

    @cached_property
    def cut(self) -> Cut | None:
        return cut_in(self.table.figures, self.rows)

    @cached_property
    def spread(self) -> Spread:
        figures, rows = self.table.figures, self.rows
        if figures.p_values is not None:
            rows = rows[~np.isnan(figures.p_values[rows])]
        return spread_in(self.table, rows, figures.signed, is_cut=False)


@dataclass(frozen=True)
class Lists:
    #: A single list has the name `None`.
    members: dict[str | None, Ids]
    #: By list, the genes that could have been in it. Empty unless they came from a whole table.
    tested: dict[str | None, TestedRows] = field(default_factory=dict)
    #: How their table was cut, if it was.
    cut: Cut | None = None
    #: The columns of calls that picked them, if any did.
    called_by: str | None = None


def indexed(lists: dict[str | None, Ids], sole_name: str = SOLE_LIST) -> IndexedSets:
    return IndexedSets.of({sole_name if name is None else name: lists[name] for name in lists})


def lists_in(table: GeneTable, cutoffs: Cutoffs | None, notes: Notes) -> Lists:
    """With `cutoffs` and p-values, each group's hits by direction; otherwise all its rows."""
    genes, figures = table.names, table.figures
    if (blank := genes == "").any() and figures.columns:
        notes.dropped(ids.or_row_numbers(genes, blank), "row", "with a blank id")
    members = {group: genes[rows] for group, rows in table.groups.items()}
    if not figures.has_p_values:
        called = _by_calls(table, notes) if cutoffs else None
        if cutoffs and not called and len(members) == 1 and figures.table.width > 1:
            notes.append(
                "Every row of the table was taken as a hit. If a column parts them, name it with"
                " group_column=."
            )
        return called or Lists(members)
    if cutoffs is None:
        return Lists(
            members, {group: TestedRows(table, rows) for group, rows in table.groups.items()}
        )
    adjusted, raw = figures.adjusted_p_values, figures.p_values
    p_values = adjusted if raw is None else raw
    if p_values is None:
        raise InputError(
            f"{figures.table.origin} has the p-values of several comparisons. Keep one's columns,"
            " or pass a list of genes."
        )
    cut = next(filter(None, (cut_in(figures, rows) for rows in table.comparisons.values())), None)
    if adjusted is None:
        # Only the whole of a table shows how many tests there were.
        adjusted = p_values if cut else _adjusted_by_group(p_values, table)
    is_hit = (adjusted <= cutoffs.max_p_adjusted) & _changes_enough(figures, cutoffs.min_log_fold)
    members, tested = {}, {}
    for group, rows in table.groups.items():
        compared = table.comparisons[group]
        with_p = TestedRows(table, compared[~np.isnan(adjusted[compared])])
        for direction, is_of_direction in _directions(figures).items():
            name = ": ".join(filter(None, [group, direction])) or None
            members[name] = genes[rows[(is_hit & is_of_direction)[rows]]]
            tested[name] = with_p
    fold = f" and a log fold change of {cutoffs.min_log_fold:g} or more" * bool(
        cutoffs.min_log_fold
    )
    notes.method(
        f"Of {counted(int((~np.isnan(adjusted)).sum()), 'tested row')}, the {is_hit.sum():,} with"
        f" an adjusted p of at most {cutoffs.max_p_adjusted:g}{fold} were taken as hits."
    )
    return Lists(members, {} if cut else tested, cut)


def _by_calls(table: GeneTable, notes: Notes) -> Lists | None:
    """A list for each column, and direction, in which some genes are called and some are not."""
    cells = table.figures.table
    by_column = {column: calls_in(cells, column) for column in range(cells.width)}
    called = {c: v for c, v in by_column.items() if v is not None and 0 < (v == 0).sum() < len(v)}
    # Clusters 0 and 1 are groups, and Up, Down and NS are calls.
    called = {
        c: v for c, v in called.items() if not (c in table.grouping and cells.holds_numbers(c))
    }
    if not called:
        return None
    groups = {None: np.arange(len(cells))} if table.grouping == [*called] else table.groups
    members, tested = {}, {}
    for (group, rows), (column, calls) in product(groups.items(), called.items()):
        ways = {"up": 1, "down": -1} if (calls < 0).any() else {"": 1}
        for way, call in ways.items():
            parts = group, cells.title(column) * (len(called) > 1), way
            name = ": ".join(filter(None, parts)) or None
            members[name] = table.names[rows[calls[rows] == call]]
            compared = table.comparisons.get(group, rows)
            tested[name] = TestedRows(table, compared[~np.isnan(calls[compared])])
    notes.method(f"The genes that the column {cells.titles(called)} marks were taken as hits.")
    return Lists(members, tested, called_by=cells.titles(called))


def _adjusted_by_group(p_values: Floats, table: GeneTable) -> Floats:
    from scipy.stats import false_discovery_control

    adjusted = p_values.copy()
    for rows in table.comparisons.values():
        known = rows[~np.isnan(p_values[rows])]
        adjusted[known] = false_discovery_control(p_values[known])
    return adjusted


def _changes_enough(figures: Figures, least: float) -> Mask:
    if not least:
        return np.ones(len(figures.table), bool)
    if figures.log_folds is None:
        raise OptionError(
            "min_log_fold", f"needs fold changes, which {figures.table.origin} lacks."
        )
    return np.abs(figures.log_folds) >= least


def _directions(figures: Figures) -> dict[str | None, Mask]:
    """A table in which genes go only one way has one list."""
    signs = figures.signed
    if signs is None or not ((signs > 0).any() and (signs < 0).any()):
        return {None: np.ones(len(figures.table), bool)}
    return {"up": signs > 0, "down": signs < 0}
