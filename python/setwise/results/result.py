"""The base of all results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, get_type_hints

import pandas as pd

from setwise.base import checks
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import PathLike, as_path
from setwise.formats import archive, overwriting
from setwise.output import folder, plots, preview
from setwise.output import report as reports
from setwise.output import workbook as workbooks
from setwise.output.figures import Directions, Figure
from setwise.output.plots.canvas import USUAL_FONT_SIZE
from setwise.output.summary import PREVIEW_ROWS, Figures, SampleView, SetView, Summary, Walks
from setwise.results.canvases import Ax, FontSize, Size, canvas_for, fitted
from setwise.results.dropped import dropped_table, with_dropped
from setwise.results.heat_bars import Bars, ColourBy, SampleNames, annotated, coloured
from setwise.results.schema import Schema
from setwise.results.settings import Provenance, Settings, as_params, provenance_in

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A row's name, or in a table of several groups the group and the name.
RowName = str | tuple[str, str]
Kind = Annotated[
    str | None, Help("Which kind of plot to draw, such as grid, bar, dot, themes or map.")
]
Top = Annotated[int | None, Within(1, 300), Help("How many rows, or themes, a summary shows.")]
Group = Annotated[str | None, Help("The one contrast, list or cell type to draw.")]
Labels = Annotated[
    Literal["tidy", "ids"] | Mapping[str, str],
    Help(
        'What sets are called: readable names ("tidy"), their "ids", or a dict of your own.',
        command="What sets are called: readable names, or their ids.",
        metavar="tidy|ids",
    ),
]
ReplacedFile = Annotated[
    PathLike, Help("The file to write. Any file there is replaced, unless it is an input.")
]

_FILES_NAMED = 12
_CLASSES: dict[str, type[Result]] = {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The outcome of an analysis.

    Attributes
    ----------
    table
        The figures, strongest row first.
    settings
        The analysis's choices, with every default settled.
    provenance
        How the data was read, its digests, and the versions that ran.
    notes
        What was matched and dropped, and why.
    """

    schema: ClassVar[Schema]
    title: ClassVar[str]
    #: The column by which a row is called significant, if any is.
    significance: ClassVar[str | None] = None
    #: What the table's outer level is called, in an analysis that can test several groups.
    _group_axis: ClassVar[str | None] = None
    #: The kind of plot that `_figure_of_rows` gives.
    _kind_of_rows: ClassVar[str | None] = None
    #: The kinds of plot that a saved folder and a report do without.
    _kinds_on_request: ClassVar[tuple[str, ...]] = ()

    table: pd.DataFrame
    settings: Settings
    provenance: Provenance
    notes: list[str]

    def __init_subclass__(cls) -> None:
        if "schema" in vars(cls):
            _CLASSES[cls.schema.kind] = cls

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", Notes(self.notes))

    @property
    def kind(self) -> str:
        """The name under which results of this class are saved."""
        return self.schema.kind

    @property
    def params(self) -> dict[str, Any]:
        """Every setting, the versions that ran, and digests of the inputs."""
        return as_params(self.settings, self.provenance)

    @property
    def dropped(self) -> pd.DataFrame:
        """All that was left out, of which `notes` name the first few: `item kind reason`."""
        return dropped_table(Notes(self.notes))

    @cached_property
    def group_names(self) -> tuple[str, ...]:
        """The contrasts, rankings or lists of the table, if it has several."""
        if self._group_axis is None or self.table.index.names[0] != self._group_axis:
            return ()
        return tuple(self.table.index.unique(0))

    @property
    def _subject(self) -> str:
        """What was compared, if the result knows."""
        contrast = getattr(self.settings, "contrast", None)
        return " vs ".join(contrast) if isinstance(contrast, tuple) else ""

    @property
    def finding(self) -> str:
        """What the analysis found, in plain words."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        """How it was done, for a paper."""
        names, version = self.provenance.file_names, self.provenance.versions.get("setwise")
        files = [f"The input files were {listed(names, _FILES_NAMED)}."] * bool(names)
        software = f"The software was setwise {version}."
        return " ".join([*files, *self.provenance.preparation, self.procedure, software])

    @property
    def procedure(self) -> str:
        """The part of `methods` that follows the data's preparation."""
        raise NotImplementedError

    def figures(self, top: int | None = None) -> Figures:
        """The summary figures by kind, the default first."""
        raise NotImplementedError

    def _figure_of_rows(self, names: tuple[RowName, ...]) -> Figure:
        """The figure of some rows of the table."""
        kinds = listed(self.figures())
        raise InputError(f"This result has no plot of single rows. Its kinds are {kinds}.")

    def _named_tables(self) -> dict[str, pd.DataFrame]:
        """The tables to write, by name."""
        return {"table": self.table}

    def _shown_table(self) -> pd.DataFrame:
        """The table as a person should first see it."""
        return self.table

    def _walks(self) -> Walks | None:
        """What a report needs to draw each row's running sum."""
        return None

    def _set_view(self) -> SetView | None:
        """What the report of a result by set has besides."""
        return None

    def _sample_views(self) -> dict[str, SampleView]:
        """What a report shows of the samples, by cell type or under ""."""
        return {}

    def _first_rows(self) -> pd.DataFrame:
        """What a preview has room for."""
        return self._shown_table().head(PREVIEW_ROWS)

    def summary(self) -> Summary:
        """All that plots, reports and files are made from."""
        return Summary(
            title=self.title,
            subject=self._subject,
            finding=self.finding,
            methods=self.methods,
            notes=self.notes,
            params=self.params,
            tables=self._named_tables,
            rows=len(self.table),
            dropped=lambda: self.dropped,
            shown=self._shown_table(),
            first_rows=self._first_rows,
            figures={
                k: draw for k, draw in self.figures().items() if k not in self._kinds_on_request
            },
            walks=self._walks,
            set_view=self._set_view,
            sample_views=self._sample_views,
        )

    def viewed(self, group: str | None, labels: object) -> Self:
        """The result cut to one group, and with its sets under other labels."""
        if group is not None or labels != "tidy":
            raise InputError("group and labels are for results with a row for each gene set.")
        return self

    def figure(
        self, names: tuple[RowName, ...], kind: str | None, top: int | None = None
    ) -> Figure:
        """What `plot` draws."""
        figures = self.figures(top)
        if not figures:
            raise InputError("The result is empty, so there is nothing to plot.")
        chosen = checks.choice("kind", kind or next(iter(figures)), figures)
        if not names:
            return figures[chosen]()
        if kind in (None, self._kind_of_rows):
            return self._figure_of_rows(names)
        return self._summary_of_rows(names, chosen)

    def _summary_of_rows(self, names: tuple[RowName, ...], kind: str) -> Figure:
        """A summary figure of some rows alone."""
        raise InputError(f"The plot of kind={kind!r} is of the whole result, so takes no rows.")

    @public
    def plot(
        self,
        *names: Annotated[RowName | list[RowName], Help("Rows of the table, or one list of them.")],
        kind: Kind = None,
        top: Top = None,
        group: Group = None,
        labels: Labels = "tidy",
        annotations: Bars = None,
        sample_names: SampleNames = None,
        colour_by: ColourBy = None,
        size: Size = None,
        font_size: FontSize = USUAL_FONT_SIZE,
        ax: Ax = None,
    ) -> Axes:
        """Draw the rows called `names`, or else a summary, and return the axes.

        The manual's page on plots lists what each result draws.
        """
        rows: list[RowName] = []
        for name in names:
            rows += list(name) if isinstance(name, list | pd.Index) else [name]
        canvas = canvas_for(ax, size, font_size)
        figure = fitted(partial(self.viewed(group, labels).figure, tuple(rows), kind), top, canvas)
        return plots.draw(coloured(annotated(figure, annotations, sample_names), colour_by), canvas)

    @public
    def save(
        self,
        path: Annotated[PathLike, Help("The folder. It is made if need be.")],
        *,
        report: Annotated[bool, Help("Whether to write the report and the plots too.")] = True,
        workbook: Annotated[bool, Help("Whether to write result.xlsx too.")] = False,
    ) -> Path:
        """Write the result to a folder, from which `setwise.load` gives it back.

        An earlier result there is replaced, and stays whole if the writing fails. Other files are
        never overwritten.
        """

        def write_record(record: Path, files: tuple[str, ...]) -> None:
            self.schema.write(record, self, files)

        with overwriting.protecting(self.provenance.files):
            folder.save(
                self.summary(),
                as_path(path),
                write_record,
                with_report=report,
                with_workbook=workbook,
            )
        return as_path(path)

    @public
    def to_html(self, path: ReplacedFile) -> None:
        """Write the report alone: one file that works offline."""
        with overwriting.protecting(self.provenance.files):
            reports.write(self.summary(), path)

    @public
    def to_excel(self, path: ReplacedFile) -> None:
        """Write a workbook to send on: a summary, the tables by contrast, and a legend."""
        with overwriting.protecting(self.provenance.files):
            workbooks.write(self.summary(), path)

    def __repr__(self) -> str:
        return preview.as_text(self.summary())

    def _repr_html_(self) -> str:
        return preview.as_html(self.summary())


