"""A study made ready for some contrasts: its prepared values, and their design."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids
from setwise.base.notes import Notes
from setwise.data.design import Design, Phenotype
from setwise.data.digest import digest
from setwise.data.matrix import Matrix

GivenValues = Literal["log", "linear", "counts", "cells"]


@dataclass(frozen=True)
class Comparison:
    #: A row for each gene, and every sample that was read, with its annotations.
    matrix: Matrix
    design: Design
    #: What was matched and left out on the way in.
    notes: Notes
    #: What the values were before they were prepared.
    came_as: GivenValues = "log"
    #: Whether low values are the noisier, as in logs of counts.
    has_trend: bool = False
    #: The values before they were prepared, if they were.
    as_read: Matrix | None = None
    #: The comparison of all the samples, if this is of subjects' means or of some contrasts.
    whole: Comparison | None = None

    @property
    def of_samples(self) -> Comparison:
        return self.whole or self

    @property
    def genes(self) -> Ids:
        return self.matrix.genes

    @property
    def phenotype(self) -> Phenotype:
        return self.design.phenotype

    @cached_property
    def values(self) -> Floats:
        """The expression of the samples that take part."""
        return self.matrix.values[:, self.phenotype.columns]

    @property
    def reads(self) -> Floats | None:
        """Of the samples that take part, if the values are theirs and were counts."""
        if self.came_as != "counts" or self.as_read is None:
            return None
        return np.nansum(self.as_read.values, axis=0)[self.phenotype.columns]

    @property
    def labels(self) -> pd.Series:
        return self.of_samples.phenotype.series(self.of_samples.matrix.samples)

    @property
    def design_table(self) -> pd.DataFrame:
        """By sample: the number of its block, then the covariates as the model has them."""
        design = self.of_samples.design
        covariates = design.covariates
        names = [f"covariate_{column + 1}" for column in range(covariates.shape[1])]
        order = np.argsort(design.phenotype.columns)
        table = pd.DataFrame(covariates[order], self.labels.index, names)
        table.insert(0, "block", design.blocks[order])
        return table

    @property
    def digests(self) -> dict[str, str]:
        return {
            "expression": digest(self.matrix.values, self.genes, columns=self.phenotype.columns),
            "design": digest(*self.design.digested, self.design.blocks),
        }
