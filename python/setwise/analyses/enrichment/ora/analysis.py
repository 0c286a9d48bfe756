"""Over-representation of sets in a list of genes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import INDEPENDENCE, Call
from setwise.analyses.enrichment.competitive import priors
from setwise.analyses.enrichment.ora.backgrounds import (
    Background,
    Kind,
    Named,
    refuse_whole_background,
)
from setwise.analyses.enrichment.ora.fisher import ListNoise, overlap_table
from setwise.base import limits, options
from setwise.base.arrays import Mask
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.data.spread import Spread
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.rankings.hits import SOLE_LIST, Cutoffs, Lists, indexed
from setwise.inputs.rankings.lists import as_gene_lists
from setwise.inputs.references import Reference, Source, as_reference
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Directions
from setwise.results import naming
from setwise.results.schema import Parts, result_schema
from setwise.results.set_result import Rerun, SetResult
from setwise.results.settings import SetSettings

Alternative = Literal["greater", "less"]
ListsOrTable = Annotated[
    arguments.GeneList | arguments.NamedLists,
    Help(
        "A list of genes, or a whole table of results such as DESeq2's, which gives an up and a"
        " down list. A dict, or a GMT file, holds several."
    ),
]
GivenBackground = Annotated[
    arguments.GeneList | Named | None,
    Help(
        'The genes that could have been picked, such as all that were measured; "annotated" for'
        ' every gene in the sets; or "measured and annotated" for those that a table tested and'
        " a set has. The default is the genes that a whole table of results tested."
    ),
]

#: The name of a list of the genes that a table has going down.
_DOWN = re.compile(r"(^|: )down$")


@dataclass(frozen=True, kw_only=True)
class OraSettings(SetSettings):
    alternative: Alternative
    background: Kind
    background_size: int
    only_annotated: bool = False
    correlation: Source = "none"
    coverage: priors.Coverage = None
    #: Whether a table gave the genes' means.
    has_means: bool = False


def _with_noise(parts: Parts) -> Parts:
    """Version 2 had only Fisher's test."""
    return parts | {"noise": {}}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OraResult(SetResult):
    """The result of `ora`. `lists` has each list as it was tested, cut to `background`."""

    schema = result_schema(
        "ora",
        "size overlap expected odds_ratio p_value p_adjusted genes",
        {"sets": GeneSets, "lists": GeneSets, "noise": dict},
        (_with_noise,),
    )
    title = "Over-representation analysis"
    _group_axis = "list"
    effect, significance, _drivers = "odds_ratio", "p_adjusted", "genes"

    settings: OraSettings
    lists: GeneSets
    #: Of the table that a single list came from, to test other sets alike.
    noise: dict[str, Any]

    @property
    def background(self) -> tuple[str, ...]:
        """The genes that could have been picked."""
        return tuple(self.sets.indexed.genes)

    @property
    def _directions(self) -> Directions:
        if any(_DOWN.search(name) for name in self.group_names):
            way = "in" if self.settings.alternative == "greater" else "scarce in"
            return Directions(f"{way} the genes that go up", f"{way} the genes that go down")
        return Directions(self._sought, self._sought)

    @property
    def _sought(self) -> str:
        return "over-represented" if self.settings.alternative == "greater" else "under-represented"

    def _are_down(self, rows: pd.DataFrame) -> Mask:
        down = list(filter(_DOWN.search, self.group_names))
        return rows.index.isin(down, level=0) if down else np.zeros(len(rows), bool)

    @property
    def procedure(self) -> str:
        settings = self.settings
        which = " that are in some set" if settings.only_annotated else ""
        where = priors.source_in_words(settings.correlation, settings.coverage, with_own=False)
        means = " how often genes of like mean expression were listed, and for" * settings.has_means
        corrected = (
            f" The test was extended to allow for{means} the correlation of the noise on each"
            f" set's genes {where}."
        ) * (settings.correlation != "none")
        return (
            f"{settings.sizes_in_words} were tested for being {self._sought} by Fisher's"
            f" exact test, against a background of {settings.background_size:,} genes{which}."
            f"{corrected} P-values were adjusted by the method of Benjamini and Hochberg over all"
            " sets, for each list on its own."
        )

    @property
    def finding(self) -> str:
        if self.table.empty:
            return "There were no hits to test, so no set is over- or under-represented."
        return " ".join([super().finding, *priors.caveats(self.settings.coverage)])

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        settings, genes, notes = self.settings, ids.array(self.background), Notes()
        reference = priors.reference_again(settings.correlation, rerun.expression, notes)
        others = IndexedSets.of(sets)
        others = others.onto(genes, ids.lookup(genes, others.genes))
        spread = Spread.from_dict(self.noise).of_genes(genes) if self.noise else None
        with Work(rerun.threads, rerun.progress) as work:
            test = _Test(reference, settings.alternative, work, notes)
            table = test(
                self.lists.indexed,
                others.with_details(symbols=self.sets.indexed.details.symbols),
                [spread],
            )
        return table.droplevel(0)


