"""An expression matrix from any of its forms, with its rows as they come."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setwise.base import limits
from setwise.base.arrays import Ids, Mask
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.base.paths import as_path, is_path, suffix
from setwise.data import counts, ids
from setwise.data.matrix import Matrix, as_dense
from setwise.formats import h5ad, sample_files
from setwise.formats.grids import RDS, Grid, as_pandas, grids_of, is_tabular
from setwise.formats.table import Table, from_frame
from setwise.inputs.expression import per_sample, stored_cells
from setwise.inputs.expression.single_cells import refuse_cells
from setwise.inputs.options import InputOptions
from setwise.inputs.roles import genes, names, samples
from setwise.inputs.roles.evidence import interpret
from setwise.inputs.roles.genes import GeneIds
from setwise.inputs.roles.names import Layout

_ROWS_THAT_VARY = 50


def load_matrix(source: Any, options: InputOptions, notes: Notes) -> Matrix:
    if isinstance(source, Matrix):
        return source
    source = as_pandas(source)
    if isinstance(source, list | tuple) and source and all(map(is_path, source)):
        return _of_pipeline(list(map(as_path, source)), None, options, notes)
    if is_path(source) and (folder := as_path(source)).is_dir():
        h5ad.refuse_10x(source)
        return _of_pipeline(sample_files.candidates(folder), folder, options, notes)
    if is_path(source) and suffix(source) == ".h5ad":
        data = h5ad.open_backed(source)
        try:
            return _from_anndata(data, options, notes)
        finally:
            data.file.close()
    if is_path(source):
        h5ad.refuse_10x(source)
    if h5ad.is_anndata(source):
        return _from_anndata(source, options, notes)
    if is_path(source) and suffix(source) == RDS:
        [grid] = grids_of(source, "expression data", assay=options.layer)
        return _from_grid(grid, options, notes)
    if options.layer is not None:
        raise OptionError("layer", "picks from an AnnData, and the expression data is not one.")
    if not is_tabular(source):
        raise InputError(
            "The expression data must be a path, DataFrame or AnnData, not"
            f" {type(source).__name__}."
        )

    def read(grid: Grid, notes: Notes) -> Matrix:
        return _from_grid(grid, options, notes)

    return interpret(source, "expression data", read, notes, options.sheet)


def _of_pipeline(
    paths: list[Path], folder: Path | None, options: InputOptions, notes: Notes
) -> Matrix:
    if folder is not None and paths and sample_files.is_merged(paths[0]):
        # An alignment's counts are the pipeline's main result.
        path = min(paths, key=lambda path: not path.parent.name.startswith("star"))
        if len({path.parent.parent for path in paths}) > 1:
            raise InputError(
                f"{folder} holds several runs: {listed(paths)}. Pass the folder of one."
            )
        notes.method(f"The counts were nf-core/rnaseq's {path.relative_to(folder).as_posix()}.")
        matrix = load_matrix(path, options, notes)
    else:
        matrix = per_sample.joined(paths, folder, options, notes)
        matrix = _as_the_tool_meant(matrix, Layout(), np.zeros(len(matrix.genes), bool), notes)
    return replace(matrix, scale="counts", is_of_pipeline=True)


def genes_of_anndata(data: Any, options: InputOptions, notes: Notes) -> GeneIds:
    table = from_frame(
        "The AnnData's var", h5ad.genes(data, options.layer).rename_axis("var_names")
    )
    preferred = [0] if options.gene_column is None else []
    columns = genes.columns_of_genes(table, options.gene_column, preferred)
    return genes.read_genes(
        table,
        columns if options.evidence.genes is not None else columns[:1],
        options.evidence,
        notes,
    )


def _from_anndata(data: Any, options: InputOptions, notes: Notes) -> Matrix:
    if not options.allow_cells:
        # Before they are made dense, which many cells would not survive.
        refuse_cells(stored_cells.some_cells(data, options.layer), h5ad.annotations(data))
    stored = h5ad.cells_by_genes(data, options.layer)
    limits.check_matrix("The AnnData", stored.shape[1], data.n_obs)
    values = as_dense(h5ad.load(stored, slice(None))).T
    found = genes_of_anndata(data, options, notes)
    return Matrix(
        values, found.ids, ids.clean(data.obs_names), h5ad.annotations(data), found.aliases
    )


def _from_grid(grid: Grid, options: InputOptions, notes: Notes) -> Matrix:
    grid.refuse_other_records()
    preview = grid.preview()
    if len(preview) == 0:
        raise InputError(f"{grid.origin} has a header, but no rows of values.")
    layout = names.layout_of(preview, "matrices")
    gene_columns = _gene_columns(grid, layout, options)
    sample_names = _sample_columns(grid, layout, gene_columns, options, notes)
    flags = names.matching(preview, layout.flags)
    numbering = [column for column in names.nameless(preview) if column not in sample_names]
    table = grid.table(
        texts=sorted({*gene_columns, *flags, *numbering}), numbers=list(sample_names)
    )
    limits.check_matrix(grid.origin, len(table), len(sample_names))
    if gene_columns:
        found = genes.read_genes(table, gene_columns, options.evidence, notes)
    else:
        found = GeneIds(ids.clean(range(len(table))))
    matrix = Matrix(
        values=table.matrix(list(sample_names)),
        genes=found.ids,
        samples=ids.clean(sample_names.values()),
        annotations=grid.sample_annotations(),
        aliases=found.aliases,
    )
    matrix = replace(matrix, symbols=_symbols(table, gene_columns, matrix))
    if options.sample_columns is None:
        matrix = _without_marks(matrix, options.evidence.samples, notes)
    return _as_the_tool_meant(matrix, layout, _flagged(table, flags), notes)


def _symbols(table: Table, columns: list[int], matrix: Matrix) -> pd.Series | None:
    """Where a column of genes' ids has one of their names beside it."""
    named = [column for column in names.named(table, "symbol") if column in columns[1:]]
    if not (named and columns[0] in names.named(table, "gene_id")):
        return None
    own, symbols = table.text(columns[0]), table.text(named[0])
    order = np.lexsort((ids.hashes(own), -np.nansum(matrix.values, axis=1)))
    found = pd.Series(symbols[order], ids.index(own[order]), dtype=object)
    return found[~found.isin(["", "NA"])] if found.index.is_unique else None


