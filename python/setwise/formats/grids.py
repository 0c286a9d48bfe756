"""One way in to the cells of a text file, a workbook's sheet, Parquet, RDS or a DataFrame."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import pandas as pd

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, is_path, suffix
from setwise.formats import geo, parquet, rds, rows, text, xlsx
from setwise.formats.body import Body, Part
from setwise.formats.head import Head
from setwise.formats.rows import Row
from setwise.formats.table import Table, from_frame

DELIMITERS = "\t;, "
WORKBOOKS, PARQUET, RDS = (".xlsx", ".xlsm"), (".parquet", ".pq"), ".rds"
#: The layout of a text file is judged on about this many characters.
_EARLY_CHARACTERS = 1 << 20


class Grid:
    """Cells in rows, of which the first may be a title, a header or data."""

    origin: object
    is_frame = False

    def first_rows(self) -> list[Row]:
        """As many rows as a layout is judged on."""
        raise NotImplementedError

    def rows(self, needed: int = 0) -> list[Row]:
        """Every row as it stands, for formats whose rows differ in length.

        If only so many cells are `needed`, the last may hold the rest, with tabs between them.
        """
        raise NotImplementedError

    def preview(self) -> Table:
        """The table, or at least its first rows."""
        raise NotImplementedError

    def table(self, texts: Sequence[int] | None = None, numbers: Sequence[int] = ()) -> Table:
        """The whole table. Columns that are among neither `texts` nor `numbers` may be left out."""
        raise NotImplementedError

    def declared_samples(self) -> range | None:
        """The columns of samples, if the format itself says which they are."""
        return None

    def sample_annotations(self) -> pd.DataFrame | None:
        """What the format says of the samples apart from the table, as text."""
        return None

    def refuse_other_records(self) -> None:
        """Raise if the format says that the table is not about samples."""


class _Frame(Grid):
    is_frame = True

    def __init__(self, origin: object, frame: pd.DataFrame) -> None:
        limits.check(origin, frame.shape[1], limits.SAMPLES, "columns")
        limits.check(origin, frame.size, limits.DENSE_VALUES, "values")
        self.origin, self._table = origin, from_frame(origin, frame)
        self._frame = frame

    def first_rows(self) -> list[Row]:
        return _Frame(self.origin, self._frame.head(rows.HEAD_ROWS)).rows()

    def rows(self, needed: int = 0) -> list[Row]:
        """Row numbers are left out, as they are no part of a row."""
        table = self._table
        is_numbered = self._frame.index.name is None and self._frame.index.dtype.kind in "iu"
        columns = range(
            table.index_columns if is_numbered and self._frame.shape[1] else 0, table.width
        )
        cells = zip(*map(table.text, columns), strict=True)
        header = table.names[columns.start :]
        return [Row(line, list(row)) for line, row in enumerate([header, *cells])]

    def preview(self) -> Table:
        return self._table

    def table(self, texts: Sequence[int] | None = None, numbers: Sequence[int] = ()) -> Table:
        return self._table


class _Experiment(_Frame):
    """An object of R's that describes its samples, which are its last columns."""

    def __init__(self, origin: object, frame: pd.DataFrame, samples: pd.DataFrame) -> None:
        super().__init__(origin, frame)
        self._samples = samples

    def declared_samples(self) -> range:
        return range(self._table.width - len(self._samples), self._table.width)

    def sample_annotations(self) -> pd.DataFrame:
        return self._samples


class _Headed(Grid):
    """A grid in which the header has to be found."""

    delimiter = "\t"

    def _parts(self, body: Body, first_line: int) -> Iterator[Part]:
        raise NotImplementedError

    @cached_property
    def _head(self) -> Head:
        return Head.of(
            self.origin, self.first_rows(), self.delimiter, is_sheet=isinstance(self, Sheet)
        )

    @cached_property
    def _preview(self) -> Table:
        return self._head.table(self._head.body)

    def preview(self) -> Table:
        return self._preview

    def table(self, texts: Sequence[int] | None = None, numbers: Sequence[int] = ()) -> Table:
        head = self._head
        body = Body(head, range(len(head.names)) if texts is None else texts, numbers)
        return body.assemble(self._parts(body, head.body[0].line) if head.body else ())

    def declared_samples(self) -> range | None:
        sizes = self._head.sizes
        return None if sizes is None else range(sizes.first_sample, len(self._head.names))

    def sample_annotations(self) -> pd.DataFrame | None:
        return self._head.sample_annotations()


