"""Each gene's test in each contrast of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.design import Contrast, Design
from setwise.data.sets import IndexedSets
from setwise.data.variances import ClassVariances
from setwise.engine import statistics
from setwise.engine.model import Model
from setwise.results.naming import with_symbols

_TRAIT = "trait"


@dataclass(frozen=True)
class GeneTests:
    """The genes that some contrast can test, in an order that no file's has an effect on."""

    ids: Ids
    values: Floats
    design: Design
    model: Model
    #: For each contrast.
    one_class_only: list[pd.DataFrame]

    @classmethod
    def of(cls, study: Comparison, runner: _core.Runner, notes: Notes, *, trend: bool) -> Self:
        order = ids.hash_order(study.genes)
        genes, values, design = study.genes[order], study.values[order], study.design
        model = Model.fit(values, design, runner, trend=trend)
        if np.isnan(model.t).all(axis=1).any():
            raise InputError("No gene can be tested, as their values are constant or missing.")
        one_class = _seen_in_one_class(genes, values, design)
        if len(names := pd.concat(one_class).index.unique()):
            notes.append(
                f"{counted(len(names), 'gene')} had values in one class only, and so no test:"
                f" {listed(names)}. They may matter most; one_class_only lists them."
            )
        tests = cls(genes, values, design, model, one_class)
        untested = np.isnan(model.t).all(axis=0)
        notes.dropped(genes[untested], "gene", "with constant or too few values")
        if not untested.any():
            return tests
        kept = np.flatnonzero(~untested)
        return replace(tests, ids=genes[kept], values=values[kept], model=model.of_genes(kept))

    @property
    def contrasts(self) -> list[str]:
        return [contrast.name for contrast in self.design.phenotype.contrasts] or [_TRAIT]

    def sides(self, contrast: int) -> tuple[str, str]:
        contrasts = self.design.phenotype.contrasts
        return contrasts[contrast].sides if contrasts else ("positive", "negative")

    @cached_property
    def noise_variances(self) -> list[float]:
        """Of t in each contrast: 1, unless a small class is noisier than the rest."""
        phenotype = self.design.phenotype
        if not phenotype.contrasts:
            return [1.0]
        residuals = np.where(np.isnan(self.values), np.nan, self.model.residuals)
        variances = ClassVariances.of(residuals, ids.array(phenotype.labels))
        return [variances.understatement(contrast.weights) for contrast in phenotype.contrasts]

    def table(self, contrast: int, symbols: Mapping[str, str]) -> pd.DataFrame:
        model = self.model
        t, p_values = model.t[contrast], model.p_values[contrast]
        order = np.lexsort((-np.abs(t), p_values))[: np.count_nonzero(~np.isnan(t))]
        genes = self.ids[order]
        columns = {
            "log_fold_change": model.log_folds[contrast, order],
            "t": t[order],
            "p_value": p_values[order],
            "p_adjusted": statistics.adjust_sorted(p_values[order]),
            "mean": model.mean[order],
        }
        return with_symbols(pd.DataFrame(columns, ids.index(genes, "gene")), symbols)


def _seen_in_one_class(genes: Ids, values: Floats, design: Design) -> list[pd.DataFrame]:
    is_known, labels = ~np.isnan(values), design.phenotype.labels

    def of(contrast: Contrast) -> pd.DataFrame:
        classes = ids.array(contrast.weights)
        seen = np.zeros((len(genes), max(len(classes), 1)), np.int64)
        for place, name in enumerate(classes):
            seen[:, place] = is_known[:, labels == name].sum(axis=1)
        rows = np.flatnonzero(np.count_nonzero(seen, axis=1) == 1)
        rows = rows[np.argsort(-seen[rows].sum(axis=1), kind="stable")]
        columns = {"seen_in": classes[seen[rows].argmax(axis=1)], "samples": seen[rows].sum(axis=1)}
        return pd.DataFrame(columns, ids.index(genes[rows], "gene"))

    contrasts = design.phenotype.contrasts or [Contrast(_TRAIT, {})]
    return list(map(of, contrasts))


def among_tested(sets: IndexedSets, tested: Integers, min_size: int, notes: Notes) -> IndexedSets:
    """With missing values, a contrast may test fewer genes than the others."""
    if len(tested) == len(sets.genes):
        return sets
    sets = sets.cut_to(tested)
    fits = (sets.sizes >= min_size) & (sets.sizes < len(tested))
    notes.dropped(sets.names[~fits], "set", f"with fewer than min_size={min_size} tested genes")
    if not fits.any():
        raise InputError(f"In one contrast, no set has min_size={min_size} genes with values.")
    return sets.select(np.flatnonzero(fits))
