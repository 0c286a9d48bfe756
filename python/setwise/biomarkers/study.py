"""The whole study of Wang et al. (2016), from candidates to networks."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from setwise import options, plots, provenance
from setwise.biomarkers.network import relations_between, rscore, subnetwork_enrichment
from setwise.biomarkers.srvs import srvs
from setwise.biomarkers.validate import draw_accuracy, validate_biomarkers
from setwise.enrichment.ora import ora
from setwise.errors import InputError, Notes
from setwise.inputs.expression import as_expression
from setwise.inputs.labels import as_phenotype
from setwise.io.relations import read_relations
from setwise.results import Drawing, Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StudyResult(Result):
    """The result of `biomarker_study`.

    Attributes
    ----------
    groups
        The top genes by each ranking.
    tables
        Those of the later steps: "validation", "accuracy", and where they ran "pathways",
        "subnetworks" and "relations".
    """

    kind = "biomarker_study"
    title = "Biomarker study"

    groups: dict[str, tuple[str, ...]]
    tables: dict[str, pd.DataFrame]
    findings: list[str]
    protocols: list[str]

    @property
    def finding(self) -> str:
        return " ".join(self.findings)

    @property
    def methods(self) -> str:
        return " ".join(self.protocols)

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, **self.tables}

    def _drawings(self) -> dict[str, Drawing]:
        tables = self.tables
        drawings: dict[str, Drawing] = {
            "scores": lambda ax: plots.scores(
                self.table["weight"].head(20), "SRVS weight", self._ends, ax=ax
            ),
            "accuracy": lambda ax: draw_accuracy(
                tables["accuracy"], tables["validation"].index, ax
            ),
        }
        if "relations" in tables:
            drawings["network"] = lambda ax: plots.network(
                self.groups, tables["relations"]["reference_count"], ax=ax
            )
        return drawings


def biomarker_study(
    expression: Any,
    labels: Any = None,
    *,
    candidates: Any = None,
    relations: Any = None,
    entity: str | None = None,
    sets: Any = None,
    top: int = 10,
    contrast: tuple[Any, Any] | None = None,
    protocol: str = "nested",
    solver: str = "omp",
    permutations: int = 200,
    seed: int = 0,
    id_map: Any = None,
    duplicates: str | None = None,
    label_column: str | None = None,
    layer: str | None = None,
    gene_column: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> StudyResult:
    """Rank candidates by SRVS, validate them, and read the top ones against what is known.

    Parameters
    ----------
    relations, entity
        A table of relations, and the disease or other entity under study. Its genes are the
        default candidates, and their Rscore is validated beside SRVS.
    sets
        Pathways to test the top genes against.
    top
        How many genes of each ranking go on to the pathways and networks.

    Returns
    -------
    StudyResult
        By gene: the table of `srvs`, with `rscore` if there is an entity.
    """
    notes = Notes()
    top = options.whole("top", top, 1)
    if entity is not None and relations is None:
        raise InputError("entity needs a table of relations.")
    matrix = as_expression(expression, notes, id_map, duplicates, layer, gene_column)
    phenotype = as_phenotype(labels, matrix, notes, label_column, contrast, continuous=False)
    data = matrix.frame().iloc[:, phenotype.columns], phenotype.series(matrix.samples)
    network = None if relations is None else read_relations(relations)
    if entity is not None and candidates is None:
        candidates = rscore(network, entity).index
    shared: dict[str, Any] = {
        "candidates": candidates,
        "contrast": phenotype.classes,
        "solver": solver,
    }
    shared |= {"seed": seed, "threads": threads, "progress": progress}
    selection = srvs(*data, **shared)
    table, groups = selection.table, {"SRVS": tuple(selection.table.index[:top])}
    rankings: dict[str, Any] = {"SRVS": "srvs"}
    if entity is not None:
        rankings["Rscore"] = rscore(network, entity, genes=sorted(table.index))
        table, groups["Rscore"] = (
            table.join(rankings["Rscore"]),
            tuple(rankings["Rscore"].index[:top]),
        )
    validation = validate_biomarkers(
        *data, rank_by=rankings, protocol=protocol, permutations=permutations, **shared
    )
    steps: dict[str, Result] = {"accuracy": validation}
    # The top genes could only have come from the candidates, so those are the background.
    against: dict[str, Any] = {"background": table.index, "min_size": 3, "threads": threads}
    tests = {"pathways": (ora, sets), "subnetworks": (subnetwork_enrichment, network)}
    for name, (test, known) in tests.items():
        try:
            if known is not None:
                steps[name] = test(groups, known, **against)  # type: ignore[operator]
        except InputError as error:
            notes.warn(f"No {name} were tested. {error}")
    findings = [validation.finding]
    if len(groups) == 2:
        steps["relations"] = relations_between(
            groups["SRVS"], groups["Rscore"], network, names=("SRVS", "Rscore")
        )
        findings.append(steps["relations"].finding)
    everything = [selection, *steps.values()]
    way_in = provenance.way_in(
        id_map,
        duplicates=duplicates,
        layer=layer,
        gene_column=gene_column,
        label_column=label_column,
    )
    return StudyResult(
        table=table,
        params={**validation.params, **selection.params, **way_in, "entity": entity, "top": top},
        notes=list(dict.fromkeys([*notes, *(note for step in everything for note in step.notes)])),
        groups=groups,
        tables={
            "validation": validation.comparison,
            **{name: step.table for name, step in steps.items()},
        },
        findings=findings,
        protocols=list(dict.fromkeys(step.methods for step in everything)),
    )
