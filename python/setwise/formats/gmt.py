"""GMT files, with a set to a row, and GMX files, with a set to a column."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.data import ids
from setwise.data.sets import IndexedSets, SetDetails
from setwise.data.weights import with_spelt_weights
from setwise.formats.rows import Row

#: What stands in the place of a description that a set lacks, in lower case.
NO_DESCRIPTION = ("", "na", "n/a", "null", "none", ".", "-")
_BREAK = re.compile(r"[\t\r\n]")
#: A name, a description and the genes, which need not be split.
CELLS = 3


class Entry(NamedTuple):
    name: str
    #: The description, or in a file without any the first gene.
    second: str
    #: With tabs between them.
    genes: str


def by_row(origin: object, rows: Sequence[Row], unit: str = "line") -> list[Entry]:
    entries: dict[str, Entry] = {}
    lines: dict[str, int] = {}
    seconds = ids.clean(row.cells[1] if len(row.cells) > 1 else "" for row in rows)
    for row, second in zip(rows, seconds, strict=True):
        name, genes = ids.trim(row.cells[0]), "\t".join(row.cells[2:])
        # A row with nothing but its first cell is a title or a comment.
        if (not entries or name.startswith("#")) and row.width == 1:
            continue
        if not name:
            raise InputError(f"{origin}, {unit} {row.line}: the set has no name.")
        if name in entries and _distinct(entries[name].genes) != _distinct(genes):
            raise InputError(
                f"{origin}: two different sets are named {name!r}, on {unit}s {lines[name]} and"
                f" {row.line}. Rename one."
            )
        entries[name], lines[name] = Entry(name, second, genes), row.line
    return list(entries.values())


def described_sets(entries: Sequence[Entry]) -> IndexedSets:
    """The sets, taking second fields for descriptions."""
    descriptions = {e.name: e.second for e in entries if e.second.lower() not in NO_DESCRIPTION}
    return sets_of_lines({entry.name: entry.genes for entry in entries}, SetDetails(descriptions))


def sets_of_lines(lines: Mapping[str, str], details: SetDetails | None = None) -> IndexedSets:
    return with_spelt_weights(IndexedSets.of_lines(lines, details))


def _distinct(genes: str) -> set[tuple[str, float]]:
    members = sets_of_lines({"": genes})
    return set(zip(members.genes_of(""), members.weights_or_ones, strict=True))


def by_column(origin: object, rows: Sequence[Row]) -> list[Entry]:
    if len(rows) > 1 and rows[0].width < rows[1].width and rows[0].width == 1:
        rows = rows[1:]
    table = [row.cells for row in rows]
    # Blank descriptions make a blank row, which is not among the rows.
    if len(rows) > 1 and rows[1].line > rows[0].line + 1:
        table.insert(1, [])
    width = max((row.width for row in rows), default=0)
    limits.check(origin, width * len(table), limits.SPREADSHEET_CELLS, "cells")
    columns = ([cells[i] if i < len(cells) else "" for cells in table] for i in range(width))
    turned = [Row(number, _unpadded(cells)) for number, cells in enumerate(columns, 1)]
    return by_row(origin, [row for row in turned if row.width], "column")


def _unpadded(column: list[str]) -> list[str]:
    """R fills the shorter columns up with NA."""
    while len(column) > 2 and column[-1] == "NA":
        column.pop()
    return column


def format_gmt(sets: IndexedSets) -> str:
    lines = []
    weights = np.split(sets.weights_or_ones, sets.members.offsets()[1:-1])
    for place, (name, description) in enumerate(zip(sets.names, sets.descriptions, strict=True)):
        genes = sets.genes_of(name)
        if sets.are_weighted[place]:
            genes = tuple(map("{},{!r}".format, genes, weights[place].tolist(), strict=True))
        if _BREAK.search(name + "".join(genes)):
            raise InputError(f"GMT cannot hold the tab or line break in the set {name!r}.")
        # The Broad's parser skips an empty field, so the set would lose its first gene.
        cells = [name, _BREAK.sub(" ", description).strip() or "na", *genes]
        quoted = (
            '"' + cell.replace('"', '""') + '"' if cell[:1] == '"' else cell for cell in cells
        )
        lines.append("\t".join(quoted) + "\n")
    return "".join(lines)
