"""The steps of `enrich` on one study, and the joining of its contrasts and cell types."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.enrichment.competitive import priors
from setwise.analyses.enrichment.competitive.competition import (
    Competition,
    Tested,
    by_group,
    stacked,
)
from setwise.analyses.enrichment.enrich import mixed
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests, among_tested
from setwise.analyses.enrichment.enrich.result import CELL_TYPE, CONTRAST, EnrichSettings, group_of
from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.components import principal_components
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.data.spread import Bands, Spread, bands_of
from setwise.engine.correlation import Factors, Noise
from setwise.engine.model import Model
from setwise.engine.work import Work
from setwise.inputs.cells.by_donor import Studies
from setwise.inputs.references import Reference
from setwise.inputs.sets.matching import match_sets


class StudyOutcome(NamedTuple):
    study: Comparison
    genes: GeneTests
    sets: IndexedSets
    #: By contrast.
    parts: dict[str, Tested]


#: By cell type, or under `None` if there are none.
Outcomes = dict[str | None, StudyOutcome]


def test_study(
    study: Comparison,
    collection: IndexedSets,
    settings: EnrichSettings,
    reference: Reference | None,
    translate: bool,
    work: Work,
) -> StudyOutcome:
    """What it notes joins the study's own notes."""
    genes = GeneTests.of(study, work.runner, study.notes, trend=settings.trend)
    matched = match_sets(
        collection,
        genes.ids,
        study.notes,
        min_size=settings.min_size,
        max_size=settings.max_size,
        samples=study.matrix.samples,
        translate=translate,
    )
    contrasts = range(len(genes.contrasts))
    if settings.alternative == "mixed":
        parts = [mixed.test(genes, place, matched, settings, work) for place in contrasts]
    else:
        noise, shared, bands = None, None, bands_of(genes.model.mean, *genes.model.t)
        if settings.correlation != "none":
            noise = priors.beside_residuals(
                reference, genes.ids, genes.model, bands, work.runner, study.notes
            )
            if not np.isnan(genes.model.t).any():
                shared = priors.factors_of(matched, noise, work.runner, study.notes)
        competition = Competition(
            weight=1, side=settings.alternative, draws=settings.draws, seed=settings.seed
        )
        plan = _Plan(
            competition,
            genes.model,
            genes.noise_variances,
            bands,
            matched,
            noise,
            shared,
            settings.min_size,
        )
        work.bar.start("Random sets", None)
        parts = list(work.map(_test_contrast, plan, contrasts, lambda _: settings.draws))
        parts = [_with_classes(part, genes.sides(place)) for place, part in enumerate(parts)]
    return StudyOutcome(study, genes, matched, dict(zip(genes.contrasts, parts, strict=True)))


@dataclass(frozen=True)
class _Plan:
    competition: Competition
    model: Model
    noise_variances: list[float]
    bands: Bands
    sets: IndexedSets
    noise: Noise | None
    #: If every contrast tests every gene.
    shared_factors: Factors | None
    min_size: int


def _test_contrast(plan: _Plan, runner: _core.Runner, contrast: int) -> Tested:
    model, notes = plan.model, Notes()
    tested, scores = model.scores(contrast)
    sets, factors = among_tested(plan.sets, tested, plan.min_size, notes), plan.shared_factors
    if plan.noise and factors is None:
        factors = priors.factors_of(sets, plan.noise.of_genes(tested), runner, notes)
    t = model.t[contrast, tested] / np.sqrt(plan.noise_variances[contrast])
    df = 1 / np.mean(1 / model.df[tested])
    spread = Spread(sets.genes, plan.bands[tested]).of_t(t, df)
    return plan.competition.test(scores, t, spread, sets, factors, runner, notes)


def _with_classes(part: Tested, sides: tuple[str, str]) -> Tested:
    table = part.table
    if "inflation" not in table:
        table = table.assign(p_independent=table["p_value"], inflation=1.0)
    higher_in = pd.Series(np.where(table["es"] < 0, sides[1], sides[0]), table.index)
    return part._replace(table=table.assign(higher_in=higher_in))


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
