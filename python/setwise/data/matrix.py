"""An expression matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers, Mask, Places
from setwise.base.errors import InputError
from setwise.base.options import Scale
from setwise.data import ids

#: Sums of squares of larger values, and their products, could overflow.
LARGEST_VALUE = 1e30

_CACHED_VALUES = 1 << 15

#: Samples in rows: an array of doubles, or SciPy's compressed rows.
Block = Any


def is_sparse(block: Block) -> bool:
    return not isinstance(block, np.ndarray)


def as_dense(block: Block) -> Floats:
    return np.asarray(block.toarray() if is_sparse(block) else block, np.float64)


def for_the_core(block: Block) -> Any:
    if not is_sparse(block):
        return block
    columns = block.indices.astype(np.int32, copy=False)
    return block.indptr.astype(np.int64), columns, block.data, block.shape[1]


def is_within_bounds(values: Floats, least: float = -LARGEST_VALUE) -> bool:
    """Missing values are."""
    # These are far quicker, but do not skip NaN.
    highest, lowest = values.max(initial=0), values.min(initial=0)
    if np.isnan(highest):
        highest, lowest = (ufunc.reduce(values, None, initial=0) for ufunc in (np.fmax, np.fmin))
    return bool(least <= lowest and highest <= LARGEST_VALUE)


class Ranges(NamedTuple):
    """How far each row's known values spread, and whether it lacks any."""

    widths: Floats
    is_incomplete: Mask

    @classmethod
    def of(cls, values: Floats) -> Self:
        widths = np.empty(len(values))
        for start in range(0, len(values), step := max(_CACHED_VALUES // values.shape[1], 1)):
            rows = values[start : start + step]
            # NumPy is slow along short rows, and quick across them.
            rows = np.asfortranarray(rows) if step > values.shape[1] else rows
            widths[start : start + step] = np.ptp(rows, axis=1)
        gappy = values[is_incomplete := np.isnan(widths)]
        widths[is_incomplete] = np.nan_to_num(np.fmax.reduce(gappy, 1) - np.fmin.reduce(gappy, 1))
        return cls(widths, is_incomplete)


@dataclass(frozen=True)
class Matrix:
    """Genes in rows and samples in columns."""

    values: Floats
    genes: Ids
    samples: Ids
    #: What the same source says of the samples.
    annotations: pd.DataFrame | None = None
    #: Other names of the rows, by which they are to be matched and combined.
    aliases: Ids | None = None
    #: `None` until it has been judged.
    scale: Scale | Literal["unclear"] | None = None
    #: By the genes' own ids, the symbols that the same table gave them, the most abundant first.
    symbols: pd.Series | None = None
    #: Whether it came from a pipeline, which should have left something for every sample.
    is_of_pipeline: bool = False
    #: Whether the id map has been applied already.
    is_mapped: bool = False

    def frame(self) -> pd.DataFrame:
        index, columns = ids.index(self.genes, "gene"), ids.index(self.samples, "sample")
        return pd.DataFrame(self.values, index=index, columns=columns, copy=False)

    def with_zeros_missing(self) -> Self:
        return replace(self, values=np.where(self.values == 0, np.nan, self.values))

    def rows(self, kept: Mask | Places) -> Self:
        aliases = None if self.aliases is None else self.aliases[kept]
        return replace(self, values=self.values[kept], genes=self.genes[kept], aliases=aliases)

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges.of(self.values)

    def ranges(self, columns: Integers) -> Ranges:
        """Those of some distinct columns."""
        is_whole = len(columns) == len(self.samples)
        return self._ranges if is_whole else Ranges.of(self.values[:, columns])

    def require_finite(self) -> None:
        values = self.values
        if not is_within_bounds(values):
            row, column = np.argwhere(np.abs(values) > LARGEST_VALUE)[0]
            raise InputError(
                f"The value of {self.genes[row]!r} in {self.samples[column]!r} is"
                f" {values[row, column]}. Values must be finite and within ±{LARGEST_VALUE:g}; if"
                " this is the log of 0, add a pseudocount first."
            )


def incomplete_rows(values: Floats) -> Mask:
    return np.isnan(values.sum(axis=1))


def standardise(values: Floats) -> Floats:
    """Each row less its mean, over its standard deviation. Constant rows give 0; NaN stays NaN."""
    known = ~np.isnan(values)
    count = known.sum(axis=1, keepdims=True)
    # Measuring from one of the values makes a constant row exactly 0.
    centred = values - np.take_along_axis(values, known.argmax(axis=1, keepdims=True), axis=1)
    centred -= centred.sum(axis=1, keepdims=True, where=known) / np.maximum(count, 1)
    squares = np.square(centred).sum(axis=1, keepdims=True, where=known)
    sd = np.sqrt(squares / np.maximum(count - 1, 1))
    centred /= np.where(sd > 0, sd, 1)
    return centred


def uncorrelatable_rows(standardised: Floats) -> Mask:
    """The rows with missing values or no variation."""
    return incomplete_rows(standardised) | ~standardised.any(axis=1)
