"""The output of the Broad's GSEA, taken as input."""

import pandas as pd

from setwise.base.notes import Notes
from setwise.base.paths import PathLike, as_path
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.formats import broad
from setwise.inputs.rankings.reading import read_ranking
from setwise.inputs.sets.files import SetOptions, read_sets


def read_run(path: PathLike, notes: Notes) -> tuple[pd.DataFrame, pd.Series, IndexedSets]:
    """The figures by set, the ranking, and the sets under the names that the figures have."""
    files = broad.find_files(as_path(path))
    sets = read_sets(files.sets, SetOptions(descriptions=True), notes)
    # The Broad's figures have the sets' names in upper case.
    spelling = {broad.portable_name(name): name for name in sets.names}
    if files.edb and not files.reports:
        table = broad.read_edb(files.edb)
    else:
        table = pd.concat([broad.read_report(report) for report in files.reports])
    in_gmt = [
        name if name in sets.place_of else spelling.get(broad.portable_name(name))
        for name in table.index
    ]
    known = pd.notna(ids.array(in_gmt)) & ~table.index.duplicated()
    notes.dropped(table.index[~known], "set", "not in the run's GMT file")
    members = {
        name: sets.genes_of(own) for name, own in zip(table.index, in_gmt, strict=True) if own
    }
    return table[known], read_ranking(files.ranking), IndexedSets.of(members)