def directions_of(contrast: tuple[str, str] | None) -> Directions:
    """What a score's sign means between two classes, or without them for a trait."""
    if contrast is None:
        return Directions("rising with the phenotype", "falling with the phenotype")
    first, second = contrast
    return Directions(f"higher in {first}", f"higher in {second}")


@public
def load(
    path: Annotated[PathLike, Help("The folder that `save` or `--out` wrote, or its record.")],
) -> Result:
    """Open a saved result. It has its original class."""
    record = as_path(path) / folder.RECORD if as_path(path).is_dir() else as_path(path)
    if not record.exists():
        raise InputError(f"There is no saved result at {path}: {record} does not exist.")
    with archive.opened(record, "result") as (header, read_content):
        if header.is_model:
            raise InputError(f"{record} holds a model. Open it with LiteratureModel.load.")
        saved = _class_of(header.kind)
        if saved is None:
            raise InputError(
                f"{record} holds a {header.kind!r}, which is not a kind of result that this"
                " setwise knows. If a later release wrote it, upgrade setwise."
            )
        parts = saved.schema.read(record, header.version, read_content)
        params = parts.pop("params")
        parts["notes"] = with_dropped(parts["notes"], parts.pop("dropped"))
        settings = get_type_hints(saved)["settings"].from_params(params)
        return saved(settings=settings, provenance=provenance_in(params, settings), **parts)


def _class_of(kind: str) -> type[Result] | None:
    """A class makes itself known when it is imported, and the package imports on first use."""
    package = import_module("setwise")
    for name in package.__all__:
        if kind in _CLASSES:
            break
        getattr(package, name)
    return _CLASSES.get(kind)
