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
from setwise.data.presence import seen_in_one_class
from setwise.data.quality.noise import by_depth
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
        if design.weights is not None and (reads := study.reads) is not None:
            values, design = _weighted_by_depth(values, design, reads, runner)
        model = Model.fit(values, design, runner, trend=trend)
        if np.isnan(model.t).all(axis=1).any():
            raise InputError("No gene can be tested, as their values are constant or missing.")
        contrasts = design.phenotype.contrasts or [Contrast(_TRAIT, {})]
        one_class = [seen_in_one_class(genes, values, design, one) for one in contrasts]
        names = ids.distinct(np.concatenate([ids.array(table.index) for table in one_class]))
        if len(names):
            notes.append(
                f"{counted(len(names), 'gene')} had values in one class only, and so no t:"
                f" {listed(names)}. They may matter most; one_class_only lists them."
            )
        tests = cls(genes, values, design, model, one_class)
        untested = np.isnan(tests.with_presence.t).all(axis=0)
        notes.dropped(genes[untested], "gene", "with constant or too few values")
        if not untested.any():
            return tests
        kept = np.flatnonzero(~untested)
        if design.weights is not None and design.weights.ndim == 2:
            design = replace(design, weights=design.weights[kept])
        return cls(genes[kept], values[kept], design, model.of_genes(kept), one_class)

    @cached_property
    def with_presence(self) -> Model:
        """The model in which a gene that one side lacks has the t of that absence's p-value."""
        from scipy import special

        t = self.model.t.copy()
        for place, contrast in enumerate(self.design.phenotype.contrasts):
            table = self.one_class_only[place]
            if len(table := table[table["p_value"].to_numpy() < 1]):
                rows = ids.lookup(self.ids, ids.array(table.index))
                sizes = -special.stdtrit(np.median(self.model.df), table["p_value"].to_numpy() / 2)
                sizes = np.minimum(sizes, np.nanmax(np.abs(t[place])))
                t[place, rows] = sizes * np.sign(
                    table["seen_in"].map(contrast.weights).to_numpy(float)
                )
        return replace(self.model, t=t)

    @property
    def evened(self) -> Floats:
        """The values with each sample's noise scaled by its weight, for a null with no weights."""
        if (weights := self.design.weights) is None:
            return self.values
        weights, blocks = (weights * ~np.isnan(self.values)).T, self.design.blocks
        by_block = pd.DataFrame(self.values.T * weights).groupby(blocks)
        totals = pd.DataFrame(weights).groupby(blocks)
        means = (by_block.transform("sum") / totals.transform("sum")).to_numpy().T
        return means + (self.values - means) * np.sqrt(weights.T)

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


def _weighted_by_depth(
    values: Floats, design: Design, reads: Floats, runner: _core.Runner
) -> tuple[Floats, Design]:
    """If a sample that was weighed down is shallow, its weight differs from gene to gene."""
    assert design.weights is not None
    is_light = design.weights < 1
    if reads[is_light].min() > np.median(reads) / 2:
        return values, design
    sound = Model.fit(np.where(is_light, np.nan, values), design, runner, trend=True)
    if not sound.residual_df.any():
        return values, design
    values, weights = by_depth(values, design.weights, reads, sound.prior_variances)
    return values, replace(design, weights=weights)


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
