"""A study as users give it, and the comparison that an analysis makes of it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from setwise.base.arrays import Integers, Mask
from setwise.base.declarations import Help, path_arguments, public
from setwise.base.errors import OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.comparison import Comparison, GivenValues
from setwise.data.design import Phenotype
from setwise.data.matrix import Matrix
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_rows, collapsed
from setwise.inputs.expression.scales import aligned, comparable, logged, needs_offset, refuse_depth
from setwise.inputs.expression.single_cells import (
    cells_in,
    refuse_cells,
    refuse_lanes,
    refuse_mixed_types,
)
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations, open_labels, possible_names
from setwise.inputs.samples.design import as_design, as_design_for_folds
from setwise.inputs.samples.labels import as_phenotype
from setwise.inputs.sets.files import files_named_by

_GENES_THAT_ORDER = 200


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Expression and what is known of its samples, as `read_study` gives them.

    Attributes
    ----------
    labels, blocks, covariates
        By sample. The last two may be `None`.
    sheet
        Every column of the sample sheet, if there was one.
    notes
        What was matched and left out.
    """

    #: As they were read. Which of them are one gene can depend on an analysis's sets.
    rows: Matrix
    labels: pd.Series
    blocks: pd.Series | None
    covariates: pd.DataFrame | None
    sheet: pd.DataFrame
    notes: Notes
    options: InputOptions
    files: tuple[Path, ...] = ()

    @property
    def expression(self) -> pd.DataFrame:
        """Genes by samples, on the scale that they came on."""
        return collapsed(self.rows, self.options, Notes()).frame()

    def __repr__(self) -> str:
        genes, samples = self.rows.values.shape
        labels = listed(ids.distinct(ids.clean(self.labels)))
        return f"Study of {counted(genes, 'row')} and {counted(samples, 'sample')}: {labels}"


ExpressionOrStudy = Annotated[
    arguments.MatrixLike | Study,
    Help(
        "Genes in rows and samples in columns: a path, DataFrame or AnnData. Or a `Study`, in place"
        " of this, the labels, the design and the options for reading.",
        command="Genes in rows and samples in columns.",
    ),
]


@public
def read_study(
    expression: arguments.Expression,
    labels: arguments.Labels = None,
    *,
    blocks: arguments.Blocks = None,
    covariates: arguments.Covariates = None,
    **reading: Unpack[arguments.StudyOptions],
) -> Study:
    """Read expression and its samples' labels and design once, for any number of analyses.

    Examples
    --------
    >>> from setwise import enrich, example
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> result = enrich(study, sets="hallmark")
    """
    notes = Notes()
    study = as_study(expression, labels, blocks, covariates, InputOptions.of(notes, **reading))
    notes.extend(study.notes)
    return replace(study, notes=notes, files=files_named_by(path_arguments.get()))


def as_study(
    expression: object,
    labels: object,
    blocks: object,
    covariates: object,
    options: InputOptions,
    *,
    as_broad: bool = False,
) -> Study:
    notes, labels = Notes(), open_labels(labels, options, as_broad=as_broad)
    evidence = replace(options.evidence, samples=possible_names(labels))
    rows = as_rows(expression, replace(options, evidence=evidence), notes)
    annotations, is_kept = Annotations(labels, rows, options, notes), _kept(rows, options, notes)

    def by_sample(data: Any) -> Any:
        return data.set_axis(ids.index(rows.samples, "sample"))[is_kept] if len(data) else data

    kept = (
        replace(rows, values=rows.values[:, is_kept], samples=rows.samples[is_kept])
        if options.exclude
        else rows
    )
    return Study(
        rows=kept,
        labels=by_sample(annotations.labels()),
        blocks=None if blocks is None else by_sample(annotations.blocks(blocks)),
        covariates=None if covariates is None else by_sample(annotations.covariates(covariates)),
        sheet=by_sample(annotations.sheet),
        notes=notes,
        options=options,
    )


