"""A table with a row for each gene: its genes, its groups and its figures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from setwise.base.arrays import Ids, Integers
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.formats.table import Table
from setwise.inputs.options import InputOptions
from setwise.inputs.roles import genes, names, statistics
from setwise.inputs.roles.genes import GeneIds
from setwise.inputs.roles.names import Layout
from setwise.inputs.roles.statistics import Figures


@dataclass(frozen=True)
class GeneTable:
    layout: Layout
    genes: GeneIds
    figures: Figures
    #: The rows of each cluster, contrast or list. A single one has the name `None`.
    groups: dict[str | None, Integers]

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
        if is_ranking and options.group_column is None:
            grouping = [c for c in grouping if not statistics.calls_direction(table, c)]
        # With groups, R makes its row names distinct by adding digits to the genes.
        preferred = names.matching(table, layout.gene)
        if grouping and not preferred:
            preferred = names.named(table, "gene")[:1]
        columns = genes.columns_of_genes(table, options.gene_column, preferred, grouping)
        found = genes.read_genes(table, columns, options.evidence, notes)
        if not grouping and options.group_column is None:
            grouping = statistics.column_that_parts_repeats(table, found.ids, columns[:1])
        groups = statistics.rows_by_group(table, grouping)
        if layout.untested and (status := table.find(["status"])) is not None:
            untested = np.isin(table.text(status), layout.untested)
            notes.dropped(found.ids[untested], "row", f"that {layout.tool} did not test")
            groups = {name: rows[~untested[rows]] for name, rows in groups.items()}
        if len(groups) > 1:
            notes.append(f"Took the {len(groups)} groups of {table.titles(grouping)} one by one.")
        return cls(layout, found, Figures(table, layout, [*columns, *grouping]), groups)
