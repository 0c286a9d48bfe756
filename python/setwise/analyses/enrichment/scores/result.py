"""The result of `score_samples`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd

from setwise.base.arrays import thinning_step
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import SetDetails
from setwise.inputs import arguments
from setwise.inputs.cells.blocks import new_anndata
from setwise.inputs.samples.sheets import pick_column
from setwise.output.figures import Boxes, Figure, HeatMap
from setwise.output.summary import Figures
from setwise.results import naming
from setwise.results.result import Result, RowName
from setwise.results.schema import Parts, result_schema
from setwise.results.settings import SetSettings

Method = Literal["ssgsea", "aucell", "ucell", "ulm", "gsva", "zscore", "centroid"]
By = Annotated[
    str | None,
    Help(
        "The column of `obs` by which plots and the report summarise cells. The default is the one"
        " that seems to hold cell types.",
        metavar="COLUMN",
    ),
]

_METHODS_IN_WORDS: dict[Method, str] = {
    "ssgsea": "ssGSEA (Barbie et al. 2009), without rescaling across samples",
    "aucell": "AUCell (Aibar et al. 2017), averaged over the orders of ties",
    "ucell": "UCell (Andreatta and Carmona 2021)",
    "ulm": "the t of the slope of a sample's values on the set's weights (Badia-i-Mompel et al."
    " 2022)",
    "gsva": "GSVA (Hänzelmann et al. 2013), with a Gaussian kernel",
    "zscore": "the sum of the members' standardised values over the root of their number",
    "centroid": "the mean of the members' standardised values (Mootha et al. 2003)",
}
BY_RANKS = ("ssgsea", "aucell", "ucell")
#: Past this many, single samples are no longer named.
MANY_SAMPLES = 200
FEW_GENES = 5
_SAMPLES_SHOWN, _SAMPLES_JUDGED, _SETS_PLOTTED, _GROUPS_SHOWN = 40, 2000, 30, 60
_QUANTILES = 0.05, 0.25, 0.5, 0.75, 0.95
#: The key of `uns` that lists the columns which `add_to` wrote, and so may replace.
_OWN_COLUMNS = "setwise_scores"


@dataclass(frozen=True, kw_only=True)
class SampleScoreSettings(SetSettings):
    method: Method
    top_share: float
    max_rank: int = 1500
    by: str | None = None


def _with_scores_alone(parts: Parts) -> Parts:
    """Version 2 kept nothing on the sets but their sizes, and nothing on the samples."""
    names = pd.DataFrame(index=parts["sizes"].index)
    return parts | {"names": names, "annotations": pd.DataFrame(), "embeddings": {}}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleScores(Result):
    """The result of `score_samples`.

    Attributes
    ----------
    sizes
        The number of each set's genes in the data.
    names
        Each set's `description` and `collection`, if the sets have any.
    annotations, embeddings
        The `obs` and `obsm` of an AnnData that was scored.
    """

    schema = result_schema(
        "score_samples",
        "",
        {
            "sizes": pd.Series,
            "names": pd.DataFrame,
            "annotations": pd.DataFrame,
            "embeddings": dict,
        },
        (_with_scores_alone,),
    )
    title = "Scores of gene sets in each sample"

    settings: SampleScoreSettings
    sizes: pd.Series
    names: pd.DataFrame
    annotations: pd.DataFrame
    embeddings: dict[str, Any]

    @property
    def _kind_of_rows(self) -> str:  # type: ignore[override]
        return "box" if self.settings.by else "heat_map"

    @public
    def grouped_by(self, by: By) -> Self:
        """The same scores, with `means`, the plots and the report by another column of `obs`."""
        name = None if by is None else column_of(self.annotations, by)
        return replace(self, settings=replace(self.settings, by=name))

    @cached_property
    def _groups(self) -> pd.Categorical:
        if self.settings.by is None:
            raise InputError("The samples are not grouped. Name a column of obs in grouped_by.")
        groups = pd.Categorical(self.annotations.rename(columns=str)[self.settings.by])
        return groups.remove_unused_categories().rename_categories(str)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each set's mean score in each group of cells."""
        means = self.table.T.groupby(self._groups, observed=True).mean().T
        return means.set_axis(ids.index(list(means.columns), self.settings.by), axis=1)

    @property
    def _overview(self) -> pd.DataFrame:
        """A column for each group, or else for some of the samples."""
        if self.settings.by:
            return self.means
        return self.table.iloc[:, :: thinning_step(self.table.shape[1], _SAMPLES_JUDGED)]

    def viewed(self, group: str | None, labels: object) -> Self:
        if group is not None:
            raise InputError("group picks a contrast or list. To group cells, use grouped_by.")
        if labels == "tidy":
            return self
        given = naming.relabelled(SetDetails(), self.table.index, labels).labels
        return replace(
            self, names=self.names.assign(label=pd.Series(given, dtype=object)).fillna("")
        )

    def _labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        known = {column: self.names[column].to_dict() for column in self.names}
        details = SetDetails(
            known.get("description", {}), known.get("collection", {}), labels=known.get("label", {})
        )
        return rows.set_axis(naming.labels_of(rows.index, details))

    def _most_varied(self, count: int) -> pd.Index:
        """A set of few genes varies most only for want of averaging."""
        spreads, is_large = self._overview.std(axis=1).fillna(0), self.sizes >= FEW_GENES
        return (spreads[is_large] if is_large.any() else spreads).nlargest(count).index

    @property
    def finding(self) -> str:
        by, samples = self.settings.by, self.table.shape[1]
        top = self._labelled((self.means if by else self.table).loc[self._most_varied(1)])
        scores = top.iloc[0].fillna(0)
        low, high = (f" in {scores.idxmin()}", f" in {scores.idxmax()}")
        if samples > MANY_SAMPLES and not by:
            low = high = ""
        return (
            f"Scored {counted(len(self.table), 'set')} in {counted(samples, 'sample')}. The set"
            f" {f'whose mean varies most by {by}' if by else 'that varies most'} is {scores.name},"
            f" from {scores.min():.3g}{low} to {scores.max():.3g}{high}."
        )

    @property
    def procedure(self) -> str:
        method = self.settings.method
        cohort = "does not depend" if method in BY_RANKS else "depends"
        limit = f", with ranks up to {self.settings.max_rank:,}" if method == "ucell" else ""
        text = f"{self.settings.sizes_in_words} were scored by {_METHODS_IN_WORDS[method]}{limit}."
        if method == "ulm":
            return f"{text} Genes that were 0 in every sample took no part."
        return f"{text} A sample's score {cohort} on the other samples."

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        tables = {"table": self.table} | ({} if self.names.empty else {"names": self.names})
        return tables | ({"means": self.means} if self.settings.by else {})

    def _shown_table(self) -> pd.DataFrame:
        shown = self.table.iloc[:, :_SAMPLES_SHOWN]
        if self.settings.by:
            shown = self.means.iloc[:, :_GROUPS_SHOWN]
        elif self.table.shape[1] > MANY_SAMPLES:
            shown = pd.DataFrame({"mean": self.table.mean(axis=1), "sd": self.table.std(axis=1)})
        return pd.concat([self.names.filter(["description"]), shown], axis=1)

    def figures(self, top: int | None = None) -> Figures:
        def heat_map() -> HeatMap:
            rows = self._most_varied(top or _SETS_PLOTTED)
            share = f"The {len(rows)} of {len(self.table):,} sets that vary most"
            return self._heat_map(rows, share if len(rows) < len(self.table) else "Scores")

        figures: Figures = {"heat_map": heat_map}
        if self.settings.by:
            figures["box"] = lambda: self._boxes(self._most_varied(1))
        return figures

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        return self._summary_of_rows(names, self._kind_of_rows)

    def _summary_of_rows(self, names: tuple[RowName, ...], kind: str) -> Figure:
        if unknown := [name for name in names if name not in self.table.index]:
            raise InputError(
                f"{listed(unknown)} is not among the sets {listed(self.table.index, 3)}."
            )
        rows = pd.Index(names).unique()
        return self._boxes(rows) if kind == "box" else self._heat_map(rows, "Scores")

    def _heat_map(self, rows: pd.Index, title: str) -> HeatMap:
        title += f", as means by {self.settings.by}" if self.settings.by else ""
        return HeatMap(
            self._labelled(self._overview.loc[rows]),
            title,
            clustered=True,
            noun="set",
            samples_in_all=None if self.settings.by else self.table.shape[1],
        )

    def _boxes(self, rows: pd.Index) -> Boxes:
        by_group = self._labelled(self.table.loc[rows]).T.groupby(self._groups, observed=True)
        quantiles = by_group.quantile(np.array(_QUANTILES))
        return Boxes(quantiles, by_group.size(), f"Score ({self.settings.method})")

    def to_anndata(self) -> arguments.AnnData:
        """A new AnnData with a variable for each set, and the `obs` and `obsm` that were scored."""
        samples = self.table.columns.astype(object).rename(None)
        return new_anndata(
            self.table.to_numpy().T.copy(),
            obs=pd.DataFrame(index=samples)
            if self.annotations.index.empty
            else self.annotations.copy(),
            var=self.names.assign(size=self.sizes).set_axis(self.table.index.astype(object)),
            obsm={name: values.copy() for name, values in self.embeddings.items()},
            uns={"method": self.settings.method},
        )

    @public
    def add_to[Target: arguments.AnnData | pd.DataFrame](
        self,
        cells: Annotated[Target, Help("An AnnData, or a DataFrame with a row for each sample.")],
        *,
        suffix: Annotated[str, Help("What to end the columns' names with.")] = "",
    ) -> Target:
        """Add a column for each set to the `obs` of `cells`, in place, and return `cells`.

        If any set is named as a gene is, or as a column of yours, all have the method's name after
        them. A slash in a name becomes an underscore.
        """
        target: Any = cells
        is_frame = isinstance(target, pd.DataFrame)
        if not (is_frame or hasattr(target, "obs")):
            raise InputError(
                f"Scores are added to an AnnData or a DataFrame, not {type(cells).__name__}."
            )
        obs, record = (target, target.attrs) if is_frame else (target.obs, target.uns)
        own = list(record.get(_OWN_COLUMNS, []))
        scores = self._in_order_of(obs.index)
        taken = {*obs.columns.difference(own), *(() if is_frame else target.var_names)}
        scores.columns = self._column_names(suffix, taken)
        if is_frame:
            target[scores.columns] = scores
        else:
            target.obs = pd.concat(
                [obs.drop(columns=scores.columns, errors="ignore"), scores], axis=1
            )
        record[_OWN_COLUMNS] = list(dict.fromkeys([*own, *scores.columns]))
        return cells

    def _in_order_of(self, index: pd.Index) -> pd.DataFrame:
        scores, names = self.table.T, ids.clean(index)
        if not np.array_equal(names, ids.array(scores.index)):
            rows = ids.lookup(ids.array(scores.index), names)
            if (rows < 0).all() or index.has_duplicates or scores.index.has_duplicates:
                raise InputError(
                    f"The scores are of {listed(scores.index, 3)}, which cannot be matched one to"
                    f" one with {listed(names, 3)}."
                )
            scores = scores.reindex(names)
        return scores.set_axis(index)

    def _column_names(self, suffix: str, taken: set[str]) -> pd.Index:
        # An h5ad file cannot hold a slash in a column's name.
        names = self.table.index.astype(object).str.replace("/", "_") + suffix
        is_taken = names.isin(taken)
        renamed = (names + f"_{self.settings.method}" if is_taken.any() else names).rename(None)
        if renamed.isin(taken).any() or renamed.has_duplicates:
            clashes = renamed[renamed.isin(taken) | renamed.duplicated()]
            raise InputError(f"The names {listed(clashes)} are taken. Pass another suffix.")
        if is_taken.any():
            Notes().warn(
                f"Genes or columns are called {listed(names[is_taken], 3)} too, so the scores'"
                f" columns end in the method: {listed(renamed, 3)}."
            )
        return renamed


def column_of(annotations: pd.DataFrame | None, by: str) -> str:
    if annotations is None or annotations.columns.empty:
        raise InputError(f"by={by!r} names a column of obs, but the data is no AnnData with any.")
    column = pick_column("The AnnData's obs", annotations, by, "by")
    if not 0 < column.nunique() <= 1000:
        raise InputError(f"by={by!r} has {column.nunique():,} values. Name a column of groups.")
    return str(column.name)
