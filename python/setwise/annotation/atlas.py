"""The bundled atlas of how human genes move together. scripts/build_atlas.py makes it."""

from functools import cache

import numpy as np

from setwise import _core
from setwise.annotation import bundle
from setwise.annotation.kinds import kind_of
from setwise.base.arrays import Ids, Integers
from setwise.data import ids
from setwise.data.loadings import Loadings
from setwise.data.sets import encode

#: A loading is stored as a byte, in this many steps from 0 to 1.
STEPS = 127


@cache
def stored() -> tuple[Integers, Loadings]:
    """The atlas's genes, as places in the human table, and their loadings."""
    genes = bundle.genes_with("human", "entrez", bundle.as_text(bundle.column("atlas", "entrez")))
    packed = bundle.column("atlas", "loadings")
    steps = np.frombuffer(packed.buffers()[1], np.int8, len(genes) * packed.type.byte_width)
    rows = np.where(genes >= 0, np.arange(len(genes)), -1)
    return genes, Loadings(steps.reshape(len(genes), -1), rows, 1 / STEPS)


def loadings_of(names: Ids) -> Loadings:
    genes, loadings = stored()
    # The last place answers for the ids that are no human gene's.
    row_of_gene = np.full(len(bundle.names("human", "entrez")) + 1, -1)
    row_of_gene[genes[loadings.known]] = np.flatnonzero(loadings.known)
    return loadings.of_genes(row_of_gene[_human_genes(names)])


def hallmarks_among(loadings: Loadings) -> _core.Sets:
    """As places among the genes whose rows of the atlas are `loadings`."""
    sizes, members = bundle.column("hallmark", "size"), bundle.column("hallmark_genes", "gene")
    place_of_gene = np.full(len(bundle.names("human", "entrez")), -1)
    place_of_gene[stored()[0][loadings.row_of[loadings.known]]] = np.flatnonzero(loadings.known)
    sets = encode(sizes.to_numpy(), members.to_numpy()).renumber(place_of_gene)
    return sets.select(np.flatnonzero(sets.sizes()))


def _human_genes(names: Ids) -> Integers:
    kind = kind_of(names)
    if kind is None:
        # A rat's symbols are nearly all a human's but for their case. Yeast's are so by chance.
        found = bundle.genes_with("human", "symbol", ids.array(map(str.upper, names)))
        return found if 2 * (found >= 0).sum() > len(found) else np.full(len(found), -1)
    if kind.species == "human":
        return kind.genes(names)
    human, own = bundle.orthologs()[["human", kind.species]].to_numpy().T
    ortholog = np.full(len(bundle.names(kind.species, "entrez")) + 1, -1)
    ortholog[own[::-1]] = human[::-1]
    return ortholog[kind.genes(names)]
