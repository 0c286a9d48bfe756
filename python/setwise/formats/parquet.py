"""Parquet files."""

import pandas as pd

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path
from setwise.formats.text import reading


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
