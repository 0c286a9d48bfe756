"""From a study to the comparisons that an analysis makes of it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from setwise.base.arrays import Integers
from setwise.base.errors import InputError, OptionError
from setwise.base.notes import Notes
from setwise.base.threads import one_blas_thread
from setwise.data import counts, ids
from setwise.data.comparison import Comparison, GivenValues
from setwise.data.design import Design, Phenotype
from setwise.data.matrix import Matrix
from setwise.data.quality.faults import Faults
from setwise.data.quality.judged import judged_values
from setwise.data.quality.noise import sample_weights
from setwise.inputs.expression.reading import collapsed
from setwise.inputs.expression.scales import aligned, comparable, logged, needs_offset, refuse_depth
from setwise.inputs.expression.single_cells import (
    cells_in,
    refuse_cells,
    refuse_lanes,
    refuse_mixed_types,
)
from setwise.inputs.options import InputOptions
from setwise.inputs.samples import subjects
from setwise.inputs.samples.contrasts import ANY
from setwise.inputs.samples.design import as_design, as_design_of_subjects
from setwise.inputs.samples.labels import as_phenotype
from setwise.inputs.study import Study

_GENES_THAT_ORDER = 200


@one_blas_thread()
def comparison_of(
    study: Study,
    contrast: object,
    options: InputOptions,
    *,
    continuous: bool | None = None,
    for_folds: bool = False,
    ranks_genes: bool = False,
) -> Comparison:
    """Of two classes or a trait, with the values as they are unless they are counts.

    `continuous` says how to take numeric labels; by default they are a trait unless few. In one
    `for_folds`, blocks only say which samples stay together. One that `ranks_genes` is misled by
    uneven samples on any scale; biomarkers may be measures that rise and fall together.
    """
    notes = Notes(study.notes)
    matrix = genes_of(study, options, notes)
    phenotype = as_phenotype(study.labels, matrix.samples, contrast, continuous, notes)
    is_between = not for_folds and any(subjects.are_between(phenotype, study.blocks))
    design = _design(study, matrix, phenotype, options, notes, of_subjects=for_folds or is_between)
    if matrix.scale in ("log", "linear"):
        if options.scale is None and options.normalizes:
            refuse_depth(matrix, design, only_of_counts=not ranks_genes)
        whole = Comparison(matrix, design, notes, "log" if matrix.scale == "log" else "linear")
    else:
        whole = _logged(study, matrix, design, options, notes)
    return subjects.by_subject(whole, design.phenotype.contrasts, notes) if is_between else whole


def modelled(study: Study, contrast: object, options: InputOptions) -> list[Comparison]:
    """Of all the classes, with logged values and weighted samples.

    One serves any number of contrasts, unless their replicates differ.
    """
    notes = Notes(study.notes)
    matrix = genes_of(study, options, notes)
    phenotype = as_phenotype(study.labels, matrix.samples, contrast, None, notes, all_classes=True)
    are_between = subjects.are_between(phenotype, study.blocks)
    whole = of_all_samples(study, matrix, phenotype, options, notes)
    design = whole.design
    if not any(are_between):
        return [whole]
    if subjects.is_nested(design):
        return [subjects.by_subject(whole, phenotype.contrasts, notes)]
    if isinstance(contrast, str) and contrast == ANY:
        raise OptionError(
            "contrast",
            f"cannot be {ANY!r}, as some classes differ within each {design.block_name} and some"
            " between them. List the contrasts.",
        )

    def within_subjects(own: Phenotype, notes: Notes) -> Comparison:
        within = as_design(own, matrix.samples, study.blocks, study.covariates, notes)
        if (weights := whole.design.weights) is not None:
            within = replace(
                within, weights=weights[np.isin(own.columns, within.phenotype.columns)]
            )
        return replace(whole, design=within, notes=notes, whole=whole)

    return [
        subjects.by_subject(whole, (one,), Notes(notes))
        if is_between
        else within_subjects(replace(design.phenotype, contrasts=(one,)), Notes(notes))
        for one, is_between in zip(phenotype.contrasts, are_between, strict=True)
    ]


def of_all_samples(
    study: Study, matrix: Matrix, phenotype: Phenotype, options: InputOptions, notes: Notes
) -> Comparison:
    """With logged values and weighted samples, which are not yet averaged by subject."""
    is_between = any(subjects.are_between(phenotype, study.blocks))
    design = _design(study, matrix, phenotype, options, notes, of_subjects=is_between)
    return _weighted(_logged(study, matrix, design, options, notes))


def genes_of(study: Study, options: InputOptions, notes: Notes) -> Matrix:
    matrix = collapsed(study.rows, options, notes)
    if not (options.allow_cells or cells_in(study.sheet) is not None):
        refuse_cells(matrix.values, study.sheet)
    return replace(matrix, annotations=study.sheet)


def _design(
    study: Study,
    matrix: Matrix,
    phenotype: Phenotype,
    options: InputOptions,
    notes: Notes,
    *,
    of_subjects: bool,
) -> Design:
    """Refuses columns that are no sound and independent samples."""
    phenotype = phenotype.subset(_order_of_samples(matrix, phenotype))
    make_design = as_design_of_subjects if of_subjects else as_design
    design = make_design(phenotype, matrix.samples, study.blocks, study.covariates, notes)
    if not options.allow_cells:
        refuse_mixed_types(study.sheet, design)
        refuse_lanes(study.sheet, design)
    if not options.allow_flagged:
        _refuse_faults(faults_of(matrix, design.phenotype))
    notes.append(design.phenotype.describe())
    if cells_in(study.sheet) is None:
        notes.methods.append(design.phenotype.roll_call(matrix.samples))
    return design


def faults_of(matrix: Matrix, phenotype: Phenotype) -> Faults:
    """`matrix` comes from `genes_of`."""
    faults = Faults.of(matrix, phenotype.columns, phenotype.labels)
    # Cells, and the sums of few or many of them, differ in depth by their nature.
    are_sums = cells_in(pd.DataFrame(matrix.annotations)) is not None
    is_excused = faults.failures and (are_sums or counts.are_cells(matrix.values))
    return replace(faults, may_fail=False) if is_excused else faults


def _refuse_faults(faults: Faults) -> None:
    if sentences := list(dict.fromkeys(sentence for _, sentence in faults.remarks.values())):
        raise InputError(
            f"{' '.join(sentences[:5])} Correct the data, or pass exclude={faults.spare!r}."
            " check_samples shows them all. If they are sound, pass allow_flagged=True."
        )


def _order_of_samples(matrix: Matrix, phenotype: Phenotype) -> Integers:
    """An order that follows from the values, so that no file's decides what a seed draws."""
    ranges = matrix.ranges(phenotype.columns).widths
    widest = np.flatnonzero(ranges >= np.sort(ranges)[-_GENES_THAT_ORDER:][0])
    widest = widest[np.lexsort((ids.hashes(matrix.genes[widest]), ranges[widest]))]
    return np.lexsort(matrix.values[np.ix_(widest[-_GENES_THAT_ORDER:], phenotype.columns)])


