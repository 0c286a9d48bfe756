"""Sample sheets and labels, from any of their forms."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from setwise.base import options
from setwise.base.arrays import Ids
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import is_path, suffix
from setwise.data import ids
from setwise.formats import cls as cls_files
from setwise.formats import h5ad
from setwise.formats.grids import Delimited, Grid, as_pandas, grids_of
from setwise.formats.numbers import MISSING_NUMBERS, MISSING_TEXT, is_number
from setwise.formats.table import Table, find_column, from_frame
from setwise.inputs.arguments import TableLike
from setwise.inputs.options import InputOptions
from setwise.inputs.roles.evidence import choose_grid
from setwise.inputs.roles.keys import key_column, other_columns, with_every_row
from setwise.inputs.roles.sample_names import match_samples

#: A sheet's cells down to this row are evidence of which columns of a matrix are samples.
_ROWS_AS_EVIDENCE = 5000


@public
def read_samples(
    path: Annotated[TableLike, Help("A sample sheet, or a GEO, GCT 1.3 or h5ad file.")],
    *,
    sample_column: options.SampleColumn = None,
    sheet: options.Sheet = None,
) -> pd.DataFrame:
    """Read annotations by sample.

    Columns of numbers are numeric. Each kind of GEO characteristic gets a column of its own.
    """
    notes = Notes()
    given = InputOptions(sample_column=sample_column, sheet=sheet)
    source = SheetSource.open(path, given)
    if source.cls_labels is not None:
        raise InputError(f"{path} is a CLS file, which names no samples. Use a sample sheet.")
    return notes.attach(source.sheet(None, given, notes))


@public
def read_labels(
    path: Annotated[TableLike, Help("A CLS file, or anything that `read_samples` reads.")],
    *,
    column: Annotated[str | None, Help("The column that has the labels.")] = None,
    sample_column: options.SampleColumn = None,
    sheet: options.Sheet = None,
) -> pd.Series:
    """Read one label a sample: by position from a CLS file, or by name from any sample sheet."""
    notes = Notes()
    given = InputOptions(label_column=column, sample_column=sample_column, sheet=sheet)
    source = SheetSource.open(path, given)
    if source.cls_labels is not None:
        return notes.attach(source.cls_labels)
    return notes.attach(pick_column(source.origin, source.sheet(None, given, notes), column))


def pick_column(
    origin: object, sheet: pd.DataFrame, column: str | None, option: str = "label_column"
) -> pd.Series:
    if column is None and sheet.shape[1] != 1:
        raise InputError(
            f"{origin} has the columns {listed(sheet.columns, 30)}. Pick one with {option}=."
        )
    place = 0 if column is None else find_column(origin, list(sheet.columns), column, option)
    return sheet.iloc[:, place]


@dataclass(frozen=True)
class SheetSource:
    """A sheet that has been read once, but whose key waits for the matrix's samples."""

    origin: object
    grids: list[Grid]
    #: The DataFrame that the one grid was made of, whose columns keep their own types.
    frame: pd.DataFrame | None = None
    cls_labels: pd.Series | None = None

    @classmethod
    def of_frame(cls, origin: object, frame: pd.DataFrame) -> Self:
        return cls(origin, grids_of(frame, "sample sheet"), frame)

    @classmethod
    def open(cls, source: Any, options: InputOptions, *, as_broad: bool = False) -> Self:
        source = as_pandas(source)
        if isinstance(source, pd.DataFrame):
            return cls.of_frame("The sample sheet", source)
        if is_path(source) and suffix(source) == ".h5ad":
            data = h5ad.open_backed(source)
            data.file.close()
            return cls.of_frame(source, h5ad.annotations(data).rename_axis("sample"))
        grids = grids_of(source, "sample sheet", options.sheet)
        first = grids[0]
        if isinstance(first, Delimited) and (
            suffix(source) == ".cls" or cls_files.is_cls(first.opening)
        ):
            labels = cls_files.parse(
                source, first.whole_text, options.label_columns[0], as_broad=as_broad
            )
            return cls(source, [], cls_labels=labels)
        if (described := first.sample_annotations()) is not None:
            return cls.of_frame(source, described.rename_axis("sample"))
        first.refuse_other_records()
        if first.declared_samples():
            raise InputError(f"{source} is a matrix that does not describe its samples.")
        return cls(source, grids)

    def cells(self) -> frozenset[str]:
        """Every name that it might have for a sample."""
        found: set[str] = set()
        for grid in self.grids:
            table = grid.table() if len(self.grids) == 1 else grid.preview()
            if len(table) <= _ROWS_AS_EVIDENCE:
                found.update(*map(table.text, range(table.width)))
        return frozenset(found)

    def sheet(self, samples: Ids | None, options: InputOptions, notes: Notes) -> pd.DataFrame:
        """Indexed by sample, or by position if no column names any."""

        def read(grid: Grid, notes: Notes) -> pd.DataFrame:
            table = with_every_row(grid.table(), samples)
            key = key_column(table, samples, options.sample_column, notes)
            sheet = _keyed(table, key, self.frame)
            if len(self.grids) > 1:
                _require_serving(table.origin, sheet, samples, options.label_columns)
            return sheet

        return choose_grid(self.grids, "sample sheet", read, notes)


