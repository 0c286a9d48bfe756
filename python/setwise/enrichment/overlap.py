"""Which enriched sets are a stronger set over again (Mootha et al. 2003)."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from setwise import ids, options, plots, provenance
from setwise.enrichment.gsea import GseaResult, gsea
from setwise.enrichment.max_es import MaxEsResult, max_es
from setwise.enrichment.ora import OraResult, ora
from setwise.enrichment.prerank import PrerankResult, prerank
from setwise.errors import InputError, SetwiseWarning, counted
from setwise.io.text import is_path
from setwise.results import Drawing, Result, load
from setwise.statistics import LEVEL

_SMALLEST_REMAINDER = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OverlapResult(Result):
    """The result of `explain_overlap`.

    Attributes
    ----------
    pairs
        Every set that was tested without the genes of a stronger one, by (set, stronger_set).
    shared_genes
        The genes that drive the sets, as `shared_genes` of the enrichment result gives them.
    """

    kind = "overlap"
    title = "Overlap between enriched sets"

    pairs: pd.DataFrame
    shared_genes: pd.DataFrame

    @property
    def independent(self) -> tuple[str, ...]:
        """The sets with a p-value under 0.05 that no stronger one explains."""
        table = self.table
        return tuple(table.index[~table["explained"] & (table["p_value"] < LEVEL)])

    @property
    def finding(self) -> str:
        explained = self.table[self.table["explained"]]
        text = (
            f"Of the {len(self.table)} strongest sets, {len(explained)} lose their signal without"
            " the genes of a stronger one"
        )
        if len(explained):
            by = explained["stronger_set"].value_counts()
            text += f", {by.iloc[0]} of them to {by.index[0]}"
        return (
            f"{text}. That leaves {counted(len(self.independent), 'independent set')} with p <"
            f" {LEVEL}."
        )

    @property
    def methods(self) -> str:
        return (
            f"Each of the strongest sets of a {self.params['analysis']} analysis that shares at"
            f" least {self.params['min_shared']:.0%} of its genes with a stronger, unexplained set"
            " was tested again without those genes. It counts as explained if the remainder has a"
            f" nominal p-value of at least {LEVEL} and twice the whole set's, the opposite"
            f" direction, or under {_SMALLEST_REMAINDER} genes."
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, "pairs": self.pairs, "shared_genes": self.shared_genes}

    def _drawings(self) -> dict[str, Drawing]:
        return {"remainders": lambda ax: plots.remainders(self.table.head(20), ax=ax)}


def explain_overlap(
    result: Any,
    expression: Any = None,
    *,
    top: int = 20,
    min_shared: float = 0.15,
    id_map: Any = None,
    layer: str | None = None,
    gene_column: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> OverlapResult:
    """Test what remains of each strong set without the genes that it shares with a stronger one.

    The remainders are chosen after seeing the data, so their p-values are nominal.

    Parameters
    ----------
    result
        From `gsea`, `max_es`, `prerank` or `ora`, or the folder that it was saved to.
    expression
        For `gsea` and `max_es`, the data that they ran on, with the same `id_map`.
    top
        How many of the strongest sets to look at.
    min_shared
        The share of a set's genes that a stronger set must hold to be able to explain it.

    Returns
    -------
    OverlapResult
        By set: `size es p_value stronger_set shared remainder_size remainder_es remainder_p_value
        explained`. For `ora`, the odds ratio stands in for `es`.
    """
    result = load(result) if is_path(result) else result
    if not isinstance(result, GseaResult | MaxEsResult | PrerankResult | OraResult):
        raise InputError("explain_overlap needs the result of gsea, max_es, prerank or ora.")
    if result.table.index.nlevels > 1 or result.params.get("halves"):
        raise InputError("explain_overlap needs the result of one ranking or list, without halves.")
    min_shared = options.number("min_shared", min_shared, 0, 1)
    effect = "odds_ratio" if isinstance(result, OraResult) else "es"
    table = result.table[["size", effect, "p_value"]].head(options.whole("top", top, 1, 500))
    members = {name: set(result.sets[name]) for name in table.index}
    remainders = {
        (name, stronger): members[name] - members[stronger]
        for place, name in enumerate(table.index)
        for stronger in table.index[:place]
        if len(members[name] & members[stronger]) >= max(min_shared * len(members[name]), 1)
    }
    testable = {
        str(i): genes
        for i, genes in enumerate(remainders.values())
        if len(genes) >= _SMALLEST_REMAINDER
    }
    retested = pd.DataFrame(columns=[effect, "p_value"], dtype=float)
    if testable:
        way_in = {"id_map": id_map, "layer": layer, "gene_column": gene_column}
        retested = _retest(
            result, testable, expression, way_in, {"threads": threads, "progress": progress}
        )
    retested = retested.reindex(list(map(str, range(len(remainders)))))
    index = pd.MultiIndex.from_tuples(list(remainders), names=["set", "stronger_set"])
    whole = table.loc[index.get_level_values(0)]
    pairs = pd.DataFrame(
        {"remainder_size": np.array([len(g) for g in remainders.values()], np.int64)}, index
    )
    pairs.insert(0, "shared", whole["size"].to_numpy() - pairs["remainder_size"])
    pairs[f"remainder_{effect}"] = retested[effect].to_numpy()
    pairs["remainder_p_value"] = retested["p_value"].to_numpy()
    same_way = (
        whole[effect].to_numpy() * np.sign(retested[effect].to_numpy()) >= 0
        if effect == "es"
        else True
    )
    # A set that was never significant must also have lost something.
    bar = np.maximum(LEVEL, 2 * whole["p_value"].to_numpy())
    pairs["explained"] = ~((pairs["remainder_p_value"] < bar) & same_way)
    settings = {"analysis": result.kind, "top": len(table), "min_shared": min_shared}
    return OverlapResult(
        table=_attribute(table, pairs),
        params=provenance.params(settings, **result.params["digests"]),
        notes=["Remainders were chosen after seeing the data, so their p-values are nominal."],
        pairs=pairs,
        shared_genes=result.shared_genes(top=len(table)),
    )


def _attribute(table: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Set each row beside the unexplained stronger set that shares most of its signal."""
    rows: dict[str, dict[str, Any]] = {}
    ranked = pairs.sort_values(
        ["explained", "shared"], ascending=False, kind="stable"
    ).reset_index()
    for name in table.index:
        rivals = ranked[ranked["set"] == name].drop(columns="set").to_dict("records")
        alone = {
            "stronger_set": "",
            "shared": 0,
            "remainder_size": table.at[name, "size"],
            "explained": False,
        }
        rows[name] = next((r for r in rivals if not rows[r["stronger_set"]]["explained"]), alone)
    return table.join(
        pd.DataFrame(list(rows.values()), table.index, ["stronger_set", *pairs.columns])
    )


