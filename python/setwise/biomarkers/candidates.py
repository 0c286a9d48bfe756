"""The candidate genes and the phenotype that selection and validation share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from setwise import _core, ids, options, provenance
from setwise.errors import InputError, Notes
from setwise.inputs.expression import incomplete_rows, warn_of_counts
from setwise.inputs.labels import Phenotype
from setwise.inputs.sets import as_gene_list, match_list
from setwise.io.matrix import Matrix
from setwise.statistics import Floats

# benches/srvs_defaults.py is the simulation that these come from.
GENES_PER_WINDOW = 10
RESIDUAL = 0.3
TOLERANCE = 0.002
MAX_SWEEPS = 5000


@dataclass(frozen=True)
class Candidates:
    values: Floats
    #: The rows of `values` that take part, in the order of their ids' hashes.
    rows: Any
    genes: ids.Ids
    phenotype: Phenotype

    def standardised(self, runner: _core.Runner) -> _core.Genes:
        return _core.Genes(runner, self.values, self.rows.astype(np.uint32))

    @property
    def digests(self) -> dict[str, str]:
        expression = provenance.digest(self.values, self.rows, self.genes)
        return {"expression": expression, "labels": provenance.digest(self.phenotype.values)}


def as_candidates(
    matrix: Matrix, phenotype: Phenotype, candidates: Any, notes: Notes
) -> Candidates:
    notes.append(phenotype.describe())
    values, genes = matrix.values, matrix.genes
    if candidates is not None:
        wanted = as_gene_list(candidates, "list of candidates")
        chosen = match_list(wanted, genes, "the candidates", "the data", notes)
        values, genes = values[chosen], genes[chosen]
    if len(phenotype.columns) < values.shape[1]:
        values = values[:, phenotype.columns]
    warn_of_counts(values, notes)
    incomplete = incomplete_rows(values)
    notes.dropped(genes[incomplete], "gene", "with missing values")
    rows = np.flatnonzero(~incomplete)
    if len(rows) < 2:
        raise InputError(
            f"Selection needs two candidates without missing values; there are {len(rows)}."
        )
    rows = rows[ids.hash_order(genes[rows])]
    return Candidates(values, rows, genes[rows], phenotype)


def sweep_settings(
    shape: tuple[int, int],
    seed: int,
    solver: str = "omp",
    window: int | None = None,
    genes_per_window: int = GENES_PER_WINDOW,
    residual: float = RESIDUAL,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> tuple[_core.Sweeps, dict[str, Any]]:
    """Checked settings for (genes, samples), for the core and for the record."""
    genes, samples = shape
    widest = max(genes // 2, 1)
    window = min(samples, widest) if window is None else options.whole("window", window, 1, widest)
    most = min(options.whole("genes_per_window", genes_per_window, 1), window, samples - 1)
    solver = options.choice("solver", solver, ("omp", "homotopy"))
    residual, tolerance = (
        options.number("residual", residual, 0, 0.999),
        options.number("tolerance", tolerance, 0, 1),
    )
    max_sweeps, seed = options.whole("max_sweeps", max_sweeps, 1), options.seed(seed)
    record = {"solver": solver, "window": window, "genes_per_window": most, "residual": residual}
    record |= {"tolerance": tolerance, "max_sweeps": max_sweeps, "seed": seed}
    return _core.Sweeps(
        _core.Pursuit(solver, residual, most), window, tolerance, max_sweeps, seed
    ), record
