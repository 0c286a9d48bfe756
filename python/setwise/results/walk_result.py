"""The results that are made of running sums."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import PathLike, as_path
from setwise.data import ids
from setwise.data.weights import by_sign, refuse_weights
from setwise.engine.walk import Walk, step_unit
from setwise.formats import broad
from setwise.inputs.arguments import IdMap, MatrixLike
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import normalised
from setwise.inputs.options import InputOptions
from setwise.inputs.roles.evidence import Evidence
from setwise.output import plots
from setwise.output.figures import (
    ClassMeans,
    Curve,
    Differences,
    Directions,
    Figure,
    HeatMap,
    RunningSums,
)
from setwise.output.plots.canvas import USUAL_FONT_SIZE
from setwise.output.summary import Figures, Walks
from setwise.results import selection
from setwise.results.canvases import Ax, FontSize, Size, canvas_for, fitted
from setwise.results.heat_bars import Bars, SampleNames, annotated
from setwise.results.result import RowName
from setwise.results.set_figures import SetFigures
from setwise.results.set_result import SetResult, group_name, set_name
from setwise.results.settings import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The plots that need the expression data too.
EXPRESSION_KINDS = ("leading_edge", "class_means", "differences")
SetRow = Annotated[RowName, Help("A set, or in a table of several groups (group, set).")]
OwnExpression = Annotated[MatrixLike, Help("The data that the analysis ran on.")]


@dataclass(frozen=True, kw_only=True)
class WalkSettings(Settings):
    weight: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WalkResult(SetResult):
    """A result with a running sum for each set.

    Attributes
    ----------
    ranking
        The genes' scores, highest first. For several rankings, a DataFrame with a column each.
    """

    #: Whether the steps are those of the 2003 paper, and not of a sum that rises to 1.
    _in_steps_of_2003: ClassVar[bool] = False
    _kind_of_rows = "running_sum"

    settings: WalkSettings
    ranking: pd.Series | pd.DataFrame

    @property
    def _directions(self) -> Directions:
        return Directions("at the top of the ranking", "at the bottom of the ranking")

    def _ends(self, group: str | None) -> Directions:
        """What the top and the bottom of a ranking mean."""
        return self._directions

    @property
    def _halves(self) -> tuple[str, str] | None:
        """The endings of the pairs of sets that were tested as one."""
        return None

    @property
    def _joins_ties(self) -> bool:
        """Whether a run of tied scores is one step."""
        return False

    @property
    def _draws(self) -> int:
        """How often the null was drawn from, or 0 if that is not known."""
        return 0

    @property
    def _compared_classes(self) -> tuple[str, str] | None:
        """The classes at the top and the bottom of the ranking, if it is of two."""
        return None

    @property
    def _sample_labels(self) -> pd.Series | None:
        """The labels of the samples that the ranking came from, if it came from any."""
        return None

    @property
    def has_plain_rows(self) -> bool:
        return not self.group_names and not self._halves

    def _scoring_in_words(self, sizes: str, running_sum: str) -> str:
        """What `methods` says of the plain sets, whose `running_sum` it is, and the weighted."""
        slope = (
            "scored by the t of the slope of all genes' scores on their weights (Badia-i-Mompel et"
            " al. 2022), with a saddlepoint approximation of its tail among random sets."
        )
        are_weighted = self.sets.indexed.are_weighted
        if are_weighted.all():
            return f"{sizes} were {slope}"
        plain = f"{sizes} were scored by the running sum of Subramanian et al. (2005) {running_sum}"
        return f"{plain} Sets with weights were instead {slope}" if are_weighted.any() else plain

    def _scores(self, group: str | None) -> pd.Series:
        """One ranking, with its ties in the order that it was walked in."""
        if group is None:
            return self.ranking
        scores = self.ranking[group].dropna()
        scores = scores.iloc[ids.hash_order(ids.array(scores.index))]
        return scores.iloc[_core.descending(scores.to_numpy(np.float64, copy=True))]

    def _walk(self, names: list[str], group: str | None = None) -> Walk:
        """Some of the sets on a ranking."""
        scores, sets = self._scores(group), self.sets.indexed.named(names)
        genes = ids.array(scores.index)
        sets = sets.onto(genes, ids.lookup(genes, sets.genes))
        values = scores.to_numpy(np.float64, copy=True)
        return Walk.of(values, sets, self.settings.weight, join_ties=self._joins_ties)

    def _sets_of(self, row: RowName) -> list[str]:
        """The sets that a name stands for: itself, or its up and down halves."""
        name = set_name(row)
        if name in self.sets and group_name(row) in (self.group_names or [None]):
            return [name]
        self._require_row(row)
        return [name + ending for ending in self._halves or ()]

    def _curves(self, name: str, label: str, group: str | None) -> dict[str, Curve]:
        """A signed set has one for its up genes, and one for its down genes."""
        walk = self._walk([name], group)
        if not walk.sets.are_weighted.any():
            return {label: self._curve(walk, name)}
        halves = zip(("down", "up"), by_sign(walk.sets)[::-1], strict=True)
        return {
            f"{label}: {way} genes": self._curve(replace(walk, sets=half), name)
            for way, half in halves
            if half.sizes.any()
        } or {label: self._curve(walk, name)}

    def _curve(self, walk: Walk, name: str) -> Curve:
        walked, heights = walk.corners(name)
        members = walk.sets.places(name)
        if self._in_steps_of_2003:
            heights = heights * step_unit(len(members), len(walk.scores))
        return Curve(walked, heights, members)

    @public
    def running_sum(self, name: SetRow) -> pd.Series:
        """A set's running sum after each gene of the ranking."""
        parts, group = self._sets_of(name), group_name(name)
        if len(parts) > 1:
            raise InputError(f"{name!r} has two halves. Ask for one of {listed(parts)}.")
        refuse_weights(self.sets.indexed.named(parts), "a running sum")
        curve, genes = self._curve(self._walk(parts, group), parts[0]), self._scores(group).index
        heights = np.interp(np.arange(1, len(genes) + 1), curve.walked, curve.heights)
        return pd.Series(heights, genes, name=parts[0])

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        parts = [part for name in names for part in self._sets_of(name)]
        group, *other_groups = set(map(group_name, names))
        if other_groups:
            raise InputError("Running sums on one figure must come from the same ranking.")
        is_one_row = len(names) == 1 and names[0] in self.table.index
        caption = self._caption(self.table.loc[names[0]]) if is_one_row else ""
        return RunningSums(
            {
                name: curve
                for label, part in zip(self._labels_of(parts), parts, strict=True)
                for name, curve in self._curves(part, label, group).items()
            },
            self._scores(group).to_numpy(),
            self._ends(group),
            ": ".join(filter(None, [group if len(self.group_names) > 1 else "", caption])),
        )

    def _set_figures(self, top: int | None, *, are_chosen: bool = False) -> SetFigures:
        return SetFigures(self._rows, top, are_chosen, self._scores)

    def figures(self, top: int | None = None) -> Figures:
        def strongest() -> Figure:
            return self._figure_of_rows((self._rows.table.index[0],))

        return {**super().figures(top), "running_sum": strongest}

    def _walks(self) -> Walks:
        return Walks(
            rankings={group or "": self._scores(group) for group in self.group_names or [None]},
            sets=self.sets.indexed,
            halves=self._halves,
            weight=self.settings.weight,
            joins_ties=self._joins_ties,
            in_steps_of_2003=self._in_steps_of_2003,
            directions={group or "": self._ends(group) for group in self.group_names or [None]},
            has_curves=("peak" in self.table or self._in_steps_of_2003)
            and not self.sets.indexed.are_weighted.any(),
        )

    @public
    def plot_leading_edge(
        self,
        name: SetRow,
        expression: OwnExpression,
        *,
        id_map: IdMap = None,
        top: Annotated[int | None, Within(1), Help("How many genes to draw, if not 40.")] = None,
        annotations: Bars = None,
        sample_names: SampleNames = None,
        size: Size = None,
        font_size: FontSize = USUAL_FONT_SIZE,
        ax: Ax = None,
    ) -> Axes:
        """Draw a heat map of the first genes of a set's leading edge."""
        canvas = canvas_for(ax, size, font_size)
        figure = fitted(
            partial(self.expression_figure, "leading_edge", name, expression, id_map), top, canvas
        )
        return plots.draw(annotated(figure, annotations, sample_names), canvas)

    def expression_figure(
        self, kind: str, name: RowName, expression: object, id_map: IdMap, top: int | None = None
    ) -> Figure:
        """One of `EXPRESSION_KINDS`."""
        [row] = selection.by_id([name], self.sets.indexed.details, self.sets)
        if len(self.group_names) == 1 and group_name(row) is None:
            row = self.group_names[0], set_name(row)
        if kind == "leading_edge":
            return self._leading_edge(row, expression, id_map, top or 40)
        means = self._class_means(row, expression, id_map)
        classes = str(means.first.name), str(means.second.name)
        if kind == "class_means":
            return means
        return Differences(means.first - means.second, classes, means.name, means.members)

    def _leading_edge(self, name: RowName, expression: object, id_map: IdMap, top: int) -> HeatMap:
        shown = list(self.driving_genes(name)[:top])
        gene_of = {symbol: gene for gene, symbol in self.sets.indexed.details.symbols.items()}
        genes = [gene_of.get(gene, gene) for gene in shown]
        values = self._expression_of(expression, id_map, genes, group_name(name))
        title = f"Leading edge of {self._label(set_name(name))}"
        if len(shown) < (whole := len(self.driving_genes(name))):
            title += f" (the first {len(shown)} of {whole} genes)"
        labels = None if self._sample_labels is None else self._sample_labels[values.columns]
        return HeatMap(values.set_axis(shown), title, labels)

    @public
    def plot_class_means(
        self,
        name: SetRow,
        expression: OwnExpression,
        *,
        id_map: IdMap = None,
        size: Size = None,
        font_size: FontSize = USUAL_FONT_SIZE,
        ax: Ax = None,
    ) -> Axes:
        """Draw each gene's mean in one class against the other, with a set's genes marked."""
        figure = self.expression_figure("class_means", name, expression, id_map)
        return plots.draw(figure, canvas_for(ax, size, font_size))

    @public
    def plot_differences(
        self,
        name: SetRow,
        expression: OwnExpression,
        *,
        id_map: IdMap = None,
        size: Size = None,
        font_size: FontSize = USUAL_FONT_SIZE,
        ax: Ax = None,
    ) -> Axes:
        """Draw a histogram of the differences between two classes, for a set and for all genes."""
        figure = self.expression_figure("differences", name, expression, id_map)
        return plots.draw(figure, canvas_for(ax, size, font_size))

    def _class_means(self, name: RowName, expression: object, id_map: IdMap) -> ClassMeans:
        if self._compared_classes is None:
            raise InputError("Class means need a result that compared two classes.")
        self._require_row(name)
        group = group_name(name)
        values = self._expression_of(expression, id_map, list(self._scores(group).index), group)
        means = values.T.groupby(self._sample_labels).mean().T
        first, second = self._compared_classes
        members, label = self.sets[set_name(name)], self._label(set_name(name))
        return ClassMeans(means[first], means[second], label, members)

    def _samples_of(self, group: str | None) -> pd.Index | None:
        """The samples that a ranking came from, if it came from any."""
        return None if self._sample_labels is None else self._sample_labels.index

    def _expression_of(
        self, expression: object, id_map: IdMap, genes: list[str], group: str | None
    ) -> pd.DataFrame:
        """Some genes' values in the samples of a group."""
        given: dict[str, Any] = self.provenance.reading_options() | {"id_map": id_map}
        evidence = replace(Evidence.of_sets(self.sets.indexed), genes=ids.array(self.ranking.index))
        matrix = as_expression(expression, InputOptions.of(Notes(), evidence, **given), Notes())
        frame, samples = matrix.frame(), self._samples_of(group)
        samples = frame.columns if samples is None else samples
        absent = [*pd.Index(genes).difference(frame.index), *samples.difference(frame.columns)]
        if absent or not genes:
            raise InputError(
                f"Pass the analysis's own expression and id_map; {listed(absent)} is missing."
            )
        if matrix.scale == "counts":
            own = replace(matrix, values=frame[samples].to_numpy(), samples=ids.array(samples))
            frame = normalised(own, Notes()).frame()
        return frame.loc[genes, samples]

    @public
    def to_broad(
        self, path: Annotated[PathLike, Help("The folder to write. It must be new or empty.")]
    ) -> None:
        """Write the report tables and `edb` folder of the Broad's GSEA, for EnrichmentMap."""
        table = self.table
        refuse_weights(self.sets.indexed, "the Broad's format")
        if not {"nes", "peak"} <= set(table) or not self.has_plain_rows:
            raise InputError(
                "The Broad's format holds one contrast's or ranking's running sums, without"
                " halves= or alternative='mixed'."
            )
        if "fdr" not in table:
            bonferroni = np.minimum(table["p_value"] * len(table), 1)
            table = table.assign(fdr=table["p_adjusted"], fwer=bonferroni)
        walk = self._walk(list(table.index))
        run = broad.Run(
            table=table,
            ranking=self.ranking,
            sets=walk.sets,
            heights=lambda name: walk.heights(name).after,
            classes=self._compared_classes,
            draws=self._draws,
        )
        broad.write_run(run, as_path(path))
