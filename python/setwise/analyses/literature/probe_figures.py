"""The figures of some probes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from setwise.analyses.literature.gold import compare_groups, correlate
from setwise.analyses.literature.probe_choice import UNLIKE, WEIGHTS
from setwise.base.options import LEVEL
from setwise.output.figures import Lines, ProbeBars, ProbeLines, ProbeScatter, ProbeStrips, Scatter
from setwise.output.summary import Figures

_LEAST_CORRELATED = 3
_AXIS_NAMES = {
    "score": "Cohesion score",
    "f_measure": "F-measure",
    "precision": "Precision",
    "recall": "Recall",
    "enrichment": "Enrichment (−log10 p)",
}


@dataclass(frozen=True)
class ProbeFigures:
    #: A result's tables. Only the rows of `probes` are drawn.
    table: pd.DataFrame
    probes: pd.DataFrame
    window: int
    #: How many of the first probes get a line or a bar of their own.
    most_named: int

    def by_kind(self) -> Figures:
        figures: Figures = {"score": partial(self._lines, "score")}
        if "f_measure" in self.table:
            figures |= {
                "f_measure": partial(self._lines, "f_measure"),
                "agreement": partial(self._scatter, "f_measure"),
                "precision": partial(self._lines, "precision"),
                "recall": partial(self._lines, "recall"),
                "enrichment": partial(self._scatter, "enrichment"),
                "enriched": self._enriched,
            }
            if len(self.probes) >= _LEAST_CORRELATED:
                figures["correlation"] = self._correlation
        if "recommended" in self.probes:
            figures["choice"] = self._choice
        return figures | {"groups": lambda: self._strips(self._groups), "probes": self._bars}

    @property
    def _groups(self) -> pd.Series:
        return self.probes["group" if "group" in self.probes else "verdict"]

    @property
    def _names(self) -> list[str]:
        genes = self.probes["gene"][: self.most_named]
        return [f"{probe} ({gene})" for probe, gene in genes.items()]

    def _by_window(self, column: str) -> pd.DataFrame:
        if column == "enrichment":
            return 0 - self._by_window("gold_p_value").map(np.log10)
        return self.table[column].unstack("probe")[self.probes.index]

    def _judged(self, column: str) -> pd.Series:
        return self._by_window(column).T[self.window].rename(_AXIS_NAMES.get(column))

    def _lines(self, column: str) -> ProbeLines:
        lines = self._by_window(column).iloc[:, : self.most_named].set_axis(self._names, axis=1)
        return ProbeLines(lines, _AXIS_NAMES[column], self._groups[: self.most_named])

    def _scatter(self, column: str) -> ProbeScatter:
        x, y = self._judged("score"), self._judged(column)
        r = _correlation(x, y)
        caption = f"At a window of {self.window}" + (
            "" if np.isnan(r) else f", r = {r:.2f} over {len(x):,} probes"
        )
        return ProbeScatter(Scatter(x, y, caption), self._groups)

    def _correlation(self) -> Lines:
        scores, lines = self._by_window("score").T, {}
        for column in ("f_measure", "enrichment"):
            other = self._by_window(column).T
            lines[_AXIS_NAMES[column]] = {w: _correlation(scores[w], other[w]) for w in scores}
        return Lines(pd.DataFrame(lines), "Genes in the window", "Correlation with the score")

    def _enriched(self) -> ProbeStrips:
        is_enriched = self._judged("gold_p_value") < LEVEL
        return self._strips(is_enriched.map({True: "enriched", False: "not enriched"}))

    def _strips(self, groups: pd.Series) -> ProbeStrips:
        scores, caption = self.probes["score"], f"At a window of {self.window}"
        # Verdicts follow from the scores, so a test between them would say nothing.
        if groups.nunique() == 2 and groups.name != "verdict":
            p_value = compare_groups(scores, groups, "probe")["p_value"].iloc[0]
            caption += f", rank-sum p = {p_value:.2g}"
        return ProbeStrips(scores, groups, caption)

    def _choice(self) -> ProbeBars:
        """The first genes' probes stand together, the recommended one first."""
        probes = self.probes.assign(place=pd.factorize(self.probes["gene"])[0])
        probes = probes.sort_values(["place", "recommended"], ascending=[True, False])
        probes = probes[: self.most_named]
        names = [f"{probe} ({gene})" for probe, gene in probes["gene"].items()]
        values = probes[[*WEIGHTS, "score"]].dropna(axis=1, how="all").clip(lower=0).fillna(0)
        groups = probes["recommended"].map({True: "recommended", False: "other probes"})
        groups = groups.mask(probes["own_gene"] < UNLIKE, groups + f", own_gene < {UNLIKE}")
        return ProbeBars(values.set_axis(names).rename(columns={"score": "cohesion"}), groups)

    def _bars(self) -> ProbeBars:
        columns = ["score", "f_measure", "enrichment"] if "f_measure" in self.table else ["score"]
        values = pd.concat([self._judged(column) for column in columns], axis=1)
        shown = values[: self.most_named].set_axis(self._names)
        return ProbeBars(shown, self._groups[: self.most_named])


def _correlation(x: pd.Series, y: pd.Series) -> float:
    if len(x) < _LEAST_CORRELATED:
        return np.nan
    return float(correlate(x.to_numpy(), y.to_numpy()[:, None])[0])
