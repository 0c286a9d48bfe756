"""The joining of `enrich`'s contrasts and cell types into one result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.analyses.enrichment.competitive.competition import Tested, by_group, stacked
from setwise.analyses.enrichment.enrich.result import CELL_TYPE, CONTRAST, group_of
from setwise.analyses.enrichment.enrich.set_test import EnrichSettings
from setwise.analyses.quality.checked import Checked
from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.inputs.cells.by_donor import Studies


class Part(NamedTuple):
    """One contrast's sets and genes."""

    tested: Tested
    genes: pd.DataFrame
    one_class_only: pd.DataFrame


class StudyOutcome(NamedTuple):
    study: Comparison
    settings: EnrichSettings
    genes: Ids
    sets: IndexedSets
    #: By contrast.
    parts: dict[str, Part]


#: By cell type, or under `None` if there are none.
Outcomes = dict[str | None, list[StudyOutcome]]


def each_testable(
    studies: Studies, test: Callable[[Comparison], StudyOutcome], notes: Notes
) -> Outcomes:
    """A rare cell type is left out with its reason, unless no type can be tested."""
    outcomes, failures = {}, {}
    for name, make in studies.items():
        try:
            outcomes[name] = list(map(test, make()))
        except InputError as error:
            if name is None:
                raise
            failures[name] = error
    if not outcomes:
        name, reason = next(iter(failures.items()))
        raise InputError(f"No cell type can be tested. For {name!r}: {reason}")
    for name, reason in failures.items():
        notes.warn(f"The cell type {name!r} was not tested. {reason}")
    notes.record(list(failures), "cell type", "that could not be tested")
    return outcomes


class Joined(NamedTuple):
    tested: Tested
    genes: pd.DataFrame
    one_class_only: pd.DataFrame
    labels: pd.Series
    design: pd.DataFrame
    checked: Checked
    digests: dict[str, str]


def joined(outcomes: Outcomes, sets_on: Callable[[Ids], IndexedSets]) -> Joined:
    """One group stays as it is. Several make tables whose outer level names the group."""
    parts: dict[str, Part] = {}
    notes: dict[str, Notes] = {}
    for cell_type, own in outcomes.items():
        by_contrast = {}
        for outcome in own:
            for contrast, part in outcome.parts.items():
                parts[group_of(cell_type, contrast, sum(len(one.parts) for one in own))] = part
                by_contrast[contrast] = Notes(outcome.study.notes if len(own) > 1 else ())
                by_contrast[contrast].extend(part.tested.notes)
        notes[cell_type or ""] = Notes(own[0].study.notes if len(own) == 1 else ())
        notes[cell_type or ""].extend(Notes.of_groups(by_contrast))
    every = [outcome for own in outcomes.values() for outcome in own]
    axis, sets = CONTRAST if None in outcomes else CELL_TYPE, every[0].sets
    if None not in outcomes or len(every) > 1:
        sets = sets_on(ids.distinct(np.concatenate([outcome.genes for outcome in every])))
    tested, genes, one_class_only = next(iter(parts.values()))
    if None not in outcomes or len(parts) > 1:
        tested = stacked({name: part.tested for name, part in parts.items()}, axis, sets)
        genes = by_group({name: part.genes for name, part in parts.items()}, axis)
        one_class_only = by_group({name: part.one_class_only for name, part in parts.items()}, axis)
    studies = {
        cell_type: sorted((one.study for one in own), key=lambda one: -len(one.labels))
        for cell_type, own in outcomes.items()
    }
    digests = pd.DataFrame([outcome.study.digests for outcome in every])
    return Joined(
        tested._replace(notes=Notes.of_groups(notes)),
        genes,
        one_class_only,
        pd.concat([own[0].labels for own in studies.values()]),
        pd.concat([own[0].design_table for own in studies.values()]),
        _checked(studies),
        {
            str(name): own[0] if len(own) == 1 else digest(ids.array(own))
            for name, own in digests.items()
        },
    )


def _checked(studies: dict[str | None, list[Comparison]]) -> Checked:
    """Each cell type's samples are judged among themselves."""
    each = {name: Checked.under_each(own) for name, own in studies.items()}
    if None in each:
        return each[None]
    return Checked(
        pd.concat([one.table for one in each.values()]),
        pd.concat([one.components.assign(**{CELL_TYPE: name}) for name, one in each.items()]),
        pd.concat([one.correlations for one in each.values()]),
    )