@public
def ora(
    genes: ListsOrTable,
    sets: arguments.Sets,
    *,
    background: GivenBackground = None,
    only_annotated: Annotated[bool, Help("Cut the background to the genes in some set.")] = False,
    max_p_adjusted: Annotated[
        float, Within(0, 1), Help("A table's hits have an adjusted p of at most this.")
    ] = 0.05,
    min_log_fold: Annotated[
        float, Within(0), Help("A table's hits have a log fold change of at least this size.")
    ] = 0,
    alternative: Annotated[
        Alternative, Help('"greater" for over-representation, or "less" for under-representation.')
    ] = "greater",
    correlation: Annotated[
        Literal["atlas", "none"] | arguments.MatrixLike,
        Help(
            'How genes move together: "atlas", the bundled one; a matrix of your own samples; or'
            ' "none" for Fisher\'s test alone, as for lists that are not from expression.',
            metavar="atlas|none|FILE",
        ),
    ] = "atlas",
    min_size: options.MinSize = 5,
    max_size: options.MaxSize = 500,
    id_map: arguments.IdMap = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
    **reading: Unpack[arguments.TableOptions],
) -> OraResult:
    """Test which sets hold more of a list of genes than chance would give them.

    The null hypothesis is that a set's genes change as random genes of like mean do, with noise
    that is correlated as in an atlas of many studies.

    Returns
    -------
    OraResult
        By set, or by (list, set), smallest p-value first: `size overlap expected odds_ratio
        p_value p_adjusted genes fold_enrichment p_independent`.

    Examples
    --------
    >>> result = ora([1, 2, 3], {"low": [1, 2, 3, 4, 5]}, background=range(1, 21))
    >>> round(float(result.table.at["low", "p_independent"]), 4)
    0.0088
    """
    call = Call(sets, id_map=id_map, **reading)
    sizes = call.sizes(min_size, max_size)
    source, reference = as_reference(correlation, ("atlas", "none"), call.notes)
    cutoffs = Cutoffs(max_p_adjusted, min_log_fold)
    given = as_gene_lists(genes, "gene list", call.options, call.notes, cutoffs)
    universe = Background.of(background, given, call, only_annotated=only_annotated)
    matched = call.match(call.sets(), universe.genes, sizes, data="the background")
    lists = universe.cut(indexed(given.members)).with_details(symbols=matched.details.symbols)
    refuse_whole_background(lists)
    if len(lists) * len(matched) > limits.TABLE_ROWS:
        raise InputError(
            f"{len(lists):,} lists and {len(matched):,} sets would make a table of over"
            f" {limits.TABLE_ROWS:,} rows, which is the limit. Test the lists in batches."
        )
    if (is_empty := lists.sizes == 0).any():
        call.notes.append(f"There are no genes to test in {listed(lists.names[is_empty])}.")
    filled = lists.select(np.flatnonzero(~is_empty))
    spreads = _spreads(filled, given, universe) if reference else dict.fromkeys(filled.names)
    tested = {name: rows.genes for name, rows in given.tested.items()}
    with Work(threads, progress) as work:
        work.bar.start("Lists", len(filled))
        test = _Test(reference, alternative, work, call.notes)
        if universe.kind == "tested" and len(set(map(digest, tested.values()))) > 1:
            table = test.each_on_its_own(
                filled, universe.cut(indexed(tested)), matched, spreads, min_size
            )
        else:
            table = test(filled, matched, list(spreads.values()))
    call.digests.update(genes=lists.digest, background=digest(universe.genes))
    call.digests.update(reference.digests if reference else {})
    if reference is None:
        call.notes.append(INDEPENDENCE)
    settings = OraSettings(
        **sizes.as_dict(),
        alternative=alternative,
        background=universe.kind,
        only_annotated=universe.only_annotated,
        background_size=len(universe.genes),
        correlation=source,
        coverage=test.coverage,
        has_means=any(spread and spread.bands.any() for spread in spreads.values()),
    )
    sole = spreads.get(SOLE_LIST)
    return OraResult(
        table=naming.described(
            table.droplevel(0) if None in given.members else table, matched.details
        ),
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(matched),
        lists=GeneSets.of(lists),
        noise=sole.as_dict() if sole else {},
    )


def _spreads(lists: IndexedSets, given: Lists, universe: Background) -> dict[str, Spread | None]:
    """By list, from its own table of results, or else from the one that is the background."""
    tables = {SOLE_LIST if name is None else name: rows for name, rows in given.tested.items()}
    spread_of = cache(lambda table: table and universe.spread_of(table))
    return {name: spread_of(tables.get(name, universe.table)) for name in lists.names}


@dataclass
class _Test:
    reference: Reference | None
    alternative: Alternative
    work: Work
    notes: Notes
    #: That of the sets that were tested last.
    coverage: priors.Coverage = None

    def __call__(
        self, lists: IndexedSets, sets: IndexedSets, spreads: list[Spread | None]
    ) -> pd.DataFrame:
        noise, runner = None, self.work.runner
        if self.reference:
            borrowed = priors.borrowed(self.reference, sets.genes, self.notes)
            factors = priors.factors_of(sets, borrowed, runner, self.notes)
            noise, self.coverage = ListNoise.of(factors, sets, lists, spreads), factors.coverage
        return overlap_table(lists, sets, noise, self.alternative, runner)

    def each_on_its_own(
        self,
        lists: IndexedSets,
        tested: IndexedSets,
        sets: IndexedSets,
        spreads: dict[str, Spread | None],
        min_size: int,
    ) -> pd.DataFrame:
        """Each group of a table has the genes that were tested in it as its background."""
        tables = []
        for name in lists.names:
            own, spread = sets.cut_to(tested.places(name)), spreads[name]
            own = own.select(np.flatnonzero(own.sizes >= min_size))
            hits = lists.named([name]).cut_to(tested.places(name))
            tables += [self(hits, own, [spread and spread.of_genes(own.genes)])] if len(own) else []
        return pd.concat(tables or [self(lists.named([]), sets, [])])
