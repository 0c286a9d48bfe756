"""Co-expression windows against gold standards."""

from itertools import combinations

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Ids, Places
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data.matrix import standardise
from setwise.data.sets import IndexedSets, encode, membership
from setwise.engine import statistics
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.hits import indexed
from setwise.inputs.rankings.lists import as_gene_lists
from setwise.inputs.sets.matching import match_sets
from setwise.inputs.sets.reading import as_sets

FIGURES = ["precision", "recall", "f_measure", "gold_p_value"]
#: More standards than this are a collection, which is judged at one window and only summarised.
MOST_LISTED = 20
_FIGURES_AT_ONCE = 4_000_000


def as_standards(gold: object, genes: Ids, notes: Notes) -> IndexedSets:
    """The standards in the order given, cut to the array's genes."""
    lists = as_gene_lists(gold, "gold standard", InputOptions.meeting(genes), notes)
    given = indexed(lists.members, "gold")
    return match_sets(given, genes, notes, data="the array").in_order_of(given)


def measure(
    runner: _core.Runner, standards: IndexedSets, windows: Places, own_genes: Places
) -> dict[str, Floats]:
    """Figures by probe and standard. `windows` has a row of genes for each probe."""
    (probes, window), genes = windows.shape, len(standards.genes)
    held = membership(standards.members, genes).T.tocsr()
    drawn = membership(encode(np.full(probes, window), windows.ravel()), genes)
    overlap = (drawn @ held).toarray()
    # A probe's own gene is in no window, so cannot be recalled.
    size = standards.sizes - held[own_genes].toarray()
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
    x, y = standardise(score[None])[0], standardise(figures.T)
    return np.where(y.any(axis=1) & x.any(), y @ x / max(len(x) - 1, 1), np.nan)


def evaluate(
    runner: _core.Runner,
    standards: IndexedSets,
    neighbours: Places,
    own_genes: Places,
    scores: pd.DataFrame,
    judged_window: int,
) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """Figures by (gold, probe, window), if they are few, and correlations by (gold, window).

    `scores` has a row for each probe and a column for each window.
    """
    are_few = len(standards) <= MOST_LISTED
    listing, summaries = [], []
    step = max(_FIGURES_AT_ONCE // len(scores), MOST_LISTED)
    for start in range(0, len(standards), step):
        some = standards.select(np.arange(start, min(start + step, len(standards))))
        for window in scores.columns if are_few else [judged_window]:
            figures = measure(runner, some, neighbours[:, :window], own_genes)
            summaries.append(_correlations(figures, some.names, scores[window], window))
            if are_few:
                listing.append(_by_probe(figures, some.names, scores.index, window))
    return pd.concat(listing).sort_index() if are_few else None, pd.concat(summaries).sort_index()


def _correlations(
    figures: dict[str, Floats], standards: Ids, score: pd.Series, window: int
) -> pd.DataFrame:
    kinds = ("f_measure", "enrichment", "overlap")
    columns = {kind: correlate(score.to_numpy(), figures[kind]) for kind in kinds}
    index = pd.MultiIndex.from_product([standards, [window]], names=["gold", "window"])
    return pd.DataFrame(columns, index)


def _by_probe(
    figures: dict[str, Floats], standards: Ids, probes: pd.Index, window: int
) -> pd.DataFrame:
    levels = [standards, probes, [window]]
    index = pd.MultiIndex.from_product(levels, names=["gold", "probe", "window"])
    return pd.DataFrame({name: figures[name].T.ravel() for name in FIGURES}, index)


def as_groups(groups: object) -> IndexedSets:
    """From the members of each group, or a Series of each member's group."""
    if isinstance(groups, pd.Series):
        groups = {name: list(members) for name, members in groups.groupby(groups).groups.items()}
    return as_sets(groups, Notes())


def compare_groups(values: pd.Series, groups: object, noun: str) -> pd.DataFrame:
    """Every two named groups of `values`, by the two-sided rank-sum test."""
    from scipy.stats import mannwhitneyu

    known, named = values.dropna(), as_groups(groups)
    parts = {name: known[known.index.isin(named.genes_of(name))] for name in named.names}
    if len(parts) < 2 or any(part.empty for part in parts.values()):
        raise InputError(
            f"Give two or more groups, each with some of the {noun}s {listed(known.index, 3)}."
        )
    pairs = list(combinations(parts, 2))
    rows = [
        {
            "size": len(parts[group]),
            "other_size": len(parts[other]),
            "mean": parts[group].mean(),
            "other_mean": parts[other].mean(),
            "p_value": mannwhitneyu(parts[group], parts[other]).pvalue,
        }
        for group, other in pairs
    ]
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(pairs, names=["group", "other"]))
