"""What all results with a row for each gene set can do."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from setwise import options, plots
from setwise.errors import InputError, counted, listed
from setwise.gene_sets import GeneSets
from setwise.results import Drawing, Result
from setwise.statistics import LEVEL

NAMES = {
    "es": "ES",
    "nes": "NES",
    "fdr": "FDR",
    "fwer": "FWER",
    "p_value": "p",
    "p_adjusted": "adjusted p",
    "odds_ratio": "odds ratio",
    "score": "score",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SetResult(Result):
    """A result with a row for each gene set.

    Attributes
    ----------
    sets
        The sets as they were tested: cut to the data's genes.
    """

    #: The columns that say how large a set's effect is, and how sure.
    effect: ClassVar[str]
    significance: ClassVar[str]
    #: The column of genes that drive each row, if there is one.
    drivers: ClassVar[str | None] = None

    sets: GeneSets

    def _strongest(self) -> pd.DataFrame:
        grouped = self.table.index.nlevels > 1
        return self.table.sort_values("p_value", kind="stable") if grouped else self.table

    def _figures_of(self, row: pd.Series) -> str:
        return ", ".join(f"{NAMES[c]} {row[c]:.3g}" for c in (self.effect, self.significance))

    def _drivers(self, name: Any) -> tuple[str, ...]:
        if name not in self.table.index:
            raise InputError(
                f"{name!r} is not a row of the table, which has {listed(self.table.index, 3)}."
            )
        return self.table.at[name, self.drivers] if self.drivers else self.sets[name]

    @property
    def finding(self) -> str:
        table = self._strongest()
        passed = table[table[self.significance] < LEVEL]
        grouped = table.index.nlevels > 1
        noun = "test" if grouped else "set"
        text = (
            f"{len(passed):,} of {counted(len(table), noun)} reached {NAMES[self.significance]} <"
            f" {LEVEL}"
        )
        up, down = (int((sign * passed[self.effect] > 0).sum()) for sign in (1, -1))
        if up and down:
            text += f": {up:,} {self._ends[0]}, and {down:,} {self._ends[1]}"
        top = table.iloc[0]
        name = f"{top.name[1]} in {top.name[0]}" if grouped else top.name
        direction = self._ends[int(top[self.effect] < 0)]
        if top[self.significance] >= LEVEL:
            direction = f"{direction}, but that may be chance"
        return f"{text}. The strongest is {name}: {direction} ({self._figures_of(top)})."

    def _shown(self) -> pd.DataFrame:
        leading = ["size", self.effect, self.significance]
        return self.table[leading + [name for name in self.table if name not in leading]]

    def _top(self, count: int = 20) -> pd.DataFrame:
        """The strongest rows as the summary plots take them."""
        top = self._strongest().head(count)
        names = [" in ".join(name[::-1]) if isinstance(name, tuple) else name for name in top.index]
        columns = {"effect": top[self.effect], "significance": top[self.significance]}
        genes = top[self.drivers].map(len) if self.drivers else top["size"]
        return pd.DataFrame({**columns, "genes": genes}).set_axis(names)

    def _drawings(self) -> dict[str, Drawing]:
        names = NAMES[self.effect], NAMES[self.significance]
        drawings: dict[str, Drawing] = {
            "bar": lambda ax: plots.bars(self._top(), names, self._ends, ax=ax),
            "dot": lambda ax: plots.dots(self._top(), names, ax=ax),
        }
        if self.table.index.nlevels == 1 and not self.params.get("halves"):
            drawings["map"] = self._draw_map
        return drawings

    def _draw_map(self, ax: Any) -> Any:
        top = self._top(30)
        links = self.sets.filter(names=list(top.index)).overlaps(min_jaccard=0.2)["jaccard"]
        return plots.enrichment_map(top, links, self._ends, NAMES[self.significance], ax=ax)

    def shared_genes(self, *, top: int = 20) -> pd.DataFrame:
        """The genes that drive the `top` strongest sets, those in the most sets first.

        A set's drivers are its leading edge, or for `ora` its genes in the list.
        """
        holders: dict[str, list[str]] = {}
        for name in self._strongest().index[: options.whole("top", top, 1)]:
            for gene in self._drivers(name):
                holders.setdefault(gene, []).append(name[1] if isinstance(name, tuple) else name)
        genes = sorted(holders, key=lambda gene: (-len(holders[gene]), gene))
        columns = {"count": np.array([len(holders[gene]) for gene in genes], np.int64)}
        sets = [tuple(holders[gene]) for gene in genes]
        return pd.DataFrame({**columns, "sets": sets}, index=pd.Index(genes, name="gene"))
