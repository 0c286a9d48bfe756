"""Writing files whole or not at all, and tables that stay text in a spreadsheet."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from setwise.errors import InputError
from setwise.io.text import PathLike, as_path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, from which a rename moves a file there in one step."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".setwise-", dir=folder)
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    with scratch as name:
        yield Path(name)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once the writing has succeeded."""
    target = as_path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the path of a file.")
    with staging(target.parent) as scratch:
        yield scratch / target.name
        flush_to_disk(scratch / target.name)
        (scratch / target.name).replace(target)


def flatten(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as columns, and lists of genes joined by semicolons."""
    flat = table.reset_index(allow_duplicates=True)
    for place, dtype in enumerate(flat.dtypes):
        if dtype == "O" and len(flat) and isinstance(flat.iat[0, place], tuple):
            flat.isetitem(place, pd.Series(map(";".join, flat.iloc[:, place]), dtype=object))
    return flat


def as_text(cell: object) -> object:
    """Spreadsheets would run text that starts like a formula. An apostrophe keeps it text."""
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def format_tsv(table: pd.DataFrame) -> str:
    flat = flatten(table)
    for place, dtype in enumerate(flat.dtypes):
        if dtype.kind == "O":
            flat.isetitem(place, pd.Series(map(as_text, flat.iloc[:, place]), dtype=object))
    header = [as_text(str(name)) for name in flat.columns]
    return flat.to_csv(sep="\t", index=False, header=header, lineterminator="\n")
