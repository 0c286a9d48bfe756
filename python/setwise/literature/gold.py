"""Co-expression windows against gold standards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core, ids, statistics
from setwise.errors import InputError, Notes, listed
from setwise.gene_sets import GeneSets, encode, membership
from setwise.inputs.sets import as_gene_list, as_gene_sets, match_sets
from setwise.io.text import is_path, suffix
from setwise.statistics import Floats

FIGURES = ["precision", "recall", "f_measure", "gold_p_value"]
#: More standards than this are a collection, which is judged at one window and only summarised.
MOST_LISTED = 20


def as_standards(gold: Any, genes: ids.Ids, notes: Notes) -> GeneSets:
    """The standards in the order given, cut to the array's genes."""
    several = isinstance(gold, Mapping) or (
        is_path(gold) and suffix(gold) in (".gmt", ".gmx", ".json")
    )
    given = (
        as_gene_sets(gold) if several else GeneSets({"gold": as_gene_list(gold, "gold standard")})
    )
    matched = match_sets(given, genes, (1, len(genes)), notes, data="the array")
    return matched._select(np.argsort(ids.lookup(given._names, matched._names)))


def measure(
    runner: _core.Runner, standards: GeneSets, windows: Any, own_genes: Any
) -> dict[str, Floats]:
    """Figures by probe and standard. `windows` has a row of genes for each probe."""
    (probes, window), genes = windows.shape, len(standards._genes)
    held = membership(standards._sets, genes).T.tocsr()
    drawn = membership(encode(np.full(probes, window), windows.ravel()), genes)
    overlap = (drawn @ held).toarray()
    # A probe's own gene is in no window, so cannot be recalled.
    size = standards._sets.sizes() - held[own_genes].toarray()
    log_p = statistics.log_fisher_tail(runner, overlap, size, window, genes - 1)
    return {
        "overlap": overlap,
        "precision": overlap / window,
        "recall": overlap / np.maximum(size, 1),
        "f_measure": 2 * overlap / (window + size),
        "gold_p_value": statistics.p_from_log(log_p),
        "enrichment": log_p / -np.log(10),
    }


def correlate(score: Floats, figures: Floats) -> Floats:
    """Pearson's correlation of the probes' scores with each column. NaN if either is constant."""
    x, y = statistics.standardise(score[None])[0], statistics.standardise(figures.T)
    return np.where(y.any(axis=1) & x.any(), y @ x / max(len(x) - 1, 1), np.nan)


def evaluate(
    runner: _core.Runner, standards: GeneSets, neighbours: Any, own_genes: Any, scores: pd.DataFrame
) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """Figures by (gold, probe, window), if they are few, and correlations by (gold, window).

    `scores` has a row for each probe and a column for each window to judge.
    """
    listing, summaries = [], []
    step = max(4_000_000 // len(scores), MOST_LISTED)
    for start in range(0, len(standards), step):
        some = standards._select(np.arange(start, min(start + step, len(standards))))
        for window, score in scores.items():
            figures = measure(runner, some, neighbours[:, :window], own_genes)
            kinds = ("f_measure", "enrichment", "overlap")
            columns = {kind: correlate(score.to_numpy(), figures[kind]) for kind in kinds}
            index = pd.MultiIndex.from_product([some._names, [window]], names=["gold", "window"])
            summaries.append(pd.DataFrame(columns, index))
            if len(standards) <= MOST_LISTED:
                levels = [some._names, scores.index, [window]]
                index = pd.MultiIndex.from_product(levels, names=["gold", "probe", "window"])
                listing.append(
                    pd.DataFrame({name: figures[name].T.ravel() for name in FIGURES}, index)
                )
    return pd.concat(listing).sort_index() if listing else None, pd.concat(summaries).sort_index()


def compare_groups(values: pd.Series, groups: Any, noun: str) -> pd.DataFrame:
    """Every two named groups of `values`, by the two-sided rank-sum test."""
    from itertools import combinations

    from scipy.stats import mannwhitneyu

    if isinstance(groups, pd.Series):
        groups = {name: list(members) for name, members in groups.groupby(groups).groups.items()}
    known = values.dropna()
    parts = {
        name: known[known.index.isin(members)] for name, members in as_gene_sets(groups).items()
    }
    if len(parts) < 2 or any(part.empty for part in parts.values()):
        raise InputError(
            f"Give two or more groups, each with some of the {noun}s {listed(known.index, 3)}."
        )
    rows = {
        (a, b): [
            len(parts[a]),
            len(parts[b]),
            parts[a].mean(),
            parts[b].mean(),
            mannwhitneyu(parts[a], parts[b]).pvalue,
        ]
        for a, b in combinations(parts, 2)
    }
    index = pd.MultiIndex.from_tuples(list(rows), names=["group", "other"])
    return pd.DataFrame(
        list(rows.values()), index, ["size", "other_size", "mean", "other_mean", "p_value"]
    )