class Sheet(_Headed):
    def __init__(self, origin: object, name: str, cells: list[xlsx.SheetRow]) -> None:
        self.origin, self.name, self._rows = origin, name, cells

    def rows(self, needed: int = 0) -> list[Row]:
        return [row.as_text() for row in self._rows]

    def first_rows(self) -> list[Row]:
        return [row.as_text() for row in self._rows[: rows.HEAD_ROWS]]

    def _parts(self, body: Body, first_line: int) -> Iterator[Part]:
        yield body.parse_rows(row.as_text() for row in self._rows if row.line >= first_line)


class Delimited(_Headed):
    """A text file. It is read once, so it may be a pipe."""

    def __init__(self, path: PathLike, delimiters: str = DELIMITERS) -> None:
        self.origin, self._path, self._delimiters = path, path, delimiters
        self.later = text.blocks(path)
        #: The first block of the text. The rest are in `later` until something reads them.
        self.opening = next(self.later, "")
        self._first_line, self._geo_preamble = 1, ""
        if geo.is_geo(self.opening):
            self._geo_preamble, self.later = geo.split(path, chain([self.opening], self.later))
            self._first_line = self._geo_preamble.count("\n") + 1
            self.opening = next(self.later)

    @property
    def is_geo(self) -> bool:
        return bool(self._geo_preamble)

    @cached_property
    def whole_text(self) -> str:
        return text.join(self._path, chain([self.opening], self.later))

    @cached_property
    def _early(self) -> str:
        early = self.opening[: self.opening.find("\n", _EARLY_CHARACTERS) + 1 or None]
        return early if early.count("\n") >= 20 else self.opening

    @cached_property
    def delimiter(self) -> str:  # type: ignore[override]
        return rows.find_delimiter(self._early, self._delimiters)

    def _split(self, content: str, needed: int = 0) -> Iterator[Row]:
        return rows.split(self.origin, content, self.delimiter, self._first_line, needed)

    def rows(self, needed: int = 0) -> list[Row]:
        return list(self._split(self.whole_text, needed))

    def first_rows(self) -> list[Row]:
        first = list(islice(self._split(self._early), rows.HEAD_ROWS))
        if self.is_geo and len(first) < 2:
            raise InputError(
                f"{self.origin} holds no values. For RNA-seq, GEO has them in other files."
            )
        return first

    def _parts(self, body: Body, first_line: int) -> Iterator[Part]:
        was_read = "whole_text" in vars(self)
        opening, later = (self.whole_text, iter(())) if was_read else (self.opening, self.later)
        first = opening.split("\n", first_line - self._first_line)[-1]
        return body.parse_text(chain([first], later), first_line)

    def table(self, texts: Sequence[int] | None = None, numbers: Sequence[int] = ()) -> Table:
        if not numbers:
            # Only a matrix may be past the limits on text, and only it is never asked for twice.
            _ = self.whole_text
        return super().table(texts, numbers)

    def sample_annotations(self) -> pd.DataFrame | None:
        if geo.describes_samples(self._geo_preamble):
            return geo.parse_samples(self._path, self._geo_preamble)
        return super().sample_annotations()

    def refuse_other_records(self) -> None:
        geo.refuse_as_matrix(self._path, self._geo_preamble)


def as_pandas(source: Any) -> Any:
    """A frame or series of polars or Arrow as one of pandas. Anything else stays as it is."""
    if type(source).__module__.partition(".")[0] not in ("polars", "pyarrow"):
        return source
    return (source.collect() if hasattr(source, "collect") else source).to_pandas()


def is_tabular(source: object) -> bool:
    return is_path(source) or isinstance(source, pd.DataFrame)


def grids_of(
    source: object,
    what: str,
    sheet: str | Sequence[str] | None = None,
    delimiters: str = DELIMITERS,
    assay: str | None = None,
) -> list[Grid]:
    """The one grid of a file or DataFrame, or one for each sheet that may be meant."""
    if isinstance(source, pd.DataFrame):
        return [_Frame(f"The {what}", source)]
    if not is_path(source):
        raise InputError(f"The {what} must be a path or DataFrame, not {type(source).__name__}.")
    if suffix(source) in PARQUET:
        return [_Frame(source, parquet.read_frame(source))]
    if suffix(source) == RDS:
        frame, samples = rds.read(source, assay)
        return [_Frame(source, frame) if samples is None else _Experiment(source, frame, samples)]
    if suffix(source) in WORKBOOKS:
        by_name = xlsx.read_sheets(source, [sheet] if isinstance(sheet, str) else sheet or ())
        origin = "{}" if len(by_name) == 1 else "{}, sheet {!r}"
        return [Sheet(origin.format(source, name), name, by_name[name]) for name in by_name]
    return [Delimited(source, delimiters)]
