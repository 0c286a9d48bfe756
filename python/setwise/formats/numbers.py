"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from setwise.base.arrays import Floats
from setwise.base.errors import InputError
from setwise.data import ids

#: A class may well be called "none" or "null", so text has fewer words for missing than numbers.
MISSING_TEXT = frozenset(["", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "<NA>"])
MISSING_NUMBERS = MISSING_TEXT | {
    "na",
    "NAN",
    "null",
    "NULL",
    "None",
    ".",
    "-nan",
    "---",
    "Filtered",
}

_NUMBER = re.compile(r"[-+−]?(?:(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+−]?\d+)?|inf(?:inity)?)", re.I)
_GROUPED = {
    ",": re.compile(r"[-+−]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ".": re.compile(r"[-+−]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_ALL_DOUBTFUL = re.compile(r"(?:-?[1-9]\d{0,2}+[.,]\d{3}\t)++")
_AS_NAN = dict.fromkeys(MISSING_NUMBERS, "nan")
_OTHER = {",": ".", ".": ","}

Place = Callable[[int], str]


def _trimmed(cell: str) -> str:
    """Spreadsheets in an accountant's format write −1.2 as (1.2)."""
    text = ids.trim(cell)
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_trimmed(cell)) is not None


class _Doubt(NamedTuple):
    place: str
    cell: str
    mark: str


class NumberStyle:
    """Whether a file's decimal mark is a point or a comma, as its own numbers show."""

    def __init__(self, delimiter: str) -> None:
        self._usual = "," if delimiter == ";" else "."
        self.mark: str | None = None
        self._has_plain_numbers = False
        self._doubt: _Doubt | None = None

    def learn(self, cells: Sequence[str], place: Place) -> None:
        if self.mark:
            return
        text = "\t".join(cells) + "\t"
        if self._doubt and _ALL_DOUBTFUL.fullmatch(text):
            return
        if "." not in text and "," not in text:
            self._has_plain_numbers |= any(map(is_number, cells))
            return
        for index, cell in enumerate(map(_trimmed, cells)):
            if not is_number(cell):
                continue
            marks = [character for character in cell if character in ".,"]
            if not marks:
                self._has_plain_numbers = True
            elif len(marks) > 1:
                self.mark = marks[-1] if marks[0] != marks[-1] else _OTHER[marks[0]]
                return
            elif not _GROUPED[marks[0]].fullmatch(cell):
                self.mark = marks[0]
                return
            elif self._doubt is None:
                self._doubt = _Doubt(place(index), cell, marks[0])

    def settle(self) -> None:
        """Decide on numbers such as 1,234, if no other has shown what their mark is."""
        if self.mark or self._doubt is None:
            return
        place, cell, self.mark = self._doubt
        if self.mark != self._usual and (self._has_plain_numbers or self.mark == ","):
            raise InputError(
                f"{place}: in {cell!r}, the {self.mark!r} may mark decimals or"
                " thousands. Save the numbers with a decimal point and no thousands separator."
            )

    def parse(self, cells: Sequence[str], place: Place) -> Floats:
        self.learn(cells, place)
        self.settle()
        if self.mark != "," and "_" not in "".join(cells):
            with suppress(ValueError):
                return np.array([_AS_NAN.get(cell, cell) for cell in cells], dtype=np.float64)
        return np.array([self._parse_one(cell, place, i) for i, cell in enumerate(cells)])

    def parse_arrow(self, cells: Any) -> Floats | None:
        """Arrow's text as numbers, unless their style has to be learnt."""
        import pyarrow
        from pyarrow import compute

        if self._usual == ",":
            return None
        is_missing = compute.is_in(cells, pyarrow.array(list(MISSING_NUMBERS)))
        try:
            return (
                compute.if_else(is_missing, "nan", cells).cast(pyarrow.float64()).to_numpy().copy()
            )
        except pyarrow.ArrowInvalid:
            return None

    def _parse_one(self, cell: str, place: Place, index: int) -> float:
        text = _trimmed(cell)
        if text in MISSING_NUMBERS:
            return np.nan
        grouping = _OTHER[self.mark or "."]
        if _GROUPED[grouping].fullmatch(text):
            text = text.replace(grouping, "")
        if grouping not in text and text.count(self.mark or ".") < 2 and _NUMBER.fullmatch(text):
            return float(text.replace(",", ".").replace("−", "-"))
        style = f" with {self.mark!r} as its decimal mark" if is_number(text) else ""
        raise InputError(
            f"{place(index)}: {cell[:80]!r} is not a number{style}. Correct it, or empty the cell"
            " if the value is missing."
        )
