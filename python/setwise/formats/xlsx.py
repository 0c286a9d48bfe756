"""Excel workbooks."""

import io
import itertools
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from setwise.base import limits
from setwise.base.display import visible
from setwise.base.errors import InputError, listed
from setwise.base.paths import PathLike, as_path
from setwise.data import ids
from setwise.formats.rows import Row
from setwise.formats.text import reading

_CELL = rb"<(?:\w+:)?c\s[^>]*?\br=[\"']"
_COLUMN = re.compile(_CELL + rb"([A-Za-z]{1,6})")
_ROW = re.compile(_CELL + rb"[A-Za-z]+(\d{1,12})")
#: Cells in two-letter columns and five-digit rows cannot pass the limit.
_FAR_CELL = re.compile(rb"r=[\"'][A-Za-z](?:[A-Za-z]{2,}\d|[A-Za-z]?\d{6})")
_PIECE = 1 << 20
MOST_ROWS, MOST_COLUMNS, _LONGEST_CELL, _LONGEST_NAME = 1_048_576, 16_384, 32_767, 31
_FORMATS: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bottom": 1},
    "text": {"num_format": "@"},
    "prose": {"text_wrap": True, "valign": "top"},
    "whole": {},
    "number": {"num_format": "0.000"},
    "small": {"num_format": "0.0E+00"},
}


class SheetRow(NamedTuple):
    line: int
    #: Text, numbers and dates. All the rows of a sheet have as many.
    values: list[Any]

    def as_text(self) -> Row:
        return Row(self.line, list(map(str, self.values)))


def _check_size(path: PathLike) -> None:
    """One cell far from the others would make the reader fill in the whole rectangle."""
    with zipfile.ZipFile(as_path(path)) as archive:
        decompressed = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(path, as_path(path).stat().st_size, decompressed)
        limits.check(path, decompressed, 4 * limits.TEXT_CHARACTERS, "decompressed bytes")
        for name in archive.namelist():
            content = archive.read(name)
            if not _FAR_CELL.search(content):
                continue
            spans = ((start, start + _PIECE + 200) for start in range(0, len(content), _PIECE))
            rows, letters = 0, set[bytes]()
            for span in spans:
                rows = max([rows, *map(int, set(_ROW.findall(content, *span)))])
                letters.update(map(bytes.upper, set(_COLUMN.findall(content, *span))))
            numbers = (sum(26**i * (c - 64) for i, c in enumerate(word[::-1])) for word in letters)
            limits.check(path, rows * max(numbers, default=0), limits.SPREADSHEET_CELLS, "cells")


def read_sheets(path: PathLike, named: Sequence[str]) -> dict[str, list[SheetRow]]:
    """The rows of the sheets that are `named`, or else of all that are visible and not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with reading(path), as_path(path).open("rb") as file:
            _check_size(path)
            book = CalamineWorkbook.from_filelike(file)
            visible = [
                sheet.name
                for sheet in book.sheets_metadata
                if (sheet.visible, sheet.typ) == (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
            ]
            chosen = [name for name in book.sheet_names if name in named]
            # The names may be meant for another workbook of the same call.
            if named and not chosen and len(visible) > 1:
                raise InputError(
                    f"{path} has no sheet {listed(named)}. It has {listed(visible, 20)}."
                )
            sheets = {name: _rows_of(book, name) for name in chosen or visible}
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{path} is not a sound xlsx workbook ({error}).") from None
    if not any(sheets.values()):
        raise InputError(f"{path} is empty, but for any hidden sheets.")
    return {name: rows for name, rows in sheets.items() if rows}


def _rows_of(book: Any, name: str) -> list[SheetRow]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if not sheet.height:
        return []
    _, margin = sheet.start
    numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
    rows = (SheetRow(line, cells[margin:]) for line, cells in numbered)
    return [row for row in rows if any(map(ids.trim, map(str, row.values)))]


class Sheet(NamedTuple):
    #: The first is a header.
    rows: Sequence[Sequence[Any]]
    #: Whether it has sentences to wrap, and not a table to filter.
    is_prose: bool = False


def sheet_names(wanted: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """Excel takes 31 characters, without some marks, and tells no two apart by case."""
    taken, names = {"history", *reserved}, []
    for name in wanted:
        stem = re.sub(r"[][:*?/\\'\U00010000-\U0010ffff]", "_", visible(name)).strip() or "_"
        endings = (f" ({number})" * (number > 1) for number in itertools.count(1))
        options = (_shortened(stem, _LONGEST_NAME - len(ending)) + ending for ending in endings)
        names.append(next(option for option in options if option.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def _shortened(name: str, length: int) -> str:
    """Names that start alike mostly differ at their ends."""
    return name if len(name) <= length else f"{name[: length - 13]}…{name[-12:]}"


def as_bytes(sheets: Mapping[str, Sheet]) -> bytes:
    """Text stays text."""
    from xlsxwriter import Workbook

    for name, (rows, _) in sheets.items():
        if len(rows) > MOST_ROWS or max(map(len, rows)) > MOST_COLUMNS:
            raise InputError(f"The table {name!r} is too large for a spreadsheet.")
    # In memory, so that a full disk fails once, and not in each of the library's own files.
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        formats = {name: book.add_format(looks) for name, looks in _FORMATS.items()}
        for name, sheet in sheets.items():
            _fill(book.add_worksheet(name), sheet, formats)
    return content.getvalue()


def _fill(page: Any, sheet: Sheet, formats: Mapping[str, Any]) -> None:
    rows, width = sheet.rows, max(map(len, sheet.rows))
    if sheet.is_prose:
        page.set_column(0, 0, 32)
        page.set_column(width - 1, width - 1, 120)
    else:
        page.freeze_panes(1, 1)
        page.autofilter(0, 0, len(rows) - 1, width - 1)
        for column, cells in enumerate(zip(*rows[:50], strict=True)):
            longest = max(len(cell) for cell in cells if isinstance(cell, str))
            page.set_column(column, column, min(max(longest + 4, 12), 50))
    for line, row in enumerate(rows):
        for column, value in enumerate(row):
            if isinstance(value, bool):
                page.write_boolean(line, column, value)
            elif isinstance(value, int):
                page.write_number(line, column, value)
            elif isinstance(value, float) and abs(value) < math.inf:
                kind = "whole" if value % 1 == 0 else "small" if abs(value) < 0.001 else "number"
                page.write_number(line, column, value, formats[kind])
            elif value == value and value != "":
                text = visible(str(value))
                if len(text) > _LONGEST_CELL:
                    text = text[: _LONGEST_CELL - 30] + "... (cut: see table.tsv)"
                kind = "header" if line == 0 else "prose" if sheet.is_prose else "text"
                page.write_string(line, column, text, formats[kind])
