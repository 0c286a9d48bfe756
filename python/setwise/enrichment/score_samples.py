"""A score for each set in each sample."""

from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core, ids, limits, options, plots, provenance
from setwise.errors import InputError, Notes, counted
from setwise.gene_sets import GeneSets, membership
from setwise.inputs.cells import Cells, is_sparse
from setwise.inputs.sets import as_gene_sets, match_sets
from setwise.io.h5ad import import_anndata
from setwise.results import Drawing, Result
from setwise.statistics import Floats
from setwise.work import Work

_METHODS = {
    "ssgsea": "ssGSEA (Barbie et al. 2009), without rescaling across samples",
    "aucell": "AUCell (Aibar et al. 2017), averaged over the orders of ties",
    "gsva": "GSVA (Hänzelmann et al. 2013), with a Gaussian kernel",
    "zscore": "the sum of the members' standardised values over the root of their number",
    "centroid": "the mean of the members' standardised values (Mootha et al. 2003)",
}
_COHORT_FREE = ("ssgsea", "aucell")
_MOST_GSVA_SAMPLES = 5000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleScores(Result):
    """The result of `score_samples`. `sizes` has the number of each set's genes in the data."""

    kind = "score_samples"
    title = "Scores of gene sets in each sample"

    sizes: pd.Series

    def _most_varied(self, count: int) -> pd.DataFrame:
        some = self.table.iloc[:, :: -(-self.table.shape[1] // 2000)]
        return some.loc[some.std(axis=1).fillna(0).nlargest(count).index]

    @property
    def finding(self) -> str:
        top = self.table.loc[self._most_varied(1).index[0]].fillna(0)
        return (
            f"Scored {counted(len(self.table), 'set')} in {counted(self.table.shape[1], 'sample')}."
            f" The set that varies most is {top.name}, from {top.min():.3g} in {top.idxmin()} to"
            f" {top.max():.3g} in {top.idxmax()}."
        )

    @property
    def methods(self) -> str:
        method = self.params["method"]
        cohort = "does not depend" if method in _COHORT_FREE else "depends"
        return (
            f"Sets of {self.params['min_size']} to {self.params['max_size']} genes were scored by"
            f" {_METHODS[method]}. A sample's score {cohort} on the other samples."
        )

    def _shown(self) -> pd.DataFrame:
        return self.table.iloc[:, :40]

    def _draw_rows(self, names: tuple[Any, ...], ax: Any) -> Any:
        rows = self.table.loc[self.table.index.intersection(names)]
        if len(rows) < len(set(names)):
            raise InputError(f"Not all of {names!r} are sets of the table.")
        return plots.heat_map(rows, None, title="Scores", cluster=True, ax=ax)

    def _drawings(self) -> dict[str, Drawing]:
        title = "The sets that vary most"
        return {
            "heat_map": lambda ax: plots.heat_map(
                self._most_varied(30), None, title=title, cluster=True, ax=ax
            )
        }

    def to_anndata(self) -> Any:
        """A new AnnData with a row for each sample and a variable for each set."""
        obs, var = (pd.DataFrame(index=axis.astype(object)) for axis in self.table.axes[::-1])
        var["size"] = self.sizes.to_numpy()
        uns = {"method": self.params["method"]}
        return import_anndata().AnnData(self.table.to_numpy().T.copy(), obs=obs, var=var, uns=uns)


def score_samples(
    expression: Any,
    sets: Any,
    *,
    method: str = "ssgsea",
    top_share: float = 0.05,
    min_size: int = 15,
    max_size: int = 500,
    id_map: Any = None,
    duplicates: str | None = None,
    layer: str | None = None,
    gene_column: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    executor: Executor | None = None,
) -> SampleScores:
    """Score each set in each sample or cell.

    Parameters
    ----------
    expression
        As elsewhere. An AnnData may be sparse, backed or in Dask; it is read a block at a time.
    method
        "ssgsea" and "aucell" depend on the sample alone. "gsva", "zscore" and "centroid" compare
        it with the other samples.
    top_share
        For "aucell", how much of the top of the ranking counts.

    Returns
    -------
    SampleScores
        A row for each set, and a column for each sample.
    """
    notes = Notes()
    options.choice("method", method, _METHODS)
    top_share = options.number("top_share", top_share, 1e-6, 1)
    collection, sizes = as_gene_sets(sets), (min_size, max_size)
    with ExitStack() as files, Work(threads, progress, executor) as work:
        cells = Cells(expression, notes, files, id_map, duplicates, layer, gene_column)
        work.bar.start("Samples", len(cells.samples))
        usable, moments = np.ones(len(cells.genes), bool), None
        if method not in _COHORT_FREE:
            moments = _moments(cells, complete=method == "gsva")
            usable = moments[1] > 0
            reason = "that do not vary" + " or have missing values" * (method == "gsva")
            notes.dropped(cells.genes[~usable], "gene", reason)
            if not usable.any():
                raise InputError(f"method={method!r} needs genes that vary across samples.")
        matched = match_sets(collection, cells.genes[usable], sizes, notes, samples=cells.samples)
        matched = matched._select(np.argsort(ids.lookup(collection._names, matched._names)))
        limits.check(
            "The table of scores", len(matched) * len(cells.samples), limits.DENSE_VALUES, "values"
        )
        if method == "gsva":
            scores = _gsva(cells, usable, matched, work)
        else:
            members = matched._sets.renumber(np.flatnonzero(usable))
            scores = _by_block(cells, _Plan(method, members, top_share, moments), work)
    if undefined := int(np.isnan(scores.sum(axis=0)).sum()):
        notes.append(f"{counted(undefined, 'set')} score NaN in samples that miss all their genes.")
    settings = {"method": method, "top_share": top_share}
    settings |= provenance.set_settings(collection, min_size, max_size)
    settings |= provenance.way_in(
        id_map, duplicates=duplicates, layer=layer, gene_column=gene_column
    )
    index, columns = ids.index(matched._names, "set"), ids.index(cells.samples, "sample")
    return SampleScores(
        table=pd.DataFrame(scores.T, index, columns, copy=False),
        params=provenance.params(settings, expression=cells.digest, sets=collection._digest),
        notes=notes,
        sizes=matched.sizes,
    )


def _moments(cells: Cells, *, complete: bool) -> tuple[Floats, Floats]:
    """Each gene's mean and deviation, merged over blocks. With `complete`, 0 if any is missing."""
    count, mean, squares = np.zeros((3, len(cells.genes)))
    for block in cells.blocks():
        if is_sparse(block):
            known = ~np.isnan(block.data)
            genes, values = block.indices[known], block.data[known]
            added = block.shape[0] - np.bincount(block.indices[~known], minlength=len(count))
            centre = np.bincount(genes, values, len(count)) / np.maximum(added, 1)
            zeros = added - np.bincount(genes, minlength=len(count))
            spread = (
                np.bincount(genes, np.square(values - centre[genes]), len(count))
                + zeros * centre**2
            )
        else:
            known = ~np.isnan(block)
            added = known.sum(axis=0)
            centre = block.sum(axis=0, where=known) / np.maximum(added, 1)
            spread = np.square(block - centre).sum(axis=0, where=known)
        share = added / np.maximum(count + added, 1)
        squares += spread + np.square(centre - mean) * count * share
        mean += (centre - mean) * share
        count += added
    deviation = np.sqrt(squares / np.maximum(count - 1, 1))
    varies = (deviation > 1e-13 * np.abs(mean)) & ((count == len(cells.samples)) | (not complete))
    return mean, deviation * varies


def _gsva(cells: Cells, usable: Any, sets: GeneSets, work: Work) -> Floats:
    if len(cells.samples) > _MOST_GSVA_SAMPLES:
        raise InputError(
            f"GSVA compares every two samples, and its limit is {_MOST_GSVA_SAMPLES:,} of them, not"
            f" {len(cells.samples):,}. Use method='ssgsea' or 'aucell', or pool the cells."
        )
    # GSVA leaves tied outliers in the order of the rows. Ours are in the order of their ids.
    order = np.argsort(sets._genes)
    rows, members = np.flatnonzero(usable)[order], sets._sets.renumber(ids.places(order))
    dense = [(block.toarray() if is_sparse(block) else block).T[rows] for block in cells.blocks()]
    return _core.gsva(work.runner, np.hstack(dense), members).reshape(-1, len(sets))


@dataclass(frozen=True)
class _Plan:
    method: str
    sets: _core.Sets
    top_share: float
    moments: tuple[Floats, Floats] | None


def _by_block(cells: Cells, plan: _Plan, work: Work) -> Floats:
    scores, done = np.empty((len(cells.samples), len(plan.sets))), 0
    for part in work.map(_score_block, plan, cells.blocks(), lambda block: block.shape[0]):
        scores[done : done + len(part)] = part
        done += len(part)
    return scores


def _score_block(plan: _Plan, runner: _core.Runner, block: Any) -> Floats:
    if plan.moments is not None:
        return _mean_standardised(plan, block, *plan.moments)
    top_share = plan.top_share if plan.method == "aucell" else None
    if is_sparse(block):
        stored = (
            block.indptr.astype(np.int64),
            block.indices.astype(np.int32, copy=False),
            block.data,
        )
        scores = _core.rank_sums_sparse(runner, *stored, block.shape[1], plan.sets, top_share)
    else:
        scores = _core.rank_sums_dense(runner, block.T, plan.sets, top_share)
    return scores.reshape(-1, len(plan.sets))


def _mean_standardised(plan: _Plan, block: Any, mean: Floats, deviation: Floats) -> Floats:
    held = membership(plan.sets, len(mean)).T.tocsr()
    scale = 1 / np.where(deviation > 0, deviation, np.inf)
    if is_sparse(block):
        # Zeros stay zeros, as the mean is taken off afterwards. Gaps stand at the mean.
        scaled, missing, gaps = block.copy(), block.copy(), np.isnan(block.data)
        scaled.data = np.where(gaps, mean[block.indices], block.data) * scale[block.indices]
        missing.data = gaps.astype(float)
        missing.eliminate_zeros()
        sums, absent = (scaled @ held).toarray() - (mean * scale) @ held, (missing @ held).toarray()
    else:
        gaps = np.isnan(block)
        sums, absent = (
            np.where(gaps, 0, (block - mean) * scale) @ held,
            gaps @ held if gaps.any() else 0,
        )
    present = np.where(plan.sets.sizes() > absent, plan.sets.sizes() - absent, np.nan)
    return sums / (present if plan.method == "centroid" else np.sqrt(present))
