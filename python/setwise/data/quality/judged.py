"""The genes that samples are judged on, and a quick fit of them all at once."""

import numpy as np

from setwise.base.arrays import Floats, Ids, Integers, thinning_step
from setwise.data import ids

#: Fewer genes than this say too little of a sample.
LEAST_GENES = 100
_GENES, _VALUES, _GENES_OF_MANY_SAMPLES = 2000, 60_000, 400


def judged_rows(genes: Ids, samples: int) -> Integers:
    """A share of the genes, which the order of a file's rows does not pick."""
    wanted = np.clip(_VALUES // samples, _GENES_OF_MANY_SAMPLES, _GENES)
    return ids.hash_order(genes)[:: thinning_step(len(genes), wanted)].astype(np.int64)


def judged_values(logs: Floats, genes: Ids) -> Floats | None:
    """Samples in rows, on genes that vary and have no gaps, if there are enough of those."""
    usable = np.flatnonzero(~np.isnan(logs.sum(axis=1)))
    some = logs[usable[judged_rows(genes[usable], logs.shape[1])]]
    some = some[np.ptp(some, axis=1) > 0]
    return np.ascontiguousarray(some.T) if len(some) >= LEAST_GENES else None


def residuals(
    values: Floats, blocks: Integers, columns: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """What weighted least squares leaves, times the weights' roots; and each sample's leverage.

    Samples are in rows. `columns` may depend on each other, and on the blocks.
    """
    weights = np.ones(len(values)) if weights is None else weights
    shares = weights / np.bincount(blocks, weights)[blocks]
    order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)

    def within_blocks(rows: Floats) -> Floats:
        if len(sizes) == 1:
            return (rows - shares @ rows) * np.sqrt(weights)[:, None]
        means = np.add.reduceat((rows * shares[:, None])[order], np.cumsum(sizes) - sizes)
        return (rows - means[blocks]) * np.sqrt(weights)[:, None]

    basis, lengths, _ = np.linalg.svd(within_blocks(columns), full_matrices=False)
    basis, left = basis[:, lengths > 1e-7], within_blocks(values)
    return left - basis @ (basis.T @ left), shares + (basis**2).sum(axis=1)


def moderated_variances(left: Floats, df: float, prior_df: float = 4) -> Floats:
    """Each gene's, shrunk towards the median of all."""
    squares = np.einsum("ij,ij->j", left, left)
    prior = max(np.partition(squares, len(squares) // 2)[len(squares) // 2] / df, 1e-100)
    return (squares + prior_df * prior) / (df + prior_df)
