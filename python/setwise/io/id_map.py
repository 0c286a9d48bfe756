"""CHIP files, GEO platform tables and other tables of ids."""

import re

import pandas as pd

from setwise import id_map as id_maps
from setwise.errors import InputError, Notes, listed
from setwise.io.table import Table, as_table, plain
from setwise.io.text import PathLike, as_path

_SOURCES = ("id", "idref", "probesetid", "probe", "probeid", "source", "from")
_TARGETS = (
    "genesymbol",
    "symbol",
    "target",
    "to",
    "hgncsymbol",
    "genename",
    "geneassignment",
    "gene",
)
_HEADER_WORD = re.compile(r"id$|gene|symbol|probe|source|target|ensembl|entrez|human|mouse|name|^$")


def read_id_map(
    path: PathLike, *, source: str | None = None, target: str | None = None
) -> pd.Series:
    """Read a map from probes, or other ids, to genes.

    Parameters
    ----------
    path
        A CHIP file, a GEO platform table, or any table with a column of each kind of id.
    source, target
        The columns to map from and to. They default to the probes and the gene symbols, or to
        the first and second of two columns.

    Returns
    -------
    pandas.Series
        Genes by source id. An id with several genes, as in a table of orthologs, has a row for
        each. Those whose gene is blank, `---` or `A /// B` are dropped, and `attrs["notes"]`
        counts them.
    """
    notes = Notes()
    pairs = from_table(as_table(as_path(path), "id map", notes), source, target)
    return notes.attach(id_maps.tidy(pairs, notes))


def from_table(table: Table, source: str | None = None, target: str | None = None) -> pd.Series:
    titled = any(_HEADER_WORD.search(plain(name)) for name in table.names)
    if len(table.names) == 2 and not (titled or source or target):
        table = table.without_header()
    given = None if target is None else table.require(target, "target")
    start = table.find(_SOURCES) if source is None else table.require(source, "source")
    if start is None or (start == given and source is None):
        start = table.find(("geneid",)) if len(table.names) > 2 else None
        start = int(given == 0) if start is None or start == given else start
    end = given
    if end is None:
        end = 1 - start if len(table.names) == 2 else table.find(_TARGETS)
    if end is None or end == start:
        raise InputError(
            f"{table.origin} has the columns {listed(table.names, 30)}. Say which to map from and"
            " to, with read_id_map(source=, target=), or --id-map-columns on the command line."
        )
    genes = table.columns[end]
    if plain(table.names[end]) == "geneassignment":
        genes = [_assigned_symbols(str(cell)) for cell in genes]
    return pd.Series(genes, index=table.text(start), dtype=object)


def _assigned_symbols(assignments: str) -> str:
    """Affymetrix lists "accession // symbol // ..." for each transcript, parted by "///"."""
    fields = (assignment.split("//") for assignment in assignments.split("///"))
    return " /// ".join(dict.fromkeys(parts[1].strip() for parts in fields if len(parts) > 1))
