"""A study as users give it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from setwise.base.arrays import Mask
from setwise.base.declarations import Help, path_arguments, public
from setwise.base.errors import OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.inputs import arguments
from setwise.inputs.expression.reading import as_rows, collapsed
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.annotations import Annotations, open_labels, possible_names
from setwise.inputs.sets.files import files_named_by, names_of_files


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
    file_names: tuple[str, ...] = ()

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
    return replace(
        study,
        notes=notes,
        files=files_named_by(path_arguments.get()),
        file_names=names_of_files(path_arguments.get()),
    )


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
    annotations = Annotations(labels, rows, options, notes)
    is_kept = _kept(rows, options, evidence.samples, notes)

    def by_sample(data: Any) -> Any:
        return data.set_axis(ids.index(rows.samples, "sample")) if len(data) else data

    study = Study(
        rows=rows,
        labels=by_sample(annotations.labels()),
        blocks=None if blocks is None else by_sample(annotations.blocks(blocks)),
        covariates=None if covariates is None else by_sample(annotations.covariates(covariates)),
        sheet=by_sample(annotations.sheet),
        notes=notes,
        options=options,
    )
    return of_samples(study, is_kept)


def of_samples(study: Study, is_kept: Mask) -> Study:
    def kept(data: Any) -> Any:
        return data[is_kept] if data is not None and len(data) else data

    if is_kept.all():
        return study
    rows = study.rows
    return replace(
        study,
        rows=replace(rows, values=rows.values[:, is_kept], samples=rows.samples[is_kept]),
        labels=kept(study.labels),
        blocks=kept(study.blocks),
        covariates=kept(study.covariates),
        sheet=kept(study.sheet),
    )


def _kept(rows: Matrix, options: InputOptions, in_sheet: frozenset[str], notes: Notes) -> Mask:
    names = ids.array(sorted(options.excluded))
    # A pipeline's files of such samples were never opened, and may be missing.
    known = [*rows.samples, *(in_sheet if rows.is_of_pipeline else ())]
    if len(unknown := names[~ids.among(names, known)]):
        raise OptionError(
            "exclude", f"names {listed(unknown)}, but the samples are {listed(rows.samples)}."
        )
    if len(names):
        notes.method(f"The samples {listed(names, 20)} were left out.")
        notes.record(names, "sample", "as exclude names it")
    return ~np.isin(rows.samples, names)
