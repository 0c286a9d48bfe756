"""From text to rows of cells, and which of those rows is the header."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from setwise.base.errors import InputError
from setwise.data import ids
from setwise.formats.numbers import is_number

#: The layout of a table is judged on this many of its rows.
HEAD_ROWS = 200
#: Quoted cells may take a row over this many lines.
_LONGEST_ROW = 21


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, less the empty ones at the end."""
        width = len(self.cells)
        while width and not ids.trim(self.cells[width - 1]):
            width -= 1
        return width


def find_delimiter(text: str, candidates: str = "\t;, ") -> str:
    """The first of the usual delimiters that at least half of the early lines have."""
    lines = [line for line in text[: 1 << 22].split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "```"))] or lines
    unquoted = ["".join(line.strip(" \n").split('"')[::2]) for line in lines]
    having = {mark: sum(mark in line for line in unquoted) for mark in candidates}
    # Semicolons that the header of a CSV lacks only part the items of a cell, as in "P1;P2".
    if having.get(",", 0) > having.get(";", 0):
        having.pop(";", None)
    return next((mark for mark in having if 2 * having[mark] >= max(len(lines), 1)), "\t")


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' and len(cell) > 1 else cell


def split(
    origin: object, text: str, delimiter: str, first_line: int = 1, needed: int = 0
) -> Iterator[Row]:
    """The rows that are not blank, with their line numbers. `needed` is as for `Grid.rows`."""
    most_splits = needed - 1 if delimiter == "\t" else -1
    lines = text.split("\n")
    for place, line in (numbered := enumerate(lines)):
        number = first_line + place
        if '"' not in line:
            cells = line.split() if delimiter == " " else line.split(delimiter, most_splits)
        else:
            cells, spanned = _split_quoted(
                origin, number, lines[place : place + _LONGEST_ROW], delimiter
            )
            for _ in range(spanned):
                next(numbered)
        if any(map(ids.trim, cells)) and not line.startswith("```"):
            yield Row(number, cells)


def _split_quoted(
    origin: object, number: int, lines: list[str], delimiter: str
) -> tuple[list[str], int]:
    """The row with quotes that `lines` start with, and how many further ones a quoted cell took."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
        # Two stray quotes on different rows must not swallow the rows between them.
        if not any("\n" in cell and "\t" in cell for cell in cells):
            return cells, reader.line_num - 1
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(
                f"{origin}, line {number}: a quote is out of place ({error})."
            ) from None
    return [_unquote(cell) for cell in lines[0].split(delimiter)], 0


def _looks_like_data(row: Row, later: Sequence[Row]) -> bool:
    for column, cell in list(enumerate(row.cells))[1:]:
        below = [other.cells[column] for other in later if column < len(other.cells)]
        if cell and (cell in below or (is_number(cell) and all(map(is_number, below[:1])))):
            return True
    return False


def find_header(origin: object, head: Sequence[Row]) -> tuple[int, list[str]]:
    """The place of the header among the first rows, past any title, and the columns' names."""
    if not head:
        raise InputError(f"{origin} is empty.")
    widths = Counter(row.width for row in head)
    width = max(widths, key=lambda width: (widths[width], width))
    for place, row in enumerate(head):
        names = [ids.trim(cell) for cell in row.cells[: row.width]]
        later = head[place + 1 :]
        if row.cells[0].startswith(("# ", "##", "!")) and len(names) != width and later:
            continue
        # R's write.table leaves out the name of the first column.
        short = bool(later) and later[0].line == row.line + 1 and len(names) == width - 1
        if short and all(names) and _looks_like_data(later[0], later[1:]):
            if len(row.cells) < len(later[0].cells) or not later[0].cells[-1].strip():
                return place, ["", *names]
            if width > 2:
                return place, [*names, ""]
        if len(names) >= width and sum(map(bool, names)) >= width - 1:
            # The same, where most rows end in an empty cell.
            lacks_first = all(names) and any(other.width == len(names) + 1 for other in later)
            if lacks_first and all(len(other.cells) > len(row.cells) for other in later):
                return place, ["", *names]
            return place, names
    return 0, [ids.trim(cell) for cell in head[0].cells[: max(width, head[0].width)]]
