"""Preparing a matrix for analysis. Each function returns a new DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from setwise import ids, options
from setwise.collapsing import HOWS
from setwise.errors import InputError, Notes, listed
from setwise.inputs.expression import collapsed, require_finite
from setwise.io.expression import load_matrix
from setwise.io.matrix import Matrix
from setwise.statistics import Floats


def _load(expression: Any, layer: str | None, gene_column: str | None) -> tuple[Matrix, Notes]:
    notes = Notes()
    matrix = load_matrix(expression, layer, gene_column, notes)
    require_finite(matrix)
    return matrix, notes


def _frame(values: Floats, genes: ids.Ids, like: Matrix, notes: Notes) -> pd.DataFrame:
    fresh = values.copy() if np.may_share_memory(values, like.values) else values
    return notes.attach(Matrix(fresh, genes, like.samples).frame())


def collapse(
    expression: Any,
    id_map: Any = None,
    *,
    how: str = "max",
    layer: str | None = None,
    gene_column: str | None = None,
) -> pd.DataFrame:
    """Combine the rows of each gene into one.

    Parameters
    ----------
    expression
        Probes in rows and samples in columns.
    id_map
        Genes by probe. Without it, rows with the same id are combined. Probes with no gene, or
        several, are dropped and counted in `attrs["notes"]`.
    how
        In each sample, the "max", "mean", "median", "sum" or "max_abs" (the value farthest from
        0) of the values present; or the whole row with the highest mean, "best_probe".

    Examples
    --------
    >>> probes = pd.DataFrame({"s1": [1.0, 5.0], "s2": [4.0, 2.0]}, index=["p1", "p2"])
    >>> collapse(probes, {"p1": "TP53", "p2": "TP53"}).loc["TP53"].tolist()
    [5.0, 4.0]
    """
    matrix, notes = _load(expression, layer, gene_column)
    genes = collapsed(matrix, id_map, options.choice("how", how, HOWS), notes)
    return _frame(genes.values, genes.genes, matrix, notes)


def filter_expressed(
    expression: Any,
    *,
    level: float = 100,
    min_samples: int = 1,
    layer: str | None = None,
    gene_column: str | None = None,
) -> pd.DataFrame:
    """Keep the genes that are above `level` in at least `min_samples` samples (Mootha 2003).

    Parameters
    ----------
    level
        On the scale of the data. The paper's 100 suits unlogged intensities.
    min_samples
        How many samples must be above it.
    """
    matrix, notes = _load(expression, layer, gene_column)
    above = matrix.values > options.number("level", level, -np.inf, np.inf)
    kept = above.sum(axis=1) >= options.whole("min_samples", min_samples, 1)
    if not kept.any():
        raise InputError(
            f"No gene is above level={level} in {min_samples} or more samples. If the values are"
            " logged, give the level on that scale."
        )
    notes.dropped(
        matrix.genes[~kept], "gene", f"not above {level:g} in {min_samples} or more samples"
    )
    return _frame(matrix.values[kept], matrix.genes[kept], matrix, notes)


def scale_to_reference(
    expression: Any,
    *,
    reference: str | None = None,
    bins: int = 100,
    layer: str | None = None,
    gene_column: str | None = None,
) -> pd.DataFrame:
    """Map each sample's intensities onto those of a reference sample (Mootha 2003).

    A sample's curve is the medians of its sorted values in `bins` bins of equal count. Values are
    interpolated from their own curve to the reference's, and follow its end segments beyond it.

    Parameters
    ----------
    reference
        A sample's name. The default is the sample whose curve is nearest the median curve.
    bins
        How many points make a curve.
    """
    matrix, notes = _load(expression, layer, gene_column)
    present = (~np.isnan(matrix.values)).sum(axis=0)
    bins = min(options.whole("bins", bins, 2), max(present.min(), 2))

    def curve(values: Floats) -> Floats:
        ordered = np.sort(values[~np.isnan(values)])
        edges = np.arange(bins + 1) * (len(ordered) // bins) + np.minimum(
            np.arange(bins + 1), len(ordered) % bins
        )
        middles = edges[:-1] + edges[1:] - 1
        return (ordered[middles // 2] + ordered[(middles + 1) // 2]) / 2

    if (present < 2).any():
        raise InputError(f"Too few values to scale {listed(matrix.samples[present < 2])}.")
    curves = np.array([curve(sample) for sample in matrix.values.T])
    if reference is None:
        chosen = int(np.abs(curves - np.median(curves, axis=0)).sum(axis=1).argmin())
    elif (chosen := int(ids.lookup(matrix.samples, ids.clean([reference]))[0])) < 0:
        raise InputError(f"reference must be one of {listed(matrix.samples)}, not {reference!r}.")
    scaled = np.empty_like(matrix.values)
    for column, values in enumerate(matrix.values.T):
        own, level = np.unique(curves[column], return_inverse=True)
        if len(own) < 2:
            raise InputError(f"Cannot scale {matrix.samples[column]!r}: its values hardly vary.")
        target = np.bincount(level, curves[chosen]) / np.bincount(level)
        segment = np.clip(np.searchsorted(own, values) - 1, 0, len(own) - 2)
        slopes = np.diff(target) / np.diff(own)
        scaled[:, column] = target[segment] + slopes[segment] * (values - own[segment])
    notes.append(f"Scaled every sample to {matrix.samples[chosen]!r}, with {bins} bins.")
    return _frame(scaled, matrix.genes, matrix, notes)


def normalize_counts(
    expression: Any,
    *,
    pseudocount: float = 1,
    layer: str | None = None,
    gene_column: str | None = None,
) -> pd.DataFrame:
    """Normalise RNA-seq counts by the median of ratios, and take their log2.

    Each count is divided by its sample's size factor: the median ratio of its counts to the genes'
    geometric means, over the genes counted in every sample (Anders and Huber 2010).

    Parameters
    ----------
    pseudocount
        What is added before the logarithm is taken.
    """
    matrix, notes = _load(expression, layer, gene_column)
    counts = matrix.values
    if (negative := (counts < 0).any(axis=1)).any():
        raise InputError(f"Counts cannot be negative, as in {listed(matrix.genes[negative])}.")
    logs = np.log(counts[(counts > 0).all(axis=1)])
    if len(logs) == 0:
        raise InputError(
            "No gene is counted in every sample, so there are no ratios to take the median of."
            " Drop the emptiest samples; for single cells, normalise with a tool made for them."
        )
    factors = np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))
    notes.append(
        f"Normalised counts by the median of ratios over {len(logs):,} genes. Size factors run from"
        f" {factors.min():.3g} to {factors.max():.3g}."
    )
    logged = np.log2(counts / factors + options.number("pseudocount", pseudocount, 1e-12, 1e12))
    return _frame(logged, matrix.genes, matrix, notes)
