"""Sparse representation based variable selection."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers import sweeps
from setwise.analyses.biomarkers.candidates import CandidateGenes, as_candidates
from setwise.analyses.call import Call
from setwise.base import options
from setwise.base.arrays import largest_first
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, counted
from setwise.data import ids
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.comparisons import comparison_of
from setwise.inputs.study import ExpressionOrStudy
from setwise.output.figures import GeneScores, Lines
from setwise.output.summary import Figures
from setwise.results.naming import by_symbol
from setwise.results.result import Result, directions_of
from setwise.results.schema import Parts, result_schema

_GENES_PLOTTED = 20


@dataclass(frozen=True, kw_only=True)
class SrvsSettings(sweeps.SweepSettings):
    contrast: tuple[str, str] | None


def with_no_differences(parts: Parts) -> Parts:
    """Version 2 kept only the weights."""
    return parts | {"table": parts["table"].assign(difference=np.nan)}


def _directed_scores(table: pd.DataFrame) -> pd.Series:
    """A gene that cancels another's noise can have a weight against its own difference."""
    table = by_symbol(table)
    return np.copysign(table["score"], table["difference"].fillna(table["weight"]))


def top_weights(
    table: pd.DataFrame, contrast: tuple[str, str] | None, top: int | None
) -> GeneScores:
    scores = _directed_scores(table.head(top or _GENES_PLOTTED))
    return GeneScores(scores, "SRVS score", directions_of(contrast))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SrvsResult(Result):
    """The result of `srvs`. `trace` has each sweep's relative change of the mean."""

    schema = result_schema(
        "srvs",
        "weight score frequency rank difference",
        {"converged": bool, "trace": pd.Series},
        (with_no_differences,),
    )
    title = "Sparse selection of biomarkers (SRVS)"

    settings: SrvsSettings
    converged: bool
    trace: pd.Series

    @property
    def finding(self) -> str:
        top = _directed_scores(self.table.head(3))
        directions = directions_of(self.settings.contrast)
        leaders = ", ".join(f"{gene} ({directions.of(weight)})" for gene, weight in top.items())
        state = "settled after" if self.converged else "had not settled after"
        return (
            f"Of {counted(len(self.table), 'gene')}, the top are {leaders}. The weights {state}"
            f" {counted(len(self.trace), 'sweep')}. A ranking is no evidence until it is validated."
        )

    @property
    def procedure(self) -> str:
        settings = self.settings
        solver = "orthogonal matching pursuit" if settings.solver == "omp" else "the L1 homotopy"
        return (
            f"Standardised genes were shuffled into windows of up to {settings.window} (seed"
            f" {settings.seed}). In each, the centred phenotype was fitted by {solver}, with at"
            f" most {settings.genes_per_window} genes or until the residual fell to"
            f" {settings.residual:g} of it. Weights were averaged over {len(self.trace):,} sweeps"
            " (Wang et al. 2016)."
        )

    def figures(self, top: int | None = None) -> Figures:
        trace = self.trace.to_frame("Change")
        return {
            "scores": lambda: top_weights(self.table, self.settings.contrast, top),
            "trace": lambda: Lines(trace, "Sweep", "Relative change of the mean", logarithmic=True),
        }


@public
def srvs(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    *,
    candidates: CandidateGenes = None,
    contrast: arguments.Contrast = None,
    continuous: Annotated[
        bool | None, Help("Take a few whole numbers as measurements, and not as classes.")
    ] = None,
    solver: sweeps.Solver = "omp",
    window: sweeps.Window = None,
    genes_per_window: sweeps.GenesPerWindow = sweeps.GENES_PER_WINDOW,
    residual: sweeps.Residual = sweeps.RESIDUAL,
    tolerance: sweeps.Tolerance = sweeps.TOLERANCE,
    max_sweeps: sweeps.MaxSweeps = sweeps.MAX_SWEEPS,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    progress: options.Progress = None,
    **reading: Unpack[arguments.LabelledOptions],
) -> SrvsResult:
    """Rank genes by their mean weight in sparse regressions on random windows of genes.

    Returns
    -------
    SrvsResult
        By gene, highest score first: `weight score frequency rank difference`. The last is the
        first class's mean less the second's, or the slope on a trait.

    Examples
    --------
    >>> from setwise import example, read_study
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> top = srvs(study).table.head()
    """
    call = Call(**reading)
    study = comparison_of(
        call.study(expression, labels), contrast, call.options, continuous=continuous
    )
    call.notes.extend(study.notes)
    if not study.design.is_plain:
        raise InputError("srvs takes no blocks or covariates. Read the study without them.")
    pool = as_candidates(study, candidates, call.notes)
    settings = SrvsSettings(
        contrast=study.phenotype.classes,
        solver=solver,
        seed=seed,
        window=window,
        genes_per_window=genes_per_window,
        residual=residual,
        tolerance=tolerance,
        max_sweeps=max_sweeps,
    ).fitted_to(len(pool.genes), pool.samples)
    with Work(threads, progress) as work:
        work.bar.start("Sweeps", None)
        found = pool.standardised(work.runner).select(
            work.runner, pool.response, settings.in_core()
        )
    if not found.converged:
        call.notes.warn(
            f"SRVS did not converge in max_sweeps={max_sweeps}: the last moved the mean by"
            f" {found.trace[-1]:.2g}, against a tolerance of {tolerance:g}. Raise max_sweeps."
        )
    # The core's genes have unit length; users' have unit variance.
    weights = found.weights / np.sqrt(pool.samples - 1)
    made = len(found.trace)
    columns = {"weight": weights, "score": np.abs(weights), "frequency": found.chosen / made}
    order = largest_first(weights)
    table = pd.DataFrame(columns, ids.index(pool.genes, "gene")).iloc[order]
    response = np.array(pool.response)
    differences = (pool.values @ response)[pool.rows] / (response @ response)
    table = table.assign(rank=np.arange(1, len(table) + 1), difference=differences[order])
    call.digests.update(pool.digests)
    return SrvsResult(
        table=call.with_symbols(table),
        settings=settings,
        provenance=call.provenance(),
        notes=call.notes,
        converged=found.converged,
        trace=pd.Series(found.trace, pd.Index(np.arange(1, made + 1), name="sweep"), name="change"),
    )
