"""Over-representation of sets in a list of genes, by Fisher's exact test."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.call import INDEPENDENCE, Call
from setwise.analyses.enrichment.backgrounds import Background, Named, refuse_whole_background
from setwise.analyses.enrichment.fisher import fisher_columns
from setwise.base import limits, options
from setwise.base.arrays import Mask
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.sets import IndexedSets
from setwise.inputs import arguments
from setwise.inputs.gene_sets import GeneSets
from setwise.inputs.hits import SOLE_LIST, Cutoffs, indexed
from setwise.inputs.lists import as_gene_lists
from setwise.output.figures import Directions
from setwise.results import naming
from setwise.results.schema import result_schema
from setwise.results.set_result import Rerun, SetResult
from setwise.results.settings import SetSettings

Alternative = Literal["greater", "less"]
ListsOrTable = Annotated[
    arguments.GeneList | arguments.NamedLists,
    Help(
        "A list of genes, or a whole table of results such as DESeq2's, which gives an up and a"
        " down list. A dict, or a GMT file, holds several.",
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
    background: Literal["annotated", "given", "tested"]
    background_size: int
    only_annotated: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OraResult(SetResult):
    """The result of `ora`. `lists` has each list as it was tested, cut to `background`."""

    schema = result_schema(
        "ora",
        "size overlap expected odds_ratio p_value p_adjusted genes",
        {"sets": GeneSets, "lists": GeneSets},
    )
    title = "Over-representation analysis"
    group_axis = "list"
    effect, significance, drivers = "odds_ratio", "p_adjusted", "genes"

    settings: OraSettings
    lists: GeneSets

    @property
    def background(self) -> tuple[str, ...]:
        """The genes that could have been picked."""
        return tuple(self.sets.indexed.genes)

    @property
    def directions(self) -> Directions:
        if any(_DOWN.search(name) for name in self.group_names):
            way = "in" if self.settings.alternative == "greater" else "scarce in"
            return Directions(f"{way} the genes that go up", f"{way} the genes that go down")
        return Directions(self._sought, self._sought)

    @property
    def _sought(self) -> str:
        return "over-represented" if self.settings.alternative == "greater" else "under-represented"

    def are_down(self, rows: pd.DataFrame) -> Mask:
        down = list(filter(_DOWN.search, self.group_names))
        return rows.index.isin(down, level=0) if down else np.zeros(len(rows), bool)

    @property
    def procedure(self) -> str:
        which = " that are in some set" if self.settings.only_annotated else ""
        return (
            f"{self.settings.sizes_in_words} were tested for being {self._sought} by Fisher's"
            f" exact test, against a background of {self.settings.background_size:,} genes{which}."
            " P-values were adjusted by the method of Benjamini and Hochberg over all sets, for"
            " each list on its own."
        )

    @property
    def finding(self) -> str:
        if self.table.empty:
            return "There were no hits to test, so no set is over- or under-represented."
        return super().finding

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        again = rerun.without_input().arguments_for(ora, self)
        again |= {"background": self.background, "only_annotated": False}
        return ora(self.lists[SOLE_LIST], sets, **again).table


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
    min_size: options.MinSize = 5,
    max_size: options.MaxSize = 500,
    id_map: arguments.IdMap = None,
    gene_column: options.GeneColumn = None,
    group_column: options.GroupColumn = None,
    sheet: options.Sheet = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
) -> OraResult:
    """Test which sets hold more of a list of genes than chance would give them.

    The null hypothesis is that the list is a random draw from the background.

    Returns
    -------
    OraResult
        By set, or by (list, set), smallest p-value first: `size overlap expected odds_ratio
        p_value p_adjusted genes fold_enrichment`.

    Examples
    --------
    >>> result = ora([1, 2, 3], {"low": [1, 2, 3, 4, 5]}, background=range(1, 21))
    >>> round(float(result.table.at["low", "p_value"]), 4)
    0.0088
    """
    call = Call(locals())
    cutoffs = Cutoffs(max_p_adjusted, min_log_fold)
    given = as_gene_lists(genes, "gene list", call.options, call.notes, cutoffs)
    universe = Background.of(background, given, call, only_annotated=only_annotated)
    matched = call.match(call.sets(), universe.genes, data="the background")
    lists = universe.cut(indexed(given.members)).with_details(symbols=matched.details.symbols)
    refuse_whole_background(lists)
    if len(lists) * len(matched) > limits.TABLE_ROWS:
        raise InputError(
            f"{len(lists):,} lists and {len(matched):,} sets would make a table of over"
            f" {limits.TABLE_ROWS:,} rows, which is the limit. Test the lists in batches."
        )
    if (is_empty := lists.sizes == 0).any():
        call.notes.append(f"There are no genes to test in {listed(lists.names[is_empty])}.")
    call.settle(background_size=len(universe.genes))
    settings = call.settings(OraSettings)
    filled = lists.select(np.flatnonzero(~is_empty))
    with call.work() as work:
        work.bar.start("Lists", len(filled))
        if settings.background == "tested" and len(set(map(digest, given.tested.values()))) > 1:
            tested = universe.cut(indexed(given.tested))
            table = _each_on_its_own(filled, tested, matched, settings, work.runner)
        else:
            table = _table(filled, matched, alternative, work.runner)
    call.digests.update(genes=lists.digest, background=digest(universe.genes))
    call.notes.append(INDEPENDENCE)
    return OraResult(
        table=naming.described(
            table.droplevel(0) if None in given.members else table, matched.details
        ),
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        sets=GeneSets.of(matched),
        lists=GeneSets.of(lists),
    )


def _table(
    lists: IndexedSets, sets: IndexedSets, alternative: Alternative, runner: _core.Runner
) -> pd.DataFrame:
    columns = fisher_columns(runner, lists.members, sets, alternative)
    # pandas would copy wider codes into the narrowest signed type.
    narrowest = np.min_scalar_type(-len(lists) - 1)
    list_of_row = np.repeat(np.arange(len(lists), dtype=narrowest), len(sets))
    levels = [ids.index(lists.names), ids.index(sets.names)]
    codes = [list_of_row, columns.pop("set")]
    index = pd.MultiIndex(levels, codes, names=["list", "set"], verify_integrity=False)
    return pd.DataFrame(columns, index, copy=False)


def _each_on_its_own(
    lists: IndexedSets,
    tested: IndexedSets,
    sets: IndexedSets,
    settings: OraSettings,
    runner: _core.Runner,
) -> pd.DataFrame:
    """Each group of a table has the genes that were tested in it as its background."""
    tables = []
    for name in lists.names:
        own = sets.cut_to(tested.places(name))
        own = own.select(np.flatnonzero(own.sizes >= settings.min_size))
        hits = lists.named([name]).cut_to(tested.places(name))
        tables += [_table(hits, own, settings.alternative, runner)] if len(own) else []
    return pd.concat(tables or [_table(lists.named([]), sets, settings.alternative, runner)])
