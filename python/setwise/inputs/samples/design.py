"""Blocks and covariates: the linear model around a phenotype."""

import re
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from setwise.base import checks
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.design import Design, Phenotype
from setwise.data.matrix import standardise
from setwise.formats.numbers import is_number
from setwise.inputs.arguments import CovariateType
from setwise.inputs.samples.labels import are_codes, refuse_near_twins

#: Readers give plain floats, so this dtype marks the numbers that are never to be taken for codes.
_STATED_NUMBER = pd.Float64Dtype()
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]|Err:\d+")


def with_known_covariates(
    phenotype: Phenotype, covariates: pd.DataFrame, samples: Ids, notes: Notes
) -> Phenotype:
    """The phenotype of the samples that miss no covariate."""
    known = np.ones(len(samples), bool)
    for _, column in covariates.items():
        known &= ids.clean(column) != ""
    known = known[phenotype.columns]
    notes.dropped(samples[phenotype.columns[~known]], "sample", "with a missing covariate")
    return phenotype.subset(known)


def of_type(column: pd.Series, stated: object) -> pd.Series:
    """A covariate whose dtype shows the type that was stated for it, if any was."""
    if stated is None:
        return column
    if checks.choice("covariates", stated, get_args(CovariateType)) == "category":
        return pd.Series(pd.Categorical(ids.clean(column)), column.index, name=column.name)
    if words := [level for level in levels_of(column) if level and not is_number(level)]:
        raise InputError(
            f"The covariate {column.name!r} is to be a number, but has {listed(words)}."
        )
    return pd.to_numeric(column.astype(object)).astype(_STATED_NUMBER)


def is_measurement(column: pd.Series) -> bool:
    """Batches are often numbered, and a category adjusts rightly for a dose too."""
    if column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(np.float64)
    return column.dtype == _STATED_NUMBER or not (are_codes(values) and len(np.unique(values)) > 2)


def encode_covariate(name: str, column: pd.Series, notes: Notes) -> Floats:
    """A numeric covariate as it is, or a column of 0 and 1 for each level but the first."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(np.float64)
        if not (np.abs(values) < 1e30).all():
            raise InputError(f"The covariate {name!r} has an infinite value.")
        if is_measurement(column):
            notes.append(f"Adjusted for {name!r} as a number.")
            return standardise(values[None]).T
    levels = levels_of(column)
    words = [level for level in levels if not is_number(level)]
    # A few numbers beside a word may be batches, unless the word is a spreadsheet's error.
    are_slips = len(levels) - len(words) > max(5, 2 * len(words)) and column.dtype != "category"
    if words and (are_slips or any(map(_FAILED_FORMULA.fullmatch, words))):
        raise InputError(
            f"The covariate {name!r} has numbers, but also {listed(words)}. Correct it, or empty"
            " the cell if the value is missing."
        )
    refuse_near_twins(levels, f"values of {name!r}")
    slope = f" For a slope, write it as '{name}:number'." * (column.dtype.kind in "iuf")
    notes.append(f"Adjusted for {name!r} as a category with {len(levels)} levels.{slope}")
    return indicators(column, levels)


def levels_of(column: pd.Series) -> tuple[str, ...]:
    return tuple(sorted(set(ids.clean(column))))


def indicators(column: pd.Series, levels: tuple[str, ...]) -> Floats:
    return (
        ids.lookup(ids.array(levels), ids.clean(column))[:, None] == np.arange(1, len(levels))
    ).astype(float)


def within_blocks(columns: Floats, blocks: Integers) -> Floats:
    return columns - pd.DataFrame(columns).groupby(blocks).transform("mean").to_numpy()


def independent_part(column: Floats, basis: Floats) -> Floats | None:
    """The unit vector that a column of about unit scale adds to an orthonormal basis, if any."""
    for _ in range(2):
        column = column - basis @ (basis.T @ column)
    length = np.linalg.norm(column)
    return column / length if length > 1e-7 else None


def as_design(
    phenotype: Phenotype,
    samples: Ids,
    blocks: pd.Series | None,
    covariates: pd.DataFrame | None,
    notes: Notes,
) -> Design:
    """`blocks` and `covariates` have a row for each of `samples`."""
    sheet = pd.DataFrame(index=range(len(samples))) if covariates is None else covariates
    phenotype = with_known_covariates(phenotype, sheet, samples, notes)
    block_name, codes = None, np.zeros(len(phenotype.columns), np.int64)
    if blocks is not None:
        block_name = "blocks" if blocks.name is None else str(blocks.name)
        phenotype, codes = _in_blocks(phenotype, ids.clean(blocks), block_name, samples, notes)
    phenotype.require(2)
    sheet = sheet.iloc[phenotype.columns].infer_objects().rename(columns=str)
    columns, basis = choose_columns(sheet, codes, notes)
    design = Design(phenotype, codes, columns, block_name, sheet)
    if not design.is_plain:
        _require_estimable(design, basis)
    return design


def as_design_of_subjects(
    phenotype: Phenotype,
    samples: Ids,
    blocks: pd.Series | None,
    covariates: pd.DataFrame | None,
    notes: Notes,
) -> Design:
    """Blocks are held out or averaged, and are no term, so may have one sample or one class."""
    if blocks is None:
        return as_design(phenotype, samples, None, covariates, notes)
    names = ids.clean(blocks)
    unnamed = names[phenotype.columns] == ""
    notes.dropped(samples[phenotype.columns[unnamed]], "sample", "with no block")
    design = as_design(phenotype.subset(~unnamed), samples, None, covariates, notes)
    codes, levels = pd.factorize(names[design.phenotype.columns])
    refuse_near_twins(sorted(levels), "blocks")
    name = "blocks" if blocks.name is None else str(blocks.name)
    return replace(design, blocks=codes, block_name=name)


def with_category_as_blocks(design: Design, least_levels: int) -> Design | None:
    """The same model, with the covariate that has most levels as its blocks, if it has none."""
    sheet = design.covariate_sheet
    levels = {name: len(levels_of(c)) for name, c in sheet.items() if not is_measurement(c)}
    if design.block_name is not None or max(levels.values(), default=0) < least_levels:
        return None
    name = str(max(levels, key=levels.__getitem__))
    codes, rest = pd.factorize(ids.clean(sheet[name]))[0], sheet.drop(columns=name)
    columns, _ = choose_columns(rest, codes, Notes())
    return Design(design.phenotype, codes, columns, name, rest)


def _in_blocks(
    phenotype: Phenotype, blocks: Ids, name: str, samples: Ids, notes: Notes
) -> tuple[Phenotype, Integers]:
    """The phenotype of the samples that share a block, and the number of each one's block."""
    blocks, samples = blocks[phenotype.columns], samples[phenotype.columns]
    refuse_near_twins(sorted(set(blocks)), "blocks")
    shared = pd.Index(blocks).duplicated(keep=False) & (blocks != "")
    if not shared.any():
        raise InputError(f"No two samples share a block of {name!r}, so none can be compared.")
    notes.dropped(samples[blocks == ""], "sample", "with no block")
    notes.dropped(samples[~shared & (blocks != "")], "sample", "alone in a block")
    codes, _ = pd.factorize(blocks[shared])
    return phenotype.subset(shared), codes


