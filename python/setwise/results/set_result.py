"""What all results with a row for each gene set can do."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise.base.arrays import Mask, Places
from setwise.base.checks import LARGEST_WHOLE
from setwise.base.declarations import Help, Within, declaration_of, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.inputs.arguments import MatrixLike
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.output.figures import Directions, Figure
from setwise.output.summary import PREVIEW_ROWS, Figures, SetView
from setwise.results import findings, naming, selection
from setwise.results.result import Result, RowName
from setwise.results.set_figures import SetFigures
from setwise.results.set_rows import COLUMNS_IN_WORDS, THEME_SIMILARITY, SetRows, Words

Level = Annotated[
    float, Within(0, 1), Help("The adjusted p, or FDR, under which a set is significant.")
]
Similarity = Annotated[
    float,
    Within(0.001, 1),
    Help("How alike a theme's sets must be, on average. Higher gives more, narrower themes."),
]


@dataclass(frozen=True)
class Rerun:
    """What a result does not keep, but may need to test other sets."""

    expression: MatrixLike | None
    #: Input options, which overrule those that the result recorded.
    options: Mapping[str, object] | None
    threads: int | None
    progress: bool | None

    def without_input(self) -> Self:
        """For an analysis whose result keeps its input, in the ids that it was tested in."""
        return replace(self, options=None)

    def arguments_for(self, analysis: Callable[..., Result], result: Result) -> dict[str, Any]:
        """The options that make `analysis` repeat `result`, on sets of any size."""
        values = result.settings.as_dict() | {"min_size": 1, "max_size": LARGEST_WHOLE}
        values |= {"threads": self.threads, "progress": self.progress}
        if self.options is not None:
            values |= {**result.provenance.reading_options(), **self.options}
        names = (parameter.name for parameter in declaration_of(analysis).parameters)
        return {name: values[name] for name in names if name in values}


def set_table(
    sets: IndexedSets, columns: Mapping[str, NDArray[Any]], order: Places
) -> pd.DataFrame:
    """A table by set that starts with the sets' sizes, with its rows in `order`."""
    ordered = {name: values[order] for name, values in {"size": sets.sizes, **columns}.items()}
    table = pd.DataFrame(ordered, ids.index(sets.names[order], "set"), copy=False)
    return naming.described(table, sets.details)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SetResult(Result):
    """A result with a row for each gene set, or for each group and set.

    Attributes
    ----------
    sets
        The sets as they were tested: cut to the data's genes.
    """

    #: The columns that say how large a set's effect is, and how sure.
    effect: ClassVar[str]
    significance: ClassVar[str]
    #: The column of genes that drive each row, if there is one.
    _drivers: ClassVar[str | None] = None
    _kinds_on_request: ClassVar[tuple[str, ...]] = ("themes", "network", "ridges", "scatter")

    sets: GeneSets

    @property
    def _directions(self) -> Directions:
        """What a positive and a negative effect mean."""
        raise NotImplementedError

    @property
    def has_plain_rows(self) -> bool:
        """Whether each row is one of `sets`, tested once."""
        return not self.group_names

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        """The table of the same analysis on other sets, whatever their sizes."""
        raise InputError(f"A result of {self.kind} cannot test other sets.")

    def _require_row(self, name: object) -> None:
        """Refuse a name that is no row of the table."""
        if isinstance(name, tuple) != bool(self.group_names) or name not in self.table.index:
            rows = listed(self.table.index, 3)
            hint = f" Name the {self._group_axis} first." if self.group_names else ""
            raise InputError(f"{name!r} is not a row of the table, which has {rows}.{hint}")

    def driving_genes(self, name: RowName) -> tuple[str, ...]:
        """The genes that make a row's score."""
        self._require_row(name)
        if self._drivers:
            return self.table.at[name, self._drivers]
        return tuple(self.sets.symbols[list(self.sets[set_name(name)])])

    def _label(self, row: RowName) -> str:
        """What findings and figures call a row."""
        return self._labels_of([row])[0]

    def _labels_of(self, rows: Iterable[RowName]) -> list[str]:
        """What one figure calls its rows."""
        rows = list(rows)
        labels = naming.labels_of(map(set_name, rows), self.sets.indexed.details)
        groups = (
            f" [{group}]" if group and len(self.group_names) > 1 else ""
            for group in map(group_name, rows)
        )
        return [label + group for label, group in zip(labels, groups, strict=True)]

    def _caption(self, row: pd.Series) -> str:
        """A row's effect and significance."""
        columns = self.effect, self.significance
        return ", ".join(f"{COLUMNS_IN_WORDS[column]} {row[column]:.3g}" for column in columns)

    def _are_down(self, rows: pd.DataFrame) -> Mask:
        """For rows of the table, whether each points down."""
        return rows[self.effect].to_numpy() < 0

    def _directions_of(self, rows: pd.DataFrame) -> list[str]:
        """What the direction of each of some rows means."""
        up, down = self._directions
        return ids.array([up, down])[self._are_down(rows).astype(np.int8)].tolist()

    @cached_property
    def _rows(self) -> SetRows:
        """With the strongest of any group first."""
        words = Words(self.effect, self.significance, self._drivers, self._directions)
        table = self.table.sort_values("p_value", kind="stable") if self.group_names else self.table
        return SetRows(table, words, self.sets.indexed, self.group_names, self._are_down)

    @public
    def themes(
        self, *, level: Level = LEVEL, min_similarity: Similarity = THEME_SIMILARITY
    ) -> pd.DataFrame:
        """The significant sets, grouped by the genes that drive them. Each is in one theme.

        Returns
        -------
        pandas.DataFrame
            By theme, or by (group, theme), strongest first: `direction`, the number of `sets`,
            the representative's effect, the best significance, `representative key_genes members`.
        """
        rows = self._rows.significant
        if (level, min_similarity) != (LEVEL, THEME_SIMILARITY):
            rows = replace(self._rows.under(level), min_similarity=min_similarity)
        return rows.theme_table(self._directions_of)

    @public
    def select(
        self,
        names: selection.Names = None,
        *,
        group: selection.Groups = None,
        pattern: selection.Pattern = None,
        direction: selection.Direction = None,
    ) -> Self:
        """The result cut to the rows that meet every condition. No figure is worked out again."""
        is_kept = selection.rows_meeting(
            self.table, self.sets.indexed.details, self.group_names, names, group, pattern
        )
        if direction is not None:
            is_kept &= self._are_down(self.table) == (direction == "down")
        if not is_kept.any():
            raise InputError("No row of the table meets all the conditions.")
        notes = Notes(self.notes)
        notes.append(
            f"These are {is_kept.sum():,} rows of {len(is_kept):,}, whose p-values were adjusted"
            " among them all."
        )
        return replace(self, table=self.table[is_kept], notes=notes)._without_other_groups()  # noqa: SLF001

    def _without_other_groups(self) -> Self:
        """With any further tables cut to the groups that the main one has."""
        return self

    @property
    def finding(self) -> str:
        rows, significant, (up, down) = self._rows, self._rows.significant, self._directions
        tested = counted(len(rows), "test" if len(self.group_names) > 1 else "set")
        rule = f"{COLUMNS_IN_WORDS[self.significance]} < {LEVEL}"
        tally = f"{len(significant):,} of {tested} reached {rule}"
        downs = self._are_down(significant.table).sum()
        if 0 < downs < len(significant) and rows.is_one_comparison:
            tally += f": {len(significant) - downs:,} {up}, and {downs:,} {down}"
        top, [direction] = rows.table.iloc[0], self._directions_of(rows.table[:1])
        if top[self.significance] >= LEVEL:
            direction += ", but that may be chance"
        strongest = f"{self._label(top.name)}: {direction} ({self._caption(top)})"
        return f"{self._themes_in_words()}{tally}. The strongest is {strongest}."

    def _themes_in_words(self) -> str:
        rows = self._rows.significant
        if len(rows) and not rows.is_one_comparison:
            noun = str(self._group_axis).replace("_", " ")
            return findings.of_each_group(rows, self._directions_of, noun) + " "
        return findings.of_one_comparison(rows, self._directions_of) + " " if len(rows) > 1 else ""

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        return {"table": self.table} | (
            {"themes": self.themes()} if len(self._rows.significant) else {}
        )

    def _shown_table(self) -> pd.DataFrame:
        leading = ["description"] * ("description" in self.table)
        leading += [self.significance, self.effect, "size"]
        columns = {name: self.table[name] for name in [*leading, *self.table]}
        return pd.DataFrame(columns, copy=False)

    def _first_rows(self) -> pd.DataFrame:
        if len(self.group_names) > 1:
            p_values = self.table["p_value"].reset_index(drop=True)
            return self._shown_table().iloc[p_values.nsmallest(PREVIEW_ROWS).index]
        return super()._first_rows()

    def _set_view(self) -> SetView:
        names = self.table.index.unique(-1)
        return SetView(
            effect=self.effect,
            significance=self.significance,
            group_axis=self._group_axis if self.group_names else None,
            labels=dict(zip(names, self._rows.labels(names), strict=True)),
            directions_of=self._directions_of,
            themes=self.themes(),
            themes_in_words=(
                "Significant sets of one direction were grouped into themes by average linkage on"
                f" the cosine of the genes that drive them, down to {THEME_SIMILARITY}."
            ),
        )

    def figures(self, top: int | None = None) -> Figures:
        return self._set_figures(top).by_kind() if len(self.table) else {}

    def _set_figures(self, top: int | None, *, are_chosen: bool = False) -> SetFigures:
        return SetFigures(self._rows, top, are_chosen)

    def viewed(self, group: str | None, labels: object) -> Self:
        viewed = self if group is None else self.select(group=group)
        if labels == "tidy":
            return viewed
        sets = self.sets.indexed
        details = naming.relabelled(sets.details, self.table.index.unique(-1), labels)
        return replace(viewed, sets=GeneSets.of(replace(sets, details=details)))

    def figure(
        self, names: tuple[RowName, ...], kind: str | None, top: int | None = None
    ) -> Figure:
        names = selection.by_id(names, self.sets.indexed.details, self.sets) if names else ()
        groups, are_sets = self.group_names, names and not any(map(group_name, names))
        if kind in ("map", "network") and groups and kind not in self.figures():
            raise InputError(f"A {kind} is of one group. Pass group=, one of {listed(groups)}.")
        if are_sets and len(groups) == 1:
            names = tuple((groups[0], set_name(name)) for name in names)
        elif are_sets and groups:
            kind = kind or "grid"
        return super().figure(names, kind, top)

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        return self._summary_of_rows(names, "bar")

    def _summary_of_rows(self, names: tuple[RowName, ...], kind: str) -> Figure:
        if kind not in SetResult.figures(self):
            return super()._summary_of_rows(names, kind)
        return self.select(list(names))._set_figures(None, are_chosen=True).by_kind()[kind]()  # noqa: SLF001

    @public
    def shared_genes(
        self, *, top: Annotated[int, Within(1), Help("How many sets to look at.")] = 20
    ) -> pd.DataFrame:
        """The genes that drive the strongest sets, those in the most sets first.

        A set's drivers are its leading edge, or for `ora` its genes in the list.
        """
        holders: dict[str, list[str]] = {}
        for name in self._rows.table.index[:top]:
            for gene in self.driving_genes(name):
                holders.setdefault(gene, []).append(set_name(name))
        genes = sorted(holders, key=lambda gene: (-len(holders[gene]), gene))
        columns = {
            "count": np.array([len(holders[gene]) for gene in genes], np.int64),
            "sets": [tuple(holders[gene]) for gene in genes],
        }
        return pd.DataFrame(columns, index=pd.Index(genes, name="gene"))


def set_name(row: RowName) -> str:
    return row[1] if isinstance(row, tuple) else row


def group_name(row: RowName) -> str | None:
    return row[0] if isinstance(row, tuple) else None
