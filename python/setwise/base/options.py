"""The plain options that many analyses share. Those that hold data are in `inputs.arguments`."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Annotated, Literal, Protocol

from setwise import _core
from setwise.base.declarations import Help, Within

#: What findings, warnings and plots call significant.
LEVEL = 0.05

Combination = Literal["max", "mean", "median", "sum", "max_abs", "best_probe"]
Scale = Literal["counts", "linear", "log"]
Side = Literal["two-sided", "greater", "less"]


class DaskClient(Protocol):
    def get_executor(self) -> Executor: ...


Permutations = Annotated[
    int, Within(1, _core.MOST_DRAWS), Help("How many times to draw from the null.")
]
Seed = Annotated[int, Within(0, 2**64 - 1), Help("The same seed gives the same result.")]
Weight = Annotated[
    float, Within(0, 10), Help("A member adds |score| to this power to the running sum.")
]
MinSize = Annotated[int, Within(1), Help("Leave out sets with fewer genes in the data.")]
MaxSize = Annotated[int, Within(1), Help("Leave out sets with more genes in the data.")]

WeightedMinSize = Annotated[
    int | None,
    Within(1),
    Help(
        "Leave out sets with fewer genes in the data. The default is 15, or 5 if all have weights."
    ),
]
WeightedMaxSize = Annotated[
    int | None,
    Within(1),
    Help(
        "Leave out sets with more genes in the data. The default is 500, unless all have weights."
    ),
]

Duplicates = Annotated[
    Literal["error", Combination] | None,
    Help(
        "How to combine the rows of one gene, as in `collapse`. The default is an error, or with"
        " translated ids the maximum (for counts the sum; for a ranking, the score farthest from"
        " 0)."
    ),
]
GivenScale = Annotated[
    Scale | None,
    Help(
        "What the values are. Counts are filtered, normalised and logged. The default is to tell."
    ),
]
LabelColumn = Annotated[
    str | Sequence[str] | None,
    Help(
        "The column that has the labels, in the sample sheet, GEO file or AnnData's `obs`. Several"
        " make a class of each combination, such as Day8_Male.",
        metavar="COLUMN",
        repeats=True,
    ),
]
Exclude = Annotated[
    str | Sequence[str] | None, Help("Samples to leave out.", metavar="SAMPLE", repeats=True)
]
Layer = Annotated[
    str | None,
    Help('The layer of an AnnData or h5ad file, or "raw" for its `.raw`, instead of `X`.'),
]
GeneColumn = Annotated[
    str | None,
    Help("The column that has the genes' ids. Any column may be given by its number, from 1."),
]
ScoreColumn = Annotated[
    str | None,
    Help('The column to rank by, instead of the test statistic; or "*" for each in turn.'),
]

GroupColumn = Annotated[
    str | None,
    Help('The column of clusters or contrasts, each of which is tested on its own; or "none".'),
]
SampleColumn = Annotated[str | None, Help("The sample sheet's column that names the samples.")]
SampleColumns = Annotated[
    Sequence[str] | None,
    Help(
        "The matrix's columns that are samples, if that cannot be told from the rest.",
        metavar="COLUMN",
        repeats=True,
    ),
]
Sheet = Annotated[
    str | Sequence[str] | None,
    Help(
        "The sheet of a workbook to read, if several could serve. Name one for each such input.",
        metavar="NAME",
        repeats=True,
    ),
]
AllowCells = Annotated[bool, Help("Take the columns as replicates, even if they look like cells.")]
AllowFlagged = Annotated[bool, Help("Test the samples even if one looks failed, or like a copy.")]
Normalize = Annotated[
    bool | None,
    Help(
        "False keeps the samples' depths or levels as they are, as after spike-ins have set them."
    ),
]
MinCells = Annotated[int, Within(1), Help("Leave out a sample with fewer cells than this.")]
AllowCut = Annotated[
    bool, Help("Take a ranking even if it was cut to its hits, or is of positions.")
]

Threads = Annotated[
    int | None, Within(1, 1024), Help("How many threads to use. The default is every core.")
]
Progress = Annotated[
    bool | None,
    Help("Whether to show a bar. By default one appears after a second, if someone is watching."),
]
Cluster = Annotated[
    Executor | DaskClient | None,
    Help(
        "A `concurrent.futures.Executor` or a Dask client, to share the work out over.",
        command="The address of a Dask scheduler to share the work out through.",
    ),
]
