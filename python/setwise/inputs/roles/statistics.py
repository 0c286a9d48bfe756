"""Which columns of a table of results hold its statistic, fold changes, p-values and groups."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError
from setwise.data import ids
from setwise.data.rounding import unrounded
from setwise.formats.table import Content, Table
from setwise.inputs.roles import names
from setwise.inputs.roles.names import Layout, Role

#: `group_column` takes this word for a table that is one ranking or list whatever its columns.
NO_GROUPS = "none"

_FIGURES: tuple[Role, ...] = (
    "summary", "statistic", "unsigned_statistic", "log_fold", "fold", "p", "adjusted_p",
    "minus_log_p",
)  # fmt: skip
#: Alone, a capital such as T or F is likelier a cell type, a sex or a sample than a statistic.
_LETTER = re.compile(r"[A-Y]|LR|SE|DF|BH|FC")
_NEARLY_A_NUMBER = re.compile(r"[\W]*\d[\d\WeE]*")


def roles_of_figures(table: Table, layout: Layout) -> dict[int, Role]:
    """The role of each column that is named as a test's figure, the most usual names first."""
    roles: dict[int, Role] = dict.fromkeys(names.matching(table, layout.summary), "summary")
    for role in _FIGURES:
        for column in names.named(table, role):
            roles.setdefault(column, role)
    roles |= {c: role for c, role in names.by_part_of_name(table).items() if c not in roles}
    if all(_LETTER.fullmatch(table.names[column]) for column in roles) and table.width > 2:
        return {}
    return roles


def _holds_figures(table: Table, column: int, role: Role | None) -> bool:
    """A column of p-values that is mostly "<0.001" is one to complain of, not to pass over."""
    if role in _FIGURES and table.content(column) is Content.TEXT:
        return any(map(_NEARLY_A_NUMBER.fullmatch, table.sample(column)))
    return table.content(column) in (Content.NUMBERS, Content.WHOLE_NUMBERS)


class Figures:
    """The columns of numbers in a table of results, by role."""

    def __init__(self, table: Table, layout: Layout, besides: Sequence[int]) -> None:
        self.table = table
        roles = roles_of_figures(table, layout)
        others = {*besides, *names.named(table, "annotation"), *names.named(table, "gene")}
        others |= set(names.row_numbers(table))
        #: Those that could rank the genes, or say how sure a ranking is.
        self.columns = [
            column
            for column in range(table.width)
            if column not in others
            and roles.get(column) != "summary"
            and _holds_figures(table, column, roles.get(column))
        ]
        self._roles = {column: role for column, role in roles.items() if column in self.columns}
        self._named_whole = {column for role in _FIGURES for column in names.named(table, role)}

    def of(self, *roles: Role) -> list[int]:
        return [column for column, role in self._roles.items() if role in roles]

    @property
    def has_p_values(self) -> bool:
        return bool(self.of("p", "adjusted_p", "minus_log_p"))

    def role(self, column: int) -> Role | None:
        return self._roles.get(column)

    def is_named_whole(self, column: int) -> bool:
        """Whether its name is a figure's and no more, so names no comparison."""
        return column in self._roles and column in self._named_whole

    def only(self, *roles: Role) -> int | None:
        """The one column of the first of `roles` that has any. Several comparisons have none."""
        for role in roles:
            if columns := self.of(role):
                whole = [column for column in columns if self.is_named_whole(column)]
                return columns[0] if len(columns) == 1 or len(whole) == len(columns) else None
        return None

    def log_folds_in(self, column: int) -> Floats:
        values = self.table.numbers(column)
        # A ratio has no negative values, but some tools write a halving as −2.
        is_ratio = not ((values < 0).any() and (np.abs(values[values != 0]) < 1).any())
        if self.role(column) == "fold" and is_ratio:
            with np.errstate(divide="ignore"):
                return np.log2(np.abs(values)) * np.where(values < 0, -1, 1)
        return values

    @cached_property
    def log_folds(self) -> Floats | None:
        column = self.only("log_fold", "fold")
        return None if column is None else self.log_folds_in(column)

    @cached_property
    def signed(self) -> Floats | None:
        """The log fold changes, or else the test's statistic."""
        if self.log_folds is None and (statistic := self.only("statistic")) is not None:
            return self.table.numbers(statistic)
        return self.log_folds

    @cached_property
    def means(self) -> Floats | None:
        return self._numbers_named("mean")

    @cached_property
    def errors(self) -> Floats | None:
        return self._numbers_named("error")

    def _numbers_named(self, role: Role) -> Floats | None:
        columns = filter(self.table.holds_numbers, names.named(self.table, role))
        return next(map(self.table.numbers, columns), None)

    def p_values_in(self, column: int) -> Floats:
        values = self.table.numbers(column)
        if self.role(column) == "minus_log_p":
            return 10 ** -np.abs(values)
        if (outside := np.flatnonzero((values < 0) | (values > 1 + 1e-9))).size:
            raise InputError(
                f"{self.table.place(outside[0], column)}: {values[outside[0]]:g} is no p-value."
                " Correct it, or rename the column."
            )
        return np.minimum(values, 1)

    @cached_property
    def p_values(self) -> Floats | None:
        if (column := self.only("p", "minus_log_p")) is None:
            return None
        given = self.p_values_in(column)
        if self.log_folds is None or given.all():
            return given
        return unrounded(given, self.log_folds, self.errors, self.means)

    @cached_property
    def adjusted_p_values(self) -> Floats | None:
        column = self.only("adjusted_p")
        return None if column is None else self.p_values_in(column)


