"""The joining of `enrich`'s contrasts and cell types into one result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.analyses.enrichment.competitive.competition import Tested, by_group, stacked
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests
from setwise.analyses.enrichment.enrich.result import CELL_TYPE, CONTRAST, group_of
from setwise.analyses.enrichment.enrich.set_test import EnrichSettings
from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.components import principal_components
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.inputs.cells.by_donor import Studies


class StudyOutcome(NamedTuple):
    study: Comparison
    settings: EnrichSettings
    genes: GeneTests
    sets: IndexedSets
    #: By contrast.
    parts: dict[str, Tested]


#: By cell type, or under `None` if there are none.
Outcomes = dict[str | None, StudyOutcome]


def each_testable(
    studies: Studies, test: Callable[[Comparison], StudyOutcome], notes: Notes
) -> Outcomes:
    """A rare cell type is left out with its reason, unless no type can be tested."""
    outcomes, failures = {}, {}
    for name, make in studies.items():
        try:
            outcomes[name] = test(make())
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
    components: pd.DataFrame
    digests: dict[str, str]


def joined(outcomes: Outcomes, sets_on: Callable[[Ids], IndexedSets]) -> Joined:
    """One group stays as it is. Several make tables whose outer level names the group."""
    first = next(iter(outcomes.values()))
    parts: dict[str, Tested] = {}
    genes: dict[str, pd.DataFrame] = {}
    untested: dict[str, pd.DataFrame] = {}
    notes: dict[str, Notes] = {}
    for cell_type, outcome in outcomes.items():
        notes[cell_type or ""] = own_notes = Notes(outcome.study.notes)
        own_notes.extend(
            Notes.of_groups({name: part.notes for name, part in outcome.parts.items()})
        )
        for place, (contrast, part) in enumerate(outcome.parts.items()):
            group = group_of(cell_type, contrast, len(outcome.parts))
            parts[group], untested[group] = part, outcome.genes.one_class_only[place]
            genes[group] = outcome.genes.table(place, outcome.sets.details.symbols)
    axis, sets = CONTRAST, first.sets
    if None not in outcomes:
        all_genes = np.concatenate([outcome.genes.ids for outcome in outcomes.values()])
        axis, sets = CELL_TYPE, sets_on(ids.distinct(all_genes))
    is_one = None in outcomes and len(parts) == 1

    def as_one(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return next(iter(tables.values())) if is_one else by_group(tables, axis)

    tested = next(iter(parts.values())) if is_one else stacked(parts, axis, sets)
    studies = [outcome.study for outcome in outcomes.values()]
    digests = pd.DataFrame([study.digests for study in studies])
    return Joined(
        tested._replace(notes=Notes.of_groups(notes)),
        as_one(genes),
        as_one(untested),
        pd.concat([study.labels for study in studies]),
        pd.concat([study.design_table for study in studies]),
        pd.concat([_components(outcome, name) for name, outcome in outcomes.items()]),
        {
            str(name): own[0] if len(own) == 1 else digest(ids.array(own))
            for name, own in digests.items()
        },
    )


def _components(outcome: StudyOutcome, cell_type: str | None) -> pd.DataFrame:
    study = outcome.study
    points, (first, second) = principal_components(outcome.genes.values)
    table = pd.DataFrame(
        points[np.argsort(study.phenotype.columns)], study.labels.index, ["pc1", "pc2"]
    )
    return table.assign(share1=first, share2=second, **{CELL_TYPE: cell_type} if cell_type else {})
