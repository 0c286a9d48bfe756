"""A table with a row for each gene: its genes, its groups and its figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids, Integers
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.formats.table import Table
from setwise.inputs.options import InputOptions
from setwise.inputs.roles import calls, genes, names, statistics
from setwise.inputs.roles.genes import GeneIds
from setwise.inputs.roles.names import Layout
from setwise.inputs.roles.statistics import Figures

#: Up or down, each by p-value, fold change or both; and neither.
_MOST_CALLS = 7


@dataclass(frozen=True)
class GeneTable:
    layout: Layout
    genes: GeneIds
    figures: Figures
    #: The rows of each cluster, contrast or list. A single one has the name `None`.
    groups: dict[str | None, Integers]
    #: The columns that name them.
    grouping: list[int]

    @property
    def names(self) -> Ids:
        """The ids by which the rows meet other genes."""
        own, aliases = self.genes
        return own if aliases is None else np.where(aliases == "", own, aliases)

    @classmethod
    def of(cls, table: Table, options: InputOptions, notes: Notes, *, is_ranking: bool) -> Self:
        if len(table) == 0:
            raise InputError(f"{table.origin} has a header, but no rows.")
        layout = names.layout_of(table, "results")
        grouping = statistics.named_group_columns(table, layout, options.group_column)
        # With groups, R makes its row names distinct by adding digits to the genes.
        preferred = names.matching(table, layout.gene)
        if grouping and not preferred:
            preferred = names.named(table, "gene")[:1]
        columns = genes.columns_of_genes(table, options.gene_column, preferred, grouping)
        found = genes.read_genes(table, columns, options.evidence, notes)
        if not grouping and options.group_column is None:
            grouping = statistics.column_that_parts_repeats(table, found.ids, columns[:1])
        figures = Figures(table, layout, [*columns, *grouping])
        may_be_calls = not (options.group_column or layout.group) and (
            is_ranking or figures.has_p_values
        )
        if may_be_calls and len(grouping) == 1 and _are_calls(grouping[0], figures, found.ids):
            notes.append(f"The column {table.titles(grouping)} only restates the table's figures.")
            grouping = []
        groups = statistics.rows_by_group(table, grouping)
        if layout.untested and (status := table.find(["status"])) is not None:
            untested = np.isin(table.text(status), layout.untested)
            notes.dropped(found.ids[untested], "row", f"that {layout.tool} did not test")
            groups = {name: rows[~untested[rows]] for name, rows in groups.items()}
        if len(groups) > 1:
            notes.append(f"Took the {len(groups)} groups of {table.titles(grouping)} one by one.")
        return cls(layout, found, figures, groups, grouping)

    @cached_property
    def comparisons(self) -> dict[str | None, Integers]:
        """The rows that were tested along with each group's. Modules are parts of one test."""
        if len(self.groups) == 1 or statistics.mostly_recur(self.genes.ids):
            return self.groups
        return dict.fromkeys(self.groups, np.sort(np.concatenate(list(self.groups.values()))))


def _are_calls(column: int, figures: Figures, genes: Ids) -> bool:
    table = figures.table
    if not table.holds_numbers(column) and calls.calls_in(table, column) is not None:
        return True
    labels = table.text(column)
    groups = list(pd.Series(labels).groupby(labels).indices.values())
    are_parts = 1 < len(groups) <= _MOST_CALLS and not statistics.mostly_recur(genes)
    return are_parts and calls.restate_figures(groups, figures)
