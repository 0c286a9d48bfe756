"""Parquet files."""

from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path
from setwise.formats.text import reading
from setwise.formats.tsv import flatten

_ROWS_AT_ONCE = 500_000


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    """A long table, with the columns that its TSV would have."""
    import pyarrow
    from pyarrow import parquet

    def part(start: int) -> Any:
        rows = flatten(table.iloc[start : start + _ROWS_AT_ONCE])
        return pyarrow.Table.from_pandas(rows, preserve_index=False)

    parts = map(part, range(0, len(table), _ROWS_AT_ONCE))
    first = next(parts)
    texts = [field.name for field in first.schema if not pyarrow.types.is_floating(field.type)]
    with parquet.ParquetWriter(path, first.schema, use_dictionary=texts) as writer:
        for rows in chain([first], parts):
            writer.write_table(rows)


def read_frame(path: PathLike) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    with reading(path), as_path(path).open("rb") as file:
        try:
            source = parquet.ParquetFile(file, pre_buffer=True)
            rows, columns = source.metadata.num_rows, source.metadata.num_columns
            limits.check(path, rows, limits.TABLE_ROWS, "rows")
            limits.check(path, rows * columns, limits.DENSE_VALUES, "values")
            return source.read().to_pandas()
        except InputError:
            raise
        # A damaged description of the frame fails in any of these ways.
        except (pyarrow.ArrowException, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a sound Parquet file ({error}).") from None
