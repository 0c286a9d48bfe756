"""Genes that move together in an independent atlas of tissues (Mootha et al. 2003)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise import ids, options, plots, provenance
from setwise.errors import InputError, Notes, counted
from setwise.gene_sets import GeneSets
from setwise.inputs.expression import as_expression, incomplete_rows
from setwise.inputs.id_map import as_id_map
from setwise.inputs.sets import as_gene_list
from setwise.io.matrix import Matrix
from setwise.io.ranking import read_ranking
from setwise.io.text import is_path
from setwise.results import Drawing, Result
from setwise.statistics import Floats, standardise

_MOST_CLUSTERED = 10_000
_EPOCHS = 40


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
        With a ranking: `core_mean`, `remainder_mean` and the rank-sum test's `nominal_p_value`.
    """

    kind = "core"
    title = "Co-regulated core"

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
            text += (
                f" Their mean scores are {found['core_mean']:.3g} and {found['remainder_mean']:.3g}"
                f" (nominal p = {found['nominal_p_value']:.3g})."
            )
        return text

    @property
    def methods(self) -> str:
        return (
            "The set's genes were standardised across the atlas and clustered by average linkage on"
            " Pearson's correlation. The core is the largest cluster joined at a correlation of"
            f" {self.params['min_correlation']:g} or more."
        )

    def _drawings(self) -> dict[str, Drawing]:
        def draw(ax: Any) -> Any:
            in_core = self.table["in_core"].loc[self.profiles.index].to_numpy()
            return plots.heat_map(
                self.profiles, None, title="The set in the atlas", marked=in_core, ax=ax
            )

        return {"heat_map": draw}


def _standardised(matrix: Matrix, rows: Any, notes: Notes) -> tuple[ids.Ids, Floats]:
    """The rows that can be correlated, in an order that the file's has no effect on."""
    rows = rows[ids.hash_order(matrix.genes[rows])]
    genes, values = matrix.genes[rows], standardise(matrix.values[rows])
    unusable = incomplete_rows(values) | ~values.any(axis=1)
    notes.dropped(genes[unusable], "gene", "with missing values or no variation")
    if (~unusable).sum() < 2 or values.shape[1] < 3:
        raise InputError("Correlating genes needs two that vary over three or more samples.")
    return genes[~unusable], values[~unusable]


def coregulated_core(
    expression: Any,
    genes: Any,
    *,
    min_correlation: float = 0.65,
    ranking: Any = None,
    id_map: Any = None,
    duplicates: str | None = None,
    layer: str | None = None,
    gene_column: str | None = None,
) -> CoreResult:
    """Find the largest group of a set's genes that are expressed together.

    Parameters
    ----------
    expression
        An atlas that is independent of the data in which the set was a hit.
    genes
        The set's members.
    min_correlation
        The average correlation at which the cluster must be joined.
    ranking
        Scores by gene, such as a result's `ranking`, by which to compare core and remainder.
    id_map
        From the atlas's ids to the set's. Each row of the atlas is clustered on its own, and a
        gene with rows both inside and outside the core is dropped.

    Returns
    -------
    CoreResult
        By row of the atlas: `genes in_core correlation` (with the core's mean profile).
    """
    from scipy.cluster import hierarchy

    notes = Notes()
    least = options.number("min_correlation", min_correlation, -1, 1)
    wanted = as_gene_list(genes, "set")
    matrix = as_expression(expression, notes, None, duplicates, layer, gene_column)
    pairs = pd.Series(matrix.genes, matrix.genes) if id_map is None else as_id_map(id_map, notes)
    codes, sources = pd.factorize(ids.array(pairs.index))
    rows = ids.match(matrix.genes, sources, notes)[codes]
    codes, targets = pd.factorize(ids.array(pairs))
    found = ids.match(targets, wanted, notes)
    ids.require_overlap(found, {"the set": wanted, "the atlas": targets})
    members = ids.places(found[found >= 0], len(targets))[codes]
    linked = (rows >= 0) & (members >= 0)
    links = pd.Series(wanted[found >= 0][members[linked]], matrix.genes[rows[linked]])
    notes.dropped(wanted[~pd.Index(wanted).isin(links)], "gene", "not in the atlas")
    if len(links) > _MOST_CLUSTERED:
        raise InputError(f"The set has {len(links):,} rows; the limit is {_MOST_CLUSTERED:,}.")
    names, values = _standardised(matrix, np.unique(rows[linked]), notes)

    tree = hierarchy.linkage(values, "average", metric="correlation")
    clusters = hierarchy.fcluster(tree, 1 - least, "distance")
    in_core = clusters == np.bincount(clusters).argmax()
    if in_core.sum() < 2:
        notes.append(f"No two genes are joined at a correlation of {least:g}, so there is no core.")
        in_core[:] = False
    inside, outside = (set(links[names[side]]) for side in (in_core, ~in_core))
    notes.dropped(sorted(inside & outside), "gene", "with rows both inside and outside the core")
    core, remainder = tuple(sorted(inside - outside)), tuple(sorted(outside - inside))
    centre = standardise(values[in_core].sum(axis=0, keepdims=True))[0]
    columns = {"genes": [tuple(links[[name]]) for name in names], "in_core": in_core}
    table = pd.DataFrame(
        {**columns, "correlation": values @ centre / (len(centre) - 1)}, ids.index(names, "id")
    )
    settings = {"min_correlation": least} | provenance.way_in(
        id_map, duplicates=duplicates, layer=layer, gene_column=gene_column
    )
    leaves = hierarchy.leaves_list(tree)
    return CoreResult(
        table=table.sort_values(["in_core", "correlation"], ascending=False),
        params=provenance.params(settings, expression=provenance.digest(values, names)),
        notes=notes,
        core=core,
        remainder=remainder,
        profiles=Matrix(values[leaves], names[leaves], matrix.samples).frame(),
        comparison={} if ranking is None else _compare(ranking, core, remainder, notes),
    )