def _retest(
    result: Any, sets: dict[str, Any], expression: Any, way_in: dict[str, Any], work: dict[str, Any]
) -> pd.DataFrame:
    """The table of the same analysis, on other sets."""

    def same(*names: str) -> dict[str, Any]:
        return (
            {name: result.params[name] for name in names}
            | work
            | {"min_size": 1, "max_size": 2**30}
        )

    if isinstance(result, OraResult):
        return ora(
            result.lists["genes"], sets, background=result.background, **same("alternative")
        ).table
    sampling = ("permutations", "seed")
    with warnings.catch_warnings():
        # The first run has given these already.
        warnings.simplefilter("ignore", SetwiseWarning)
        if isinstance(result, PrerankResult):
            return prerank(result.ranking, sets, **same("weight", "alternative", *sampling)).table
        if expression is None:
            raise InputError(f"Pass the expression data too: {result.kind} must permute it again.")
        settings = same("contrast", "metric", "sd_floor", "null", "duplicates", *sampling) | way_in
        if result.params["blocks"]:
            settings["blocks"] = result.design["block"]
        if result.params["covariates"]:
            settings["covariates"] = (
                result.design.iloc[:, 1:] if result.design.shape[1] > 1 else result.design
            )
        labels = result.labels.copy()
        labels.attrs["continuous"] = result.params["contrast"] is None
        again: GseaResult | MaxEsResult
        if isinstance(result, GseaResult):
            again = gsea(expression, labels, sets, **settings | same("weight", "convention"))
        else:
            again = max_es(expression, labels, sets, **settings | same("alternative"))
    found = ids.lookup(ids.array(again.ranking.index), ids.array(result.ranking.index))
    if (found < 0).any() or not np.allclose(again.ranking.to_numpy()[found], result.ranking):
        raise InputError("This expression data ranks the genes otherwise than the result's did.")
    return again.table