def _require_estimable(design: Design, basis: Floats) -> None:
    terms = listed(filter(None, [design.block_name, *design.covariate_names]), 20)
    samples, blocks = len(design.blocks), design.blocks.max() + 1
    contrasts = [contrast.name for contrast in design.phenotype.contrasts] or ["the trait"]
    for name, model in zip(contrasts, design.models, strict=True):
        of_classes = standardise(model[:, design.covariates.shape[1] :].T).T
        *nuisance, contrast = within_blocks(of_classes, design.blocks).T
        rest = basis
        for column in nuisance:
            unit = independent_part(column, rest)
            rest = rest if unit is None else np.column_stack([rest, unit])
        if samples - blocks - rest.shape[1] < 2:
            raise InputError(
                f"With {terms} in the design, {samples} samples leave no degrees of"
                " freedom to estimate the noise. Drop a column, or merge its levels."
            )
        if independent_part(contrast, rest) is None:
            raise InputError(
                f"The labels ({name}) are fully confounded with {terms}, so their effects cannot be"
                " told apart. If the column names the patients, animals or batches that the samples"
                " came from, pass it as blocks=, and those become the replicates."
            )


def choose_columns(frame: pd.DataFrame, blocks: Integers, notes: Notes) -> tuple[Floats, Floats]:
    """The covariates' columns that add something, and their orthonormal basis within blocks."""
    kept = basis = np.zeros((len(blocks), 0))
    for name, covariate in frame.items():
        encoded, before = encode_covariate(str(name), covariate, notes), kept.shape[1]
        for column, centred in zip(encoded.T, within_blocks(encoded, blocks).T, strict=True):
            if (unit := independent_part(centred, basis)) is not None:
                kept, basis = np.column_stack([kept, column]), np.column_stack([basis, unit])
        if kept.shape[1] == before:
            notes.append(f"{name!r} adds nothing to the rest of the design.")
    return kept, basis
