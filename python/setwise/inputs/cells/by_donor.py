"""From cells to a study for each cell type, with donors as its samples."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Mask
from setwise.base.errors import InputError, OptionError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.inputs.cells.pooling import CountedCells
from setwise.inputs.comparisons import modelled
from setwise.inputs.expression.single_cells import CELLS_ADDED
from setwise.inputs.options import InputOptions
from setwise.inputs.samples.contrasts import JOINT
from setwise.inputs.samples.labels import as_phenotype, joined_classes
from setwise.inputs.study import as_study

Columns = str | Sequence[str]
#: By cell type, or under `None` for all cells: makes its study, or says why there is none.
Studies = dict[str | None, Callable[[], list[Comparison]]]


def pooled_studies(
    source: object,
    labels: object,
    contrast: object,
    blocks: object,
    adjusted_for: object,
    options: InputOptions,
    replicates: Columns,
    by: str | None,
    min_cells: int,
    runner: _core.Runner,
    notes: Notes,
) -> tuple[Studies, pd.DataFrame]:
    """The studies, and the sheet of all their samples."""
    with ExitStack() as files:
        cells = CountedCells(source, labels, options, notes, files)
        donors, types = cells.columns(replicates, "replicates"), cells.columns(by, "by")
        if not donors:
            raise OptionError("replicates", "must name the column of donors or samples.")
        roles = {"label": cells.annotations.labels(), "replicate": joined_classes(donors)}
        if types:
            roles["cell_type"] = types[0]
        if blocks is not None:
            roles["block"] = cells.annotations.blocks(blocks)
        covariates = pd.DataFrame()
        if adjusted_for is not None:
            covariates = cells.annotations.covariates(adjusted_for)
        sheet = pd.concat([pd.DataFrame(roles), covariates.add_prefix("covariate ")], axis=1)
        pooled = cells.pooled(
            [*donors, roles["label"], *types], sheet, min_cells, runner, sorted(options.excluded)
        )
    samples = pd.DataFrame(pooled.annotations)
    if uneven := [name.removeprefix("covariate ") for name in sheet if name not in samples]:
        raise InputError(
            f"The cells of one sample differ in {listed(uneven)}, so the sample cannot be adjusted"
            " for that. Leave it out."
        )
    # The contrasts are settled once, so that every cell type answers the same question.
    whole = as_phenotype(
        samples["label"], pooled.samples, contrast, None, Notes(), all_classes=True
    )
    contrasts = {contrast.name: contrast.weights for contrast in whole.contrasts} or None
    if not cells.are_lanes:
        notes.methods.append(whole.roll_call(pooled.samples))
    block_name = roles["block"].name if "block" in roles else None
    donor_name = JOINT.join(str(column.name) for column in donors)

    def study_of(chosen: Mask) -> list[Comparison]:
        own, own_notes = samples[chosen], Notes()
        matrix = replace(
            pooled,
            values=pooled.values[:, chosen],
            samples=pooled.samples[chosen],
            annotations=own[[] if cells.are_lanes else [CELLS_ADDED]],
            scale=None,
        )
        classes = own["label"].copy()
        classes.attrs["continuous"] = contrasts is None
        adjusted = own.filter(like="covariate ").set_axis(covariates.columns, axis=1)
        pairs = (
            own["block"].rename(block_name)
            if "block" in own
            else _pairs(own, list(whole.class_sizes), donor_name, own_notes)
        )
        as_counts = replace(options, scale="counts", layer=None, allow_cells=True, exclude=None)
        summed = as_study(
            matrix, classes, pairs, None if adjusted_for is None else adjusted, as_counts
        )
        summed.notes.extend(own_notes)
        return modelled(summed, contrasts, as_counts)

    if by is None:
        return {None: partial(study_of, np.ones(len(samples), bool))}, samples
    in_order = roles["cell_type"].drop_duplicates().sort_values()
    spelt = ids.labels(pd.concat([in_order, samples["cell_type"]]))
    names, type_of = ids.distinct(spelt[: len(in_order)]), spelt[len(in_order) :]
    return {name: partial(study_of, type_of == name) for name in names}, samples


def _pairs(samples: pd.DataFrame, classes: list[str], name: str, notes: Notes) -> pd.Series | None:
    """The donors, if most of them have a sample of every class that is compared."""
    compared = samples["replicate"][np.isin(ids.clean(samples["label"]), classes) | (not classes)]
    samples_of_donor = compared.groupby(compared, observed=True).size()
    complete = (samples_of_donor >= max(len(classes), 2)).sum()
    if complete >= 2 and 2 * complete >= len(samples_of_donor):
        notes.append(f"Samples were compared within each {name}.")
        return samples["replicate"].rename(name)
    if (samples_of_donor > 1).any():
        notes.append(f"Too few values of {name!r} have every class, so samples were not paired.")
    return None
