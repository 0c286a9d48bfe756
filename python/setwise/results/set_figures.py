"""The summary figures of a result with a row for each set."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from setwise.base.arrays import Integers
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.output.figures import EnrichmentMap, SetBars, SetDots, SetGrid, TopSets
from setwise.output.summary import Figures
from setwise.results.set_rows import SetRows

_FEW_SETS = 100
_SETS_PLOTTED, _THEMES_PLOTTED, _THEMES_MAPPED = 20, 15, 12
_MOST_IN_A_THEME, _WEAK_SETS_MAPPED = 20, 30
_MOST_GROUPS, _WEAK_SETS_GROUPED = 40, 200
#: Sets are linked if they share this much of the geometric mean of their driving genes.
_LINKED = 0.2


@dataclass(frozen=True)
class SetFigures:
    rows: SetRows
    #: How many sets, or themes, to draw.
    top: int | None = None
    #: Whether the user named these rows, so that all are drawn.
    are_chosen: bool = False

    def by_kind(self) -> Figures:
        groups = self.rows.group_names
        figures: Figures = {"grid": self._grid} if len(groups) > 1 else {}
        figures["bar"] = lambda: SetBars(self._strongest())
        figures["dot"] = lambda: SetDots(self._strongest())
        figures["themes"] = self._themes
        if self.rows.is_one_comparison:
            figures["map"] = self._map
        return figures

    def _count(self, usual: int) -> int:
        return self.top or (len(self.rows) if self.are_chosen else usual)

    def leading(self, usual: int) -> pd.DataFrame:
        return (
            self.rows.table.iloc[self._in_turns(np.arange(len(self.rows)))]
            .pipe(lambda t: t[~t.index.duplicated()])
            .head(self._count(usual))
        )

    def _strongest(self) -> TopSets:
        return self.rows.top_sets(np.arange(len(self.rows))[: self._count(_SETS_PLOTTED)])

    def _themed(self) -> SetRows:
        """If none is significant, the strongest still show what the result would be about."""
        if self.are_chosen:
            return self.rows
        return (
            self.rows.significant
            if len(self.rows.significant)
            else self.rows.head(_WEAK_SETS_MAPPED)
        )

    def _themes(self) -> SetBars:
        rows = self._themed()
        top = rows.top_sets(rows.themes.representative[: self._count(_THEMES_PLOTTED)])
        sizes = np.bincount(rows.themes.theme_of)[: len(top.rows)]
        return SetBars(replace(top, rows=top.rows.assign(sets=sizes)))

    def _map(self) -> EnrichmentMap:
        rows = self._themed()
        theme_of, representative, _ = rows.themes
        representative = representative[: self._count(_THEMES_MAPPED)]
        place_in_theme = pd.Series(theme_of).groupby(theme_of).cumcount().to_numpy(copy=True)
        place_in_theme[representative] = 0
        is_shown = (place_in_theme < _MOST_IN_A_THEME) | self.are_chosen
        shown = np.flatnonzero((theme_of < len(representative)) & is_shown)
        drivers = rows.drivers.select(shown)
        held = np.zeros((len(shown), len(drivers.genes)), np.float32)
        held[drivers.set_of_member, drivers.members.members()] = 1 / np.sqrt(
            drivers.sizes[drivers.set_of_member]
        )
        names = rows.names_of(representative, with_groups=False)
        return EnrichmentMap(
            top=rows.top_sets(shown),
            theme_of=theme_of[shown],
            themes=pd.Series(np.bincount(theme_of)[: len(names)], names),
            similarity=held @ held.T,
            min_similarity=_LINKED,
            themes_in_all=len(rows.themes.representative),
        )

    def _grid(self) -> SetGrid:
        rows, sets = self.rows, self.rows.sets
        groups = list(rows.group_names)
        if len(groups) > _MOST_GROUPS:
            strongest = set(pd.unique(rows.groups)[:_MOST_GROUPS])
            groups = [group for group in groups if group in strongest]
        is_shown = ids.among(rows.groups, groups)
        chosen = ids.distinct(sets[self._in_turns(np.flatnonzero(is_shown))])[
            : self._count(_SETS_PLOTTED)
        ]
        cells = np.flatnonzero(is_shown & ids.among(sets, chosen))
        return SetGrid(
            top=rows.top_sets(cells),
            row_of=pd.Index(chosen).get_indexer(sets[cells]),
            column_of=pd.Index(groups).get_indexer(rows.groups[cells]),
            sets=rows.labels(chosen),
            groups=groups,
            groups_in_all=len(rows.group_names),
        )

    def _in_turns(self, places: Integers) -> Integers:
        """Each group's best theme, then each one's second, and so on; and then the other rows.

        In a small collection, such as the hallmarks, every set counts as a theme.
        """
        if len(self.rows.table.index.unique(-1)) <= _FEW_SETS:
            return self._taking_turns(places)
        rows, order = self.rows, []
        significant = np.flatnonzero(rows.table[rows.words.significance] < LEVEL)
        strong = rows.head(len(significant) + _WEAK_SETS_GROUPED)
        for leaders in (
            significant[rows.significant.pooled.themes.representative],
            strong.pooled.themes.representative,
        ):
            order.append(self._taking_turns(leaders[np.isin(leaders, places)]))
        return np.concatenate([*order, places])

    def _taking_turns(self, places: Integers) -> Integers:
        """Significant rows come before the rest."""
        is_weak = self.rows.table[self.rows.words.significance].to_numpy()[places] >= LEVEL
        turns = pd.Series(places).groupby(self.rows.groups[places]).cumcount().to_numpy()
        return places[np.lexsort((turns, is_weak))]
