"""An array's probes as profiles to correlate."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise.analyses.literature.model import LiteratureModel, rows_in
from setwise.analyses.literature.probe_result import Correlation
from setwise.base.arrays import Bits, Ids, Integers, Singles, places_in
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.id_map import IdMap
from setwise.data.matrix import Matrix, standardise, uncorrelatable_rows

_NETWORKS_KEPT, _GENES_IN_A_NETWORK = 50, 50


@dataclass(frozen=True)
class Array:
    probes: Ids
    #: Those with literature come first.
    genes: Ids
    probe_genes: NDArray[np.uint32]
    #: Centred, and of unit length.
    profiles: Singles
    #: The model's bits, and the row there of each gene with literature.
    links: Bits
    model_rows: NDArray[np.uint32]
    #: By probe: `intensity spread`.
    levels: pd.DataFrame

    def for_the_core(
        self, windows: list[int], absolute: bool
    ) -> tuple[Singles, NDArray[np.uint32], list[int], bool]:
        return self.profiles, self.probe_genes, windows, absolute


def prepared(
    matrix: Matrix,
    id_map: IdMap | None,
    model: LiteratureModel,
    correlation: Correlation,
    notes: Notes,
) -> Array:
    if len(matrix.samples) < 4:
        raise InputError(f"Correlating probes needs at least 4 samples, not {len(matrix.samples)}.")
    matrix = matrix.rows(ids.hash_order(matrix.genes))
    probes, values = matrix.genes, matrix.values
    symbols = probes if id_map is None else id_map.translate(probes, notes)
    logs = np.log2(np.maximum(values, 1)) if matrix.scale == "linear" else values
    levels = {"intensity": logs.mean(axis=1), "spread": logs.std(axis=1, ddof=1)}
    if correlation == "spearman":
        values = pd.DataFrame(values).rank(axis=1).to_numpy()
    values = standardise(values)
    unusable = uncorrelatable_rows(values)
    notes.dropped(probes[unusable], "probe", "with missing values or no variation")
    kept = ~unusable & (symbols != "")
    gene_of_probe, genes = pd.factorize(symbols[kept])
    rows = rows_in(model, genes, notes)
    ids.require_overlap(rows, {"the array": genes, "the model": ids.array(model.genes)})
    known = (rows >= 0) & ~pd.Index(rows).duplicated()
    notes.append(
        f"{known.sum():,} of the array's {len(genes):,} genes are in the model; only they"
        " are scored."
    )
    known_first = np.argsort(~known, kind="stable")
    return Array(
        probes=probes[kept],
        genes=genes[known_first],
        probe_genes=places_in(known_first)[gene_of_probe].astype(np.uint32),
        profiles=np.ascontiguousarray(values[kept] / np.sqrt(values.shape[1] - 1), np.float32),
        links=model.links,
        model_rows=rows[known].astype(np.uint32),
        levels=pd.DataFrame(levels, ids.index(probes, "probe"))[kept],
    )


def sibling_correlations(array: Array, targets: Integers) -> pd.DataFrame:
    by_gene = pd.Series(targets).groupby(array.probe_genes[targets]).agg(list)
    pairs = [pair for probes in by_gene for pair in combinations(probes, 2)]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    levels = [array.genes[array.probe_genes[first]], array.probes[first], array.probes[second]]
    index = pd.MultiIndex.from_arrays(levels, names=["gene", "probe", "other"])
    correlation = np.vecdot(array.profiles[first], array.profiles[second]).astype(float)
    return pd.DataFrame({"correlation": correlation}, index)


def networks_of(
    array: Array, targets: Integers, neighbours: NDArray[np.uint32], absolute: bool
) -> Singles:
    """For the first probes, the correlations between their nearest genes."""
    networks = []
    for probe, genes in zip(
        targets[:_NETWORKS_KEPT], neighbours[:, :_GENES_IN_A_NETWORK], strict=False
    ):
        others = np.flatnonzero(np.isin(array.probe_genes, genes))
        closeness = pd.Series(array.profiles[others] @ array.profiles[probe], others)
        by_gene = (closeness.abs() if absolute else closeness).groupby(array.probe_genes[others])
        profiles = array.profiles[by_gene.idxmax()[genes].to_numpy()]
        networks.append(profiles @ profiles.T)
    return np.array(networks)
