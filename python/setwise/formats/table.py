"""A table of cells: what every file, sheet and DataFrame becomes before it is interpreted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers, thinning_step
from setwise.base.errors import InputError, listed
from setwise.data import ids
from setwise.formats.numbers import MISSING_NUMBERS, NumberStyle, is_number

#: What a column holds is judged on this many of its cells.
JUDGED_CELLS = 200
_WHOLE_NUMBERS = re.compile(r"(?:\d++(?:\.0+)?+\t)++")
_PLAIN_NUMBERS = re.compile(r"(?:-?\d++(?:\.\d+)?+(?:e[-+]\d+)?+\t)++")
_WRITTEN_WITH_EXPONENT = 1e16
_PUNCTUATION = re.compile(r"[\W_]")
#: The apostrophe that keeps a spreadsheet from running text as a formula.
_GUARD = re.compile(r"^'(?='*[=+@\t\r-])")


def plain(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return _PUNCTUATION.sub("", str(name).casefold())


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell) if cell.startswith("'") else cell


class Content(Enum):
    NOTHING = auto()
    WHOLE_NUMBERS = auto()
    NUMBERS = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Block:
    """Columns of numbers that are held as one array, so that a matrix is never copied."""

    values: Floats
    #: For each of the table's columns that is in `values`, its place there.
    places: dict[int, int]


@dataclass(frozen=True, eq=False)
class Table:
    origin: object
    #: "" for a column that has no name.
    names: list[str]
    #: By place: a list, or an array of NumPy's or Arrow's. Those in `block` are not here.
    columns: dict[int, Any]
    row_count: int
    block: Block | None = None
    #: Each row's line, if it came from a file.
    lines: Integers | None = None
    #: The line that `names` came from, if they may yet turn out to be a row of data.
    header_line: int | None = None
    delimiter: str = "\t"
    #: How many of the first columns were a DataFrame's index.
    index_columns: int = 0
    _contents: dict[int, Content] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return self.row_count

    @property
    def width(self) -> int:
        return len(self.names)

    @cached_property
    def keys(self) -> list[str]:
        """The names in `plain` spelling."""
        return list(map(plain, self.names))

    def find(self, candidates: Iterable[str]) -> int | None:
        """The first of the candidates, in `plain` spelling, that is a column."""
        return next((self.keys.index(key) for key in candidates if key in self.keys), None)

    def require(self, name: str | int, option: str) -> int:
        return find_column(self.origin, self.names, name, option)

    def title(self, column: int) -> str:
        """What to call a column in a message: its name, or else its number from 1."""
        return self.names[column] or str(column + 1)

    def titles(self, columns: Iterable[int] | None = None) -> str:
        return listed(map(self.title, range(self.width) if columns is None else columns), 30)

    def place(self, row: int, column: int) -> str:
        where = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.origin}, {where}, column {self.title(column)!r}"

    def cells(self, column: int) -> np.ndarray[Any, Any]:
        """A column as it is held: text from a file, or anything from a DataFrame."""
        if self.block and column in self.block.places:
            return self.block.values[:, self.block.places[column]]
        held = self.columns[column]
        if isinstance(held, np.ndarray):
            return held
        return ids.array(held) if isinstance(held, list) else held.to_numpy()

    def text(self, column: int) -> Ids:
        """A column as clean ids, with "" for a blank."""
        text = ids.clean(self.cells(column))
        return ids.rewritten(text, ids.starting_with(text, "'"), unguarded)

    def sample(self, column: int) -> list[str]:
        """Cells from all along a column that are not missing, as text."""
        held = self.columns.get(column)
        cells = self.cells(column) if held is None else held
        spread = cells[:: thinning_step(len(self), JUDGED_CELLS)]
        spread = spread.to_pylist() if hasattr(spread, "to_pylist") else spread
        text = ids.clean(spread).tolist()
        present = [cell for cell in text if cell not in MISSING_NUMBERS]
        # Genes may be called NA, null and nan, but no column spells each of its gaps differently.
        return text if not present and 1 < len(text) == len(set(text)) else present

    def content(self, column: int) -> Content:
        """What most of a column's cells are."""
        if column not in self._contents:
            self._contents[column] = self._judged(column)
        return self._contents[column]

    def _judged(self, column: int) -> Content:
        held = self.columns.get(column)
        if held is None:
            return _content_of_numbers(
                self.cells(column)[:: thinning_step(len(self), JUDGED_CELLS)]
            )
        if isinstance(held, list) and len(held) <= JUDGED_CELLS and (plain := _plain_content(held)):
            return plain
        cells = self.sample(column)
        return _plain_content(cells) or _content_of(cells)

    def holds_numbers(self, column: int) -> bool:
        """Whether a column is anything but text. A column of blanks may be numbers, all missing."""
        in_block = self.block is not None and column in self.block.places
        return in_block or self.content(column) is not Content.TEXT

    def numbers(self, column: int) -> Floats:
        style = NumberStyle(self.delimiter)
        held = self.columns.get(column)
        if hasattr(held, "to_pylist") and (values := style.parse_arrow(held)) is not None:
            return values
        cells = self.cells(column)
        if cells.dtype.kind in "biuf":
            return cells.astype(np.float64)
        text = [cell if isinstance(cell, str) else ids.clean_one(cell) for cell in cells]
        return style.parse(text, lambda row: self.place(row, column))

    def matrix(self, columns: Sequence[int]) -> Floats:
        if self.block is None or not set(columns) <= self.block.places.keys():
            return np.column_stack([self.numbers(column) for column in columns])
        places = [self.block.places[column] for column in columns]
        is_whole_block = places == list(range(self.block.values.shape[1]))
        return self.block.values if is_whole_block else self.block.values[:, places]

    def without_header(self) -> Self:
        """The same table, taking what was read as its header for its first row."""
        if self.header_line is None or self.lines is None:
            return self
        return replace(
            self,
            names=[""] * self.width,
            columns={c: ids.array([name, *self.cells(c)]) for c, name in enumerate(self.names)},
            row_count=len(self) + 1,
            lines=np.r_[self.header_line, self.lines],
            header_line=None,
        )


