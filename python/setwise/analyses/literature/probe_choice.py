"""Which probe of a gene measures it best."""

import numpy as np
import pandas as pd

from setwise.annotation import atlas
from setwise.base.arrays import Floats, Ids, Places, Singles

#: The genes most correlated with a probe, and the other probes that they are set against.
NEIGHBOURS, OTHER_PROBES = 50, 500
#: Each figure's weight in the choice among a gene's probes.
WEIGHTS = {"own_gene": 2, "intensity": 1, "spread": 1, "agreement": 1}
#: Another gene's profile is under this `own_gene` half the time, and a sound probe seldom.
UNLIKE = 0.5
_PROBES_AT_ONCE = 4096
IN_WORDS = (
    f" Its {NEIGHBOURS} most correlated genes were compared with its own gene in an atlas of"
    " co-expression, as a percentile among other probes' (own_gene). Each gene's probe was chosen"
    " by that, its intensity, its spread and its agreement with the gene's other probes."
)


def own_gene(genes: Ids, own: Places, neighbours: Places, of_others: Places) -> Floats:
    """For each probe, the share of other probes whose neighbours are less like its gene.

    Likeness is the cosine, in the atlas, of the gene with the sum of a probe's neighbours. `own`
    and the rows of neighbours are places in `genes`.
    """
    loadings = atlas.loadings_of(genes)
    vectors = (loadings.values[loadings.row_of] * loadings.known[:, None]).astype(np.float32)

    def centres(rows: Places) -> Singles:
        sums = sum(vectors[column] for column in rows.T)
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)

    others, shares = centres(of_others), []
    for start in range(0, len(own), _PROBES_AT_ONCE):
        part = slice(start, start + _PROBES_AT_ONCE)
        wanted = vectors[own[part]].astype(float)
        likeness = np.vecdot(wanted, centres(neighbours[part]))
        # A probe may be among the others, and must not beat itself by rounding.
        shares.append((wanted @ others.T < likeness[:, None] - 1e-6).mean(axis=1))
    return np.where(loadings.known[own], np.concatenate(shares), np.nan)


def agreement(correlations: pd.DataFrame) -> pd.Series:
    """By probe, its best correlation with another probe of its gene."""
    both_ways = (
        correlations["correlation"].droplevel(["gene", side]) for side in ("probe", "other")
    )
    return pd.concat(both_ways).groupby(level=0).max()


def is_recommended(probes: pd.DataFrame, of_array: pd.DataFrame) -> pd.Series:
    """Of each gene's probes, the one with the best weighted mean of its figures.

    Intensity and spread count as percentiles among all the probes, which `of_array` has.
    """
    figures = probes[["own_gene", "agreement"]].join(of_array.rank(pct=True))
    merit = figures.fillna(0)[list(WEIGHTS)] @ list(WEIGHTS.values())
    # A doubtful probe gives way to any other, unless a sibling bears it out.
    merit -= sum(WEIGHTS.values()) * (
        (figures["own_gene"] < UNLIKE) & ~(figures["agreement"] > 0.5)
    )
    best = merit.sort_index().groupby(probes["gene"]).idxmax()
    return pd.Series(probes.index.isin(best), probes.index)
