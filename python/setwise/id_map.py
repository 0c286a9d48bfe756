"""Maps from one kind of id to another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise import ids
from setwise.errors import InputError, Notes, counted

_NO_GENE = ("", "---", "--", "-", "N/A", "#N/A")


def tidy(id_map: Any, notes: Notes) -> pd.Series:
    """Distinct pairs of clean ids. A source with several targets has a row for each."""
    if isinstance(id_map, Mapping):
        id_map = pd.Series(dict(id_map), dtype=object).explode()
    if not isinstance(id_map, pd.Series):
        raise InputError(f"id_map must be a path, Series or dict, not {type(id_map).__name__}.")
    notes.inherit(id_map)
    pairs = pd.DataFrame(
        {"source": ids.clean(id_map.index), "gene": ids.clean(id_map)}, dtype=object
    )
    unmapped = pairs["gene"].isin(_NO_GENE) | (pairs["source"] == "")
    ambiguous = pairs["gene"].str.contains("///", regex=False) & ~unmapped
    if unmapped.any() or ambiguous.any():
        notes.append(
            f"The id map leaves {counted(unmapped.sum(), 'id')} unmapped, and"
            f" {ambiguous.sum():,} ambiguous (as in 'A /// B'). They were dropped."
        )
    pairs = pairs[~(unmapped | ambiguous)].drop_duplicates()
    if pairs.empty:
        raise InputError("The id map holds no pair of ids. Check its source and target columns.")
    index = ids.index(pairs["source"].to_numpy(), "id")
    return pd.Series(pairs["gene"].to_numpy(), index=index, name="gene")


def translate(names: ids.Ids, id_map: pd.Series, notes: Notes) -> ids.Ids:
    """Each name's one target in a tidy map, or "" if it has none or several."""
    codes, sources = pd.factorize(ids.array(id_map.index))
    found = ids.match(sources, names, notes)
    ids.require_overlap(found, {"the data": names, "the id map's sources": sources})
    targets = np.full(len(sources) + 1, "", dtype=object)
    targets[codes] = ids.array(id_map)
    several = np.append(np.bincount(codes) > 1, False)
    targets[several] = ""
    notes.dropped(names[found < 0], "id", "with no gene in the id map")
    notes.dropped(names[several[found]], "id", "with several genes in the id map")
    return targets[found]
