"""Sets of genes with like profiles in an atlas of tissues (Mootha et al. 2003)."""

from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.follow_up.profiles import profiles_of
from setwise.base import options
from setwise.base.arrays import Floats, Integers
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.inputs import arguments
from setwise.inputs.sets.gene_sets import GeneSets

_EPOCHS = 40
_LAST_RADIUS = 0.2


@public
def atlas_sets(
    expression: arguments.Expression,
    *,
    grid: Annotated[tuple[int, int], Within(1, 100), Help("The rows and columns of the map.")] = (
        6,
        6,
    ),
    seed: options.Seed = 0,
    **reading: Unpack[arguments.ExpressionOptions],
) -> GeneSets:
    """Make sets of genes with like profiles in an atlas, by a self-organising map.

    Each node of the `grid` that attracts a gene gives a set, described by the samples in which it
    is highest. `GeneSets.translate` carries the sets to another species.

    Examples
    --------
    >>> from setwise import example
    >>> clusters = atlas_sets(example.EXPRESSION, id_map=example.PROBES, grid=(3, 3))
    """
    call = Call(**reading)
    atlas = call.matrix(expression)
    profiles = profiles_of(atlas, np.arange(len(atlas.genes)), call.notes)
    nodes, node_of_gene = _organise(profiles, grid, seed)
    digits = len(str(len(nodes)))
    sets, descriptions = {}, {}
    for node in np.unique(node_of_gene):
        name = f"cluster_{node + 1:0{digits}}"
        sets[name] = sorted(profiles.genes[node_of_gene == node])
        descriptions[name] = "Highest in " + ", ".join(atlas.samples[np.argsort(-nodes[node])[:3]])
    return GeneSets(sets, descriptions=descriptions)


def _organise(profiles: Matrix, grid: tuple[int, int], seed: int) -> tuple[Floats, Integers]:
    """The nodes' profiles, and each gene's node.

    This is the batch form: each node moves to the mean of the genes around it, in a shrinking
    radius.
    """
    values, positions = profiles.values, np.indices(grid).reshape(2, -1).T
    count = len(positions)
    if len(values) < count:
        raise InputError(f"A grid of {count} nodes needs more than {len(values)} genes.")
    distances = np.square(positions[:, None] - positions).sum(axis=2)
    shuffled = ids.hash_order(ids.array(f"{seed} {gene}" for gene in profiles.genes))
    nodes = values[shuffled[:count]]
    for radius in np.geomspace(max(grid) / 2, _LAST_RADIUS, _EPOCHS):
        nearest = (values @ nodes.T - np.square(nodes).sum(axis=1) / 2).argmax(axis=1)
        pull = np.exp(-np.minimum(distances / (2 * radius**2), 500))
        sums = pd.DataFrame(values).groupby(nearest).sum().reindex(range(count), fill_value=0)
        pulled_genes = pull @ np.bincount(nearest, minlength=count)
        nodes = pull @ sums.to_numpy() / pulled_genes[:, None]
    return nodes, nearest
