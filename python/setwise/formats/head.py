"""What the first rows of a file or sheet say: where its table starts, and its columns' names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.data import ids
from setwise.formats import gct, rows
from setwise.formats.rows import Row
from setwise.formats.table import Table, unguarded


@dataclass(frozen=True)
class Head:
    origin: object
    names: list[str]
    line: int
    #: The first rows under the header.
    body: list[Row]
    delimiter: str
    #: Of a GCT file: its size line, and the rows under its header that describe the samples.
    sizes: gct.Sizes | None
    sample_fields: list[Row]
    is_sheet: bool = False

    @classmethod
    def of(
        cls, origin: object, first_rows: Sequence[Row], delimiter: str, *, is_sheet: bool
    ) -> Self:
        sizes = gct.parse_sizes(origin, first_rows) if gct.is_gct(first_rows) else None
        if sizes:
            start = gct.HEADER_ROW
            names = [ids.trim(cell) for cell in first_rows[start].cells[: first_rows[start].width]]
            samples = max(len(names) - sizes.first_sample, 0)
            sizes.check(origin, "samples", sizes.samples, samples)
        else:
            start, names = rows.find_header(origin, first_rows[: rows.HEAD_ROWS])
        limits.check(origin, len(names), limits.SAMPLES, "columns")
        under = list(first_rows[start + 1 :])
        fields = under[: sizes.sample_fields] if sizes else []
        body = list(without_comments(under[len(fields) :][: rows.HEAD_ROWS]))
        names = list(map(unguarded, names))
        return cls(origin, names, first_rows[start].line, body, delimiter, sizes, fields, is_sheet)

    def padded(self, row: Row, *, must_be_full: bool) -> list[str]:
        """A row's cells, at least one for each column."""
        width = len(self.names)
        too_long = len(row.cells) > width and row.width > width
        if too_long and self.is_sheet:
            return self._without_remarks(row)
        if too_long or (must_be_full and len(row.cells) < width):
            raise InputError(
                f"{self.origin}, line {row.line}: there are {max(row.width, 1)} cells, but the"
                f" header on line {self.line} has {width}. Is the file cut off, or a delimiter out"
                " of place?"
            )
        return row.cells if len(row.cells) >= width else row.cells + [""] * (width - len(row.cells))

    def _without_remarks(self, row: Row) -> list[str]:
        """Past an empty cell, nothing can have slipped out of the table."""
        width = len(self.names)
        if ids.trim(row.cells[width]):
            raise InputError(
                f"{self.origin}, row {row.line}: {row.cells[width][:80]!r} stands just right of the"
                " table, under no heading. Give its column one, or move it."
            )
        return row.cells[:width]

    def table(self, body: Sequence[Row]) -> Table:
        """A table of these rows, all as text."""
        limits.check(self.origin, len(body) * len(self.names), limits.SPREADSHEET_CELLS, "cells")
        columns = zip(*(self.padded(row, must_be_full=False) for row in body), strict=False)
        return Table(
            self.origin,
            self.names,
            {column: list(next(columns, ())) for column in range(len(self.names))},
            len(body),
            lines=np.array([row.line for row in body], np.int64),
            header_line=self.line,
            delimiter=self.delimiter,
        )

    def sample_annotations(self) -> pd.DataFrame | None:
        """What a GCT 1.3 file says of its samples, as text."""
        if self.sizes is None or not self.sample_fields:
            return None
        samples = slice(self.sizes.first_sample, len(self.names))
        fields = {
            row.cells[0]: gct.annotations(self.padded(row, must_be_full=True)[samples])
            for row in self.sample_fields
        }
        return pd.DataFrame(fields, index=ids.clean(self.names[samples]), dtype=object)


def without_comments(body: Iterable[Row]) -> Iterable[Row]:
    return (row for row in body if not (row.cells[0].startswith("#") and row.width == 1))
