"""Verdicts on probes, and comparisons of probes and data sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from setwise import ids, options, plots
from setwise.errors import InputError, counted, listed
from setwise.io.text import is_path
from setwise.literature.gold import compare_groups
from setwise.results import Drawing, Result, load
from setwise.statistics import LEVEL


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbeResult(Result):
    """The result of `probe_quality`.

    Attributes
    ----------
    probes
        By probe, at the window that is judged: `gene score p_value verdict above_mean`. The last
        is the paper's rule.
    probe_correlations
        The correlation of every two probes of a gene.
    gold_table
        By (gold, probe, window): the figures against each of up to 20 gold standards.
    gold_correlations
        By (gold, window): the correlation over probes of the score with the F-measure, the
        enrichment (−log10 p) and the overlap.
    """

    kind = "probe_quality"
    title = "Probe quality by literature cohesion"

    probes: pd.DataFrame
    probe_correlations: pd.DataFrame
    gold_table: pd.DataFrame | None
    gold_correlations: pd.DataFrame | None
    array_genes: ids.Ids
    #: For each row of `probes`, its largest window, as places in `array_genes`.
    neighbours: Any

    @property
    def finding(self) -> str:
        top, supported = self.probes.iloc[0], (self.probes["verdict"] == "supported").sum()
        return (
            f"The literature supports {supported:,} of {counted(len(self.probes), 'probe')}: their"
            f" {self.params['window']} most correlated genes are more cohesive than those of their"
            f" own shuffles (p < {LEVEL}, which one in twenty would reach by chance). The strongest"
            f" is {top.name} of {top['gene']} (score {top['score']:.3g}, p = {top['p_value']:.3g})."
        )

    @property
    def methods(self) -> str:
        params = self.params
        return (
            "For each probe, genes were ranked by their best"
            f" {'absolute ' * params['absolute']}{params['correlation'].title()} correlation with"
            f" it. Windows of {params['windows'][0]} to {params['windows'][-1]} genes were scored"
            f" by literature cohesion (LPv) in a model built from {params['model_source']}, and"
            f" compared with up to {params['permutations']:,} shuffles of the probe's samples (seed"
            f" {params['seed']}), stopping at ten as cohesive."
        )

    def coexpressed(self, probe: str, window: int = 500) -> tuple[str, ...]:
        """The genes most correlated with a probe, the closest first."""
        self._require((probe,))
        count = options.whole("window", window, 1, self.neighbours.shape[1])
        return tuple(self.array_genes[self.neighbours[self.probes.index.get_loc(probe), :count]])

    def compare_probes(self, groups: Any) -> pd.DataFrame:
        """Compare the scores of named groups of probes, such as introns', by rank sums."""
        return compare_groups(self.probes["score"], groups, "probe")

    def compare_gold(self, groups: Any) -> pd.DataFrame:
        """Compare how well the score follows the enrichment of named groups of gold sets."""
        if self.gold_correlations is None:
            raise InputError("This result was made without gold standards.")
        judged = self.gold_correlations.xs(self.params["window"], level="window")
        return compare_groups(judged["enrichment"], groups, "gold set")

    def _require(self, probes: Any) -> None:
        if unknown := [probe for probe in probes if probe not in self.probes.index]:
            raise InputError(
                f"{listed(unknown)} is not among the probes {listed(self.probes.index, 3)}."
            )

    def _shown(self) -> pd.DataFrame:
        return self.probes

    def _tables(self) -> dict[str, pd.DataFrame]:
        names = ("table", "probes", "probe_correlations", "gold_table", "gold_correlations")
        return {name: table for name in names if (table := getattr(self, name)) is not None}

    def _by_window(self, column: str, probes: Any, ax: Any) -> Any:
        lines = self.table[column].unstack("probe")[list(probes)]
        lines.columns = [f"{probe} ({self.probes.at[probe, 'gene']})" for probe in probes]
        label = "Cohesion score" if column == "score" else "F-measure"
        return plots.curves(lines, "Genes in the window", label, ax=ax)

    def _draw_rows(self, names: tuple[Any, ...], ax: Any) -> Any:
        of_genes = self.probes.index[self.probes["gene"].isin(names)]
        probes = [*of_genes, *(name for name in names if name not in set(self.probes["gene"]))]
        self._require(probes)
        return self._by_window("score", probes, ax)

    def _drawings(self) -> dict[str, Drawing]:
        top = self.probes.index[:7]
        drawings: dict[str, Drawing] = {"score": lambda ax: self._by_window("score", top, ax)}
        if "f_measure" in self.table:
            judged = self.table.xs(self.params["window"], level="window")
            axes = judged["score"].rename("Cohesion score"), judged["f_measure"].rename("F-measure")
            caption = f"Probes, at a window of {self.params['window']}"
            drawings["f_measure"] = lambda ax: self._by_window("f_measure", top, ax)
            drawings["agreement"] = lambda ax: plots.scatter(*axes, caption, ax=ax)
        return drawings


def compare_datasets(results: Mapping[str, Any]) -> pd.DataFrame:
    """Set the results of `probe_quality` on several data sets side by side, best supported first.

    The columns are `probes window supported_share mean_score best_probe`, and with a gold standard
    `mean_f_measure` and the `correlation` of score with F-measure.
    """
    rows = {}
    for name, given in results.items():
        result = load(given) if is_path(given) else given
        if not isinstance(result, ProbeResult):
            raise InputError(f"{name!r} is not a result of probe_quality.")
        probes, window = result.probes, result.params["window"]
        row = {"probes": len(probes), "window": window}
        row["supported_share"] = (probes["verdict"] == "supported").mean()
        row |= {"mean_score": probes["score"].mean(), "best_probe": probes.index[0]}
        if result.gold_correlations is not None and "f_measure" in result.table:
            row["mean_f_measure"] = result.table["f_measure"].xs(window, level="window").mean()
            row["correlation"] = result.gold_correlations.at[
                (result.params["gold"], window), "f_measure"
            ]
        rows[name] = row
    if not rows:
        raise InputError("There are no results to compare.")
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("dataset")
    return table.sort_values("supported_share", ascending=False, kind="stable")
