"""Rows of a result by set, strongest first, as themes and figures need them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers, Mask
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.engine.statistics import SMALLEST_P
from setwise.engine.themes import Themes, themes_of
from setwise.output.figures import Directions, TopSets
from setwise.results import naming

#: On GO's processes in tumours, this leaves a tenth as many themes, which read as distinct.
THEME_SIMILARITY = 0.15
_BRAKE = "negative regulation"
COLUMNS_IN_WORDS = {
    "es": "ES",
    "nes": "NES",
    "fdr": "FDR",
    "fwer": "FWER",
    "p_value": "p",
    "p_adjusted": "adjusted p",
    "odds_ratio": "odds ratio",
    "score": "score",
}
_DRIVERS_IN_WORDS = {
    "leading_edge": "genes in the leading edge",
    "genes": "of the list's genes",
    None: "genes in the set",
}


class Words(NamedTuple):
    """The names of a result's columns, and what its signs mean."""

    effect: str
    significance: str
    drivers: str | None
    directions: Directions


@dataclass(frozen=True, eq=False)
class SetRows:
    table: pd.DataFrame
    words: Words
    tested: IndexedSets
    #: In the result's own order.
    group_names: tuple[str, ...]
    #: For rows of the table, whether each points down.
    are_down: Callable[[pd.DataFrame], Mask]
    min_similarity: float = THEME_SIMILARITY

    def __len__(self) -> int:
        return len(self.table)

    @property
    def is_one_comparison(self) -> bool:
        """A table's up and down lists are two groups, but their directions tell them apart."""
        return len(self.group_names) <= 1 or set(self.group_names) == {"up", "down"}

    def head(self, count: int) -> Self:
        return replace(self, table=self.table.head(count))

    def under(self, level: float) -> Self:
        return replace(self, table=self.table[self.table[self.words.significance] < level])

    @cached_property
    def significant(self) -> Self:
        return self.under(LEVEL)

    @cached_property
    def pooled(self) -> Self:
        """As one group, so that a theme which several groups have is one theme."""
        return replace(self, group_names=()) if len(self.group_names) > 1 else self

    @cached_property
    def sets(self) -> Ids:
        return ids.of_level(self.table.index, -1)

    @cached_property
    def groups(self) -> Ids:
        if not self.group_names:
            return ids.array([""] * len(self))
        return ids.of_level(self.table.index, 0)

    @cached_property
    def drivers(self) -> IndexedSets:
        """The genes behind each row."""
        if self.words.drivers:
            return IndexedSets.of(dict(enumerate(self.table[self.words.drivers])))
        own = self.tested.select(ids.lookup(self.tested.names, self.sets))
        return replace(own, genes=own.shown_genes)

    @cached_property
    def themes(self) -> Themes:
        kinds = 2 * pd.factorize(self.groups)[0] + self.are_down(self.table)
        return themes_of(self.drivers, kinds, self._merit(), self.min_similarity)

    def _merit(self) -> Floats:
        """A sure set counts for more, and so does a specific one, which its drivers fill."""
        sureness = 1e-9 - np.log(np.maximum(self.table["p_value"].to_numpy(), SMALLEST_P))
        merit = sureness * np.sqrt(self.drivers.sizes / self.table["size"].to_numpy())
        # A process's brakes rise with it, so their name would read as the opposite of the theme.
        is_brake = [label.startswith(_BRAKE) for label in self.labels(self.sets)]
        return merit * np.where(is_brake, 1e-6, 1)

    def labels(self, sets: Iterable[str]) -> list[str]:
        return naming.labels_of(sets, self.tested.details)

    def names_of(self, places: Integers, *, with_groups: bool = True) -> list[str]:
        labels = self.labels(self.sets[places])
        if len(self.group_names) < 2 or not with_groups:
            return labels
        return list(map("{} [{}]".format, labels, self.groups[places], strict=True))

    def top_sets(self, places: Integers) -> TopSets:
        rows, (effect, significance, drivers, directions) = self.table.iloc[places], self.words
        columns = {
            "effect": rows[effect],
            "significance": rows[significance],
            "genes": rows[drivers].map(len) if drivers else rows["size"],
            "is_down": self.are_down(rows),
        }
        return TopSets(
            rows=pd.DataFrame(columns).set_axis(self.names_of(places)),
            effect_name=COLUMNS_IN_WORDS[effect],
            significance_name=COLUMNS_IN_WORDS[significance],
            genes_name=_DRIVERS_IN_WORDS[drivers],
            directions=directions,
            group=self.group_names[0] if len(self.group_names) == 1 else "",
        )

    def theme_table(self, direction_of: Callable[[pd.DataFrame], list[str]]) -> pd.DataFrame:
        theme_of, representative, key_genes = self.themes
        leaders, (effect, significance, *_) = self.table.iloc[representative], self.words
        members = pd.Series(self.sets).groupby(theme_of).agg(tuple)
        columns = {
            "direction": direction_of(leaders),
            "sets": np.bincount(theme_of),
            effect: leaders[effect].to_numpy(),
            significance: self.table[significance].groupby(theme_of).min().to_numpy(),
            "representative": self.sets[representative],
            "key_genes": key_genes,
            "members": members.to_numpy(),
        }
        names = ids.index(self.labels(self.sets[representative]), "theme")
        if not self.group_names:
            return pd.DataFrame(columns, names)
        groups = self.groups[representative]
        index = pd.MultiIndex.from_arrays(
            [groups, names], names=[self.table.index.names[0], "theme"]
        )
        order = np.argsort(ids.lookup(ids.array(self.group_names), groups), kind="stable")
        return pd.DataFrame(columns, index).iloc[order]
