"""The rows under a header, parsed by Arrow a block of text at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from setwise.base import limits
from setwise.base.arrays import Floats, Integers
from setwise.formats import rows, text
from setwise.formats.head import Head, without_comments
from setwise.formats.numbers import MISSING_NUMBERS, NumberStyle, Place
from setwise.formats.rows import Row
from setwise.formats.table import Block, Table

#: Arrow spends kilobytes on each column of each block, which wider tables cannot repay.
_WIDEST_FOR_ARROW = 4000


class Part(NamedTuple):
    lines: Integers
    #: An Arrow array for each column of text.
    texts: list[Any]
    #: The rows of numbers, in pieces.
    values: list[Floats]


class Body:
    """Reads some columns as text and some as numbers, and passes over the rest."""

    def __init__(self, head: Head, texts: Sequence[int], numbers: Sequence[int]) -> None:
        self._head, self._texts, self._numbers = head, texts, numbers
        self._style = NumberStyle(head.delimiter)
        for row in head.body if numbers else ():
            cells = head.padded(row, must_be_full=True)
            if not self._style.mark:
                self._style.learn([cells[column] for column in numbers], self._places_in(row))
        self._style.settle()

    def _places_in(self, row: Row) -> Place:
        origin, names = self._head.origin, self._head.names
        return lambda index: f"{origin}, line {row.line}, column {names[self._numbers[index]]!r}"

    def parse_rows(self, body: Iterable[Row]) -> Part:
        import pyarrow

        lines, texts, values = [], [], []
        for row in without_comments(body):
            cells = self._head.padded(row, must_be_full=bool(self._numbers))
            lines.append(row.line)
            texts.append([cells[column] for column in self._texts])
            if self._numbers:
                numbers = [cells[column] for column in self._numbers]
                values.append(self._style.parse(numbers, self._places_in(row)))
        by_column = ([row[place] for row in texts] for place in range(len(self._texts)))
        return Part(
            np.array(lines, np.int64),
            [pyarrow.chunked_array([column], pyarrow.string()) for column in by_column],
            [np.array(values).reshape(len(lines), len(self._numbers))],
        )

    def parse_text(self, blocks: Iterable[str], line: int) -> Iterator[Part]:
        """Arrow reads a regular block. Anything else is read by row, to say where it fails."""
        for block in blocks:
            by_row = rows.split(self._head.origin, block, self._head.delimiter, line)
            yield self._parse_regular(block, line) or self.parse_rows(by_row)
            line += block.count("\n")

    def _parse_regular(self, block: str, first_line: int) -> Part | None:
        import pyarrow

        head = self._head
        if head.delimiter == " " or not head.body or len(head.names) > _WIDEST_FOR_ARROW:
            return None
        try:
            table = self._read_with_arrow(block)
            batches = table.select(range(len(self._numbers))).to_batches() if self._numbers else []
            values = [batch.to_tensor(null_to_nan=True) for batch in batches]
        except pyarrow.ArrowException, ValueError:
            return None
        lines = _lines_of(block, first_line, len(table))
        texts = table.columns[len(self._numbers) :][: len(self._texts)]
        # A stray quote joins rows, and Arrow keeps a quote that a space comes before.
        has_odd_quotes = len(table) != len(lines) or (
            '"' in block and f'{head.delimiter} "' in block
        )
        if len(table) == 0 or has_odd_quotes or _may_be_no_data(texts[0]):
            return None
        return Part(lines, texts, list(map(np.asarray, values)))

    def _read_with_arrow(self, block: str) -> Any:
        import pyarrow
        from pyarrow import csv

        head = self._head
        names = [str(column) for column in range(max(len(head.body[0].cells), len(head.names)))]
        types = {names[column]: pyarrow.float64() for column in self._numbers}
        types |= {names[column]: pyarrow.string() for column in self._texts}
        types |= dict.fromkeys(names[len(head.names) :], pyarrow.null())
        return csv.read_csv(
            text.for_arrow(block),
            csv.ReadOptions(column_names=names, block_size=1 << 21),
            csv.ParseOptions(delimiter=head.delimiter),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=list(MISSING_NUMBERS),
                decimal_point=self._style.mark or ".",
            ),
        )

    def assemble(self, parts: Iterable[Part]) -> Table:
        import pyarrow

        head, count = self._head, 0
        values = np.empty((0, len(self._numbers)))
        lines, texts = [np.zeros(0, np.int64)], [list[Any]() for _ in self._texts]
        for part in parts:
            count += len(part.lines)
            self._check_size(count)
            # Growing in place, unlike joining the parts, never holds the matrix twice.
            values.resize((count, len(self._numbers)), refcheck=False)
            if self._numbers:
                np.concatenate(part.values, out=values[count - len(part.lines) :])
            lines.append(part.lines)
            for chunks, column in zip(texts, part.texts, strict=True):
                chunks += column.chunks
        if head.sizes:
            head.sizes.check(head.origin, "rows", head.sizes.genes, count)
        arrays = (pyarrow.chunked_array(chunks, pyarrow.string()) for chunks in texts)
        return Table(
            head.origin,
            head.names,
            dict(zip(self._texts, arrays, strict=True)),
            count,
            Block(values, {column: place for place, column in enumerate(self._numbers)}),
            np.concatenate(lines),
            None if self._numbers else head.line,
            head.delimiter,
        )

    def _check_size(self, count: int) -> None:
        origin = self._head.origin
        if self._numbers:
            limits.check_matrix(origin, count, len(self._numbers))
        limits.check(origin, count, limits.TABLE_ROWS, "rows")
        limits.check(origin, count * len(self._texts), limits.SPREADSHEET_CELLS, "cells")


def _lines_of(block: str, first_line: int, expected: int) -> Integers:
    """The numbers of the lines that are not empty."""
    if block.count("\n") + (not block.endswith("\n")) == expected:
        return np.arange(first_line, first_line + expected)
    return np.array([n for n, line in enumerate(block.split("\n"), first_line) if line], np.int64)


def _may_be_no_data(first_cells: Any) -> bool:
    """Whether any row starts as a blank one or a comment would. Few rows of data do."""
    from pyarrow import compute

    return compute.any(compute.match_substring_regex(first_cells, r"^(\s|#|```|$)")).as_py()
