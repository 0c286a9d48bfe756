"""The data behind a report's table and running sums, as gzipped JSON.

Lists of genes are stored as the gaps between their numbers, which pack to about a byte each.
"""

import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core, ids
from setwise.gene_sets import GeneSets
from setwise.results import Result

_MOST_ROWS = 20_000
_MOST_CELLS = 400_000
_MOST_MEMBERS = 3_000_000
_MOST_RANKED = 400_000


def pack(result: Result) -> tuple[bytes, int]:
    """The data, and the number of rows that the page has no room for."""
    whole = result._shown()
    table = _fitting(whole)
    flat = table.reset_index(allow_duplicates=True)
    walks = result._walks()
    if walks:
        # The page works the leading edge out from the running sum.
        flat = flat.drop(columns=["leading_edge", "peak"], errors="ignore")
    data = {
        "names": [str(name) for name in flat.columns],
        "keys": table.index.nlevels,
        "columns": [_column(column) for _, column in flat.items()],
        "walks": walks and _walks(walks, table),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return gzip.compress(text.encode(), 4, mtime=0), len(whole) - len(table)


def _fitting(table: pd.DataFrame) -> pd.DataFrame:
    most = min(_MOST_ROWS, _MOST_CELLS // max(table.shape[1], 1))
    if len(table) > most and table.index.nlevels > 1 and "p_value" in table:
        table = table.sort_values("p_value", kind="stable")
    table = table.head(most)
    if "size" in table:
        table = table[table["size"].cumsum() <= max(_MOST_MEMBERS, table["size"].max())]
    return table


def _column(column: pd.Series) -> Any:
    if column.dtype.kind == "f":
        # JSON has no word for infinity or NaN, but JavaScript reads these as numbers.
        text = ",".join(f"{value:.4g}" for value in column.tolist())
        return {"numbers": text.replace("inf", "Infinity")}
    if column.dtype.kind in "iu":
        return {"numbers": ",".join(map(str, column.tolist()))}
    return {"cells": [cell if isinstance(cell, tuple) else str(cell) for cell in column.tolist()]}


def _walks(walks: dict[str, Any], table: pd.DataFrame) -> dict[str, Any]:
    sets: GeneSets = walks["sets"]
    shown = set(table.index.get_level_values(-1))
    shown |= {name + end for name in shown for end in walks["halves"] or ()}
    sets = sets.filter(names=shown.intersection(sets))
    rankings, ranked = list[Any](), 0
    for name, scores in walks["rankings"].items():
        if (ranked := ranked + len(scores)) > _MOST_RANKED and rankings:
            break
        genes = ids.lookup(sets._genes, ids.array(scores.index))
        rankings.append(
            [name, {"genes": genes.tolist(), "scores": ",".join(map("{:.7g}".format, scores))}]
        )
    return {
        **walks,
        "rankings": rankings,
        "genes": sets._genes.tolist(),
        "sets": list(sets),
        "descriptions": list(sets.descriptions.values()),
        "sizes": sets._sets.sizes().tolist(),
        "gaps": _gaps(sets._sets.sorted(len(sets._genes))),
    }


def _gaps(sets: _core.Sets) -> list[int]:
    members = sets.members().astype(np.int64)
    gaps, starts = np.diff(members, prepend=0), sets.offsets()[:-1][sets.sizes() > 0]
    gaps[starts] = members[starts]
    return gaps.tolist()