def _require_serving(
    origin: object, sheet: pd.DataFrame, samples: Ids | None, label_columns: list[str | None]
) -> None:
    """Of a workbook's sheets, only one that names the samples and has the labels could be meant."""
    if samples is not None and (match_samples(ids.array(sheet.index.map(str)), samples) < 0).all():
        raise InputError(f"{origin} names none of the data's samples.")
    for name in filter(None, label_columns):
        pick_column(origin, sheet, name)


def _keyed(table: Table, key: int | None, frame: pd.DataFrame | None) -> pd.DataFrame:
    others = other_columns(table, key)
    if not others or len(table) == 0:
        raise InputError(
            f"{table.origin} should have a header, a column that names each sample once, and"
            f" columns that describe them. It has {len(table)} rows of {table.titles()}."
        )
    sheet = pd.DataFrame({column: _column(table, column, frame) for column in others})
    sheet.columns = pd.Index([table.title(column) for column in others])
    if key is None:
        return sheet
    sheet.index = ids.index(table.text(key), "sample")
    return sheet[sheet.index != ""]


def _column(table: Table, column: int, frame: pd.DataFrame | None) -> Any:
    if frame is not None and column >= table.index_columns:
        given = frame.iloc[:, column - table.index_columns]
        if not pd.api.types.is_string_dtype(given.dtype):
            return given.array
    return _typed(table, column)


def typed(series: pd.Series) -> pd.Series:
    """A Series of text as a sheet's column would be read."""
    if not pd.api.types.is_string_dtype(series.dtype):
        return series
    table = from_frame("The annotations", series.reset_index(drop=True).to_frame("values"))
    return pd.Series(_typed(table, 0), series.index, name=series.name)


def _typed(table: Table, column: int) -> Any:
    """Numbers as numbers, and blanks as missing."""
    cells = table.text(column)
    # Labels that many rows share may be subclusters, of which 1 and 1.0 are two.
    if 5 * len(levels := set(cells)) <= len(cells) and any(map(str.isdigit, levels)):
        spelt = pd.unique(table.cells(column))
        if len(set(ids.labels(spelt))) > len(levels):
            cells = ids.labels(table.cells(column))
    known = set(cells) - MISSING_NUMBERS
    if known and all(map(is_number, known)):
        try:
            values = table.numbers(column)
        except InputError:
            # Dates and versions look like numbers. Any use as one is refused later.
            pass
        else:
            # Patients 1.1 and 1.10 are two, though they are one number.
            if len(np.unique(values[~np.isnan(values)])) == len(known):
                is_whole = np.all(np.abs(values) < 2**53) and np.all(values == np.round(values))
                return values.astype(np.int64) if is_whole else values
    return [np.nan if cell in MISSING_TEXT else cell for cell in cells]