def _logged(
    study: Study, matrix: Matrix, design: Design, options: InputOptions, notes: Notes
) -> Comparison:
    """Samples that take no part have no say in the filter or the size factors."""
    columns, are_sums = design.phenotype.columns, cells_in(study.sheet) is not None
    came_as: GivenValues = "log" if matrix.scale == "log" else "linear"
    prepared = matrix
    if came_as != "log":
        smallest = min(design.phenotype.class_sizes.values(), default=None)
        used = replace(matrix, values=matrix.values[:, columns], samples=matrix.samples[columns])
        if used.scale == "counts":
            came_as = "cells" if not are_sums and counts.are_cells(used.values) else "counts"
        used = comparable(used, notes, smallest, are_sums=are_sums, normalize=options.normalizes)
        used = logged(used, notes, smallest or 2)
        values = np.full((len(used.genes), len(matrix.samples)), np.nan)
        values[:, columns] = used.values
        prepared = replace(used, values=values, samples=matrix.samples)
    if came_as in ("log", "linear") and options.normalizes:
        prepared = aligned(prepared, columns, notes)
    has_trend = needs_offset(matrix) if came_as == "linear" else came_as != "log"
    return Comparison(prepared, design, notes, came_as, has_trend, as_read=matrix)


def _weighted(whole: Comparison) -> Comparison:
    values = None if whole.came_as == "cells" else judged_values(whole.values, whole.genes)
    if values is None or (weights := sample_weights(values, whole.design)).min() == 1:
        return whole
    samples = whole.matrix.samples[whole.phenotype.columns]
    lightest = np.argsort(weights, kind="stable")[: min((weights < 1).sum(), 10)]
    whole.notes.method(
        "Samples that were clearly noisier than the rest were weighed down (Ritchie et al. 2006): "
        + ", ".join(f"{samples[place]} to {weights[place]:.2g}" for place in lightest)
        + (", and others less." if (weights < 1).sum() > len(lightest) else ".")
    )
    return replace(whole, design=replace(whole.design, weights=weights))
