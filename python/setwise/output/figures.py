"""What each kind of figure shows, as plain data. `plots` draws them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers, Mask, Places, Singles


class Directions(NamedTuple):
    """What a positive and a negative effect mean."""

    up: str
    down: str

    def of(self, effect: float) -> str:
        return self.down if effect < 0 else self.up


@dataclass(frozen=True)
class TopSets:
    #: By name: `effect`, `significance`, `is_down`, and the number of `genes` that drive it.
    #: For themes, also their number of `sets`.
    rows: pd.DataFrame
    effect_name: str
    significance_name: str
    genes_name: str
    directions: Directions
    #: The contrast, list or cell type, if the rows are of one among several.
    group: str = ""

    @property
    def signed_name(self) -> str:
        return "log2 odds ratio" if self.effect_name == "odds ratio" else self.effect_name

    @property
    def signed(self) -> Floats:
        """Each row's strength, negative if it points down."""
        strength = np.abs(self.rows["effect"].to_numpy(float))
        if self.signed_name != self.effect_name:
            strength = np.log2(np.clip(strength, 1, 256))
        return np.where(self.rows["is_down"], -strength, strength)


@dataclass(frozen=True)
class SetBars:
    top: TopSets


@dataclass(frozen=True)
class SetDots:
    top: TopSets


@dataclass(frozen=True)
class EnrichmentMap:
    top: TopSets
    theme_of: Integers
    #: By name, each theme's number of sets, of which `top` may have only the strongest.
    themes: pd.Series
    #: Of every two sets, by the genes that drive them.
    similarity: Singles
    min_similarity: float
    themes_in_all: int


@dataclass(frozen=True)
class Ridges:
    top: TopSets
    #: For each row, its genes' scores.
    scores: list[Floats]
    score_name: str


@dataclass(frozen=True)
class SetsAndGenes:
    #: By set and gene, whether it drives the set. The genes most worth showing are first.
    members: pd.DataFrame
    #: By gene.
    scores: pd.Series
    #: Empty if the genes have no scores but their directions.
    score_name: str
    genes_in_all: int
    group: str


@dataclass(frozen=True)
class TwoGroups:
    """Both tables are by set, with a column for each group."""

    effects: pd.DataFrame
    significance: pd.DataFrame
    effect_name: str
    #: How many of the first sets to name.
    named: int


@dataclass(frozen=True)
class SetGrid:
    """Each row of `top` is a dot, at one of `sets` and one of `groups`."""

    top: TopSets
    row_of: Integers
    column_of: Integers
    sets: list[str]
    groups: list[str]
    groups_in_all: int


@dataclass(frozen=True)
class Components:
    #: By sample: `label flag pc1 pc2`.
    points: pd.DataFrame
    shares: tuple[float, float]
    #: In the order of their colours, so that these match those of down and up. None for a trait.
    classes: list[str]
    title: str
    #: By sample, the other columns that it can be coloured by.
    colours: pd.DataFrame
    colour_by: str | None = None


@dataclass(frozen=True)
class Depths:
    #: By sample, class after class: `amount label flag`.
    samples: pd.DataFrame
    name: str
    classes: list[str]


@dataclass(frozen=True)
class SampleCorrelations:
    #: Class after class.
    correlations: pd.DataFrame
    labels: pd.Series
    samples_in_all: int


@dataclass(frozen=True)
class Courses:
    #: By set, its genes' mean log2 fold change from the first class to each.
    changes: pd.DataFrame
    significance: Floats


@dataclass(frozen=True)
class Volcano:
    #: By gene, smallest p-value first: `log_fold_change p_value p_adjusted`, and any `symbol`.
    genes: pd.DataFrame
    title: str
    change_name: str
    directions: Directions
    #: The genes to light up, if not the significant ones.
    is_member: Mask | None = None


class Curve(NamedTuple):
    """The genes walked and the height at each corner of a running sum, and its members' places."""

    walked: Integers
    heights: Floats
    members: Places


@dataclass(frozen=True)
class RunningSums:
    curves: Mapping[str, Curve]
    scores: Floats
    directions: Directions
    caption: str


@dataclass(frozen=True)
class GeneScores:
    scores: pd.Series
    name: str
    directions: Directions


@dataclass(frozen=True)
class NullMaxima:
    maxima: Floats
    #: "set" or "gene".
    noun: str
    strongest: str
    score: float
    p_value: float


@dataclass(frozen=True)
class Remainders:
    """Each set's p-value, whole and without the genes of a stronger set."""

    whole: pd.Series
    #: NaN where there is no stronger set.
    remainder: pd.Series


