"""How a file or DataFrame lays its gene sets out."""

from collections.abc import Iterable
from itertools import islice, zip_longest
from pathlib import Path
from typing import Literal

from setwise.base.errors import InputError, listed
from setwise.base.paths import PathLike, decompressed_name
from setwise.data import ids
from setwise.formats.grids import Grid
from setwise.formats.numbers import MISSING_TEXT
from setwise.formats.rows import HEAD_ROWS
from setwise.inputs.roles.evidence import Evidence, shape_of, usual_shapes
from setwise.inputs.sets import tables as set_tables

SetLayout = Literal["rows", "columns", "long", "list"]

_LAYOUT_BY_ENDING: dict[str, SetLayout] = {".gmt": "rows", ".gmx": "columns", ".grp": "list"}
COMMENT = ("#", ">")
_WIDEST_LONG_TABLE = 30


def layout_by_ending(path: PathLike) -> SetLayout | None:
    """A spreadsheet may have added its own ending to the format's."""
    endings = Path(decompressed_name(path).lower()).suffixes[-2:]
    return next((_LAYOUT_BY_ENDING[end] for end in endings[::-1] if end in _LAYOUT_BY_ENDING), None)


def layout_by_content(grid: Grid, evidence: Evidence) -> SetLayout:
    rows = [row for row in grid.first_rows() if not row.cells[0].lstrip().startswith(COMMENT)]
    if not rows:
        raise InputError(f"{grid.origin} is empty.")
    if all(row.width == 1 for row in rows[1:]) and (len(rows) > 1 or rows[0].width == 1):
        return "list"
    if _names_sets(grid):
        return "long"
    rows = rows[1:] if rows[0].width == 1 else rows
    cells = [[ids.clean_one(cell) for cell in row.cells[: row.width]] for row in rows[:HEAD_ROWS]]
    if set_tables.lists_evidence(cells) or _repeats_itself(cells):
        return "long"
    if _has_set_to_a_column(cells, evidence) or not _may_have_no_header(grid, cells):
        return "columns"
    if max(map(len, cells)) == 2:
        return "long"
    if _has_set_to_a_row(cells):
        return "rows"
    raise InputError(
        f"{grid.origin} could have a set to a row or a set to a column: it starts with"
        f" {listed(cells[0])}. Say which with read_gene_sets(layout='rows') or 'columns', or for a"
        " long table name its set_column and gene_column."
    )


def _names_sets(grid: Grid) -> bool:
    try:
        return set_tables.names_sets(grid.preview())
    except InputError:
        # Rows that differ in length are no table.
        return False


def _repeats_itself(cells: list[list[str]]) -> bool:
    """A long table's columns repeat their cells. Sets' names do not, nor do a set's genes."""
    for place, column in enumerate(islice(zip_longest(*cells, fillvalue=""), _WIDEST_LONG_TABLE)):
        known = [cell for cell in column if cell not in MISSING_TEXT]
        # The second cell of a set's row is its description, which is often the same for all.
        if place != 1 and 2 * len(known) > len(column) > 4 and 2 * len(set(known)) <= len(known):
            return max(map(len, cells)) <= _WIDEST_LONG_TABLE
    return False


def _may_have_no_header(grid: Grid, cells: list[list[str]]) -> bool:
    """A DataFrame's names are a header, so with distinct genes under each they name sets."""
    first_column = [row[0] for row in cells[1:] if row[0]]
    return not grid.is_frame or len(set(first_column)) < len(first_column)


def _has_set_to_a_column(cells: list[list[str]], evidence: Evidence) -> bool:
    header, *body = cells
    first_column = [row[0] for row in body if row[0]]
    if not body or len(set(first_column)) < len(first_column):
        return False
    # Only columns that end early leave blanks before a row's last cell.
    if len(first_column) < len(body) and len(header) >= max(map(len, body)):
        return True
    shapes = usual_shapes(cell for row in body for cell in row[1:])
    if not usual_shapes(first_column) <= shapes:
        return False
    known = evidence.genes_met(ids.array(first_column)) > evidence.genes_met(ids.array(header)) == 0
    return known or not any(shape_of(name) in shapes for name in header[-1:] + header[:1])


def _has_set_to_a_row(cells: list[list[str]]) -> bool:
    widths = list(map(len, cells))
    if len(cells) == 1 or widths != sorted(widths, reverse=True):
        return True
    shapes = usual_shapes(cell for row in cells for cell in row[2:])
    return any(_unlike((row[column] for row in cells if len(row) > 1), shapes) for column in (0, 1))


def _unlike(cells: Iterable[str], shapes: set[str]) -> bool:
    return all(not cell or shape_of(cell) not in shapes or "_" in cell for cell in cells)
