"""Genes read against a network of known relations. Relations count in both directions."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers.candidates import highest_first
from setwise.analyses.call import Call
from setwise.analyses.enrichment.ora.analysis import GivenBackground, ListsOrTable, OraResult, ora
from setwise.annotation.translation import find
from setwise.base import checks, options
from setwise.base.arrays import Ids
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, OptionError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.digest import digest
from setwise.inputs import arguments
from setwise.inputs.literature.relations import read_relations
from setwise.inputs.rankings.lists import as_gene_list
from setwise.output.figures import Network, Venn
from setwise.output.summary import Figures
from setwise.results.result import Result
from setwise.results.schema import result_schema
from setwise.results.settings import Settings

EntityType = Annotated[str | None, Help('Test only the entities of this type, such as "disease".')]

_OTHER_END = {
    "source": "target",
    "target": "source",
    "source_type": "target_type",
    "target_type": "source_type",
}


def _neighbours(relations: arguments.TableLike) -> pd.DataFrame:
    """Each relation from both of its ends, where the target is a gene or of no stated type."""
    forward = read_relations(relations)
    both = pd.concat([forward, forward.rename(columns=_OTHER_END)])
    is_gene = both["target_type"].str.contains("gene|protein|^$", case=False)
    return both[is_gene & (both["source"] != both["target"])]


def _references(column: pd.Series) -> tuple[str, ...]:
    return tuple(sorted(set(column) - {""}))


@public
def rscore(
    relations: arguments.Relations,
    entity: Annotated[str, Help("Its name in the table, such as a disease's.")],
    *,
    genes: Annotated[
        arguments.GeneList | None,
        Help("The genes to score, with 0 for those not linked. The default is all that are."),
    ] = None,
) -> pd.Series:
    """Count the distinct references that link each gene to an entity, such as a disease."""
    links = _links_of(entity, _neighbours(relations))
    if (links["reference"] == "").all():
        raise InputError("Rscore counts references, and the table of relations has none.")
    scores = links.groupby("target")["reference"].agg(lambda column: len(_references(column)))
    if genes is not None:
        scores = scores.reindex(as_gene_list(genes, "list of genes"), fill_value=0)
    scores = scores.astype(int).rename("rscore").rename_axis("gene")
    return highest_first(scores)


def _links_of(entity: str, links: pd.DataFrame) -> pd.DataFrame:
    name = ids.clean_one(entity)
    own = links[links["source"].str.casefold() == name.casefold()]
    if own.empty:
        from difflib import get_close_matches

        near = get_close_matches(name, links["source"].unique().tolist(), n=5, cutoff=0.4)
        raise InputError(
            f"No relation links a gene to {entity!r}. The nearest names are {listed(near)}."
        )
    return own


def links_of_type(relations: arguments.TableLike, entity_type: str | None) -> pd.DataFrame:
    links = _neighbours(relations)
    if entity_type is None:
        return links
    chosen = links["source_type"].str.casefold() == entity_type.casefold()
    if not chosen.any():
        raise OptionError(
            "entity_type", f"must be one of {listed(links['source_type'].unique(), 20)}."
        )
    return links[chosen]


@public
def subnetwork_enrichment(
    genes: ListsOrTable,
    relations: arguments.Relations,
    *,
    background: GivenBackground = None,
    entity_type: EntityType = None,
    min_size: options.MinSize = 3,
    max_size: options.MaxSize = 500,
    threads: options.Threads = None,
) -> OraResult:
    """Test which entities have more of `genes` among their neighbours than chance would give them.

    This is `ora` with a set for each entity.

    Examples
    --------
    >>> subnetwork_enrichment("hits.txt", "known.tsv", background="all.txt")  # doctest: +SKIP
    """
    links = links_of_type(relations, entity_type)
    # An entity is the same in any case, and keeps its first spelling.
    by_entity = links.groupby(links["source"].str.casefold())
    sets = dict(zip(by_entity["source"].first(), by_entity["target"].agg(list), strict=True))
    return ora(
        genes,
        sets,
        background=background,
        correlation="none",
        min_size=min_size,
        max_size=max_size,
        threads=threads,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RelationsResult(Result):
    """The result of `relations_between`. `groups` has the two groups by name."""

    schema = result_schema("relations", "reference_count references", {"groups": dict})
    title = "Relations between two groups of genes"

    groups: dict[str, tuple[str, ...]]

    @property
    def overlap(self) -> tuple[str, ...]:
        """The genes in both groups."""
        first, second = self.groups.values()
        return tuple(gene for gene in first if gene in second)

    @property
    def references(self) -> tuple[str, ...]:
        """The distinct references behind the relations."""
        return tuple(sorted(set().union(*self.table["references"])))

    @property
    def finding(self) -> str:
        shared = f"The groups share {counted(len(self.overlap), 'gene')}."
        if self.table.empty:
            return f"{shared} No known relation links them."
        linked = {*self.table.index.unique("source"), *self.table.index.unique("target")}
        reach = " and ".join(
            f"{len(linked.intersection(genes))} of {len(genes)} in {name}"
            for name, genes in self.groups.items()
        )
        return (
            f"{shared} {counted(len(self.table), 'relation')}"
            f" from {counted(len(self.references), 'reference')} link {reach}."
        )

    @property
    def procedure(self) -> str:
        return (
            "Relations were counted once for each source, target and type, with an end in each"
            " group."
        )

    def figures(self, top: int | None = None) -> Figures:
        return {
            "network": lambda: Network(self.groups, self.table["reference_count"]),
            "overlap": lambda: Venn(self.groups),
        }


@public
def relations_between(
    first: arguments.Genes,
    second: arguments.Genes,
    relations: arguments.Relations,
    *,
    names: Annotated[tuple[str, str], Help("What to call the two groups.")] = (
        "the first",
        "the second",
    ),
) -> RelationsResult:
    """List the known relations between two groups of genes.

    Returns
    -------
    RelationsResult
        By (source, target, relation), best supported first: `reference_count references`.

    Examples
    --------
    >>> relations_between(["TP53"], ["MDM2", "ATM"], "known.tsv")  # doctest: +SKIP
    """
    call = Call()
    first_name, second_name = checks.several("names", names, 2)
    if first_name == second_name:
        raise InputError("The two groups need different names.")
    known = read_relations(relations)
    nodes = pd.unique(ids.array([*known["source"], *known["target"]]))
    first = _as_nodes(first, first_name, nodes, call.notes)
    second = _as_nodes(second, second_name, nodes, call.notes)
    source, target = known["source"], known["target"]
    across = (source.isin(first) & target.isin(second)) | (source.isin(second) & target.isin(first))
    by_relation = known[across & (source != target)].groupby(["source", "target", "relation"])
    references = by_relation["reference"].agg(_references).astype(object)
    columns = {"reference_count": references.map(len).astype(int), "references": references}
    call.digests["relations"] = digest(*(ids.array(column) for _, column in known.items()))
    return RelationsResult(
        table=pd.DataFrame(columns).sort_values("reference_count", ascending=False, kind="stable"),
        settings=Settings(),
        provenance=call.provenance(),
        notes=call.notes,
        groups={first_name: first, second_name: second},
    )


def _as_nodes(group: object, name: str, nodes: Ids, notes: Notes) -> tuple[str, ...]:
    """A group's genes, spelt as the network spells them."""
    genes = as_gene_list(group, "group of genes")
    found = find(nodes, genes, notes)
    if (absent := found < 0).any():
        notes.append(
            f"No relation names {counted(absent.sum(), 'gene')} of {name}: {listed(genes[absent])}."
        )
    return tuple(np.where(absent, genes, nodes[found]))
