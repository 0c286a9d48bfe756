"""Lists of genes from any of their forms."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import as_path, is_path, suffix
from setwise.data import ids
from setwise.data.weights import refuse_weights
from setwise.formats.grids import Grid, as_pandas, is_tabular
from setwise.formats.numbers import is_number
from setwise.formats.table import Content, Table, from_frame, only_counts
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.gene_table import GeneTable
from setwise.inputs.rankings.hits import Cutoffs, Lists, TestedRows, lists_in
from setwise.inputs.rankings.markers import as_markers
from setwise.inputs.roles import genes, names
from setwise.inputs.roles.evidence import Evidence, interpret, shape_of, usual_shapes
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.reading import as_sets


def as_gene_lists(
    source: Any, what: str, options: InputOptions, notes: Notes, cutoffs: Cutoffs | None = None
) -> Lists:
    """Lists to test. Any may be empty, as a comparison may have no hits."""
    in_file = is_path(source) and suffix(source) in (".gmt", ".gmx", ".json")
    if in_file or isinstance(source, GeneSets):
        sets = refuse_weights(as_sets(source, notes), f"a {what}")
        return Lists({name: sets.genes[sets.places(name)] for name in sets.names})
    if not isinstance(source, Mapping):
        return _as_lists(source, what, options, notes, cutoffs)
    members: dict[str | None, Ids] = {}
    tested: dict[str | None, TestedRows] = {}
    for name, given in source.items():
        if isinstance(given, str) and not as_path(given).exists():
            raise InputError(f"The list {name!r} must be a collection of genes, not {given!r}.")
        lists = _as_lists(given, f"list {name!r}", options, notes, cutoffs)
        for part, found in lists.members.items():
            title = str(name) if part is None else f"{name}: {part}"
            members[title] = found
            tested |= {title: lists.tested[part]} if lists.tested else {}
    if not members:
        raise InputError(f"The {what} is empty.")
    return Lists(members, tested if len(tested) == len(members) else {})


def as_gene_list(
    source: Any, what: str, options: InputOptions | None = None, notes: Notes | None = None
) -> Ids:
    """Distinct ids. The groups of a table, if it has any, are pooled."""
    return as_background(
        source, what, options or InputOptions(), Notes() if notes is None else notes
    )[0]


def as_background(
    source: Any, what: str, options: InputOptions, notes: Notes
) -> tuple[Ids, TestedRows | None]:
    """The same, with their figures if they are a table of the results of one comparison."""
    lists = _as_lists(source, what, options, notes)
    genes = ids.distinct(np.concatenate(list(lists.members.values())))
    if len(genes) == 0:
        raise InputError(f"The {what} is empty.")
    return genes, lists.tested.get(None)


def _as_lists(
    source: Any, what: str, options: InputOptions, notes: Notes, cutoffs: Cutoffs | None = None
) -> Lists:
    def read(grid: Grid, notes: Notes) -> Lists:
        return _from_grid(grid, cutoffs, options, notes)

    source = as_pandas(as_markers(source, notes))
    if is_path(source) and as_path(source).is_file() and as_path(source).stat().st_size == 0:
        source = []
    if isinstance(source, pd.Series) and _marks_genes(source):
        source = pd.DataFrame({"gene": source.index, "hit": source.to_numpy()})
    if is_tabular(source):
        return interpret(source, what, read, notes, options.sheet)
    return Lists({None: ids.clean(_items_of(source, what))})


def _marks_genes(series: pd.Series) -> bool:
    """Whether it has a 1 or a 0 for each gene."""
    is_numeric = series.dtype.kind in "iuf" and not only_counts(series.index)
    return is_numeric and {0} < set(series.dropna()) <= {-1, 0, 1}


def _items_of(source: object, what: str) -> Iterable[object]:
    """A Series of scores gives its index, and a mask the true part of it."""
    if isinstance(source, pd.Series) and source.dtype.kind in "biuf":
        is_numbered = only_counts(source.index)
        if source.dtype.kind != "b" and not _holds_scores(source):
            return source
        if is_numbered:
            raise InputError(f"The {what} has no genes: its rows are only numbered.")
        return (
            source.index[source.fillna(False).to_numpy(bool)]
            if source.dtype.kind == "b"
            else source.index
        )
    if isinstance(source, set | frozenset):
        return sorted(source, key=str)
    if not isinstance(source, Iterable):
        raise InputError(f"The {what} must be a path or a list of genes, not {source!r}.")
    return source


def _holds_scores(numbers: pd.Series) -> bool:
    """Whole numbers are Entrez ids, unless they have another name and stand beside ids."""
    if (numbers % 1 > 0).any() or (numbers < 0).any():
        return True
    is_named_as_ids = names.named(
        from_frame("", numbers.head(0).reset_index(drop=True).to_frame()), "gene"
    )
    return (
        not is_named_as_ids and numbers.index.dtype.kind not in "iuf" and numbers.duplicated().any()
    )


def _from_grid(grid: Grid, cutoffs: Cutoffs | None, options: InputOptions, notes: Notes) -> Lists:
    if options.gene_column is None and options.group_column is None:
        rows = [row for row in grid.rows() if not row.cells[0].lstrip().startswith(("#", ">"))]
        cells = [[ids.clean_one(cell) for cell in row.cells[: row.width]] for row in rows]
        if (lists := _of_bare_genes(cells, grid, options.evidence)) is not None:
            return Lists(lists)
    table = grid.table()
    if table.width == 1 and options.gene_column not in (None, *table.names):
        table = table.without_header()
    starts_with_call = table.width == 2 and table.names[1].lower() in ("true", "false")
    if starts_with_call or genes.header_is_data(table, options.evidence) or _header_is_ids(table):
        table = table.without_header()
    if options.gene_column is None and _is_numbered_vector(table):
        return Lists({None: table.text(1)})
    has_ids = table.index_columns or options.gene_column or genes.candidates(table)
    if grid.is_frame and not has_ids:
        raise genes.no_genes(table)
    return lists_in(GeneTable.of(table, options, notes, is_ranking=False), cutoffs, notes)


def _is_numbered_vector(table: Table) -> bool:
    """As R's `write.csv` saves a vector of Entrez ids."""
    return (
        table.width == 2
        and names.row_numbers(table) == [0]
        and table.content(1) is Content.WHOLE_NUMBERS
        and names.only_counts_rows(table.text(0))
    )


