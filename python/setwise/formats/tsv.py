"""Writing a table as text that a spreadsheet will not run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import IO, Any

import pandas as pd

from setwise.base.display import visible

_CELLS_AT_ONCE = 2_000_000
_THREADS = 2


def flatten(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as columns, and lists of genes joined by semicolons."""
    flat = table.reset_index(allow_duplicates=True)
    for place, dtype in enumerate(flat.dtypes):
        if dtype == "O" and len(flat) and isinstance(flat.iat[0, place], tuple):
            flat.isetitem(place, pd.Series(map(";".join, flat.iloc[:, place]), dtype=object))
    return flat


def _as_text(column: Any, for_terminal: bool) -> Any:
    import pyarrow

    if not for_terminal and pd.api.types.infer_dtype(column) == "string":
        # A name from a file system may hold bytes that are no text.
        with suppress(UnicodeError):
            return pyarrow.array(
                column.to_numpy(object), pyarrow.large_string(), from_pandas=True
            ).fill_null("")
    cells = [
        cell if isinstance(cell, str) else "" if pd.isna(cell) else str(cell)
        for cell in column.tolist()
    ]
    if for_terminal:
        cells = list(map(visible, cells))
    return pyarrow.array([cell.encode(errors="replace") for cell in cells], pyarrow.large_string())


def _as_cells(column: Any, for_terminal: bool) -> Any:
    """A column as Arrow's text. An apostrophe keeps a spreadsheet from running it as a formula."""
    import pyarrow
    from pyarrow import compute

    if column.dtype.kind in "iuf":
        return pyarrow.array(column, from_pandas=True).cast(pyarrow.large_string()).fill_null("")
    # A long table's names recur, and each is guarded only once.
    coded = _as_text(column, for_terminal).dictionary_encode()
    text = coded.dictionary
    for pattern, replacement in [
        # Text that has apostrophes there gains one too, so that a reader can always take one off.
        (r"^('*[=+@\t\r-])", r"'\1"),
        ('"', '""'),
        (r'(?s)^(.*["\t\r\n].*)$', r'"\1"'),
    ]:
        text = compute.replace_substring_regex(text, pattern, replacement)
    return text.take(coded.indices)


def _as_lines(columns: list[Any]) -> Any:
    import pyarrow
    from pyarrow import compute

    tab, end, nothing = pyarrow.array(["\t", "\n", ""], pyarrow.large_string())
    lines = compute.binary_join_element_wise(*columns, tab)
    lines = compute.binary_join_element_wise(lines, end, nothing)
    whole = pyarrow.LargeListArray.from_arrays([0, len(lines)], lines)
    return compute.binary_join(whole, nothing)[0].as_buffer()


def write_tsv(table: pd.DataFrame, file: IO[bytes]) -> None:
    as_cells = partial(_as_cells, for_terminal=file.isatty())
    names = as_cells(flatten(table.head(0)).columns.map(str))
    file.write(_as_lines([names[place : place + 1] for place in range(len(names))]))
    step = max(_CELLS_AT_ONCE // len(names), 1)
    with ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, len(table), step):
            rows = flatten(table.iloc[start : start + step])
            file.write(_as_lines(list(pool.map(as_cells, (cells for _, cells in rows.items())))))
