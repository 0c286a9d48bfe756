"""Genes that move together in an independent atlas of tissues (Mootha et al. 2003)."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.follow_up.profiles import profiles_of
from setwise.annotation.translation import find
from setwise.base import options
from setwise.base.arrays import Floats, Ids, Integers, Mask, places_in
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, counted
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.id_map import IdMap
from setwise.data.matrix import standardise
from setwise.inputs import arguments
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.rankings.reading import as_scores
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Dendrogram, HeatMap
from setwise.output.summary import Figures
from setwise.results.result import Result
from setwise.results.schema import result_schema
from setwise.results.settings import Settings

_MOST_CLUSTERED = 10_000


@dataclass(frozen=True, kw_only=True)
class CoreSettings(Settings):
    min_correlation: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CoreResult(Result):
    """The result of `coregulated_core`.

    Attributes
    ----------
    core, remainder
        The set's genes inside the cluster, and those outside it.
    profiles
        The standardised rows of the atlas, in the order of the dendrogram.
    comparison
        With a ranking: `core_mean` and `remainder_mean`. The core's genes are correlated,
        so these get no p-value; test `sets` on the samples instead.
    """

    schema = result_schema(
        "core",
        "genes in_core correlation",
        {"core": tuple, "remainder": tuple, "profiles": pd.DataFrame, "comparison": dict},
    )
    title = "Co-regulated core"

    settings: CoreSettings
    core: tuple[str, ...]
    remainder: tuple[str, ...]
    profiles: pd.DataFrame
    comparison: dict[str, float]

    @property
    def sets(self) -> GeneSets:
        """The core and the remainder, ready to be tested."""
        return GeneSets({"core": self.core, "remainder": self.remainder})

    @property
    def finding(self) -> str:
        text = (
            f"{counted(len(self.core), 'gene')} of the set move together in the atlas, and"
            f" {len(self.remainder)} do not."
        )
        if found := self.comparison:
            core, remainder = found["core_mean"], found["remainder_mean"]
            text += f" Their mean scores are {core:.3g} and {remainder:.3g}."
        return text

    @property
    def procedure(self) -> str:
        return (
            "The set's genes were standardised across the atlas and clustered by average linkage on"
            " Pearson's correlation. The core is the largest cluster joined at a correlation of"
            f" {self.settings.min_correlation:g} or more."
        )

    def figures(self, top: int | None = None) -> Figures:
        in_core = self.table["in_core"].loc[self.profiles.index].to_numpy()

        def dendrogram() -> Dendrogram:
            genes = self.table["genes"].loc[self.profiles.index]
            tree, leaves = _tree(self.profiles.to_numpy())
            names = list(map(", ".join, genes))
            return Dendrogram(names, tree, leaves, in_core, self.settings.min_correlation)

        return {
            "heat_map": lambda: HeatMap(self.profiles, "The set in the atlas", core=in_core),
            "dendrogram": dendrogram,
        }


@public
def coregulated_core(
    expression: Annotated[
        arguments.Expression,
        Help("An atlas that is independent of the data in which the set was a hit."),
    ],
    genes: Annotated[arguments.Genes, Help("The set's members.")],
    *,
    min_correlation: Annotated[
        float, Within(-1, 1), Help("The average correlation at which the cluster must be joined.")
    ] = 0.65,
    ranking: Annotated[
        arguments.Scores | None,
        Help("Scores by gene, such as a result's ranking, by which to compare core and remainder."),
    ] = None,
    id_map: Annotated[
        arguments.IdMap,
        Help(
            "From the atlas's ids to the set's. Each row of the atlas is clustered on its own, and"
            " a gene with rows both inside and outside the core is dropped."
        ),
    ] = None,
    duplicates: options.Duplicates = None,
    scale: options.GivenScale = None,
    **reading: Unpack[arguments.MatrixOptions],
) -> CoreResult:
    """Find the largest group of a set's genes that are expressed together.

    Returns
    -------
    CoreResult
        By row of the atlas: `genes in_core correlation` (with the core's mean profile).

    Examples
    --------
    >>> coregulated_core("tissues.tsv", "oxphos.txt").core  # doctest: +SKIP
    """
    call = Call(id_map=id_map, duplicates=duplicates, scale=scale, **reading)
    notes, members = call.notes, as_gene_list(genes, "set")
    atlas = call.matrix(expression, by_gene=False)
    translation = call.options.id_map or IdMap(atlas.genes, atlas.genes)
    genes_by_row = _genes_by_row(atlas.genes, translation, members, notes)
    rows = np.unique(ids.lookup(atlas.genes, ids.array(genes_by_row.index)))
    profiles = profiles_of(atlas, rows, notes)
    in_core, leaves = _largest_cluster(profiles.values, min_correlation, notes)

    inside = set(genes_by_row[profiles.genes[in_core]])
    outside = set(genes_by_row[profiles.genes[~in_core]])
    notes.dropped(sorted(inside & outside), "gene", "with rows both inside and outside the core")
    core, remainder = tuple(sorted(inside - outside)), tuple(sorted(outside - inside))
    [centre] = standardise(profiles.values[in_core].sum(axis=0, keepdims=True))
    columns = {
        "genes": [tuple(genes_by_row[[row]]) for row in profiles.genes],
        "in_core": in_core,
        "correlation": profiles.values @ centre / (len(centre) - 1),
    }
    table = pd.DataFrame(columns, ids.index(profiles.genes, "id"))
    comparison = {} if ranking is None else _compare(as_scores(ranking), core, remainder, notes)
    call.digests["expression"] = digest(profiles.values, profiles.genes)
    return CoreResult(
        table=table.sort_values(["in_core", "correlation"], ascending=False),
        settings=CoreSettings(min_correlation=min_correlation),
        provenance=call.provenance(),
        notes=notes,
        core=core,
        remainder=remainder,
        profiles=profiles.rows(leaves).frame(),
        comparison=comparison,
    )


def _genes_by_row(atlas_ids: Ids, id_map: IdMap, members: Ids, notes: Notes) -> pd.Series:
    """The set's members by the id of each row of the atlas that stands for one."""
    source_of_pair, sources = id_map.source_of_pair, id_map.distinct_sources
    row_of_pair = ids.match(atlas_ids, sources, notes)[source_of_pair]
    target_of_pair, targets = pd.factorize(id_map.targets)
    found = find(targets, members, notes)
    ids.require_overlap(found, {"the set": members, "the atlas": targets})
    member_of_pair = places_in(found[found >= 0], len(targets))[target_of_pair]
    linked = (row_of_pair >= 0) & (member_of_pair >= 0)
    by_row = pd.Series(members[found >= 0][member_of_pair[linked]], atlas_ids[row_of_pair[linked]])
    notes.dropped(members[~pd.Index(members).isin(by_row)], "gene", "not in the atlas")
    if len(by_row) > _MOST_CLUSTERED:
        raise InputError(f"The set has {len(by_row):,} rows; the limit is {_MOST_CLUSTERED:,}.")
    return by_row


def _largest_cluster(profiles: Floats, least: float, notes: Notes) -> tuple[Mask, Integers]:
    """Which rows are in it, and the order of all rows in the dendrogram."""
    from scipy.cluster import hierarchy

    tree, leaves = _tree(profiles)
    clusters = hierarchy.fcluster(tree, 1 - least, "distance")
    in_core = clusters == np.bincount(clusters).argmax()
    if in_core.sum() < 2:
        notes.append(f"No two genes are joined at a correlation of {least:g}, so there is no core.")
        in_core[:] = False
    return in_core, leaves


def _tree(profiles: Floats) -> tuple[Floats, Integers]:
    from scipy.cluster import hierarchy

    tree = hierarchy.linkage(profiles, "average", metric="correlation")
    return tree, hierarchy.leaves_list(tree)


def _compare(
    scores: pd.Series, core: tuple[str, ...], remainder: tuple[str, ...], notes: Notes
) -> dict[str, float]:
    def scores_of(genes: tuple[str, ...]) -> Floats:
        found = find(ids.clean(scores.index), ids.array(genes), notes)
        return scores.to_numpy(float)[found[found >= 0]]

    inside, outside = scores_of(core), scores_of(remainder)
    if not (len(inside) and len(outside)):
        notes.append("The ranking lacks the core or the remainder, so they were not compared.")
        return {}
    return {"core_mean": float(inside.mean()), "remainder_mean": float(outside.mean())}
