"""Enrichment on a ranking made elsewhere, against random sets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple, Unpack

import numpy as np

from setwise import _core
from setwise.analyses.call import INDEPENDENCE, Call
from setwise.analyses.enrichment.competitive import priors
from setwise.analyses.enrichment.competitive.competition import (
    SETS_PER_PERMUTATION,
    Competition,
    Tested,
    stacked,
)
from setwise.analyses.enrichment.prerank.result import (
    COLUMNS,
    CORRECTED_COLUMNS,
    SOLE,
    PrerankResult,
    PrerankSettings,
)
from setwise.base import checks, options
from setwise.base.arrays import Floats, Ids, Places
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, OptionError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.engine.correlation import Factors
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.rankings.reading import Ranking, as_rankings
from setwise.inputs.references import Reference, as_reference
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.matching import match_sets
from setwise.results import naming


@public
def prerank(
    ranking: Annotated[
        arguments.Scores | arguments.MatrixLike | Mapping[str, arguments.Scores],
        Help(
            "Scores by gene, or a table of results such as DESeq2's: a path, DataFrame, Series or"
            " dict. A table of scores alone holds a ranking in each column, and a dict of rankings"
            " one under each name. An AnnData gives each cluster's markers, from scanpy.",
            command="An RNK file, a table of results such as DESeq2's, a ranking to a column, or an"
            " h5ad file with scanpy's markers.",
        ),
    ],
    sets: arguments.Sets,
    *,
    weight: Annotated[
        options.Weight,
        Help("A member adds |score| to this power. With 0 and no ties, p-values are exact."),
    ] = 1.0,
    alternative: Annotated[
        options.Side, Help('For unsigned scores, "greater" (the top) or "less" (the bottom).')
    ] = "two-sided",
    halves: Annotated[
        tuple[str, str] | None,
        Help("The endings, such as _UP and _DN, of pairs of sets to test as one signed set."),
    ] = None,
    correlation: Annotated[
        Literal["atlas", "none"] | arguments.MatrixLike,
        Help(
            'How genes move together: "atlas", the bundled one; a matrix of your own samples; or'
            ' "none" to take them as independent, as fgsea does.',
            metavar="atlas|none|FILE",
        ),
    ] = "atlas",
    statistic: Annotated[
        Literal["t", "z", "other"] | None,
        Help(
            "What the scores are. The default goes by a table's raw p-values, or the column's name."
        ),
    ] = None,
    degrees_of_freedom: Annotated[
        float, Within(1), Help("Those of a t without p-values. The default suits three a side.")
    ] = 4,
    permutations: Annotated[
        int,
        Within(1, 10_000_000),
        Help("How precisely `nes`, and the larger of the running sum's p-values, are estimated."),
    ] = 1000,
    seed: options.Seed = 0,
    min_size: options.WeightedMinSize = None,
    max_size: options.WeightedMaxSize = None,
    id_map: arguments.IdMap = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
    executor: options.Cluster = None,
    **reading: Unpack[arguments.RankingOptions],
) -> PrerankResult:
    """Test which sets lie towards either end of a ranking, with accurate tiny p-values.

    The null hypothesis is that a set's genes change as random genes do, with noise that is
    correlated as in an atlas of many studies. Prefer `enrich` where the samples are at hand.

    Returns
    -------
    PrerankResult
        By set, or by (ranking, set), smallest p-value first: `size es nes p_value log2_error
        p_adjusted peak leading_edge p_independent inflation`.

    Examples
    --------
    >>> from setwise import enrich, example
    >>> genes = enrich(example.EXPRESSION, example.SAMPLES, "hallmark", id_map=example.PROBES).genes
    >>> result = prerank(genes, "reactome")
    """
    call = Call(sets, id_map=id_map, **reading)
    collection, notes = call.weighted_sets(), call.notes
    source, reference = as_reference(correlation, ("atlas", "none"), notes)
    rankings = {
        name: _with_spread(one, statistic, degrees_of_freedom)
        for name, one in as_rankings(ranking, call.options, notes).items()
    }
    spreads = {name or SOLE: one.spread.mean for name, one in rankings.items()}
    settings = PrerankSettings(
        **call.sizes(min_size, max_size).as_dict(),
        weight=weight,
        alternative=alternative,
        permutations=permutations,
        seed=seed,
        halves=_checked_halves(halves),
        join_ties=weight == 0,
        draws=permutations * SETS_PER_PERMUTATION,
        correlation=source,
        spread={} if reference is None else spreads,
        of_cells=any(one.of_cells for one in rankings.values()),
    )
    for name, one in rankings.items():
        _check_scores(name, one.scores.to_numpy(), settings, notes)
        if reference and not one.spread.bands.any():
            notes.append(
                "The genes' means were not used, so sets of abundant genes may stand out more than"
                " they should. A whole table of results has them, as baseMean or AveExpr."
            )
    with Work(threads, progress, executor) as work:
        work.bar.start("Rankings", len(rankings))
        competition = Competition(
            weight=weight, side=alternative, halves=settings.halves, draws=settings.draws, seed=seed
        )
        plan = _Plan(competition, collection, settings, reference, call.options.translate)
        parts = list(work.map_side_by_side(_test_ranking, plan, rankings.values()))
    whole = parts[0]
    if None not in rankings:
        lists = {id(one.spread.genes): one.spread.genes for one in rankings.values()}
        genes = ids.distinct(np.concatenate(list(lists.values())))
        by_name = dict(zip(map(str, rankings), parts, strict=True))
        whole = stacked(by_name, "ranking", call.match(collection, genes, None))
    notes.extend(whole.notes)
    if reference is None:
        notes.append(INDEPENDENCE)
    ranked = whole.ranking
    call.digests["ranking"] = digest(ranked.to_numpy(), ids.array(ranked.index))
    call.digests.update(reference.digests if reference else {})
    columns = COLUMNS if reference is None else CORRECTED_COLUMNS
    return PrerankResult(
        table=naming.described(whole.table[columns.split()], collection.details),
        settings=replace(settings, coverage=whole.coverage),
        provenance=call.provenance(),
        notes=notes,
        sets=GeneSets.of(whole.sets),
        ranking=ranked,
        noise=rankings[None].noise if None in rankings else {},
    )


class _Matched(NamedTuple):
    """What rankings of the same genes share."""

    given: Ids
    #: Puts them in the order of `sets.genes`, which no file's has an effect on.
    order: Places
    sets: IndexedSets
    factors: Factors | None
    notes: Notes


@dataclass
class _Plan:
    competition: Competition
    sets: IndexedSets
    settings: PrerankSettings
    reference: Reference | None
    translate: bool
    latest: _Matched | None = None

    def matched_to(self, given: Ids, runner: _core.Runner) -> _Matched:
        if (latest := self.latest) and (
            latest.given is given or np.array_equal(latest.given, given)
        ):
            return latest
        order, notes, factors = ids.hash_order(given), Notes(), None
        sets = match_sets(
            self.sets,
            given[order],
            notes,
            min_size=self.settings.min_size,
            max_size=self.settings.max_size,
            data="the ranking",
            translate=self.translate,
        )
        if self.reference:
            noise = priors.borrowed(self.reference, sets.genes, notes)
            factors = priors.factors_of(sets, noise, runner, notes)
        self.latest = latest = _Matched(given, order, sets, factors, notes)
        return latest


def _with_spread(ranking: Ranking, statistic: str | None, df: float) -> Ranking:
    """The user's word on the scores comes first, then a table's p-values, then a column's name."""
    if statistic is None and ranking.spread.by_band is not None:
        return ranking
    statistic, spread = statistic or ranking.statistic, replace(ranking.spread, by_band=None)
    if statistic in ("t", "z"):
        spread = spread.of_t(ranking.scores.to_numpy(), df if statistic == "t" else np.inf)
    return replace(ranking, spread=spread, statistic=None)


