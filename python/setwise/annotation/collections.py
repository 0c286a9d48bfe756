"""The collections of gene sets that ship with setwise."""

from functools import cache
from typing import Literal

import numpy as np

from setwise.annotation import bundle
from setwise.annotation.bundle import Species
from setwise.data.sets import IndexedSets, SetDetails, encode

CollectionName = Literal[
    "hallmark", "reactome", "wikipathways", "go_bp", "go_cc", "go_mf", "progeny", "cell_types"
]
_WEIGHTED = ("progeny",)


@cache
def bundled(name: CollectionName, species: Species) -> IndexedSets:
    """By symbol. Where the mouse has none of its own, it has the human ones through orthologs."""
    has_own = f"{name}_{species}" in bundle.releases()
    table, is_carried = f"{name}_{species}" if has_own else name, species != "human" and not has_own
    names, release = bundle.as_text(bundle.column(table, "id")), bundle.release(table)
    if is_carried:
        release += f", carried to the {species} by orthologs ({bundle.release('orthologs')})"
    details = SetDetails(
        descriptions=dict(zip(names, bundle.column(table, "description").to_pylist(), strict=True)),
        collections=dict.fromkeys(names, name),
        source={"release": release},
    )
    sizes, members = bundle.column(table, "size"), bundle.column(f"{table}_genes", "gene")
    weights = bundle.column(f"{table}_genes", "weight").to_numpy() if name in _WEIGHTED else None
    genes = bundle.names(species if has_own else "human", "symbol")
    sets = IndexedSets(
        names, genes, encode(sizes.to_numpy(), members.to_numpy()), weights=weights, details=details
    )
    if is_carried:
        human, own = bundle.orthologs()[["human", species]].to_numpy().T
        sets = sets.onto_pairs(bundle.names(species, "symbol"), human, own)
        sets = sets.select(np.flatnonzero(sets.sizes))
    return sets.cut_to(np.flatnonzero(sets.is_member))
