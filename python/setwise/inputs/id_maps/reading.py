"""CHIP files, GEO platform tables and other tables of ids."""

import re
from collections.abc import Mapping
from typing import Annotated

import numpy as np
import pandas as pd

from setwise.base import options
from setwise.base.arrays import Ids
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.id_map import NO_GENE, IdMap
from setwise.formats.grids import Grid, as_pandas, is_tabular
from setwise.formats.table import Table
from setwise.inputs.arguments import TableLike
from setwise.inputs.id_maps import gene_info
from setwise.inputs.roles import genes, names
from setwise.inputs.roles.evidence import Evidence, interpret

_HEADER_WORD = re.compile(r"id$|gene|symbol|probe|source|target|ensembl|entrez|human|mouse|name|^$")


@public
def read_id_map(
    path: Annotated[
        TableLike,
        Help("A CHIP file, a GEO platform table, or any table with a column of each kind of id."),
    ],
    *,
    source: Annotated[
        str | None, Help("The column to map from. The default is the probes, or the first of two.")
    ] = None,
    target: Annotated[
        str | None, Help("The column to map to. The default is the symbols, or the second of two.")
    ] = None,
    sheet: options.Sheet = None,
) -> pd.Series:
    """Read a map from probes, or other ids, to genes.

    NCBI's gene_info maps Entrez ids, Ensembl ids and locus tags to symbols, all at once. There,
    `source` and `target` may also name a database in its dbXrefs, such as "Ensembl" or "HGNC".

    Returns
    -------
    pandas.Series
        Genes by source id. An id with several genes, as in a table of orthologs, has a row for
        each. Those whose gene is blank, `---`, R's `NA` or `A /// B` are dropped, and
        `attrs["notes"]` counts them.
    """

    def read(grid: Grid, notes: Notes) -> IdMap:
        return _from_table(grid.table(), source, target, Evidence(), notes)

    notes = Notes()
    return notes.attach(interpret(path, "id map", read, notes, sheet).series())


def as_id_map(source: object, notes: Notes, evidence: Evidence | None = None) -> IdMap:
    """`evidence` has the genes that the map's targets are to meet."""

    def read(grid: Grid, notes: Notes) -> IdMap:
        return _from_table(grid.table(), None, None, evidence or Evidence(), notes)

    source = as_pandas(source)
    if isinstance(source, IdMap):
        return source
    if is_tabular(source):
        return interpret(source, "id map", read, notes)
    if isinstance(source, Mapping):
        source = pd.Series(dict(source), dtype=object).explode()
    if not isinstance(source, pd.Series):
        raise InputError(f"id_map must be a path, Series or dict, not {type(source).__name__}.")
    notes.inherit(source)
    return IdMap.of(ids.array(source.index), ids.array(source), notes)


def _from_table(
    table: Table, source: str | None, target: str | None, evidence: Evidence, notes: Notes
) -> IdMap:
    if gene_info.is_gene_info(table):
        return gene_info.read_gene_info(table, source, target, evidence, notes)
    is_titled = any(map(_HEADER_WORD.search, table.keys)) or {source, target} & {*table.names}
    if table.width == 2 and not is_titled:
        table = table.without_header()
    end = None if target is None else table.require(target, "target")
    start = _source_column(table, end) if source is None else table.require(source, "source")
    if end is None:
        end = _target_column(table, start, evidence)
    if end is None or end == start:
        raise InputError(
            f"{table.origin} has the columns {table.titles()}. Say which to map from and to, with"
            " read_id_map(source=, target=), or --id-map-columns on the command line."
        )
    if table.width > 2:
        notes.append(f"The id map goes from {table.title(start)!r} to {table.title(end)!r}.")
    return IdMap.of(table.text(start), _targets_in(table, end), notes)


def _id_columns(table: Table) -> list[int]:
    """Row numbers are no ids, if two other columns could be."""
    others = [column for column in range(table.width) if column not in names.row_numbers(table)]
    return others if len(others) >= 2 else list(range(table.width))


def _source_column(table: Table, target: int | None) -> int:
    columns = [column for column in _id_columns(table) if column != target] or [0]
    declared = [column for column in names.named(table, "map_source") if column in columns]
    # Of two columns, "GeneID" may as well be the second.
    is_sure = declared and (len(columns) > 2 or table.keys[declared[0]] != "geneid")
    return declared[0] if is_sure else columns[0]


def _target_column(table: Table, source: int, evidence: Evidence) -> int | None:
    others = [column for column in _id_columns(table) if column != source]
    if len(others) == 1:
        return others[0]
    usual = names.first_named(table, "map_target", besides=[source])
    if evidence.genes is None:
        return usual
    options = [c for c in genes.candidates(table) if c in others and c != usual]
    met = {column: evidence.genes_met(_targets_in(table, column)) for column in options}
    to_beat = 0 if usual is None else 2 * evidence.genes_met(_targets_in(table, usual))
    return max(met, key=met.__getitem__) if max(met.values(), default=0) > to_beat else usual


def _targets_in(table: Table, column: int) -> Ids:
    cells = table.text(column)
    if table.keys[column] == "geneassignment":
        return ids.array(map(_assigned_symbols, cells))
    # One "NA" is a gene only in a file that has another way to say that there is none.
    is_na = cells == "NA"
    is_gene = is_na.sum() == 1 and pd.Index(cells).isin(NO_GENE).any()
    return cells if is_gene else np.where(is_na, "", cells)


def _assigned_symbols(assignments: str) -> str:
    """Affymetrix lists "accession // symbol // ..." for each transcript, parted by "///"."""
    fields = (assignment.split("//") for assignment in assignments.split("///"))
    return " /// ".join(dict.fromkeys(parts[1].strip() for parts in fields if len(parts) > 1))