def _compare(ranking: Any, core: Any, remainder: Any, notes: Notes) -> dict[str, float]:
    from scipy.stats import mannwhitneyu

    scores = read_ranking(ranking) if is_path(ranking) else pd.Series(ranking).dropna()
    places = (
        ids.match(ids.clean(scores.index), ids.array(part), notes) for part in (core, remainder)
    )
    inside, outside = (scores.to_numpy(float)[found[found >= 0]] for found in places)
    if not (len(inside) and len(outside)):
        notes.append("The ranking lacks the core or the remainder, so they were not compared.")
        return {}
    notes.append("The core was chosen after a hit, so its p-value is nominal.")
    means = {"core_mean": float(inside.mean()), "remainder_mean": float(outside.mean())}
    return {**means, "nominal_p_value": float(mannwhitneyu(inside, outside).pvalue)}


def atlas_sets(
    expression: Any,
    *,
    grid: tuple[int, int] = (6, 6),
    seed: int = 0,
    id_map: Any = None,
    duplicates: str | None = None,
    layer: str | None = None,
    gene_column: str | None = None,
) -> GeneSets:
    """Make sets of genes with like profiles in an atlas, by a self-organising map.

    Each node of the `grid` that attracts a gene gives a set, described by the samples in which it
    is highest. `GeneSets.translate` carries the sets to another species.

    Parameters
    ----------
    grid
        The rows and columns of the map.
    """
    notes = Notes()
    shape = [options.whole("grid", side, 1, 100) for side in options.several("grid", grid, 2)]
    matrix = as_expression(expression, notes, id_map, duplicates, layer, gene_column)
    genes, values = _standardised(matrix, np.arange(len(matrix.genes)), notes)
    places = np.indices(shape).reshape(2, -1).T
    if len(genes) < len(places):
        raise InputError(f"A grid of {len(places)} nodes needs more than {len(genes)} genes.")
    distances = np.square(places[:, None] - places).sum(axis=2)
    starts = ids.hash_order(ids.array(f"{options.seed(seed)} {gene}" for gene in genes))
    nodes = values[starts[: len(places)]]
    # The batch form: each node moves to the mean of the genes around it, in a shrinking radius.
    for radius in np.geomspace(max(shape) / 2, 0.2, _EPOCHS):
        nearest = (values @ nodes.T - np.square(nodes).sum(axis=1) / 2).argmax(axis=1)
        pull = np.exp(-np.minimum(distances / (2 * radius**2), 500))
        sums = pd.DataFrame(values).groupby(nearest).sum().reindex(range(len(places)), fill_value=0)
        nodes = (
            pull @ sums.to_numpy() / (pull @ np.bincount(nearest, minlength=len(places)))[:, None]
        )
    sets, descriptions = {}, {}
    for node in np.unique(nearest):
        name = f"cluster_{node + 1:0{len(str(len(places)))}}"
        sets[name] = sorted(genes[nearest == node])
        descriptions[name] = "Highest in " + ", ".join(matrix.samples[np.argsort(-nodes[node])[:3]])
    return GeneSets(sets, descriptions=descriptions)
