"""Sets whose genes lean one way. docs/enrich.md has the steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.call import INDEPENDENCE
from setwise.analyses.enrichment.competitive import priors
from setwise.analyses.enrichment.competitive.competition import (
    SETS_PER_PERMUTATION,
    Competition,
    Tested,
)
from setwise.analyses.enrichment.enrich.gene_tests import among_tested
from setwise.analyses.enrichment.enrich.set_test import EnrichSettings, Task
from setwise.base.notes import Notes
from setwise.data.sets import IndexedSets
from setwise.data.spread import Bands, Spread, bands_of
from setwise.engine.correlation import Factors, Noise
from setwise.engine.model import Model
from setwise.engine.work import Work
from setwise.output.figures import Directions


class Directional:
    draws_per_permutation: ClassVar[int] = SETS_PER_PERMUTATION
    directions: ClassVar[Directions | None] = None
    stands_alone: ClassVar[bool] = True

    def usable(self, sets: IndexedSets) -> IndexedSets:
        return sets

    def run(self, task: Task, work: Work) -> list[Tested]:
        genes, sets, settings, reference, notes = task
        assert settings.alternative != "mixed"
        model, noise, shared = genes.with_presence, None, None
        if np.isnan(model.t).sum() < np.isnan(genes.model.t).sum():
            notes.method(
                "A gene with values in one class only was ranked by the chance that one of its"
                " mean would be missing from all the samples that it is compared with."
            )
        bands = bands_of(model.mean, *model.t)
        if settings.correlation == "none":
            notes.append(INDEPENDENCE)
        else:
            noise = priors.beside_residuals(reference, genes.ids, model, bands, work.runner, notes)
            if not np.isnan(model.t).any():
                shared = priors.factors_of(sets, noise, work.runner, notes)
        competition = Competition(
            weight=1, side=settings.alternative, draws=settings.draws, seed=settings.seed
        )
        plan = _Plan(
            competition, model, genes.noise_variances, bands, sets, noise, shared, settings.min_size
        )
        work.bar.start("Contrasts", len(genes.contrasts))
        parts = work.map_side_by_side(_test_contrast, plan, range(len(genes.contrasts)))
        return [_with_classes(part, genes.sides(place)) for place, part in enumerate(parts)]

    def in_words(self, settings: EnrichSettings, scoring: Callable[[str, str], str]) -> str:
        running_sum = (
            f"(alternative: {settings.alternative}), and compared with {settings.draws:,} random"
            f" sets of each size (seed {settings.seed}), and beyond those by importance sampling."
        )
        corrected = priors.test_in_words(settings.correlation, settings.coverage, with_own=True)
        return scoring(settings.sizes_in_words, running_sum) + corrected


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
    df = 1 / np.mean(1 / np.maximum(model.df[tested], 1e-3))
    spread = Spread(sets.genes, plan.bands[tested]).of_t(t, df)
    return plan.competition.test(scores, t, spread, sets, factors, runner, notes)


def _with_classes(part: Tested, sides: tuple[str, str]) -> Tested:
    table = part.table
    if "inflation" not in table:
        table = table.assign(p_independent=table["p_value"], inflation=1.0)
    higher_in = pd.Series(np.where(table["es"] < 0, sides[1], sides[0]), table.index)
    return part._replace(table=table.assign(higher_in=higher_in))
