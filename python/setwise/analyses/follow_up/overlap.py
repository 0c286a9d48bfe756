"""Which enriched sets are a stronger set over again (Mootha et al. 2003)."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.base import options
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, SetwiseWarning, counted
from setwise.base.options import LEVEL
from setwise.base.paths import PathLike, is_path
from setwise.data.sets import IndexedSets, SetDetails
from setwise.data.weights import refuse_weights
from setwise.inputs import arguments
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Remainders
from setwise.output.summary import Figures
from setwise.results import naming
from setwise.results.result import Result, load
from setwise.results.schema import result_schema
from setwise.results.set_result import Rerun, SetResult
from setwise.results.settings import Settings

_SMALLEST_REMAINDER = 3
_SETS_PLOTTED = 20

#: The genes that a set has without those of a stronger one, by (set, stronger set).
_RemainingGenes = dict[tuple[str, str], set[str]]


@dataclass(frozen=True, kw_only=True)
class OverlapSettings(Settings):
    #: The kind of result that was explained.
    analysis: str
    top: int
    min_shared: float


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

    schema = result_schema(
        "overlap",
        "size p_value stronger_set shared remainder_size remainder_p_value explained",
        {"pairs": pd.DataFrame, "shared_genes": pd.DataFrame},
    )
    title = "Overlap between enriched sets"

    settings: OverlapSettings
    pairs: pd.DataFrame
    shared_genes: pd.DataFrame

    @property
    def independent(self) -> tuple[str, ...]:
        """The sets that were significant after correction, and that no stronger one explains."""
        return tuple(self._significant.index[~self._significant["explained"]])

    @property
    def _significant(self) -> pd.DataFrame:
        # Results of format version 1 did not record the correction.
        return self.table[self.table.get("significant", self.table["p_value"] < LEVEL)]

    @property
    def finding(self) -> str:
        significant = self._significant
        if significant.empty:
            return "No set was significant after correction, so there is no signal to explain."
        explained = significant[significant["explained"]]
        text = (
            f"Of the {len(significant)} strongest significant sets, {len(explained)} lose their"
            " signal without the genes of a stronger one"
        )
        if len(explained):
            explainers = explained["stronger_set"].value_counts()
            text += f", {explainers.iloc[0]} of them to {explainers.index[0]}"
        independent = counted(len(self.independent), "independent set")
        return f"{text}. That leaves {independent}."

    @property
    def procedure(self) -> str:
        return (
            f"Each of the strongest sets of a {self.settings.analysis} analysis that shares at"
            f" least {self.settings.min_shared:.0%} of its genes with a stronger, unexplained set"
            " was tested again without those genes. It counts as explained if the remainder has a"
            f" nominal p-value of at least {LEVEL} and twice the whole set's, the opposite"
            f" direction, or under {_SMALLEST_REMAINDER} genes."
        )

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table, "pairs": self.pairs, "shared_genes": self.shared_genes}

    def figures(self, top: int | None = None) -> Figures:
        rows = self.table.head(top or _SETS_PLOTTED)
        # A remainder that is too small to test has no signal left.
        remainder = rows["remainder_p_value"].astype(float).fillna(1)
        figure = Remainders(rows["p_value"], remainder.where(rows["stronger_set"] != ""))
        return {"remainders": lambda: figure}


@public
def explain_overlap(
    result: Annotated[
        SetResult | PathLike,
        Help("From `gsea`, `max_es`, `prerank` or `ora`, or the folder that it was saved to."),
    ],
    expression: Annotated[
        arguments.MatrixLike | None,
        Help("For `gsea` and `max_es`, the data that they ran on, with the same id map."),
    ] = None,
    *,
    top: Annotated[int, Within(1, 500), Help("How many of the strongest sets to look at.")] = 20,
    min_shared: Annotated[
        float,
        Within(0, 1),
        Help("The share of a set's genes that a stronger set must hold to be able to explain it."),
    ] = 0.15,
    id_map: arguments.IdMap = None,
    layer: options.Layer = None,
    gene_column: options.GeneColumn = None,
    threads: options.Threads = None,
    progress: options.Progress = None,
) -> OverlapResult:
    """Test what remains of each strong set without the genes that it shares with a stronger one.

    The remainders are chosen after seeing the data, so their p-values are nominal.

    Returns
    -------
    OverlapResult
        By set: `size es p_value stronger_set shared remainder_size remainder_es remainder_p_value
        explained significant`. For `ora`, the odds ratio stands in for `es`.

    Examples
    --------
    >>> explain_overlap(prerank("deseq2.csv", "go_bp")).independent  # doctest: +SKIP
    """
    call = Call(id_map=id_map, layer=layer, gene_column=gene_column)
    hits = _as_retestable(result)
    effect = "es" if "es" in hits.table else hits.effect
    table = hits.table[["size", effect, "p_value"]].head(top)
    remainders = _remainders({name: set(hits.sets[name]) for name in table.index}, min_shared)
    given = {"id_map": call.options.id_map or id_map, "layer": layer, "gene_column": gene_column}
    overruling = {name: value for name, value in given.items() if value is not None}
    retested = _retest(hits, remainders, Rerun(expression, overruling, threads, progress), effect)
    pairs = _judge(table, remainders, retested, effect)
    call.digests.update(hits.provenance.digests)
    return OverlapResult(
        table=naming.described(
            _attribute(table, pairs).assign(significant=hits.table[hits.significance] < LEVEL),
            hits.sets.indexed.details,
        ),
        settings=OverlapSettings(analysis=hits.kind, top=len(table), min_shared=min_shared),
        provenance=call.provenance(),
        notes=["Remainders were chosen after seeing the data, so their p-values are nominal."],
        pairs=pairs,
        shared_genes=hits.shared_genes(top=len(table)),
    )


def _as_retestable(source: object) -> SetResult:
    result = load(source) if is_path(source) else source
    if not isinstance(result, SetResult) or type(result).retest is SetResult.retest:
        raise InputError("explain_overlap needs the result of gsea, max_es, prerank or ora.")
    if result.table.empty:
        raise InputError("The result is empty, so there is nothing to explain.")
    if not result.has_plain_rows:
        raise InputError(
            "explain_overlap needs the result of one contrast, ranking or list, without halves=."
            " Run the analysis on that one alone; ora's result has each of its lists in `lists`."
        )
    refuse_weights(result.sets.indexed, "explain_overlap")
    return result


def _remainders(members: dict[str, set[str]], min_shared: float) -> _RemainingGenes:
    """`members` has the strongest set first."""
    names = list(members)
    return {
        (name, stronger): members[name] - members[stronger]
        for place, name in enumerate(names)
        for stronger in names[:place]
        if len(members[name] & members[stronger]) >= max(min_shared * len(members[name]), 1)
    }


def _retest(
    result: SetResult, remainders: _RemainingGenes, rerun: Rerun, effect: str
) -> pd.DataFrame:
    """A row for each remainder, with NaN for those too small to test."""
    numbered = {str(number): genes for number, genes in enumerate(remainders.values())}
    testable = {
        name: genes for name, genes in numbered.items() if len(genes) >= _SMALLEST_REMAINDER
    }
    table = pd.DataFrame(columns=[effect, "p_value"], dtype=float)
    if testable:
        with warnings.catch_warnings():
            # The first run has given these already.
            warnings.simplefilter("ignore", SetwiseWarning)
            details = SetDetails(were_translated=result.sets.indexed.details.were_translated)
            table = result.retest(GeneSets.of(IndexedSets.of(testable, details)), rerun)
    return table.reindex(list(numbered))


def _judge(
    table: pd.DataFrame, remainders: _RemainingGenes, retested: pd.DataFrame, effect: str
) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(list(remainders), names=["set", "stronger_set"])
    whole = table.loc[index.get_level_values("set")].set_axis(index)
    left = retested.set_axis(index)
    size = np.array([len(genes) for genes in remainders.values()], np.int64)
    turned = np.sign(whole[effect]) * np.sign(left[effect]) < 0
    # A set that was never significant must also have lost something.
    still_significant = left["p_value"] < np.maximum(LEVEL, 2 * whole["p_value"])
    columns = {
        "shared": whole["size"] - size,
        "remainder_size": size,
        f"remainder_{effect}": left[effect],
        "remainder_p_value": left["p_value"],
        "explained": turned | ~still_significant,
    }
    return pd.DataFrame(columns, index)


def _attribute(table: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Set each row beside the unexplained stronger set that shares most of its signal."""
    rows: dict[str, dict[str, Any]] = {}
    ranked = pairs.sort_values(
        ["explained", "shared"], ascending=False, kind="stable"
    ).reset_index()
    for name, size in table["size"].items():
        rivals = ranked[ranked["set"] == name].drop(columns="set").to_dict("records")
        standing = (rival for rival in rivals if not rows[rival["stronger_set"]]["explained"])
        alone = {"stronger_set": "", "shared": 0, "remainder_size": size, "explained": False}
        rows[name] = next(standing, alone)
    columns = ["stronger_set", *pairs.columns]
    return table.join(pd.DataFrame(list(rows.values()), table.index, columns))
