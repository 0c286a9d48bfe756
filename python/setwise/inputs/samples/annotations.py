"""What is said of a matrix's samples, put in its order."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids, Integers
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.base.paths import as_path
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.formats.grids import as_pandas, is_tabular
from setwise.formats.table import plain
from setwise.inputs.options import InputOptions
from setwise.inputs.roles.sample_names import match_samples
from setwise.inputs.samples.design import of_type
from setwise.inputs.samples.labels import joined_classes
from setwise.inputs.samples.sheets import SheetSource, pick_column, typed

_TURNED = "The data seems to have samples in rows. Transpose it, so that genes are in rows."


def open_labels(source: Any, options: InputOptions, *, as_broad: bool = False) -> Any:
    """A sheet or CLS file, read once, or else the labels as they were given."""
    source = as_pandas(source)
    if not is_tabular(source):
        return source
    opened = SheetSource.open(source, options, as_broad=as_broad)
    return opened if opened.cls_labels is None else opened.cls_labels


def possible_names(labels: Any) -> frozenset[str]:
    """Every name that opened labels might have for a sample."""
    if isinstance(labels, SheetSource):
        return labels.cells()
    if isinstance(labels, pd.Series) and not _is_positional(labels):
        return frozenset(ids.clean(labels.index))
    return frozenset(ids.clean(labels)) if isinstance(labels, Mapping) else frozenset()


def _is_positional(data: pd.Series | pd.DataFrame) -> bool:
    return isinstance(data.index, pd.RangeIndex) and data.index.equals(pd.RangeIndex(len(data)))


class Annotations:
    """Labels, blocks and covariates, each with a row for each of the matrix's samples."""

    def __init__(self, labels: Any, matrix: Matrix, options: InputOptions, notes: Notes) -> None:
        """`labels` come from `open_labels`."""
        self._matrix, self._options, self._notes = matrix, options, notes
        self._given = labels
        #: The sheet that columns are picked from by name, in the matrix's order.
        self._sheet: pd.DataFrame | None = None
        self._origin: object = "The expression data's own annotations"
        #: Whether the labels came by name in another order, so that a position is ambiguous.
        self._were_reordered = False
        #: The sheet's rows of samples that have several, as for lanes or runs.
        self._repeats = pd.DataFrame()
        if isinstance(labels, SheetSource):
            self._origin = labels.origin
            sheet = labels.sheet(matrix.samples, options, notes)
            self._repeats = sheet[sheet.index.duplicated(keep=False)]
            self._sheet = self._aligned(sheet[~sheet.index.duplicated()], "labels", are_labels=True)
        elif matrix.annotations is not None:
            own = matrix.annotations
            if not own.index.is_unique or ids.clean(own.index).tolist() == matrix.samples.tolist():
                self._sheet = own.reset_index(drop=True)
            else:
                self._sheet = own.reindex(matrix.samples).reset_index(drop=True)

    @property
    def sheet(self) -> pd.DataFrame:
        """Every column that can be named."""
        return pd.DataFrame() if self._sheet is None else self._sheet

    def labels(self) -> pd.Series:
        if self._given is not None and not isinstance(self._given, SheetSource):
            given = _as_series(self._given, "labels")
            aligned = self._aligned(given, "labels", are_labels=True)
            aligned.attrs = given.attrs
            return aligned
        if self._sheet is None:
            raise InputError("Pass the labels: the expression data does not describe its samples.")
        names = self._options.label_columns
        return joined_classes([self.column(name, "label_column") for name in names])

    def column(self, name: str | None, option: str) -> pd.Series:
        if self._sheet is None:
            raise InputError(f"{option}={name!r} names a column, but there is no sample sheet.")
        column = pick_column(self._origin, self._sheet, name, option)
        if len(self._repeats):
            _require_agreement(self._repeats[column.name], self._matrix.samples, self._origin)
        return typed(column)

    def blocks(self, source: Any) -> pd.Series:
        source = str(source) if isinstance(source, int) else source
        if self._names_column(source):
            return self.column(source, "blocks")
        opened = open_labels(source, InputOptions())
        if isinstance(opened, SheetSource):
            sheet = opened.sheet(self._matrix.samples, InputOptions(), self._notes)
            if sheet.shape[1] > 1:
                raise OptionError("blocks", f"must be one column, not {listed(sheet.columns, 30)}.")
            opened = sheet.iloc[:, 0]
        return self._aligned(_as_series(opened, "blocks"), "blocks")

    def covariates(self, source: Any) -> pd.DataFrame:
        source = str(source) if isinstance(source, int) else as_pandas(source)
        if self._names_column(source):
            source = [source]
        if isinstance(source, list | tuple) and source and all(isinstance(s, str) for s in source):
            source = dict(map(self._with_type, self._split(source)))
        if isinstance(source, Mapping) and source:
            columns = [of_type(self.column(name, "covariates"), source[name]) for name in source]
            return pd.concat({column.name: column for column in columns}, axis=1)
        if isinstance(source, pd.Series):
            name = "covariate" if source.name is None else source.name
            return self._aligned(typed(source).to_frame(name), "covariates")
        if not is_tabular(source):
            raise OptionError(
                "covariates",
                "must be the names of columns of the sample sheet, or a DataFrame or"
                " sheet with a row for each sample.",
            )
        opened = SheetSource.open(source, InputOptions())
        sheet = opened.sheet(self._matrix.samples, InputOptions(), self._notes)
        return self._aligned(sheet, "covariates")

    def _has_column(self, name: str) -> bool:
        return self._sheet is not None and plain(name) in map(plain, self._sheet.columns)

    def _names_column(self, source: object) -> bool:
        """Text is a column's name, unless the sheet has none such and it is a file's."""
        if not isinstance(source, str):
            return False
        return self._has_column(source) or not as_path(source).exists()

    def _split(self, names: Iterable[str]) -> list[str]:
        parts = ([name] if self._has_column(name) else name.split(",") for name in names)
        return [name for part in parts for name in part]

    def _with_type(self, term: str) -> tuple[str, str | None]:
        """As in "dose:number"."""
        name, colon, kind = term.rpartition(":")
        return (name, kind) if colon and not self._has_column(term) else (term, None)

    def _aligned(self, data: Any, what: str, *, are_labels: bool = False) -> Any:
        """With a row for each of the matrix's samples, missing where unknown."""
        if _is_positional(data):
            self._check_positions(len(data), what)
            return data
        names, samples = ids.clean(data.index), self._matrix.samples
        if np.array_equal(names, samples):
            return data.reset_index(drop=True)
        rows = self._rows_of_samples(names, what)
        self._were_reordered |= are_labels and not np.array_equal(rows, np.arange(len(names)))
        aligned = data.reset_index(drop=True)
        return aligned.reindex(rows).reset_index(drop=True)

    def _check_positions(self, count: int, what: str) -> None:
        samples = len(self._matrix.samples)
        if self._were_reordered:
            raise InputError(
                f"The labels name their samples, in another order than the data's, but the {what}"
                f" name none, so could follow either. Index the {what} by sample, or give the name"
                " of their column in the sheet."
            )
        if count != samples:
            hint = _TURNED if count == len(self._matrix.genes) else "Give one for each sample."
            raise InputError(f"There are {count} {what} for {samples} samples. {hint}")
        self._notes.append(f"The {what} name no samples, so were matched by position.")

    def _rows_of_samples(self, names: Ids, what: str) -> Integers:
        samples = self._matrix.samples
        for side, own, other in [(f"the {what}", names, samples), ("the data", samples, names)]:
            repeated = pd.Index(own).duplicated() & pd.Index(own).isin(other)
            if repeated.any():
                raise InputError(f"In {side}, {listed(own[repeated])} is there twice.")
        rows = match_samples(names, samples)
        if (rows < 0).all():
            if 2 * (ids.lookup(self._matrix.genes, names) >= 0).sum() > len(names):
                raise InputError(_TURNED)
            raise InputError(
                f"The {what} name none of the data's samples. They have {listed(names, 3)}, and the"
                f" data has {listed(samples, 3)}. Rename them, pick their column with"
                " sample_column=, or pass a plain list in the data's order."
            )
        spare = np.delete(names, rows[rows >= 0])
        if set(spare) - self._options.excluded and (rows < 0).any():
            raise InputError(
                f"The {what} name {listed(spare)}, which the data lacks, and the data has"
                f" {listed(samples[rows < 0])}, which the {what} lack. If they are the same"
                " samples, spell them alike; if not, leave one lot out."
            )
        if self._matrix.is_of_pipeline and (lost := sorted(set(spare) - self._options.excluded)):
            raise InputError(
                f"The {what} name {listed(lost)}, but no counts were found for that. Look for the"
                f" file, or pass exclude={lost[:20]!r}."
            )
        self._notes.dropped(spare, "sample", f"of the {what}, as not in the data")
        near = (rows >= 0) & (names[rows] != samples)
        if near.any():
            first = np.argmax(near)
            self._notes.append(
                f"Matched {counted(near.sum(), 'sample')} whose names differ slightly, such as"
                f" {samples[first]!r} and {names[rows[first]]!r}."
            )
        return rows


def _require_agreement(repeats: pd.Series, samples: Ids, origin: object) -> None:
    values = repeats.groupby(level=0, observed=True).nunique(dropna=False)
    disputed = ids.clean(values.index[values > 1])
    if (found := match_samples(disputed, samples)).max() >= 0:
        raise InputError(
            f"In {origin}, {disputed[found.max()]!r} is there twice, with different values of"
            f" {repeats.name!r}. Correct them."
        )


def _as_series(source: Any, what: str) -> pd.Series:
    if isinstance(source, pd.Series):
        return source
    if isinstance(source, Mapping):
        return pd.Series(list(source.values()), index=pd.Index(ids.array(source), dtype=object))
    is_sequence = isinstance(source, Iterable) and not isinstance(source, set)
    if not is_sequence or getattr(source, "ndim", 1) != 1:
        raise InputError(f"The {what} must be a path, Series, dict or list, with one a sample.")
    return pd.Series(source if hasattr(source, "dtype") else list(source))
