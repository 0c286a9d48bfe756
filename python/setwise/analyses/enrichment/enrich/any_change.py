"""Any change among three or more classes, from the tests of every pair of them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.enrichment.competitive.competition import Tested
from setwise.analyses.enrichment.enrich.gene_tests import GeneTests
from setwise.base.arrays import Floats
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets, membership
from setwise.engine import statistics
from setwise.engine.model import moderated_f
from setwise.engine.walk import Walk
from setwise.results.naming import with_symbols

#: Starts the name of each column of a set's course.
COURSE = "in_"


def classes_of(genes: GeneTests) -> list[str]:
    """The first contrasts compare the first class with each of the others."""
    sides = (side for one in genes.design.phenotype.contrasts for side in one.sides[::-1])
    return list(dict.fromkeys(sides))


def _courses(genes: GeneTests) -> Floats:
    """By class and gene, the log fold change from the first class."""
    changes = genes.model.log_folds[: len(classes_of(genes)) - 1]
    return np.vstack([np.zeros(changes.shape[1]), changes])


def of_genes(genes: GeneTests, symbols: Mapping[str, str], runner: _core.Runner) -> pd.DataFrame:
    f, p_values = moderated_f(genes.values, genes.design, runner, trend=genes.model.has_trend)
    order = np.lexsort((-f, p_values))[: np.count_nonzero(~np.isnan(f))]
    folds = np.nan_to_num(genes.model.log_folds[:, order])
    columns = {
        "log_fold_change": np.take_along_axis(folds, np.abs(folds).argmax(axis=0)[None], 0)[0],
        "F": f[order],
        "p_value": p_values[order],
        "p_adjusted": statistics.adjust_sorted(p_values[order]),
        "mean": genes.model.mean[order],
    }
    courses = zip(classes_of(genes), _courses(genes)[:, order], strict=True)
    columns |= {COURSE + name: course for name, course in courses}
    return with_symbols(pd.DataFrame(columns, ids.index(genes.ids[order], "gene")), symbols)


def of_sets(parts: list[Tested], genes: GeneTests, sets: IndexedSets, f: pd.Series) -> Tested:
    """Each set has the row of its clearest pair, with the p-values of all the pairs as one."""
    tables = [
        part.table.assign(lower_in=_lower_in(part.table, genes.sides(place)))
        for place, part in enumerate(parts)
    ]
    rows = pd.concat(tables).drop(columns="peak", errors="ignore")
    table = rows.sort_values("p_value", kind="stable").groupby(level=0, sort=False).head(1)
    table = table.assign(**{name: _simes(rows[name]) for name in ("p_value", "p_independent")})
    table = table.sort_values("p_value", kind="stable")
    table["p_adjusted"] = statistics.adjust_sorted(table["p_value"].to_numpy())
    held, courses = membership(sets.members, len(genes.ids)).astype(float), _courses(genes).T
    if sets.weights is not None:
        held.data = np.sign(sets.weights_or_ones)
    known = abs(held) @ ~np.isnan(courses)
    means = held @ np.nan_to_num(courses) / np.where(known > 0, known, np.nan)
    names = [COURSE + name for name in classes_of(genes)]
    table = table.join(pd.DataFrame(means, ids.index(sets.names, "set"), names))
    scores = f.reindex(genes.ids).fillna(0).to_numpy()
    walk = Walk.of(scores, sets, 1, join_ties=False)
    notes = Notes(note for part in parts for note in part.notes if "random set" not in note)
    notes.methods = [sentence for part in parts for sentence in part.notes.methods]
    return Tested(table, sets.genes, scores, walk.sets, notes, parts[0].coverage)


def _lower_in(table: pd.DataFrame, sides: tuple[str, str]) -> pd.Series:
    return table["higher_in"].map(dict([sides, sides[::-1]])).fillna("either")


def _simes(p_values: pd.Series) -> pd.Series:
    """By set, the chance of so small a p-value among its pairs (Simes 1986)."""
    by_set = p_values.groupby(level=0, sort=False)
    scaled = p_values * by_set.transform("size") / by_set.rank(method="first")
    return scaled.groupby(level=0, sort=False).min()
