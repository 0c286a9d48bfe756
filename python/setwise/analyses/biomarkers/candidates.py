"""The candidate genes and the phenotype that selection and validation share."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Ids, Integers, Mask
from setwise.base.declarations import Help
from setwise.base.errors import InputError, counted
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.design import Phenotype
from setwise.data.digest import digest
from setwise.data.matrix import incomplete_rows
from setwise.inputs.arguments import GeneList
from setwise.inputs.options import InputOptions
from setwise.inputs.rankings.lists import as_gene_list
from setwise.inputs.sets.matching import match_list

_MOST_MISSING = 0.2

CandidateGenes = Annotated[
    GeneList | None,
    Help(
        "The genes to choose from, which must not have been picked with these labels. The default"
        " is all. Those that miss over a fifth of their values are left out."
    ),
]


@dataclass(frozen=True)
class Candidates:
    values: Floats
    #: The rows of `values` that take part, in the order of their ids' hashes.
    rows: Integers
    genes: Ids
    phenotype: Phenotype

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    def standardised(self, runner: _core.Runner) -> _core.Genes:
        return _core.Genes(runner, self.values, self.rows.astype(np.uint32))

    @property
    def response(self) -> list[float]:
        return (self.phenotype.values - self.phenotype.values.mean()).tolist()

    @property
    def digests(self) -> dict[str, str]:
        return {
            "expression": digest(self.values, self.rows, self.genes),
            "labels": digest(self.phenotype.values),
        }


def highest_first(scores: pd.Series) -> pd.Series:
    """Ties go by the ids' hashes, so that neither a file's order nor the alphabet settles them."""
    scores = scores.iloc[ids.hash_order(ids.clean(scores.index))]
    return scores.sort_values(ascending=False, kind="stable")


def _filled(values: Floats, rows: Mask, notes: Notes) -> Floats:
    """A gene's mean knows nothing of the labels, so carries none into a fold."""
    if not rows.any():
        return values
    filled, gaps = values.copy(), np.isnan(values[rows])
    filled[rows] = np.where(gaps, np.nanmean(values[rows], axis=1, keepdims=True), values[rows])
    notes.method(
        f"Each gene's mean stood in for {counted(gaps.sum(), 'missing value')} in"
        f" {counted(rows.sum(), 'gene')}."
    )
    return filled


def as_candidates(study: Comparison, candidates: object, notes: Notes) -> Candidates:
    values, genes = study.values, study.genes
    if candidates is not None:
        wanted = as_gene_list(candidates, "list of candidates", InputOptions.meeting(genes), notes)
        chosen = match_list(wanted, genes, "the candidates", "the data", notes)
        values, genes = values[chosen], genes[chosen]
    usable = np.ones(len(genes), bool)
    if (incomplete := incomplete_rows(values)).any():
        usable = np.isnan(values).mean(axis=1) <= _MOST_MISSING
        notes.dropped(genes[~usable], "gene", "with over a fifth of the values missing")
        values = _filled(values, incomplete & usable, notes)
    rows = np.flatnonzero(usable)
    if len(rows) < 2:
        raise InputError(
            f"Selection needs two candidates with enough values; there are {len(rows)}."
        )
    rows = rows[ids.hash_order(genes[rows])]
    return Candidates(values, rows, genes[rows], study.phenotype)
