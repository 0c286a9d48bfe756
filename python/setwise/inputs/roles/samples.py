"""Which columns of a matrix are its samples."""

import re

from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.formats.table import Content, Table
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import Evidence
from setwise.inputs.roles.names import Layout
from setwise.inputs.roles.statistics import roles_of_figures


def refuse_other_shapes(table: Table, layout: Layout) -> None:
    if layout.is_one_sample:
        raise InputError(
            f"{table.origin} is {layout.tool}'s table of one sample, whose columns"
            f" ({table.titles()}) are not samples. Pass the folder that has each sample's file."
        )
    if layout.is_long:
        raise InputError(
            f"{table.origin} is {layout.tool}'s long report, with a row for each run. Use its"
            " matrix of protein groups, which has a column for each."
        )


def by_layout(table: Table, layout: Layout) -> dict[int, str]:
    """The samples' names by column, where the tool marks its columns of samples."""
    for pattern in layout.samples:
        fits = map(re.compile(pattern).fullmatch, table.names)
        if found := {column: fit[1] for column, fit in enumerate(fits) if fit}:
            return found
    return {}


def by_content(
    table: Table, layout: Layout, gene_columns: list[int], evidence: Evidence, notes: Notes
) -> dict[int, str]:
    """The columns of numbers, but for those that describe a gene or a test of it."""
    keys = {*gene_columns, *names.row_numbers(table), *range(table.index_columns)}
    others = [column for column in range(table.width) if column not in keys]
    figures = roles_of_figures(table, names.layout_of(table, "results"))
    # One letter with no other figure beside it, as in samples x, y and z, is a sample's name.
    if len(figures) == 1 and len(table.names[next(iter(figures))]) == 1:
        figures = {}
    described = {*names.named(table, "annotation"), *names.named(table, "gene")}
    described |= set(names.matching(table, layout.summary))
    described -= {column for column in described if table.names[column] in evidence.samples}
    numeric = [c for c in others if c not in described and _holds_values(table, c, gene_columns[0])]
    samples = [c for c in numeric if c not in figures or table.names[c] in evidence.samples]
    # A matrix of one statistic, with a column for each comparison, is scored like any other.
    if not samples and len(numeric) > 1 and len({figures[column] for column in numeric}) == 1:
        samples = numeric
    left_out = sorted({*others} - {*samples})
    notes.dropped([table.title(column) for column in left_out], "column", "of annotation")
    return {column: table.names[column] for column in samples}


def _holds_values(table: Table, column: int, gene_column: int) -> bool:
    """A margin of blank columns has no name either."""
    is_margin = not table.names[column] and table.content(column) is Content.NOTHING
    return (
        table.holds_numbers(column)
        and not is_margin
        and (bool(table.names[column]) or column > gene_column)
    )


def check_names(table: Table, samples: dict[int, str]) -> None:
    if not samples:
        raise InputError(
            f"{table.origin} has no columns of numbers that could be samples. It has"
            f" {table.titles()}. If some are, name them with sample_columns=."
        )
    if nameless := [column for column, name in samples.items() if not ids.trim(name)]:
        raise InputError(f"{table.origin}: column {nameless[0] + 1} has no sample name.")
