"""The forms in which public functions take data. Plain options are in `base.options`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal, Protocol, TypedDict

import pandas as pd

from setwise.base import options
from setwise.base.declarations import Help
from setwise.base.paths import PathLike

#: A gene's id, a sample's name or a class, as users hold it.
Name = str | int


class AnnData(Protocol):
    """An `anndata.AnnData`. That package is optional."""

    @property
    def obs(self) -> pd.DataFrame: ...
    @property
    def var(self) -> pd.DataFrame: ...


class PolarsFrame(Protocol):
    """A DataFrame of polars, or a table of Arrow's."""

    def to_pandas(self) -> pd.DataFrame: ...


type TableLike = PathLike | pd.DataFrame | PolarsFrame
type MatrixLike = TableLike | AnnData | Sequence[PathLike]
type BySample = TableLike | pd.Series | Mapping[str, Name | float] | Sequence[Name | float]
type GeneList = TableLike | pd.Series | Iterable[Name]
NamedLists = Mapping[str, Iterable[Name]]
type SetsLike = TableLike | Sequence[PathLike] | NamedLists
type Scores = PathLike | pd.Series | Mapping[str, float]
type IdMapLike = TableLike | pd.Series | Mapping[str, Name | Iterable[Name]]

Expression = Annotated[
    MatrixLike, Help("Genes in rows and samples in columns: a path, DataFrame or AnnData.")
]
Labels = Annotated[
    BySample | None,
    Help(
        "A class or a number for each sample: a path, Series, dict or list. `None` takes"
        " `label_column` from the AnnData or GEO file given as `expression`.",
        command="A sample sheet or CLS file. Leave it out if EXPRESSION has the --label-column.",
    ),
]
_SETS = Help(
    "The gene sets: the name of a `collection`, a path, several of those, `GeneSets`, a dict or a"
    " long DataFrame.",
    command="One or more files of gene sets, or of hallmark, reactome, wikipathways,"
    " go_bp, go_cc, go_mf, progeny and cell_types.",
    repeats=True,
)
Sets = Annotated[SetsLike, _SETS]
#: For a function in which the labels before it may be left out.
SetsAfterLabels = Annotated[SetsLike | None, _SETS]
Genes = Annotated[GeneList, Help("A list of genes, or its path.", command="A list of genes.")]
Relations = Annotated[TableLike, Help("A table of known relations, with a row for each.")]

IdMap = Annotated[
    IdMapLike | None,
    Help(
        "Translates the data's ids first, in place of the bundled table: a path, Series, dict or"
        ' DataFrame. "none" leaves all ids as they are.',
        command="A file that translates the data's ids: a CHIP file, a GEO platform or any table."
        ' "none" leaves all ids as they are.',
    ),
]
Contrast = Annotated[
    tuple[Name, Name] | None,
    Help('Positive scores mean higher in the first class. The second may be "rest".'),
]
Blocks = Annotated[
    BySample | None,
    Help(
        "The sample sheet's column of pairs or blocks, within which samples are compared; or a"
        " label for each sample.",
        command="The sample sheet's column of pairs or blocks, within which samples are compared.",
        metavar="COLUMN",
    ),
]
CovariateType = Literal["number", "category"]
Covariates = Annotated[
    Sequence[str] | Mapping[str, CovariateType] | TableLike | pd.Series | None,
    Help(
        'The sample sheet\'s columns to adjust for, perhaps with their types, as in {"dose":'
        ' "number", "run": "category"}; or a DataFrame by sample. Unless types are stated, words'
        " and a few whole numbers that recur are categories.",
        command="The sample sheet's columns to adjust for, parted by commas. To state a type, write"
        " dose:number or run:category.",
        metavar="COLUMN",
        repeats=True,
    ),
]


# The options that say how to read data. A function takes one of these groups as `**reading`.


class MatrixOptions(TypedDict, total=False):
    layer: options.Layer
    gene_column: options.GeneColumn
    sample_columns: options.SampleColumns
    sheet: options.Sheet


class ExpressionOptions(MatrixOptions, total=False):
    id_map: IdMap
    duplicates: options.Duplicates
    scale: options.GivenScale


class CohortOptions(ExpressionOptions, total=False):
    sample_column: options.SampleColumn


class LabelledOptions(CohortOptions, total=False):
    label_column: options.LabelColumn
    exclude: options.Exclude
    allow_flagged: options.AllowFlagged
    normalize: options.Normalize


class StudyOptions(LabelledOptions, total=False):
    allow_cells: options.AllowCells


class TableOptions(TypedDict, total=False):
    gene_column: options.GeneColumn
    group_column: options.GroupColumn
    sheet: options.Sheet


class RankingOptions(TableOptions, total=False):
    score_column: options.ScoreColumn
    duplicates: options.Duplicates
    allow_cut: options.AllowCut


class AnyOptions(StudyOptions, RankingOptions, total=False):
    pass