@dataclass(frozen=True)
class Lines:
    """A line for each column, over the index."""

    lines: pd.DataFrame
    x_name: str
    y_name: str
    chance: float | None = None
    logarithmic: bool = False


@dataclass(frozen=True)
class Scatter:
    """Points with their least-squares line. The axes take the series' names."""

    x: pd.Series
    y: pd.Series
    caption: str


@dataclass(frozen=True)
class ProbeLines:
    """A line for each column, named at its end. In these figures, `groups` is by probe."""

    lines: pd.DataFrame
    y_name: str
    groups: pd.Series


@dataclass(frozen=True)
class ProbeScatter:
    points: Scatter
    groups: pd.Series


@dataclass(frozen=True)
class ProbeStrips:
    """The scores of each group, side by side."""

    scores: pd.Series
    groups: pd.Series
    caption: str


@dataclass(frozen=True)
class ProbeBars:
    """A row for each probe, and a panel for each column."""

    values: pd.DataFrame
    groups: pd.Series


@dataclass(frozen=True)
class ClassMeans:
    """Each gene's mean in the first class against the second, with a set's members marked."""

    first: pd.Series
    second: pd.Series
    name: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Differences:
    """Each gene's mean in the first class less that in the second, with a set's members marked."""

    values: pd.Series
    classes: tuple[str, str]
    name: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Dendrogram:
    names: list[str]
    #: SciPy's linkage, on 1 less the correlation.
    tree: Floats
    #: The places in `names` from top to bottom.
    leaves: Integers
    in_core: Mask
    min_correlation: float


@dataclass(frozen=True)
class HeatMap:
    """Standardised rows. Samples are ordered by `labels`, or with the rows by clustering."""

    values: pd.DataFrame
    title: str
    labels: pd.Series | None = None
    clustered: bool = False
    #: A run of rows to mark as the core.
    core: Mask | None = None
    #: By sample, the annotations to draw above it.
    bars: pd.DataFrame | None = None
    #: By default, if they are few.
    names_samples: bool | None = None
    #: What a row is.
    noun: str = "gene"
    #: If `values` has only some of them.
    samples_in_all: int | None = None


@dataclass(frozen=True)
class Boxes:
    #: By (group, quantile), a column for each set: a whisker, the box, and a whisker.
    quantiles: pd.DataFrame
    #: The samples in each group.
    sizes: pd.Series
    name: str


@dataclass(frozen=True)
class Amounts:
    amounts: pd.Series
    name: str


@dataclass(frozen=True)
class Similarities:
    cosines: pd.DataFrame
    title: str
    threshold: float


@dataclass(frozen=True)
class Coexpression:
    correlations: pd.DataFrame
    title: str


@dataclass(frozen=True)
class Network:
    """Two groups of genes, and the number of references for each (source, target, relation)."""

    groups: Mapping[str, tuple[str, ...]]
    references: pd.Series


@dataclass(frozen=True)
class AccuracyCurves:
    """Lines with their peaks marked."""

    lines: Lines


@dataclass(frozen=True)
class Roc:
    """A curve of `sensitivity` and `specificity`, with the classifier's own point on it."""

    curve: pd.DataFrame
    positive: str
    sensitivity: float
    specificity: float
    caption: str


@dataclass(frozen=True)
class HeldOutScores:
    scores: pd.Series
    labels: pd.Series
    classes: tuple[str, str]


@dataclass(frozen=True)
class Shares:
    """The share of folds that chose each gene."""

    shares: pd.Series
    in_panel: Mask


@dataclass(frozen=True)
class Venn:
    groups: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Hub:
    """An entity, and the number of references that link each gene to it."""

    entity: str
    references: pd.Series
    title: str


Figure = (
    SetBars
    | SetDots
    | EnrichmentMap
    | SetGrid
    | Ridges
    | SetsAndGenes
    | TwoGroups
    | Components
    | Depths
    | SampleCorrelations
    | Courses
    | Volcano
    | RunningSums
    | GeneScores
    | NullMaxima
    | Remainders
    | Lines
    | Scatter
    | ProbeLines
    | ProbeScatter
    | ProbeStrips
    | ProbeBars
    | ClassMeans
    | Differences
    | Dendrogram
    | HeatMap
    | Boxes
    | Amounts
    | Similarities
    | Coexpression
    | Network
    | AccuracyCurves
    | Roc
    | HeldOutScores
    | Shares
    | Venn
    | Hub
)
