"""Sets whose genes change in either direction. docs/enrich.md has the steps."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import pandas as pd

from setwise.analyses.enrichment.competitive.competition import Tested
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests, among_tested
from setwise.analyses.enrichment.enrich.set_test import EnrichSettings, Task
from setwise.base import limits
from setwise.base.arrays import Floats, Ids, Mask, Singles
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.sets import IndexedSets, decode
from setwise.data.weights import refuse_weights
from setwise.engine import statistics
from setwise.engine.null import Null, Sizes
from setwise.engine.scoring import Scoring
from setwise.engine.walk import Walk
from setwise.engine.work import Work
from setwise.output.figures import Directions

#: With fewer rotations than this beyond a score, a curve through them all is the surer.
_ENOUGH_HITS = 20
#: A few genes are in very many sets, and would flatten all the others' weights.
_COMMONEST_SHARE = 0.99
_LEAST_SKEW = 0.01


class Mixed:
    draws_per_permutation: ClassVar[int] = 1
    directions: ClassVar[Directions | None] = Directions(
        "changed in either direction", "less changed than most genes"
    )
    stands_alone: ClassVar[bool] = False

    def usable(self, sets: IndexedSets) -> IndexedSets:
        return refuse_weights(sets, "alternative='mixed'")

    def run(self, task: Task, work: Work) -> list[Tested]:
        genes, sets, settings, *_ = task
        return [_test(genes, place, sets, settings, work) for place in range(len(genes.contrasts))]

    def in_words(self, settings: EnrichSettings, scoring: Callable[[str, str], str]) -> str:
        return (
            f"{settings.sizes_in_words} were scored by their genes' mean |t|, with genes in many"
            f" sets weighed down (Tarca et al. 2012), and compared with {settings.draws:,} random"
            f" rotations of the samples (Langsrud 2005; seed {settings.seed})."
        )


def _test(
    genes: GeneTests, contrast: int, sets: IndexedSets, settings: EnrichSettings, work: Work
) -> Tested:
    model, notes = genes.model, Notes()
    tested, scores = model.scores(contrast)
    t, p_values = model.t[contrast, tested], model.p_values[contrast, tested]
    sets = among_tested(sets, tested, settings.min_size, notes)
    limits.check("The null", len(sets) * settings.draws, limits.DENSE_VALUES // 10, "scores")
    members = sets.members.sorted(len(tested))
    weights = _gene_weights(sets)[members.members()]
    # On the scale of its prior, each gene is moderated as with a trend.
    scale = np.sqrt(model.prior_variances[:, None]) if settings.trend else 1
    scoring = Scoring(
        values=genes.evened / scale,
        rows=tested.astype(np.uint32),
        samples=np.arange(genes.values.shape[1], dtype=np.uint32),
        design=genes.design,
        metric="moderated_t",
        sd_floor=0,
        null="rotation",
        permutations=settings.draws,
        seed=settings.seed,
        contrast=contrast,
    )
    null = Null(scoring, Sizes(members, weights), work)
    rotated = null.run(None, "scores").kept.reshape(settings.draws, -1)
    drawn = np.vstack(
        [null.statistic_of(scores / np.sqrt(genes.noise_variances[contrast])), rotated]
    )
    starts = members.offsets()[:-1]
    totals = (np.add.reduceat(weights**power, starts) for power in (1, 2, 3))
    columns = _significance(drawn, np.abs(scores), *totals)
    columns["higher_in"] = ids.array(["either"] * len(sets))
    columns["leading_edge"] = _changed_members(sets, t, p_values < LEVEL)
    table = pd.DataFrame({"size": sets.sizes, **columns}, ids.index(sets.names, "set"))
    table = table.iloc[np.lexsort((-table["nes"], table["p_value"]))]
    table["p_adjusted"] = statistics.adjust_sorted(table["p_value"].to_numpy())
    walk = Walk.of(scores, sets, settings.weight, join_ties=False)
    return Tested(table, sets.genes, scores, walk.sets, notes)


def _gene_weights(sets: IndexedSets) -> Floats:
    """From 2 for the genes in the fewest sets to 1 for those in the most (Tarca et al. 2012)."""
    held = sets.sets_per_gene[sets.is_member]
    fewest, most = held.min(), np.quantile(held, _COMMONEST_SHARE)
    return 1 + np.sqrt(np.maximum(most - sets.sets_per_gene, 0) / max(most - fewest, 1))


def _significance(
    drawn: Singles, sizes: Floats, weights: Floats, squares: Floats, cubes: Floats
) -> dict[str, Floats | Ids]:
    """`drawn` has the observed row first. The last three are each set's sums of its weights."""
    means, (centre, sd) = drawn[:, :-2], drawn[:, -2:].T[..., None]
    sd = np.maximum(sd, np.finfo(np.float32).eps)
    # As a random set's would be, these have a mean of 0 and a variance of 1.
    scores = (means - centre) / sd * (weights / np.sqrt(squares)).astype(np.float32)
    bias, factor = scores[1:].mean(axis=0), np.maximum(scores[1:].var(axis=0), 1)
    # Each rotation is treated as the data are, so that the test stays exact with no signal.
    spread = np.maximum(sd**2 / np.mean(sd[1:] ** 2), 1)
    inflation = 1 + (factor - 1) / spread
    corrected = (scores - bias / np.sqrt(spread)) / np.sqrt(inflation)
    random_skew = _skew(sizes) * cubes / squares**1.5
    by_rotation = _tail_among(corrected[0], corrected[1:])
    return {
        "es": means[0].astype(float),
        "nes": corrected[0].astype(float),
        "p_value": np.maximum(by_rotation, _gamma_tail(corrected[0], random_skew)),
        "p_independent": _gamma_tail(scores[0], random_skew),
        "inflation": inflation[0].astype(float),
    }


def _skew(values: Floats | Singles) -> Floats:
    centred = values - values.mean(axis=0)
    squared = centred * centred
    return (squared * centred).mean(axis=0) / np.maximum(squared.mean(axis=0), 1e-20) ** 1.5


def _tail_among(observed: Singles, null: Singles) -> Floats:
    draws, hits = len(null), (null >= observed).sum(axis=0)
    p_value = statistics.sampled_p(hits, draws)
    far = hits < _ENOUGH_HITS
    null = null[:, far].astype(float)
    standard = (observed[far] - null.mean(axis=0)) / np.maximum(null.std(axis=0), 1e-20)
    # A skew that is too low costs far more than one too high, so it gains a standard error.
    fitted = _gamma_tail(standard, _skew(null) + np.sqrt(6 / draws))
    p_value[far] = np.maximum(fitted, hits[far] / draws)
    return p_value


def _gamma_tail(scores: Floats | Singles, skew: Floats) -> Floats:
    """The upper tail of the gamma distribution with a mean of 0, a variance of 1, and `skew`."""
    from scipy import special

    shape = 4 / np.maximum(skew, _LEAST_SKEW).astype(float) ** 2
    tail = special.gammaincc(shape, np.maximum(shape + scores * np.sqrt(shape), 0))
    return np.maximum(tail, statistics.SMALLEST_P)


def _changed_members(sets: IndexedSets, t: Floats, is_changed: Mask) -> Ids:
    """The strongest first."""
    order = np.argsort(-np.abs(t), kind="stable")
    ranked = sets.ranked(order)
    changed = np.where(is_changed[order], np.arange(len(order)), -1)
    return decode(ranked.members.renumber(changed), ranked.shown_genes)
