"""Contrasts between subjects, whose replicates are the subjects and not their samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.design import Contrast, Design, Phenotype
from setwise.data.matrix import Matrix
from setwise.inputs.samples.design import as_design, within_blocks


def are_between(phenotype: Phenotype, blocks: pd.Series | None) -> list[bool]:
    """For each contrast, or the trait, whether no comparison within the blocks can give it."""
    names = np.array([]) if blocks is None else ids.clean(blocks)[phenotype.columns]
    if not pd.Index(names[names != ""]).has_duplicates:
        return [False] * (len(phenotype.contrasts) or 1)
    labels, names = phenotype.labels[names != ""], names[names != ""]
    if not phenotype.contrasts:
        return [bool(pd.Series(labels).groupby(names).nunique().max() == 1)]
    arm_of = _arms(labels, names)
    return [bool(_weights_by_arm(contrast, arm_of)) for contrast in phenotype.contrasts]


def _arms(labels: Ids | Floats, blocks: Ids | Integers) -> dict[str, str]:
    """Classes that share a subject are one arm, which is named after one of them."""
    arm_of = {label: label for label in labels}
    for shared in set(map(frozenset, pd.Series(labels).groupby(blocks).unique())):
        joined = {arm_of[label] for label in shared}
        arm_of = {label: min(joined) if arm in joined else arm for label, arm in arm_of.items()}
    return arm_of


def _weights_by_arm(contrast: Contrast, arm_of: dict[str, str]) -> dict[str, float]:
    sums = pd.Series(contrast.weights).groupby(lambda name: arm_of.get(name, name)).sum()
    return sums[sums.abs() > 1e-9].to_dict()


def is_nested(design: Design) -> bool:
    """Whether each subject has one class, so that one mean of it serves every contrast."""
    return bool(pd.Series(design.phenotype.labels).groupby(design.blocks).nunique().max() == 1)


def by_subject(whole: Comparison, contrasts: tuple[Contrast, ...], notes: Notes) -> Comparison:
    """The comparison of each subject's mean. The blocks of `whole` are the subjects."""
    design, name = whole.design, whole.design.block_name
    weights = np.ones(len(design.blocks)) if design.weights is None else design.weights
    labels, shares = design.phenotype.labels, np.ones(len(weights))
    if not is_nested(design):
        [contrast] = contrasts
        labels, shares, contrasts = _as_arms(contrast, design)
    rows = pd.DataFrame({"subject": design.blocks, "class": design.phenotype.labels})
    values = pd.DataFrame(_adjusted_within(whole.values, design, notes).T)
    in_class = [rows["subject"][shares != 0], rows["class"]]
    means = (
        values.mul(weights, axis=0).groupby(in_class).sum(min_count=1)
        / values.notna().mul(weights, axis=0).groupby(in_class).sum()
    )
    share_of = pd.Series(shares).groupby(in_class).first()
    # A subject that lacks a class of the contrast, for one gene or for all, has no such mean.
    known = means.notna().mul(share_of, axis=0).groupby(level=0).sum()
    means = means.mul(share_of, axis=0).groupby(level=0).sum().where(np.isclose(known, 1))
    samples = whole.matrix.samples[design.phenotype.columns]
    lacking = means.isna().all(axis=1)
    notes.dropped(
        samples[rows["subject"].isin(means.index[lacking])],
        "sample",
        f"whose {name} lacks a class of the contrast",
    )
    subjects = means.index[~lacking].to_numpy(np.int64)
    firsts = np.unique(design.blocks, return_index=True)[1][subjects]
    phenotype = Phenotype(np.arange(len(subjects)), labels[firsts], contrasts)
    if few := [label for label, size in phenotype.class_sizes.items() if size < 2]:
        raise InputError(
            f"The labels are fully confounded with {name!r}: {listed(few)} has fewer than two"
            " values of it, so the class's effect cannot be told from that one's. Each class needs"
            " two or more."
        )
    sheet = design.covariate_sheet
    between = sheet.iloc[firsts].drop(columns=_varying_within(design)).reset_index(drop=True)
    of_subjects = as_design(phenotype, samples[firsts], None, between, notes)
    if design.weights is not None:
        heaviest = pd.Series(weights * (shares != 0)).groupby(design.blocks).max()
        of_subjects = replace(of_subjects, weights=heaviest.to_numpy()[subjects])
    notes.method(
        f"For {'; '.join(one.name for one in contrasts) or 'the trait'}, the samples of each"
        f" {name} were averaged, and those {len(subjects)} means were the replicates."
    )
    matrix = Matrix(means[~lacking].to_numpy().T.copy(), whole.genes, samples[firsts], scale="log")
    return replace(whole, matrix=matrix, design=of_subjects, notes=notes, as_read=None, whole=whole)


def _as_arms(contrast: Contrast, design: Design) -> tuple[Ids, Floats, tuple[Contrast]]:
    """Each sample's arm, its class's share of its subject's mean, and the contrast of the arms."""
    labels = design.phenotype.labels
    arm_of = _arms(labels, design.blocks)
    by_arm = _weights_by_arm(contrast, arm_of)
    if any(arm_of.get(label) not in by_arm for label in contrast.weights):
        raise InputError(
            f"The contrast {contrast.name!r} compares within some values of {design.block_name!r},"
            " and between others. Test those parts apart."
        )
    named = {
        arm: " + ".join(label for label in contrast.weights if arm_of[label] == arm)
        for arm in by_arm
    }
    shares = [contrast.weights.get(label, 0) / by_arm.get(arm_of[label], 1) for label in labels]
    return (
        ids.array(named.get(arm_of[label], "") for label in labels),
        np.array(shares),
        (Contrast(contrast.name, {named[arm]: weight for arm, weight in by_arm.items()}),),
    )


def _varying_within(design: Design) -> list[str]:
    levels = design.covariate_sheet.groupby(design.blocks).nunique().max()
    return list(levels.index[levels > 1])


def _adjusted_within(values: Floats, design: Design, notes: Notes) -> Floats:
    """Less the covariates that differ among one subject's samples, as estimated from those."""
    if not (varying := _varying_within(design)):
        return values
    notes.method(f"Each sample was first adjusted for {', '.join(varying)}.")
    columns = np.column_stack([design.covariates, design.phenotype.indicators])
    centred = np.nan_to_num(within_blocks(values.T, design.blocks))
    slopes = np.linalg.pinv(within_blocks(columns, design.blocks), 1e-9) @ centred
    covariates = design.covariates - design.covariates.mean(axis=0)
    return values - (covariates @ slopes[: covariates.shape[1]]).T
