"""The whole study of Wang et al. (2016), from candidates to networks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from setwise.analyses.biomarkers.candidates import CandidateGenes, highest_first
from setwise.analyses.biomarkers.network import (
    EntityType,
    links_of_type,
    relations_between,
    rscore,
    subnetwork_enrichment,
)
from setwise.analyses.biomarkers.srvs import srvs, top_weights, with_no_differences
from setwise.analyses.biomarkers.sweeps import Solver, SweepSettings
from setwise.analyses.biomarkers.trials import Protocol, ValidationSettings
from setwise.analyses.biomarkers.validate import FoldBlocks, validate_biomarkers
from setwise.analyses.biomarkers.validation_result import accuracy_lines
from setwise.analyses.call import Call
from setwise.analyses.enrichment.ora.analysis import OraResult, ora
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, OptionError
from setwise.base.notes import Notes
from setwise.inputs import arguments
from setwise.inputs.comparisons import comparison_of
from setwise.inputs.literature.relations import read_relations
from setwise.inputs.study import ExpressionOrStudy
from setwise.output.figures import Hub, Network, Venn
from setwise.output.summary import Figures
from setwise.results.result import Result
from setwise.results.schema import result_schema

_SMALLEST_SET = 3
_CANDIDATES_DRAWN = 100


@dataclass(frozen=True, kw_only=True)
class StudySettings(ValidationSettings, SweepSettings):
    entity: str | None
    top: int
    entity_type: str | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StudyResult(Result):
    """The result of `biomarker_study`.

    Attributes
    ----------
    groups
        The top genes by each ranking.
    tables
        Those of the later steps: "validation", "accuracy", "top_genes", and where they ran
        "candidate_pathways", "pathways", "subnetworks" and "relations".
    """

    schema = result_schema(
        "biomarker_study",
        "weight score frequency rank difference",
        {"groups": dict, "tables": dict, "findings": list, "protocols": list},
        (with_no_differences,),
    )
    title = "Biomarker study"

    settings: StudySettings
    groups: dict[str, tuple[str, ...]]
    tables: dict[str, pd.DataFrame]
    findings: list[str]
    protocols: list[str]

    @property
    def finding(self) -> str:
        return " ".join(self.findings)

    @property
    def procedure(self) -> str:
        return " ".join(self.protocols)

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, **self.tables}

    def figures(self, top: int | None = None) -> Figures:
        tables = self.tables
        figures: Figures = {
            "scores": lambda: top_weights(self.table, self.settings.contrast, top),
            "accuracy": lambda: accuracy_lines(
                tables["accuracy"], tables["validation"].index, self.settings
            ),
        }
        if "relations" in tables:
            figures["network"] = lambda: Network(
                self.groups, tables["relations"]["reference_count"]
            )
            figures["overlap"] = lambda: Venn(self.groups)
            figures["candidates"] = self._candidates
        return figures

    def _candidates(self) -> Hub:
        known = highest_first(self.table["rscore"]).head(_CANDIDATES_DRAWN)
        title = f"The {len(self.table):,} candidates"
        if len(known) < len(self.table):
            title = f"The {len(known)} most reported of {len(self.table):,} candidates"
        return Hub(str(self.settings.entity), known, title)


@public
def biomarker_study(
    expression: ExpressionOrStudy,
    labels: arguments.Labels = None,
    *,
    candidates: CandidateGenes = None,
    relations: Annotated[
        arguments.TableLike | None, Help("A table of known relations, with a row for each.")
    ] = None,
    entity: Annotated[
        str | None,
        Help(
            "The disease or other entity under study. Its genes among the relations are the default"
            " candidates, and their Rscore is validated beside SRVS."
        ),
    ] = None,
    entity_type: EntityType = None,
    sets: Annotated[
        arguments.SetsLike | None, Help("Pathways to test the top genes against.")
    ] = None,
    top: Annotated[
        int, Within(1), Help("How many genes of each ranking go on to the pathways and networks.")
    ] = 10,
    contrast: arguments.Contrast = None,
    blocks: FoldBlocks = None,
    protocol: Protocol = "nested",
    solver: Solver = "omp",
    permutations: options.Permutations = 200,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    progress: options.Progress = None,
    **reading: Unpack[arguments.StudyOptions],
) -> StudyResult:
    """Rank candidates by SRVS, validate them, and read the top ones against what is known.

    Returns
    -------
    StudyResult
        By gene: the table of `srvs`, with `rscore` if there is an entity.

    Examples
    --------
    >>> from setwise import example, read_study
    >>> study = read_study(example.EXPRESSION, example.SAMPLES, id_map=example.PROBES)
    >>> result = biomarker_study(study, candidates=study.expression.index[:100])
    """
    call = Call(**reading)
    if entity is not None and relations is None:
        raise OptionError("entity", "needs a table of relations.")
    if entity_type is not None and relations is None:
        raise OptionError("entity_type", "needs a table of relations.")
    given = call.study(expression, labels, blocks)
    if given.covariates is not None:
        raise InputError("biomarker_study takes no covariates. Read the study without them.")
    study = comparison_of(given, contrast, call.options, continuous=False, for_folds=True)
    call.notes.extend(study.notes)
    data = study.matrix.frame().iloc[:, study.phenotype.columns], study.labels
    network = None if relations is None else read_relations(relations)
    if network is not None and entity_type is not None:
        # A wrong type is refused before the long steps.
        links_of_type(network, entity_type)
    if entity is not None and candidates is None:
        candidates = rscore(network, entity).index
    shared: dict[str, Any] = {
        "candidates": candidates,
        "contrast": study.phenotype.classes,
        "scale": "log",
        "allow_flagged": True,
        "solver": solver,
        "seed": seed,
        "threads": threads,
        "progress": progress,
    }
    selection = srvs(*data, **shared)
    table, groups = selection.table, {"SRVS": tuple(selection.table.index[:top])}
    rankings: dict[str, Any] = {"SRVS": "srvs"}
    if entity is not None:
        rankings["Rscore"] = known = rscore(network, entity, genes=sorted(table.index))
        table, groups["Rscore"] = table.join(known), tuple(known.index[:top])
    together = (
        None
        if given.blocks is None
        else study.design_table["block"].rename(study.design.block_name)
    )
    validation = validate_biomarkers(
        *data,
        rank_by=rankings,
        blocks=together,
        allow_cells=True,
        protocol=protocol,
        permutations=permutations,
        **shared,
    )
    steps: dict[str, Result] = {"accuracy": validation}
    # The top genes could only have come from the candidates, and those from the measured genes.
    of_top: dict[str, Any] = {"genes": groups, "background": table.index}
    tests: dict[str, Callable[..., OraResult]] = {}
    if sets is not None:
        # These lists were not picked for their significance, so the test is Fisher's.
        fisher = partial(ora, sets=sets, correlation="none")
        if candidates is not None and len(table) < len(study.genes):
            tests["candidate_pathways"] = partial(fisher, table.index, background=study.genes)
        tests["pathways"] = partial(fisher, **of_top)
    if network is not None:
        tests["subnetworks"] = partial(
            subnetwork_enrichment, relations=network, entity_type=entity_type, **of_top
        )
    steps |= _enrichment(tests, threads, call.notes)
    if entity is not None:
        steps["relations"] = relations_between(
            groups["SRVS"], groups["Rscore"], network, names=("SRVS", "Rscore")
        )
    for step in [selection, *steps.values()]:
        call.notes.extend(step.notes)
    of_steps = validation.settings.as_dict() | selection.settings.as_dict()
    call.digests.update(selection.provenance.digests)
    return StudyResult(
        table=table,
        settings=StudySettings(**of_steps, entity=entity, top=top, entity_type=entity_type),
        provenance=call.provenance(),
        notes=call.notes,
        groups=groups,
        tables={"validation": validation.comparison, "top_genes": _top_genes(groups, table)}
        | {name: steps[name].table for name in steps},
        findings=[steps[name].finding for name in ("accuracy", "relations") if name in steps],
        protocols=list(dict.fromkeys(step.methods for step in [selection, *steps.values()])),
    )


def _top_genes(groups: dict[str, tuple[str, ...]], table: pd.DataFrame) -> pd.DataFrame:
    """By (ranking, place), each gene with both its scores."""
    shown = table.filter(["symbol", "score", "rscore", "difference"])
    parts = {name: shown.loc[list(genes)].reset_index() for name, genes in groups.items()}
    numbered = {name: part.set_axis(np.arange(1, len(part) + 1)) for name, part in parts.items()}
    return pd.concat(numbered, names=["ranking", "place"])


def _enrichment(
    tests: dict[str, Callable[..., OraResult]], threads: int | None, notes: Notes
) -> dict[str, OraResult]:
    results = {}
    for name, test in tests.items():
        try:
            results[name] = test(min_size=_SMALLEST_SET, threads=threads)
        except InputError as error:
            notes.warn(f"No {name.replace('_', ' ')} were tested. {error}")
    return results
