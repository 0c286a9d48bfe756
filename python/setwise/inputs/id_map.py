from typing import Any

import pandas as pd

from setwise import id_map as id_maps
from setwise.errors import Notes
from setwise.io.id_map import from_table, read_id_map
from setwise.io.table import from_frame
from setwise.io.text import is_path


def as_id_map(source: Any, notes: Notes) -> pd.Series:
    if is_path(source):
        pairs = read_id_map(source)
        notes.inherit(pairs)
        return pairs
    if isinstance(source, pd.DataFrame):
        source = from_table(from_frame("The id map", source))
    return id_maps.tidy(source, notes)
