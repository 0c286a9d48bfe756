"""What is found of a study's samples, for `check_samples` and `enrich`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, thinning_step
from setwise.data import ids
from setwise.data.comparison import Comparison
from setwise.data.components import principal_components
from setwise.data.design import Design, Phenotype
from setwise.data.matrix import Matrix
from setwise.data.quality.faults import Faults, is_detected, rough_logs, unit_columns
from setwise.data.quality.judged import LEAST_GENES, judged_values, residuals
from setwise.data.quality.swaps import likely_swaps
from setwise.inputs.comparisons import faults_of
from setwise.inputs.samples.design import is_measurement

COLUMNS = ["label", "reads", "genes_detected", "correlation", "weight", "flag", "remark"]
#: A sample is flagged under this weight, at which it is ten times as noisy as most.
_NOISY = 0.25
_MOST_CORRELATED = 200
#: By a sample's place, its flag and a sentence.
Remarks = dict[int, tuple[str, str]]


@dataclass(frozen=True)
class Checked:
    #: By sample: `COLUMNS`, and then those of the sheet that can colour a plot.
    table: pd.DataFrame
    #: By sample: `pc1 pc2 share1 share2`, and the same with "adjusted_" if there is a design.
    components: pd.DataFrame
    correlations: pd.DataFrame

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        whole = comparison.of_samples
        matrix, design = whole.as_read or whole.matrix, whole.design
        faults = faults_of(matrix, design.phenotype)
        remarks = _noisy(faults, design) | _swapped(faults, whole) | faults.remarks
        return cls._of(
            matrix,
            design.phenotype,
            faults,
            remarks,
            whole.values[~np.isnan(whole.values).all(axis=1)],
            design,
        )

    @classmethod
    def under_each(cls, comparisons: list[Comparison]) -> Self:
        """Drawn under the first one's design, with the flags that any of them raises."""
        designs = {id(one.of_samples): one for one in comparisons}
        first, *others = map(cls.of, designs.values())
        if not others:
            return first
        rows = pd.concat([one.table for one in (first, *others)])
        table = rows[~rows.index.duplicated()].copy()
        flagged = rows.loc[rows["flag"] != "", ["weight", "flag", "remark"]]
        table.update(flagged[~flagged.index.duplicated()])
        return replace(first, table=table)

    @classmethod
    def without_model(cls, matrix: Matrix, phenotype: Phenotype, faults: Faults) -> Self:
        """For samples that no model can be fitted to, as one has hardly a read."""
        values = matrix.values[:, phenotype.columns]
        logs = rough_logs(
            values[is_detected(values).mean(axis=1) >= 0.5], matrix.scale, faults.reads
        )
        return cls._of(matrix, phenotype, faults, faults.remarks, logs, None)

    @classmethod
    def _of(
        cls,
        matrix: Matrix,
        phenotype: Phenotype,
        faults: Faults,
        remarks: Remarks,
        logs: Floats,
        design: Design | None,
    ) -> Self:
        index, order = ids.index(faults.samples, "sample"), np.argsort(phenotype.columns)
        flags, sentences = zip(
            *(remarks.get(place, ("", "")) for place in range(len(index))), strict=True
        )
        weights = None if design is None else design.weights
        columns = [
            phenotype.labels.tolist(),
            faults.reads,
            is_detected(matrix.values).sum(axis=0)[phenotype.columns],
            faults.nearest[1].round(6),
            1.0 if weights is None else weights,
            flags,
            sentences,
        ]
        table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index)
        if matrix.annotations is not None and len(matrix.annotations):
            table = _with_sheet(table, matrix.annotations.iloc[phenotype.columns].set_axis(index))
        components = _components(logs, index, "")
        if design is not None and not design.is_plain:
            components = pd.concat(
                [components, _components(_adjusted(logs, design), index, "adjusted_")], axis=1
            )
        shown = order[:: thinning_step(len(order), _MOST_CORRELATED)]
        units = unit_columns((faults.logs if len(faults.logs) >= LEAST_GENES else logs)[:, shown])
        correlations = pd.DataFrame(
            (units.T @ units).round(6), index[shown], index[shown].rename(None)
        )
        return cls(table.iloc[order], components.iloc[order], correlations)


def _noisy(faults: Faults, design: Design) -> Remarks:
    weights = np.ones(0) if design.weights is None else design.weights
    return {
        int(place): (
            "noisy",
            f"The sample {faults.samples[place]!r} is far noisier than the rest, so enrich gives"
            f" it a weight of {weights[place]:.2g}.",
        )
        for place in np.flatnonzero(weights < _NOISY)
    }


def _swapped(faults: Faults, whole: Comparison) -> Remarks:
    values = None if whole.came_as == "cells" else judged_values(whole.values, whole.genes)
    pairs, gain = ([], 1) if values is None else likely_swaps(values, whole.design)
    readings = sorted(sorted(faults.samples[list(pair)]) for pair in pairs)
    sentence = (
        f"The samples {', or else '.join(f'{a!r} and {b!r}' for a, b in readings)}, may be"
        f" swapped: exchanged, they make the classes' differences {np.sqrt(gain):.2g} times as"
        " clear. Relabel them only if your records agree: where the classes hardly differ, an"
        " unrecorded batch often looks the same."
    )
    sentence = sentence if len(pairs) > 1 else sentence.replace(", may be", " may be")
    return {place: ("swapped", sentence) for pair in pairs for place in pair}


def _with_sheet(table: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Names, paths and ids would colour nothing, and do not belong in a report that is shared."""
    columns = {}
    for name, column in sheet.infer_objects().items():
        values = column.astype(float) if is_measurement(column.dropna()) else ids.clean(column)
        levels = pd.Series(values).nunique()
        if 1 < levels < len(column) + (values.dtype != object):
            columns[f"sheet_{name}" if name in table else str(name)] = values
    return table.assign(**columns)


def _components(logs: Floats, samples: pd.Index, prefix: str) -> pd.DataFrame:
    points, (first, second) = principal_components(logs)
    table = pd.DataFrame(points, samples, ["pc1", "pc2"]).assign(share1=first, share2=second)
    return table.add_prefix(prefix)


def _adjusted(logs: Floats, design: Design) -> Floats:
    """What the blocks and covariates leave, with the classes' effects kept."""
    classes, complete = design.phenotype.indicators, logs
    if np.isnan(logs).any():
        complete = np.nan_to_num(logs - np.nanmean(logs, axis=1, keepdims=True))
    blocks = design.blocks
    if np.abs(residuals(classes, blocks, design.covariates)[0]).max() < 1e-7:
        blocks = np.zeros_like(blocks)
    left, own = (residuals(part, blocks, design.covariates)[0] for part in (complete.T, classes))
    effects = np.linalg.pinv(own, 1e-9) @ left
    return (left + (classes - own) @ effects).T
