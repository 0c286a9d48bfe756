"""Groups of sets that the same genes drive."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.threads import new_runner
from setwise.data.sets import IndexedSets, decode, encode

#: Clustering takes the square of its sets in memory, so weaker ones past this make a new batch.
_MOST_AT_ONCE = 6000
_KEY_GENES = 10


class Themes(NamedTuple):
    """Themes are numbered in the order of their strongest sets."""

    theme_of: Integers
    #: For each theme, the place of the set that stands for it.
    representative: Integers
    key_genes: Ids


def themes_of(
    drivers: IndexedSets, kinds: Integers, merit: Floats, min_similarity: float
) -> Themes:
    """`drivers` has the genes behind each set, the strongest set first.

    Only sets of one of `kinds` share a theme. That with the most `merit`, times its likeness to the
    others, stands for it.
    """
    batch_of = (
        pd.Series(kinds)
        .groupby([kinds, pd.Series(kinds).groupby(kinds).cumcount() // _MOST_AT_ONCE])
        .ngroup()
    )
    batches = encode(np.bincount(batch_of), np.argsort(batch_of.to_numpy(), kind="stable"))
    genes = len(drivers.genes)
    firsts = _core.clusters(new_runner(), drivers.members, genes, batches, min_similarity)
    theme_of, _ = pd.factorize(firsts)
    set_of = drivers.set_of_member
    entry_of, entries = pd.factorize(theme_of[set_of] * genes + drivers.members.members())
    scales = 1 / np.sqrt(drivers.sizes[set_of])
    likeness = np.bincount(set_of, np.bincount(entry_of, scales)[entry_of] * scales, len(drivers))
    representative = pd.Series(merit * likeness).groupby(theme_of).idxmax().to_numpy()
    # Among genes that drive as many sets, the strongest set's own order stands.
    theme, gene = np.divmod(entries, max(genes, 1))
    order = np.lexsort((-np.bincount(entry_of), theme))
    key = order[pd.Series(theme[order]).groupby(theme[order]).cumcount() < _KEY_GENES]
    key_genes = encode(np.bincount(theme[key], minlength=len(representative)), gene[key])
    return Themes(theme_of, representative, decode(key_genes, drivers.genes))