def _checked_halves(halves: tuple[str, str] | None) -> tuple[str, str] | None:
    if halves is None:
        return None
    up, down = map(str, checks.several("halves", halves, 2))
    if up == down or not (up and down):
        raise OptionError("halves", f"must be two endings, such as ('_UP', '_DN'), not {halves!r}.")
    return up, down


def _check_scores(
    name: str | None, scores: Floats, settings: PrerankSettings, notes: Notes
) -> None:
    which = "the ranking" if name is None else f"the ranking {name!r}"
    levels, counts = np.unique(scores, return_counts=True)
    if len(levels) < 2:
        raise InputError(f"All the scores of {which} are equal, so it orders nothing.")
    # Rounding to a few decimals ties most genes, but in runs too short to move a running sum.
    if (tied := counts[counts > max(len(scores) / 100, 1)].sum() / len(scores)) > 0.1:
        rule = "walked as one step" if settings.join_ties else "ordered by a hash of their ids"
        # Adding 0 turns −0 into 0.
        commonest = levels[counts.argmax()] + 0
        notes.warn(
            f"{tied:.0%} of the scores of {which} are tied, most at {commonest:g}. Tied genes are"
            f" {rule}. Ties come from rounding, genes with hardly any counts, or a test against a"
            " fold-change threshold. Rank by another column with score_column=, or use ora."
        )
    has_one_sign = levels[0] >= 0 or levels[-1] <= 0
    if has_one_sign and settings.weight and settings.alternative == "two-sided":
        side = "greater" if levels[0] >= 0 else "less"
        notes.append(f"The scores of {which} have one sign; alternative={side!r} may suit them.")


def _test_ranking(plan: _Plan, runner: _core.Runner, ranking: Ranking) -> Tested:
    spread = ranking.spread
    _, order, sets, factors, notes = plan.matched_to(spread.genes, runner)
    scores = ranking.scores.to_numpy(np.float64)[order]
    spread = replace(spread, genes=sets.genes, bands=spread.bands[order])
    return plan.competition.test(scores, scores, spread, sets, factors, runner, Notes(notes))