def named_group_columns(table: Table, layout: Layout, group_column: str | None) -> list[int]:
    """The columns that together name each row's group, by the user's word or by their names."""
    if group_column == NO_GROUPS and NO_GROUPS not in table.names:
        return []
    if group_column is not None:
        return [table.require(group_column, "group_column")]
    if declared := names.matching(table, layout.group):
        return declared
    labelled = (Content.TEXT, Content.WHOLE_NUMBERS)
    return [c for c in names.named(table, "group") if table.content(c) in labelled][:1]


def mostly_recur(genes: Ids) -> bool:
    return 3 * len(ids.distinct(genes)) <= 2 * int((genes != "").sum())


def column_that_parts_repeats(table: Table, genes: Ids, besides: Sequence[int]) -> list[int]:
    """Where most genes recur: the column of a few values that tells their rows apart, if any."""
    if not mostly_recur(genes):
        return []
    parting = []
    for column in sorted({*range(table.width)} - {*besides}):
        if table.content(column) in (Content.TEXT, Content.WHOLE_NUMBERS):
            pairs = pd.DataFrame({"gene": genes, "value": table.text(column)})[genes != ""]
            is_few = 2 * pairs["value"].nunique() <= len(pairs)
            if is_few and pairs.duplicated().mean() < 0.1:
                parting.append(column)
    if len(parting) > 1:
        raise InputError(
            f"{table.origin} has each gene several times, and {table.titles(parting)} could each"
            " name its groups. Pick one with group_column=."
        )
    return parting


def rows_by_group(table: Table, columns: Sequence[int]) -> dict[str | None, Integers]:
    """A table with one group, or none, has all its rows under `None`."""
    if columns:
        labels = ids.array(map(" vs ".join, zip(*map(table.text, columns), strict=True)))
        if (blank := np.flatnonzero(labels == "")).size and len(blank) < len(labels):
            raise InputError(
                f"{table.place(blank[0], columns[0])}: the row has no group. Fill it in, or pass"
                f" group_column={NO_GROUPS!r}."
            )
        groups = pd.Series(labels).groupby(labels, sort=False).indices
        if len(groups) > 1:
            return {name: groups[name] for name in pd.unique(labels)}
    return {None: np.arange(len(table))}
