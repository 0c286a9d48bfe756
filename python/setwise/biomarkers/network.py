"""Genes read against a network of known relations. Relations count in both directions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from setwise import ids, plots, provenance
from setwise.enrichment.ora import OraResult, ora
from setwise.errors import InputError, Notes, counted, listed
from setwise.gene_sets import GeneSets
from setwise.inputs.sets import as_gene_list
from setwise.io.relations import read_relations
from setwise.results import Drawing, Result


def _neighbours(relations: Any) -> pd.DataFrame:
    """Each relation from both of its ends, where the target is a gene or of no stated type."""
    forward = read_relations(relations)
    swapped = {
        "source": "target",
        "target": "source",
        "source_type": "target_type",
        "target_type": "source_type",
    }
    both = pd.concat([forward, forward.rename(columns=swapped)])
    is_gene = both["target_type"].str.contains("gene|protein|^$", case=False)
    return both[is_gene & (both["source"] != both["target"])]


def _references(column: pd.Series) -> tuple[str, ...]:
    return tuple(sorted(set(column) - {""}))


def rscore(relations: Any, entity: str, *, genes: Any = None) -> pd.Series:
    """Count the distinct references that link each gene to an entity, such as a disease.

    Parameters
    ----------
    relations
        A path or DataFrame, as `read_relations` takes.
    genes
        The genes to score, with 0 for those not linked. The default is all that are linked.
    """
    links = _neighbours(relations)
    name = ids.clean_one(entity)
    own = links[links["source"] == name]
    own = links[links["source"].str.casefold() == name.casefold()] if own.empty else own
    if own.empty:
        from difflib import get_close_matches

        near = get_close_matches(name, links["source"].unique().tolist(), 5, 0.4)
        raise InputError(
            f"No relation links a gene to {entity!r}. The nearest names are {listed(near)}."
        )
    if (own["reference"] == "").all():
        raise InputError("Rscore counts references, and the table of relations has none.")
    scores = own.groupby("target")["reference"].agg(lambda column: len(_references(column)))
    if genes is not None:
        scores = scores.reindex(as_gene_list(genes, "list of genes"), fill_value=0)
    return (
        scores.astype(int)
        .sort_values(ascending=False, kind="stable")
        .rename("rscore")
        .rename_axis("gene")
    )


def subnetwork_enrichment(
    genes: Any,
    relations: Any,
    *,
    background: Any,
    entity_type: str | None = None,
    min_size: int = 3,
    max_size: int = 500,
    threads: int | None = None,
) -> OraResult:
    """Test which entities have more of `genes` among their neighbours than chance would give them.

    This is `ora` with a set for each entity.

    Parameters
    ----------
    entity_type
        Test only the entities of this type, such as "disease".
    """
    links = _neighbours(relations)
    if entity_type is not None:
        chosen = links["source_type"].str.casefold() == entity_type.casefold()
        if not chosen.any():
            raise InputError(
                f"entity_type must be one of {listed(links['source_type'].unique(), 20)}."
            )
        links = links[chosen]
    sets = GeneSets(links.groupby("source")["target"].agg(list).to_dict())
    return ora(
        genes, sets, background=background, min_size=min_size, max_size=max_size, threads=threads
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RelationsResult(Result):
    """The result of `relations_between`. `groups` has the two groups by name."""

    kind = "relations"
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
        linked = {*self.table.index.get_level_values(0), *self.table.index.get_level_values(1)}
        reach = " and ".join(
            f"{len(linked.intersection(g))} of {len(g)} in {n}" for n, g in self.groups.items()
        )
        return (
            f"{shared} {counted(len(self.table), 'relation')}"
            f" from {counted(len(self.references), 'reference')} link {reach}."
        )

    @property
    def methods(self) -> str:
        return (
            "Relations were counted once for each source, target and type, with an end in each"
            " group."
        )

    def _drawings(self) -> dict[str, Drawing]:
        return {
            "network": lambda ax: plots.network(self.groups, self.table["reference_count"], ax=ax)
        }


def relations_between(
    first: Any, second: Any, relations: Any, *, names: tuple[str, str] = ("the first", "the second")
) -> RelationsResult:
    """List the known relations between two groups of genes.

    Parameters
    ----------
    names
        What to call the two groups.

    Returns
    -------
    RelationsResult
        By (source, target, relation), best supported first: `reference_count references`.
    """
    notes, table = Notes(), read_relations(relations)
    nodes = pd.unique(ids.array([*table["source"], *table["target"]]))
    groups = {}
    for name, group in zip(names, (first, second), strict=True):
        genes = as_gene_list(group, "group of genes")
        found = ids.match(nodes, genes, notes)
        if (found < 0).any():
            notes.append(
                f"No relation names {counted((found < 0).sum(), 'gene')} of {name}:"
                f" {listed(genes[found < 0])}."
            )
        groups[name] = tuple(
            nodes[place] if place >= 0 else gene for gene, place in zip(genes, found, strict=True)
        )
    if len(groups) != 2:
        raise InputError("The two groups need different names.")
    (a, b), source, target = groups.values(), table["source"], table["target"]
    between = table[
        (source != target) & (source.isin(a) & target.isin(b) | source.isin(b) & target.isin(a))
    ]
    references = (
        between.groupby(["source", "target", "relation"])["reference"]
        .agg(_references)
        .astype(object)
    )
    listing = pd.DataFrame(
        {"reference_count": references.map(len).astype(int), "references": references}
    )
    return RelationsResult(
        table=listing.sort_values("reference_count", ascending=False, kind="stable"),
        params=provenance.params(
            {}, relations=provenance.digest(*(ids.array(table[c]) for c in table))
        ),
        notes=notes,
        groups=groups,
    )