def _plain_content(cells: list[str]) -> Content | None:
    """One look at a whole column of plain numbers, as a table may have very many."""
    text = "\t".join(cells) + "\t"
    if _WHOLE_NUMBERS.fullmatch(text):
        return Content.WHOLE_NUMBERS
    return Content.NUMBERS if _PLAIN_NUMBERS.fullmatch(text) else None


def _content_of_numbers(values: Floats) -> Content:
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return Content.NOTHING
    are_whole = ((known >= 0) & (known < _WRITTEN_WITH_EXPONENT) & (known == np.floor(known))).all()
    return Content.WHOLE_NUMBERS if are_whole else Content.NUMBERS


def _content_of(cells: list[str]) -> Content:
    if not cells:
        return Content.NOTHING
    numbers = [cell for cell in cells if cell not in MISSING_NUMBERS and is_number(cell)]
    if 2 * len(numbers) < len(cells):
        return Content.TEXT
    return Content.WHOLE_NUMBERS if all(map(str.isdigit, numbers)) else Content.NUMBERS


def find_column(origin: object, names: Sequence[object], name: str | int, option: str) -> int:
    """The column called `name`, or so called but for case and punctuation, or so numbered."""
    for key in (str, plain):
        found = [place for place, known in enumerate(names) if key(known) == key(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{origin} has {len(found)} columns called {name!r}. Give {option} the number of"
                " one, counting from 1."
            )
    if str(name) in map(str, range(1, len(names) + 1)):
        return int(name) - 1
    raise InputError(f"{origin} has no column {name!r} for {option}=. It has {listed(names, 30)}.")


def only_counts(index: pd.Index) -> bool:
    """Whether it is the numbering that pandas gives to rows with no index."""
    return isinstance(index, pd.RangeIndex) and index.name is None


def from_frame(origin: object, frame: pd.DataFrame) -> Table:
    """A DataFrame as a table. Its index comes first, unless it is only pandas' count of rows."""
    index = frame.index
    is_count = (only_counts(index) and frame.shape[1] > 0) or _are_numbered_pairs(frame)
    levels = [] if is_count else [index.get_level_values(i) for i in range(index.nlevels)]
    names = [_name_of(level.name) for level in levels] + list(map(_name_of, frame.columns))
    columns = {place: ids.array(level) for place, level in enumerate(levels)}
    dtypes = frame.dtypes.tolist()
    if is_count and dtypes[0].kind not in "biuf" and _were_never_named(names):
        names = [""] * len(names)
    # Beside numbers, a column of True and False marks rows. Alone, it is the data.
    kinds = "iuf" if any(dtype.kind != "b" for dtype in dtypes) else "b"
    numeric = [place for place, dtype in enumerate(dtypes) if dtype.kind in kinds]
    for place in sorted({*range(frame.shape[1])} - {*numeric}):
        columns[len(levels) + place] = ids.array(frame.iloc[:, place])
    numbers = frame if len(numeric) == frame.shape[1] else frame.iloc[:, numeric]
    places = {len(levels) + column: place for place, column in enumerate(numeric)}
    is_nullable = not all(isinstance(dtypes[place], np.dtype) for place in numeric)
    values = (
        numbers.to_numpy(np.float64, na_value=np.nan)
        if is_nullable
        else numbers.to_numpy(np.float64)
    )
    block = Block(values, places)
    return Table(origin, names, columns, len(frame), block, index_columns=len(levels))


def _are_numbered_pairs(frame: pd.DataFrame) -> bool:
    """Entrez ids and their scores, read with no header, whose rows were then sorted or picked."""
    is_numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
    has_pairs = frame.shape[1] == 2 and frame.columns.tolist() == [0, 1]
    return is_numbered and has_pairs and [kind.kind for kind in frame.dtypes] == ["i", "f"]


def _were_never_named(names: list[str]) -> bool:
    """As pandas and polars label the columns of a file without a header."""
    numbers = [name.removeprefix("column_") for name in names]
    starts = (0,) if numbers == names else (0, 1)
    return any(numbers == list(map(str, range(start, start + len(names)))) for start in starts)


def _name_of(label: object) -> str:
    if isinstance(label, tuple):
        return "_".join(filter(None, map(_name_of, label)))
    return unguarded(ids.clean_one(label))
