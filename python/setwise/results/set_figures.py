"""The summary figures of a result with a row for each set."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Integers
from setwise.base.errors import InputError, listed
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.output.figures import (
    EnrichmentMap,
    Ridges,
    SetBars,
    SetDots,
    SetGrid,
    SetsAndGenes,
    TopSets,
    TwoGroups,
)
from setwise.output.summary import Figures
from setwise.results.set_rows import SetRows

_FEW_SETS = 100
_SETS_PLOTTED, _THEMES_PLOTTED, _THEMES_MAPPED = 20, 15, 12
_MOST_IN_A_THEME, _WEAK_SETS_MAPPED = 20, 30
_RIDGES, _NETWORKED, _GENES_NETWORKED, _NAMED = 15, 5, 80, 8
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
    #: Gives a group's ranking, if the result has any.
    scores_of: Callable[[str | None], pd.Series] | None = None

    def by_kind(self) -> Figures:
        groups = self.rows.group_names
        figures: Figures = {"grid": self._grid} if len(groups) > 1 else {}
        figures["bar"] = lambda: SetBars(self._strongest())
        figures["dot"] = lambda: SetDots(self._strongest())
        figures["themes"] = self._themes
        if self.rows.is_one_comparison:
            figures["map"], figures["network"] = self._map, self._network
        if self.scores_of:
            figures["ridges"] = self._ridges
        if len(groups) > 1:
            figures["scatter"] = self._scatter
        return figures

    def _count(self, usual: int) -> int:
        return self.top or (len(self.rows) if self.are_chosen else usual)

    def leading(self, usual: int) -> Integers:
        """The rows to draw, which are not all near copies of the strongest."""
        every = np.arange(len(self.rows))
        order, count = every if self.are_chosen else self.in_turns(), self._count(usual)
        # A row comes four times at most.
        return pd.unique(order[: 4 * count])[:count]

    def _strongest(self) -> TopSets:
        return self.rows.top_sets(self.leading(_SETS_PLOTTED))

    def _ridges(self) -> Ridges:
        rows, places, scores = self.rows, self.leading(_RIDGES), list[Floats]()
        for group, name in zip(rows.groups[places], rows.sets[places], strict=True):
            # A set of two halves has no members of its own, so its drivers stand for it.
            own = rows.tested.genes_of(name) if name in rows.tested.place_of else None
            ranking = self._ranking(group, by_symbol=own is None)
            genes = own or rows.drivers.genes_of(str(places[len(scores)]))
            scores.append(ranking[ranking.index.isin(genes)].to_numpy())
        return Ridges(rows.top_sets(places), scores, "The scores of the set's genes in the ranking")

    def _ranking(self, group: str, *, by_symbol: bool) -> pd.Series:
        assert self.scores_of
        ranking = self.scores_of(group or None)
        symbols = self.rows.tested.details.symbols if by_symbol else {}
        return ranking.set_axis(ids.replaced(ids.array(ranking.index), symbols))

    def _network(self) -> SetsAndGenes:
        rows, places = self.rows, self.leading(_NETWORKED)
        drivers = rows.drivers.select(places)
        pairs = pd.DataFrame(
            {"row": drivers.set_of_member, "gene": drivers.genes[drivers.members.members()]}
        )
        signs = np.where(rows.are_down(rows.table.iloc[places]), -1.0, 1.0)
        scores = pd.Series(signs[pairs["row"]]).groupby(pairs["gene"]).first()
        if self.scores_of:
            ranking = self._ranking(rows.groups[0], by_symbol=True)
            scores = ranking.groupby(level=0).first().reindex(scores.index).fillna(0)
        # The sets take turns, each with its shared and then its strongest genes.
        pairs["merit"] = pairs["gene"].map(
            scores.abs().rank(pct=True) + pairs["gene"].value_counts().clip(upper=2)
        )
        turns = pairs.groupby("row")["merit"].rank(method="first", ascending=False)
        genes = pairs["gene"][turns.sort_values(kind="stable").index].unique()[:_GENES_NETWORKED]
        held = pd.crosstab(pairs["row"], pairs["gene"]).reindex(
            range(len(places)), columns=genes, fill_value=0
        )
        return SetsAndGenes(
            members=(held > 0).set_axis(rows.names_of(places)),
            scores=scores,
            score_name=f"The gene's score (positive: {rows.words.directions.up})"
            * bool(self.scores_of),
            genes_in_all=len(scores),
            group=rows.top_sets(places).group,
        )

    def _scatter(self) -> TwoGroups:
        """Of the first two groups."""
        rows, groups = self.rows, list(self.rows.group_names[:2])
        top = rows.top_sets(np.arange(len(rows)))
        cells = pd.DataFrame(
            {"effect": top.signed, "significance": top.rows["significance"].to_numpy()},
            rows.table.index,
        )
        wide = cells[ids.among(rows.groups, groups)].unstack(0).dropna()
        if wide.empty:
            raise InputError(f"No set was tested in both {listed(groups)}.")
        order = self.in_turns()
        leaders = rows.sets[order[ids.among(rows.groups[order], groups)]]
        wide = wide.loc[ids.distinct(leaders[ids.among(leaders, wide.index)])]
        wide.index = pd.Index(rows.labels(wide.index))
        return TwoGroups(
            wide["effect"][groups],
            wide["significance"][groups],
            top.signed_name,
            min(self._count(_NAMED), len(wide)),
        )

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
        rows, groups = self.rows, list(self.rows.group_names)
        if len(groups) > _MOST_GROUPS:
            strongest = set(rows.table.index.unique(0)[:_MOST_GROUPS])
            groups = [group for group in groups if group in strongest]
            rows = replace(rows, table=rows.table[rows.table.index.isin(groups, level=0)])
        sets, shown = rows.sets, replace(self, rows=rows)
        chosen = ids.distinct(sets[shown.in_turns()])
        chosen = chosen[: self._count(_SETS_PLOTTED)]
        cells = np.flatnonzero(ids.among(sets, chosen))
        return SetGrid(
            top=rows.top_sets(cells),
            row_of=pd.Index(chosen).get_indexer(sets[cells]),
            column_of=pd.Index(groups).get_indexer(rows.groups[cells]),
            sets=rows.labels(chosen),
            groups=groups,
            groups_in_all=len(rows.group_names),
        )

    def in_turns(self) -> Integers:
        """Significant themes' best sets, then their near copies, then weak themes', and the rest.

        In a small collection, such as the hallmarks, every set counts as a theme.
        """
        places = np.arange(len(self.rows))
        if len(self.rows.table.index.unique(-1)) <= _FEW_SETS:
            return self._taking_turns(places)
        rows = self.rows
        significant = np.flatnonzero(rows.table[rows.words.significance] < LEVEL)
        tiers = [significant[rows.significant.pooled.themes.representative], significant]
        if len(set(rows.sets[significant])) < (self.top or _SETS_PLOTTED):
            tiers.append(
                rows.head(len(significant) + _WEAK_SETS_GROUPED).pooled.themes.representative
            )
        return np.concatenate([*map(self._taking_turns, tiers), places])

    def _taking_turns(self, places: Integers) -> Integers:
        """Each group's best each way, then each one's second. Significant rows come first."""
        rows = self.rows.table.iloc[places]
        is_weak = rows[self.rows.words.significance].to_numpy() >= LEVEL
        turns = (
            pd.Series(places)
            .groupby([self.rows.groups[places], self.rows.are_down(rows) & ~is_weak, is_weak])
            .cumcount()
        )
        return places[np.lexsort((turns, is_weak))]
