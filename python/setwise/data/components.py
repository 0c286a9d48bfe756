"""The samples' first principal components, for a look at them."""

import numpy as np

from setwise.base.arrays import Floats

#: As in DESeq2's plot, the genes that vary most stand for all.
_GENES = 500


def principal_components(values: Floats) -> tuple[Floats, Floats]:
    """Two coordinates for each sample, and their shares of the variance. Genes are in rows."""
    variances = values.var(axis=1)
    if np.count_nonzero(np.isfinite(variances)) < min(_GENES, len(values)):
        # A missing value stands at its gene's mean.
        values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        variances = values.var(axis=1)
    chosen = values[np.argsort(-variances, kind="stable")[:_GENES]]
    centred = chosen - chosen.mean(axis=1, keepdims=True)
    is_wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    squares, vectors = np.maximum(squares[::-1], 0), vectors[:, :-3:-1]
    points = centred.T @ vectors if is_wide else vectors * np.sqrt(squares[:2])
    # A component's sign is arbitrary, so the farthest sample settles it.
    points *= np.sign(points[np.abs(points).argmax(axis=0), [0, 1]])
    return points, squares[:2] / squares.sum()
