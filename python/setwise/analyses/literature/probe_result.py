"""Verdicts on probes, and comparisons of probes and data sets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from setwise.analyses.literature import depth, probe_choice
from setwise.analyses.literature.building import text_of
from setwise.analyses.literature.gold import compare_groups
from setwise.analyses.literature.probe_figures import ProbeFigures
from setwise.base import checks
from setwise.base.arrays import Ids, Places, Singles
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.options import LEVEL
from setwise.base.paths import PathLike, is_path
from setwise.engine import statistics
from setwise.inputs.arguments import NamedLists
from setwise.output.figures import Coexpression, Figure
from setwise.output.summary import Figures
from setwise.results.result import Result, RowName, load
from setwise.results.schema import Columns, Parts, result_schema
from setwise.results.settings import Settings

_PROBES_PLOTTED, _GENES_NAMED = 30, 5

Correlation = Literal["pearson", "spearman"]
Groups = Annotated[
    NamedLists | pd.Series, Help("The members of each group, or a Series of each member's group.")
]


@dataclass(frozen=True, kw_only=True)
class ProbeSettings(Settings):
    windows: list[int]
    window: int
    correlation: Correlation
    #: The standard whose figures are in the table.
    gold: str | None
    model_source: str
    absolute: bool
    permutations: int
    seed: int
    # The defaults are true of results that were saved before verdicts were corrected.
    fixed_draws: bool = True
    verdict_by: Literal["p_value", "p_adjusted"] = "p_value"


def _with_adjusted_p(parts: Parts) -> Parts:
    """The verdicts stay as they were given, and no network can be drawn."""
    probes = parts["probes"]
    if not isinstance(probes, pd.DataFrame):
        raise ValueError("its probes are not a table")
    adjusted = statistics.adjust(probes["p_value"].to_numpy(float))
    return parts | {"probes": probes.assign(p_adjusted=adjusted), "networks": np.zeros((0, 0, 0))}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbeResult(Result):
    """The result of `probe_quality`.

    Attributes
    ----------
    probes
        By probe, at the window that is judged: `gene score p_value p_adjusted verdict above_mean`,
        of which the last is the paper's rule; and `own_gene intensity spread agreement
        recommended`. With `groups`, there is a `group` too.
    probe_correlations
        The correlation of every two probes of a gene.
    gold_table
        By (gold, probe, window): the figures against each of up to 20 gold standards.
    gold_correlations
        By (gold, window): the correlation over probes of the score with the F-measure, the
        enrichment (−log10 p) and the overlap.
    """

    schema = result_schema(
        "probe_quality",
        "gene size lpv score p_value",
        {
            "probes": Columns("gene score p_value p_adjusted verdict above_mean"),
            "probe_correlations": pd.DataFrame,
            "gold_table": pd.DataFrame | NoneType,
            "gold_correlations": pd.DataFrame | NoneType,
            "array_genes": np.ndarray,
            "neighbours": np.ndarray,
            "networks": np.ndarray,
        },
        (_with_adjusted_p,),
    )
    title = "Probe quality"
    significance = "p_adjusted"
    _kind_of_rows = "score"

    settings: ProbeSettings
    probes: pd.DataFrame
    probe_correlations: pd.DataFrame
    gold_table: pd.DataFrame | None
    gold_correlations: pd.DataFrame | None
    array_genes: Ids
    #: For each row of `probes`, its largest window, as places in `array_genes`.
    neighbours: Places
    #: For the first rows of `probes`, the correlations between their first neighbours.
    networks: Singles

    @property
    def finding(self) -> str:
        top, supported = self.probes.iloc[0], (self.probes["verdict"] == "supported").sum()
        corrected = self.settings.verdict_by == "p_adjusted"
        rule = f"adjusted p < {LEVEL}" if corrected else f"p < {LEVEL}, with no correction"
        gold = self.settings.gold
        against = f" The table and the plots use the gold standard {gold!r}." if gold else ""
        return (
            f"{self._choice_in_words()}Cohesion in {text_of(self.settings.model_source)} supports"
            f" {supported:,} of {counted(len(self.probes), 'probe')}, by whether their"
            f" {self.settings.window} most correlated genes are more cohesive than those of their"
            f" own shuffles ({rule}). That tells a probe from noise, but not that it measures its"
            f" own gene. The strongest is {top.name} of {top['gene']} (score {top['score']:.3g},"
            f" adjusted p = {top['p_adjusted']:.3g}).{against}"
        )

    def _choice_in_words(self) -> str:
        if "recommended" not in self.probes:
            return ""
        probes, best = self.probes, self.probes[self.probes["recommended"]]
        if len(best) <= _GENES_NAMED:
            text = "".join(
                f"For {gene}, use {probe}"
                + ("" if np.isnan(own) else f" (own_gene {own:.2f})")
                + (
                    ", though its neighbours are unlike its gene's. "
                    if own < probe_choice.UNLIKE
                    else ". "
                )
                for probe, gene, own in best[["gene", "own_gene"]].itertuples()
            )
        else:
            text = f"A probe is recommended for each of {len(best):,} genes. "
            if len(known := probes["own_gene"].dropna()):
                text += (
                    f"Of the {len(known):,} probes whose gene the atlas has,"
                    f" {(known > 0.95).mean():.0%} have neighbours that clearly suit it"
                    " (own_gene > 0.95), where chance gives 5%. "
                )
        doubtful = probes[
            (probes["verdict"] == "supported") & (probes["own_gene"] < probe_choice.UNLIKE)
        ]
        if len(doubtful):
            text += (
                f"Check {listed(doubtful.index)}, which may measure another gene, or one that"
                " behaves otherwise here than in most tissues. "
            )
        return text

    @property
    def recommended(self) -> pd.Series:
        """The gene of each recommended probe. As an `id_map`, it keeps those probes alone."""
        if "recommended" not in self.probes:
            raise InputError("This result was saved without a choice. Run probe_quality again.")
        return self.probes.loc[self.probes["recommended"], "gene"]

    @property
    def procedure(self) -> str:
        settings = self.settings
        absolute = "absolute " if settings.absolute else ""
        return (
            "For each probe, genes were ranked by their best"
            f" {absolute}{settings.correlation.title()} correlation with"
            f" it. Windows of {settings.windows[0]} to {settings.windows[-1]} genes were scored"
            f" by their cohesion (LPv) in a model built from {settings.model_source}, and"
            f" compared with up to {settings.permutations:,} shuffles of the probe's samples (seed"
            f" {settings.seed}), stopping at ten as cohesive."
            f"{'' if settings.fixed_draws else depth.IN_WORDS}"
        ) + probe_choice.IN_WORDS * ("recommended" in self.probes)

    @public
    def coexpressed(
        self,
        probe: Annotated[str, Help("One of the probes that were judged.")],
        window: Annotated[int, Help("How many genes to give, up to the largest window.")] = 500,
    ) -> tuple[str, ...]:
        """The genes most correlated with a probe, the closest first."""
        self._require((probe,))
        count = checks.whole("window", window, 1, self.neighbours.shape[1])
        return tuple(self.array_genes[self.neighbours[self.probes.index.get_loc(probe), :count]])

    @public
    def compare_probes(self, groups: Groups) -> pd.DataFrame:
        """Compare the scores of named groups of probes, such as introns', by rank sums."""
        return compare_groups(self.probes["score"], groups, "probe")

    @public
    def compare_gold(self, groups: Groups) -> pd.DataFrame:
        """Compare how well the score follows the enrichment of named groups of gold sets."""
        if self.gold_correlations is None:
            raise InputError("This result was made without gold standards.")
        judged = self.gold_correlations.xs(self.settings.window, level="window")
        return compare_groups(judged["enrichment"], groups, "gold set")

    def _require(self, probes: Iterable[object]) -> None:
        if unknown := [probe for probe in probes if probe not in self.probes.index]:
            raise InputError(
                f"{listed(unknown)} is not among the probes {listed(self.probes.index, 3)}."
            )

    def _shown_table(self) -> pd.DataFrame:
        first = self.probes.filter(["gene", "recommended", "own_gene"])
        return self.probes[list(dict.fromkeys([*first, *self.probes]))]

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        names = ("table", "probes", "probe_correlations", "gold_table", "gold_correlations")
        tables = {name: table for name in names if (table := getattr(self, name)) is not None}
        if "recommended" in self.probes:
            tables["recommended"] = self.recommended.to_frame()
        return tables

    def _figures_of(self, probes: pd.DataFrame, most_named: int) -> Figures:
        figures = ProbeFigures(self.table, probes, self.settings.window, most_named).by_kind()
        if len(self.networks):
            figures["network"] = lambda: self._network(probes.index[0])
        return figures

    def _network(self, probe: str) -> Coexpression:
        row = self.probes.index.get_loc(probe)
        if row >= len(self.networks):
            raise InputError(
                f"Networks are kept for the {len(self.networks)} strongest probes. For that of"
                f" {probe!r}, run again with genes={self.probes.at[probe, 'gene']!r}."
            )
        genes = self.array_genes[self.neighbours[row, : self.networks.shape[1]]]
        title = f"The {len(genes)} genes nearest to {probe} ({self.probes.at[probe, 'gene']})"
        return Coexpression(pd.DataFrame(self.networks[row], genes, genes), title)

    def figures(self, top: int | None = None) -> Figures:
        return self._figures_of(self.probes, top or _PROBES_PLOTTED)

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        return self._summary_of_rows(names, "score")

    def _summary_of_rows(self, names: tuple[RowName, ...], kind: str) -> Figure:
        genes = self.probes["gene"]
        probes = [*genes.index[genes.isin(names)], *(n for n in names if n not in set(genes))]
        self._require(probes)
        chosen = self.probes.loc[list(dict.fromkeys(probes))]
        figures = self._figures_of(chosen, len(chosen))
        if kind not in figures:
            raise InputError(
                f"The plot of kind={kind!r} needs three probes or more, not {len(chosen)}."
            )
        return figures[kind]()


@public
def compare_datasets(
    results: Annotated[
        Mapping[str, ProbeResult | PathLike],
        Help("Results of `probe_quality`, or their folders, by the data set's name."),
    ],
) -> pd.DataFrame:
    """Set the results of `probe_quality` on several data sets side by side, best supported first.

    The columns are `probes window supported_share mean_score best_probe`, and with a gold standard
    `mean_f_measure` and the `correlation` of score with F-measure.
    """
    rows = {}
    for name, given in results.items():
        result = load(given) if is_path(given) else given
        if not isinstance(result, ProbeResult):
            raise InputError(f"{name!r} is not a result of probe_quality.")
        rows[name] = _overview(result)
    if not rows:
        raise InputError("There are no results to compare.")
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("dataset")
    return table.sort_values("supported_share", ascending=False, kind="stable")


def _overview(result: ProbeResult) -> dict[str, object]:
    probes, window = result.probes, result.settings.window
    row = {
        "probes": len(probes),
        "window": window,
        "supported_share": (probes["verdict"] == "supported").mean(),
        "mean_score": probes["score"].mean(),
        "best_probe": probes.index[0],
    }
    if result.gold_correlations is not None and "f_measure" in result.table:
        row["mean_f_measure"] = result.table["f_measure"].xs(window, level="window").mean()
        row["correlation"] = result.gold_correlations["f_measure"][result.settings.gold, window]
    return row