def _gene_columns(grid: Grid, layout: Layout, options: InputOptions) -> list[int]:
    """None for a DataFrame of nothing but values, whose rows only have pandas' numbers."""
    table, evidence = grid.preview(), options.evidence
    if declared := grid.declared_samples():
        preferred, besides = [0], list(declared)
    else:
        preferred, besides = names.matching(table, layout.gene), []
        if genes.header_is_data(table, evidence) and options.gene_column is None:
            raise InputError(
                f"{table.origin}, line {table.header_line}: add a header that names the samples."
                " If these numbers do, name the first column with gene_column=."
            )
    is_bare = table.lines is None and not table.index_columns and options.gene_column is None
    if is_bare and not preferred and all(map(table.holds_numbers, range(table.width))):
        is_ids = 2 * evidence.genes_met(table.text(0)) > len(table)
        if not (is_ids or genes.candidates(table) or names.row_numbers(table)):
            if evidence.genes is not None:
                raise genes.no_genes(table)
            return []
    columns = genes.columns_of_genes(table, options.gene_column, preferred, besides)
    is_sample = table.holds_numbers(columns[0]) and table.names[columns[0]] in evidence.samples - {
        ""
    }
    if is_sample and options.gene_column is None:
        raise genes.no_genes(table)
    return columns


