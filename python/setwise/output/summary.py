"""All that the output layer knows of a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from setwise.data.sets import IndexedSets
from setwise.output.figures import (
    Components,
    Depths,
    Directions,
    Figure,
    SampleCorrelations,
    Volcano,
)

PREVIEW_ROWS = 5
#: Summary figures by kind, the default first. Each is worked out only if it is drawn.
Figures = dict[str, Callable[[], Figure]]


@dataclass(frozen=True)
class Walks:
    """What a report needs to draw each row's running sum."""

    #: The ranking of each group, highest score first. A single one has the name "".
    rankings: Mapping[str, pd.Series]
    sets: IndexedSets
    halves: tuple[str, str] | None
    weight: float
    joins_ties: bool
    #: Whether the steps are those of the 2003 paper, and not of a sum that rises to 1.
    in_steps_of_2003: bool
    #: By group, what the top and the bottom of its ranking mean.
    directions: Mapping[str, Directions]
    #: Whether the sets were scored by these running sums, which then give their leading edges.
    has_curves: bool


@dataclass(frozen=True)
class SetView:
    """What the report of a result by set has besides. A single group has the name ""."""

    #: The columns that are shown first, and what the table's outer level is called.
    effect: str
    significance: str
    group_axis: str | None
    #: What to call each set, and what the sign of each of some rows of the table means.
    labels: Mapping[str, str]
    directions_of: Callable[[pd.DataFrame], list[str]]
    themes: pd.DataFrame
    themes_in_words: str
    volcanoes: Mapping[str, Volcano] = field(default_factory=dict)


class SampleView(NamedTuple):
    components: Components
    adjusted: Components | None = None
    depths: Depths | None = None
    correlations: SampleCorrelations | None = None


@dataclass(frozen=True)
class Summary:
    title: str
    #: What was compared, or "".
    subject: str
    finding: str
    methods: str
    notes: Sequence[str]
    params: Mapping[str, object]
    #: The tables to write, by name.
    tables: Callable[[], Mapping[str, pd.DataFrame]]
    #: Of the main table.
    rows: int
    #: All that was left out of the analysis.
    dropped: Callable[[], pd.DataFrame]
    #: The table that a person should see first.
    shown: pd.DataFrame
    #: A few of its rows, for a preview.
    first_rows: Callable[[], pd.DataFrame]
    figures: Figures
    walks: Callable[[], Walks | None]
    set_view: Callable[[], SetView | None]
    #: By cell type, or under "".
    sample_views: Callable[[], Mapping[str, SampleView]]
