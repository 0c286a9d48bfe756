"""The results of tests that have the samples, and can test other sets on them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise.base.errors import InputError
from setwise.data import ids
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.results.schema import Declared
from setwise.results.set_result import Rerun
from setwise.results.walk_result import WalkResult

SAVED_PARTS: dict[str, Declared] = {
    "sets": GeneSets,
    "ranking": pd.Series | pd.DataFrame,
    "labels": pd.Series,
    "design": pd.DataFrame,
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampledResult(WalkResult):
    """`labels` and `design` describe the samples that took part."""

    labels: pd.Series
    design: pd.DataFrame

    @property
    def _sample_labels(self) -> pd.Series:
        return self.labels

    def _run_again(
        self, analysis: Callable[..., WalkResult], sets: Mapping[str, Collection[str]], rerun: Rerun
    ) -> pd.DataFrame:
        if rerun.expression is None:
            raise InputError(f"Pass the expression data too: {self.kind} must test it again.")
        labels = self.labels.copy()
        labels.attrs["continuous"] = self.params["contrast"] is None
        arguments = rerun.arguments_for(analysis, self) | self._design_arguments()
        again = analysis(rerun.expression, labels, sets, **arguments)
        found = ids.lookup(ids.array(again.ranking.index), ids.array(self.ranking.index))
        if (found < 0).any() or not np.allclose(again.ranking.to_numpy()[found], self.ranking):
            raise InputError(
                "This expression data ranks the genes otherwise than the result's did."
            )
        return again.table

    def _design_arguments(self) -> dict[str, Any]:
        # Covariates that added nothing have no column, yet still make the model a linear one.
        covariates = self.design.iloc[:, 1:] if self.design.shape[1] > 1 else self.design
        is_adjusted = self.params["covariates"] or self.design.shape[1] > 1
        return {
            "blocks": self.design["block"]
            if self.params["blocks"] or self.design["block"].any()
            else None,
            "covariates": covariates if is_adjusted else None,
        }