def _kept(rows: Matrix, options: InputOptions, notes: Notes) -> Mask:
    names = ids.clean(np.atleast_1d(options.exclude or []))
    if len(unknown := names[~np.isin(names, rows.samples)]):
        raise OptionError(
            "exclude", f"names {listed(unknown)}, but the samples are {listed(rows.samples)}."
        )
    if len(names):
        notes.method(f"The samples {listed(names, 20)} were left out.")
        notes.record(names, "sample", "as exclude names it")
    return ~np.isin(rows.samples, names)


def comparison_of(
    study: Study,
    contrast: object,
    options: InputOptions,
    *,
    continuous: bool | None = None,
    modelled: bool = False,
    for_folds: bool = False,
    ranks_genes: bool = False,
) -> Comparison:
    """`continuous` says how to take numeric labels; by default they are a trait unless few.

    One that is `modelled` has all the classes, any number of contrasts, and logged values. In one
    `for_folds`, blocks only say which samples stay together. One that `ranks_genes` is misled by
    uneven samples on any scale; biomarkers may be measures that rise and fall together.
    """
    notes = Notes(study.notes)
    matrix = collapsed(study.rows, options, notes)
    are_sums = cells_in(study.sheet) is not None
    if not (options.allow_cells or are_sums):
        refuse_cells(matrix.values, study.sheet)
    phenotype = as_phenotype(
        study.labels, matrix.samples, contrast, continuous, notes, all_classes=modelled
    )
    phenotype = phenotype.subset(_order_of_samples(matrix, phenotype))
    make_design = as_design_for_folds if for_folds else as_design
    design = make_design(phenotype, matrix.samples, study.blocks, study.covariates, notes)
    if not options.allow_cells:
        refuse_mixed_types(study.sheet, design)
        refuse_lanes(study.sheet, design)
    notes.append(design.phenotype.describe())
    columns = design.phenotype.columns
    if matrix.scale in ("log", "linear") and not modelled:
        if options.scale is None:
            refuse_depth(matrix, design, only_of_counts=not ranks_genes)
        return Comparison(matrix, design, notes, "log" if matrix.scale == "log" else "linear")
    if matrix.scale == "log":
        return Comparison(aligned(matrix, columns, notes), design, notes, "log")
    prepared, came_as = _logged_for(design.phenotype, matrix, notes, are_sums=are_sums)
    prepared = aligned(prepared, columns, notes) if came_as == "linear" else prepared
    return Comparison(prepared, design, notes, came_as, came_as != "linear" or needs_offset(matrix))


def _order_of_samples(matrix: Matrix, phenotype: Phenotype) -> Integers:
    """An order that follows from the values, so that no file's decides what a seed draws."""
    ranges = matrix.ranges(phenotype.columns).widths
    widest = np.flatnonzero(ranges >= np.sort(ranges)[-_GENES_THAT_ORDER:][0])
    widest = widest[np.lexsort((ids.hashes(matrix.genes[widest]), ranges[widest]))]
    return np.lexsort(matrix.values[np.ix_(widest[-_GENES_THAT_ORDER:], phenotype.columns)])


def _logged_for(
    phenotype: Phenotype, matrix: Matrix, notes: Notes, *, are_sums: bool
) -> tuple[Matrix, GivenValues]:
    """Samples that take no part have no say in the filter or the size factors."""
    columns, smallest = phenotype.columns, min(phenotype.class_sizes.values(), default=None)
    used = replace(matrix, values=matrix.values[:, columns], samples=matrix.samples[columns])
    came_as: GivenValues = "linear"
    if used.scale == "counts":
        came_as = "cells" if not are_sums and counts.are_cells(used.values) else "counts"
    used = logged(comparable(used, notes, smallest, are_sums=are_sums), notes, smallest or 2)
    values = np.full((len(used.genes), len(matrix.samples)), np.nan)
    values[:, columns] = used.values
    return replace(used, values=values, samples=matrix.samples), came_as
