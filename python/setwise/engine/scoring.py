"""How genes are scored, as observed and under the null."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from setwise import _core
from setwise.base.arrays import Floats
from setwise.data.design import Design

#: A plain ratio is apart, as it is not centred on 0, so has no two sides.
CentredTwoClassMetric = Literal["signal_to_noise", "t", "welch_t", "difference", "log2_ratio"]
TwoClassMetric = Literal[CentredTwoClassMetric, "ratio"]
Correlation = Literal["pearson", "spearman"]
LinearMetric = Literal["t", "moderated_t", Correlation]
Metric = Literal[TwoClassMetric, LinearMetric]
SampleNull = Literal["labels", "rotation"]
NullKind = Literal[SampleNull, "genes"]


@dataclass(frozen=True)
class Scoring:
    """All that a worker needs to score the genes."""

    values: Floats
    #: The rows in the order that breaks ties. The engine numbers the genes by it.
    rows: NDArray[np.uint32]
    #: The columns that take part, in the order of the design.
    samples: NDArray[np.uint32]
    design: Design
    metric: Metric
    sd_floor: float
    null: NullKind
    permutations: int
    seed: int
    #: What SAM adds to the standard error of t.
    fudge: float | None = None
    #: Which of the design's contrasts, in an analysis that takes several.
    contrast: int | None = None

    def profiles(self, rows: slice = slice(None)) -> Floats:
        """A copy of the values that take part, or of some of their rows."""
        return self.values[np.ix_(self.rows[rows], self.samples)]

    @property
    def columns(self) -> Floats:
        return self.design.columns if self.contrast is None else self.design.models[self.contrast]

    @property
    def is_linear(self) -> bool:
        """Whether it takes the linear model, and not just two classes' means and variances."""
        if self.null == "rotation":
            return True
        two_classes = self.design.is_plain and self.design.phenotype.classes is not None
        simple = self.metric in get_args(TwoClassMetric) and self.fudge is None
        return not (two_classes and simple)

    def labellings(self) -> _core.Labellings:
        _, kinds = np.unique(self.columns, axis=0, return_inverse=True)
        blocks = self.design.blocks.tolist()
        return _core.Labellings(blocks, kinds.ravel().tolist(), self.permutations, self.seed)

    def source(self, runner: _core.Runner) -> _core.Source:
        source = self._linear(runner) if self.is_linear else self._two_class(runner)
        if self.null == "genes":
            return _core.Source.shuffled_genes(source.observed(runner), self.seed)
        return source

    def _linear(self, runner: _core.Runner) -> _core.Source:
        return _core.Source.linear(
            runner,
            (self.values, self.rows, self.samples),
            self.columns,
            self.labellings(),
            metric=self.metric,
            fudge=self.fudge or 0.0,
            rotate=self.null == "rotation",
        )

    def _two_class(self, runner: _core.Runner) -> _core.Source:
        in_first = (self.design.phenotype.values == 1).tolist()
        picked = self.values, self.rows, self.samples
        return _core.Source.two_class(
            runner, picked, in_first, self.labellings(), self.metric, self.sd_floor
        )