def _header_is_ids(table: Table) -> bool:
    if table.header_line is None or names.named(table, "gene") or not table.names[0]:
        return False
    is_like = [
        shape_of(table.names[c]) in usual_shapes(table.sample(c)) for c in range(table.width)
    ]
    return all(is_like) and not any(map(table.holds_numbers, range(1, table.width)))


def _of_bare_genes(
    cells: list[list[str]], grid: Grid, evidence: Evidence
) -> dict[str | None, Ids] | None:
    """Genes and nothing else: one to a line, several to a line, or a list to a column."""
    if len(cells) < 2:
        first = cells[0] if cells and not grid.is_frame else []
        is_header = names.named(from_frame("", pd.DataFrame(columns=first)), "gene") or first[
            :1
        ] == [""]
        return {None: ids.array([] if is_header else first)}
    header, *body = cells
    columns = [
        [row[c] for row in body if c < len(row) and row[c]] for c in range(max(map(len, cells)))
    ]
    shapes = [usual_shapes(column[:200]) for column in columns if column]
    if not shapes or any(shape != shapes[0] and not shape & shapes[0] for shape in shapes):
        return None
    # A comma at the end of each line makes a last column of nothing.
    if len(columns) == 2 and not columns[1]:
        header, columns, cells = header[:1], columns[:1], [row[:1] for row in cells]
    if len(columns) > 1 and (not header[0] or _is_table(header, columns)):
        return None
    members = ids.array(gene for column in columns for gene in column)
    # pandas takes the first gene of a file for its column's name.
    is_named = grid.is_frame and (len(columns) > 1 or not evidence.genes_met(ids.array(header)))
    if not (is_named or _is_header(header, members, shapes[0], evidence)):
        return {None: ids.array(gene for row in cells for gene in row)}
    if len(columns) == 1:
        return {None: members}
    if len(set(header) - {""}) < len(columns):
        raise InputError(f"Each list of {grid.origin} needs a name of its own: {listed(header)}.")
    return {
        name: ids.array(g for g in column if g != "NA")
        for name, column in zip(header, columns, strict=True)
    }


def _is_table(header: list[str], columns: list[list[str]]) -> bool:
    """Whether the columns say different things of the same genes."""
    table = from_frame("", pd.DataFrame(columns=header))
    has_roles = names.named(table, "gene") or names.named(table, "group") or names.nameless(table)
    has_figures = any("." in cell and is_number(cell) for column in columns for cell in column[:20])
    return bool(has_roles or has_figures) or any(2 * len(set(c)) <= len(c) > 1 for c in columns)


def _is_header(cells: list[str], members: Ids, shapes: set[str], evidence: Evidence) -> bool:
    if evidence.genes_met(ids.array(cells)):
        return False
    if names.named(from_frame("", pd.DataFrame(columns=cells)), "gene"):
        return True
    are_known = len(cells) > 1 and evidence.genes_met(members) > 0.9 * len(ids.distinct(members))
    return are_known or not any(shape_of(cell) in shapes for cell in cells)
