"""A result as an xlsx workbook."""

from collections.abc import Iterable

import pandas as pd

from setwise.base.paths import PathLike
from setwise.formats import writing, xlsx
from setwise.formats.tsv import flatten
from setwise.output.summary import Summary


def write(summary: Summary, path: PathLike) -> None:
    sheets = {name: _rows(table) for name, table in summary.tables().items()}
    sentences = ["notes", summary.finding, summary.methods, *summary.notes]
    sheets["notes"] = [[sentence] for sentence in sentences]
    settings = ([name, str(value)] for name, value in summary.params.items())
    sheets["settings"] = [["setting", "value"], *settings]
    with writing.replacing(path) as staged:
        xlsx.write(staged, sheets)


def _rows(table: pd.DataFrame) -> list[Iterable[object]]:
    too_wide = table.shape[1] >= xlsx.MOST_COLUMNS
    flat = flatten(table.T if too_wide else table)
    return [map(str, flat.columns), *flat.itertuples(index=False, name=None)]
