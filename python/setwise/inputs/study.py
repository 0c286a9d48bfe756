"""From the arguments that analyses of samples share to a study."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from setwise.base.arrays import Integers
from setwise.base.notes import Notes
from setwise.data import counts, ids
from setwise.data.comparison import Comparison, GivenValues
from setwise.data.design import Phenotype
from setwise.data.matrix import Matrix
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import comparable, logged, needs_offset
from setwise.inputs.expression.single_cells import refuse_cells, refuse_mixed_types
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations, open_labels, possible_names
from setwise.inputs.samples.design import as_design, as_design_for_folds
from setwise.inputs.samples.labels import as_phenotype

_GENES_THAT_ORDER = 200


@dataclass(frozen=True)
class StudyArguments:
    expression: arguments.Expression
    labels: arguments.Labels
    contrast: arguments.Contrast = None
    blocks: arguments.Blocks = None
    covariates: arguments.Covariates = None
    convention: str = "setwise"

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        return cls(
            **{field.name: given[field.name] for field in fields(cls) if field.name in given}
        )


def as_study(
    given: StudyArguments,
    options: InputOptions,
    *,
    continuous: bool | None = None,
    modelled: bool = False,
    for_folds: bool = False,
) -> Comparison:
    """`continuous` says how to take numeric labels; by default they are a trait unless few.

    A study that is `modelled` has all its classes, any number of contrasts, and logged values.
    In one `for_folds`, blocks only say which samples stay together.
    """
    notes = Notes()
    labels = open_labels(given.labels, options, as_broad=given.convention == "broad")
    evidence = replace(options.evidence, samples=possible_names(labels))
    matrix = as_expression(given.expression, replace(options, evidence=evidence), notes)
    annotations = Annotations(labels, matrix, options, notes)
    if not options.allow_cells:
        refuse_cells(matrix.values, annotations.sheet)
    phenotype = as_phenotype(
        annotations.labels(),
        matrix.samples,
        given.contrast,
        continuous,
        notes,
        all_classes=modelled,
    )
    phenotype = phenotype.subset(_order_of_samples(matrix, phenotype))
    blocks = None if given.blocks is None else annotations.blocks(given.blocks)
    covariates = None if given.covariates is None else annotations.covariates(given.covariates)
    make_design = as_design_for_folds if for_folds else as_design
    design = make_design(phenotype, matrix.samples, blocks, covariates, notes)
    if not options.allow_cells:
        refuse_mixed_types(annotations.sheet, design)
    notes.append(design.phenotype.describe())
    if matrix.scale == "log":
        return Comparison(matrix, design, notes, "log")
    if matrix.scale == "linear" and not modelled:
        return Comparison(matrix, design, notes, "linear")
    prepared, came_as = _logged_for(design.phenotype, matrix, notes)
    return Comparison(prepared, design, notes, came_as, came_as != "linear" or needs_offset(matrix))


def _order_of_samples(matrix: Matrix, phenotype: Phenotype) -> Integers:
    """An order that follows from the values, so that no file's decides what a seed draws."""
    ranges = matrix.ranges(phenotype.columns).widths
    widest = np.flatnonzero(ranges >= np.sort(ranges)[-_GENES_THAT_ORDER:][0])
    widest = widest[np.lexsort((ids.hashes(matrix.genes[widest]), ranges[widest]))]
    return np.lexsort(matrix.values[np.ix_(widest[-_GENES_THAT_ORDER:], phenotype.columns)])


def _logged_for(phenotype: Phenotype, matrix: Matrix, notes: Notes) -> tuple[Matrix, GivenValues]:
    """Samples that take no part have no say in the filter or the size factors."""
    columns, smallest = phenotype.columns, min(phenotype.class_sizes.values(), default=None)
    used = replace(matrix, values=matrix.values[:, columns], samples=matrix.samples[columns])
    came_as: GivenValues = "linear"
    if used.scale == "counts":
        came_as = "cells" if counts.are_cells(used.values) else "counts"
    used = logged(comparable(used, notes, smallest), notes, smallest or 2)
    values = np.full((len(used.genes), len(matrix.samples)), np.nan)
    values[:, columns] = used.values
    return replace(used, values=values, samples=matrix.samples), came_as