def _sample_columns(
    grid: Grid, layout: Layout, gene_columns: list[int], options: InputOptions, notes: Notes
) -> dict[int, str]:
    table = grid.preview()
    marked = samples.by_layout(table, layout)
    if options.sample_columns is not None:
        given = options.sample_columns
        columns = [
            table.require(name, "sample_columns")
            for name in ([given] if isinstance(given, str) else given)
        ]
        found = {column: marked.get(column, table.names[column]) for column in columns}
    elif declared := grid.declared_samples():
        found = {column: table.names[column] for column in declared}
    elif marked:
        notes.method(f"Took {layout.tool}'s columns {table.titles(marked)} as the samples.")
        found = marked
    else:
        samples.refuse_other_shapes(table, layout)
        found = samples.by_content(table, layout, gene_columns, options.evidence, notes)
    samples.check_names(table, found)
    return found


def _without_marks(matrix: Matrix, named: frozenset[str], notes: Notes) -> Matrix:
    """Among columns that vary, one with one value, or of 0 and 1 beside logs, measures nothing."""
    first = np.sort(matrix.values[:_ROWS_THAT_VARY], axis=0)
    distinct = 1 + (first[1:] > first[:-1]).sum(axis=0)
    if matrix.annotations is not None or np.median(distinct) < 10 or distinct.min() > 2:
        return matrix
    is_mark = np.zeros(len(distinct), bool)
    for column in np.flatnonzero((distinct <= 2) & ~ids.among(matrix.samples, named)):
        held = set(np.unique(matrix.values[:, column]))
        is_flag = held == {0, 1} and not counts.are_whole(matrix.values)
        is_mark[column] = is_flag or (len(held) == 1 and abs(min(held)) > 0)
    notes.dropped(matrix.samples[is_mark], "column", "of marks, with nothing measured")
    if not is_mark.any():
        return matrix
    return replace(matrix, values=matrix.values[:, ~is_mark], samples=matrix.samples[~is_mark])


def _flagged(table: Table, flags: list[int]) -> Mask:
    return np.any(
        [np.zeros(len(table), bool), *(table.text(flag) == "+" for flag in flags)], axis=0
    )


def _as_the_tool_meant(matrix: Matrix, layout: Layout, flagged: Mask, notes: Notes) -> Matrix:
    notes.dropped(
        ids.or_row_numbers(matrix.genes, flagged),
        "row",
        f"that {layout.tool} marks as decoys, contaminants or only identified by site",
    )
    if flagged.any():
        notes.method(f"The rows that {layout.tool} marks as doubtful were left out.")
    left_out, ends = flagged, {*matrix.genes[:5], *matrix.genes[-5:]}
    for counter in names.layouts("matrices"):
        if ends.intersection(counter.summary_rows):
            is_summary = pd.Index(matrix.genes).isin(counter.summary_rows)
            notes.dropped(matrix.genes[is_summary], "row", f"of {counter.tool}'s summary")
            left_out, layout = left_out | is_summary, replace(layout, scale=counter.scale)
    if left_out.all():
        raise InputError("The expression data has no row that is a gene.")
    matrix = matrix.rows(~left_out) if left_out.any() else matrix
    matrix = replace(matrix, scale=layout.scale)
    if layout.zero_is_missing:
        notes.method(
            f"{layout.tool} writes 0 for a value that it did not measure, so 0 is missing."
        )
        matrix = matrix.with_zeros_missing()
    if layout.gene and matrix.aliases is None:
        # The tool's rows are proteins or loci, of which a gene may have several.
        leading = _leading_genes(matrix.genes, notes)
        matrix = replace(matrix, genes=leading, aliases=leading)
    return matrix


def _leading_genes(groups: Ids, notes: Notes) -> Ids:
    """Tools list the best supported protein of a group first."""
    leading = ids.array(group.partition(";")[0] for group in groups)
    if several := int((leading != groups).sum()):
        notes.append(f"Took the first gene of {counted(several, 'row')} with several, as in 'A;B'.")
    return leading
