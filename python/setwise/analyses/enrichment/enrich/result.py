"""The result of `enrich`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name
from typing import Self

import pandas as pd

from setwise.analyses.enrichment.enrich.any_change import COURSE
from setwise.analyses.enrichment.enrich.directional import Directional
from setwise.analyses.enrichment.enrich.mixed import Mixed
from setwise.analyses.enrichment.enrich.set_test import Alternative, EnrichSettings, SetTest
from setwise.analyses.enrichment.sampled import SAVED_PARTS, SampledResult
from setwise.analyses.quality import views
from setwise.analyses.quality.checked import Checked
from setwise.base.errors import InputError, counted
from setwise.base.options import LEVEL
from setwise.data.design import Contrast
from setwise.output.figures import Courses, Directions, Figure, Volcano
from setwise.output.summary import Figures, SampleView, SetView
from setwise.results.result import RowName, directions_of
from setwise.results.schema import Columns, result_schema
from setwise.results.set_result import Rerun, group_name, set_name

COLUMNS = "size es nes p_value p_adjusted p_independent inflation higher_in leading_edge"
#: What the outer level of a table of several groups is called.
CONTRAST, CELL_TYPE = "contrast", "cell_type"
_COURSES = 10


def group_of(cell_type: str | None, contrast: str, contrasts: int) -> str:
    if cell_type is None:
        return contrast
    return cell_type if contrasts == 1 else f"{cell_type}: {contrast}"


def set_test_for(alternative: Alternative) -> SetTest:
    return Mixed() if alternative == "mixed" else Directional()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EnrichResult(SampledResult):
    """The result of `enrich`.

    Attributes
    ----------
    genes
        By gene, or by (contrast, gene), smallest p-value first: `log_fold_change t p_value
        p_adjusted mean`.
    one_class_only
        The genes that have no t, as only one of a contrast's classes has values: `seen_in` names
        that class, `samples` counts them, and `p_value` is the chance of their absence.
    samples, components, correlations
        The table and the rest of `check_samples`. Single cells have the samples that they were
        added up into.
    """

    schema = result_schema(
        "enrich",
        COLUMNS,
        SAVED_PARTS
        | {
            "genes": Columns("log_fold_change p_value"),
            "one_class_only": Columns("seen_in"),
            "samples": pd.DataFrame,
            "components": Columns("pc1 pc2 share1 share2"),
            "correlations": pd.DataFrame,
        },
        (lambda parts: parts | {"correlations": pd.DataFrame()},),
    )
    title = "Pathway enrichment"
    effect, significance, _drivers = "nes", "p_adjusted", "leading_edge"
    _kinds_on_request = (*SampledResult._kinds_on_request, *views.KINDS[1:])  # noqa: SLF001

    settings: EnrichSettings
    genes: pd.DataFrame
    one_class_only: pd.DataFrame
    samples: pd.DataFrame
    components: pd.DataFrame
    correlations: pd.DataFrame

    @property
    def _group_axis(self) -> str:  # type: ignore[override]
        return CONTRAST if self.settings.by is None else CELL_TYPE

    @property
    def _test(self) -> SetTest:
        return set_test_for(self.settings.alternative)

    @property
    def _contrasts(self) -> list[Contrast]:
        return [Contrast(*named) for named in (self.settings.contrast or {}).items()]

    @property
    def _classes(self) -> list[str]:
        """Those that the contrasts name, references first."""
        return list(dict.fromkeys(side for one in self._contrasts for side in one.sides[::-1]))

    @property
    def _directions(self) -> Directions:
        if self._test.directions:
            return self._test.directions
        if self.settings.any_change:
            return self._ends(None)
        if len(self.group_names) == 1:
            return self._ends(self.group_names[0])
        references = {contrast.sides[1] for contrast in self._contrasts}
        if len(self._contrasts) > 1 and len(references) == 1:
            return Directions(*(f"{way} than in {min(references)}" for way in ("higher", "lower")))
        if len(self._contrasts) > 1:
            targets = dict.fromkeys(contrast.sides[0] for contrast in self._contrasts)
            if all(one.name == " vs ".join(one.sides) for one in self._contrasts):
                return Directions("higher in the first class", "higher in the second class")
            named = " or ".join(targets)
            is_clear = len(targets) <= 3 and references.isdisjoint(targets)
            named = named if is_clear else "the contrast's target"
            return Directions(f"higher in {named}", f"lower in {named}")
        return self._ends(None)

    def _ends(self, group: str | None) -> Directions:
        if self.settings.any_change:
            return Directions("higher in the later class", "higher in the earlier class")
        contrasts = self._contrasts
        chosen = [one for one in contrasts if f": {group}".endswith(f": {one.name}")] or contrasts
        return directions_of(chosen[0].sides if chosen else None)

    def _directions_of(self, rows: pd.DataFrame) -> list[str]:
        if len(self._contrasts) < 2 or self._test.directions:
            return super()._directions_of(rows)
        if self.settings.any_change:
            return list(
                map(
                    "higher in {} than in {}".format,
                    rows["higher_in"],
                    rows["lower_in"],
                    strict=True,
                )
            )
        return [f"higher in {name}" for name in rows["higher_in"]]

    def _without_other_groups(self) -> Self:
        if not self.group_names:
            return self
        genes, untested = (
            table[table.index.isin(self.group_names, level=0)]
            for table in (self.genes, self.one_class_only)
        )
        return replace(self, genes=genes, one_class_only=untested)

    @property
    def _subject(self) -> str:
        names = [contrast.name for contrast in self._contrasts]
        compared = ", ".join(names) if len(names) <= 3 else f"{len(names)} contrasts"
        if self.settings.any_change:
            compared = f"Any change among {', '.join(self._classes)}"
        return f"{compared} by {self.settings.by}" if self.settings.by and names else compared

    @property
    def _compared_classes(self) -> tuple[str, str] | None:
        is_one_pair = len(self._contrasts) == 1 and len(self._contrasts[0].weights) == 2
        return self._contrasts[0].sides if is_one_pair else None

    @property
    def _draws(self) -> int:
        return self.settings.draws

    @property
    def finding(self) -> str:
        sentences = [*views.remarks_of(self.samples), super().finding]
        is_called = self.table["p_adjusted"] < LEVEL
        changed = self.genes.index[self.genes["p_adjusted"] < LEVEL].unique(-1)
        if len(changed) and not is_called.any():
            sentences.append(
                f"{counted(len(changed), 'single gene')} did change, but in none of these sets"
                " surely more than elsewhere. The table's order is still a guide."
            )
        return " ".join(sentences)

    @property
    def procedure(self) -> str:
        settings = self.settings
        terms = ["the classes" if settings.contrast else "the trait", *settings.covariates]
        terms += [f"blocks of {settings.blocks}"] if settings.blocks else []
        trend = ", with a prior that follows the mean (Law et al. 2014)" if settings.trend else ""
        test = self._test.in_words(settings, self._scoring_in_words)
        tested = "; ".join(contrast.in_words for contrast in self._contrasts) or "the trait"
        if settings.any_change:
            tested = f"each pair of {', '.join(self._classes)}"
            test += " A set's p-values for the pairs were made one by Simes' (1986) method."
        return (
            f"Each gene was fitted by a linear model of {', '.join(terms)}, and scored by the"
            f" moderated t (Smyth 2004) for {tested}{trend}. {test} P-values were"
            " adjusted by the method of Benjamini and Hochberg, for each"
            f" {self._group_axis.replace('_', ' ')} on its own."
        )

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        further = {"one_class_only": self.one_class_only, "samples": self.samples}
        further = {name: table for name, table in further.items() if len(table)}
        return super()._named_tables() | {"genes": self.genes, **further}

    def _samples_of(self, group: str | None) -> pd.Index:
        return self._sample_view(group).components.points.index

    def _sample_views(self) -> dict[str, SampleView]:
        points = self.components
        by_type = (
            dict(list(points.groupby(CELL_TYPE, sort=False))) if self.settings.by else {"": points}
        )
        return {
            name: views.view_of(
                Checked(self.samples, own, self.correlations),
                self.labels,
                self._classes,
                f"The samples of {name}" if name else "The samples",
            )
            for name, own in by_type.items()
        }

    def _sample_view(self, group: str | None) -> SampleView:
        by_type = self._sample_views()
        return by_type[
            max(
                (name for name in by_type if not name or f"{group}: ".startswith(f"{name}: ")),
                key=len,
            )
        ]

    def _volcano(self, group: str | None, sets: Sequence[str] = ()) -> Volcano:
        genes = self.genes if group is None else self.genes.loc[group]
        if "symbol" in genes and not genes.index[:50].isin(self.ranking.index).all():
            # The data's own symbols met the sets.
            genes = genes.set_axis(
                pd.Index(genes["symbol"].where(~genes.index.isin(self.ranking.index), genes.index))
            )
        title, is_member = f"The genes of {group or self._subject or 'the trait'}", None
        if sets:
            is_member = genes.index.isin(self.sets.indexed.named(sets).member_genes)
            title = "; ".join(self._labels_of(sets)) + (f" [{group}]" if group else "")
        change = "log2 fold change" if self._contrasts else "Change in log2 for a unit of the trait"
        if self.settings.any_change:
            title, change = title.replace("of Any", "in any"), "Largest log2 fold change"
        return Volcano(genes, title, change, self._ends(group), is_member)

    def figures(self, top: int | None = None) -> Figures:
        def strongest_group() -> str | None:
            return group_name(self._rows.table.index[0])

        figures = super().figures(top) | {"volcano": lambda: self._volcano(strongest_group())}
        for kind in views.kinds_of(self.samples, self.components):
            figures[kind] = partial(
                lambda kind: views.figure_of(self._sample_view(strongest_group()), kind), kind
            )
        if not self.settings.any_change:
            return figures
        del figures["running_sum"]
        return {
            "course": lambda: self._courses(
                self._rows.table.iloc[self._set_figures(top).leading(_COURSES)]
            )
        } | figures

    def _courses(self, rows: pd.DataFrame) -> Courses:
        courses = rows[[COURSE + name for name in self._classes]].set_axis(self._classes, axis=1)
        return Courses(courses.set_axis(self._labels_of(rows.index)), rows["p_adjusted"].to_numpy())

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        return (
            self._summary_of_rows(names, "course")
            if self.settings.any_change
            else super()._figure_of_rows(names)
        )

    def _summary_of_rows(self, names: tuple[RowName, ...], kind: str) -> Figure:
        if kind == "course":
            return self._courses(self.select(list(names)).table)
        if kind != "volcano":
            return super()._summary_of_rows(names, kind)
        for name in names:
            self._require_row(name)
        if len(groups := set(map(group_name, names))) > 1:
            raise InputError(f"A volcano plot is of one {self._group_axis}.")
        return self._volcano(groups.pop(), list(map(set_name, names)))

    def _set_view(self) -> SetView:
        groups: Sequence[str | None] = self.group_names or [None]
        return replace(
            super()._set_view(),
            volcanoes={group or "": self._volcano(group) for group in groups},
        )

    def retest(self, sets: Mapping[str, Collection[str]], rerun: Rerun) -> pd.DataFrame:
        if self.settings.replicates:
            raise InputError(
                "Other sets cannot be tested on cells. Run enrich on their pseudobulk."
            )
        if (
            self.settings.correlation == "matrix"
            or not self._test.stands_alone
            or self.settings.any_change
        ):
            raise InputError(
                "Other sets cannot be tested as these were with alternative='mixed',"
                " contrast='any' or a matrix as correlation. Pass them to enrich."
            )
        return self._run_again(resolve_name("setwise:enrich"), sets, rerun)
