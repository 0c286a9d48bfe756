"""The base of all results."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from setwise import options
from setwise.errors import InputError, counted
from setwise.io import archive, writing, xlsx
from setwise.io.text import PathLike, as_path
from setwise.results import folder

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Draws a figure on the axes given, or on new ones, and returns them.
Drawing = Callable[[Any], "Axes"]

_KINDS: dict[str, type["Result"]] = {}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The outcome of an analysis.

    Attributes
    ----------
    table
        The figures, strongest row first.
    params
        Every setting, the versions that ran, and digests of the inputs.
    notes
        What was matched and dropped, and why.
    """

    #: The name under which results of this class are saved.
    kind: ClassVar[str]
    title: ClassVar[str]

    table: pd.DataFrame
    params: dict[str, Any]
    notes: list[str]

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = cls

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", list(self.notes))

    @property
    def finding(self) -> str:
        """What the analysis found, in plain words."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        """How it was done, for a paper."""
        raise NotImplementedError

    @property
    def _ends(self) -> tuple[str, str]:
        """What a positive and a negative effect mean."""
        if contrast := self.params.get("contrast"):
            return f"higher in {contrast[0]}", f"higher in {contrast[1]}"
        if "contrast" in self.params:
            return "rising with the phenotype", "falling with the phenotype"
        return "at the top of the ranking", "at the bottom of the ranking"

    def _drawings(self) -> dict[str, Drawing]:
        """The summary plots by kind, the default first."""
        raise NotImplementedError

    def _draw_rows(self, names: tuple[Any, ...], ax: Any) -> "Axes":
        raise InputError(
            f"This result has no plot of single rows. Its kinds are {[*self._drawings()]}."
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        """The tables to write, by name."""
        return {"table": self.table}

    def _shown(self) -> pd.DataFrame:
        """The table as a person should first see it."""
        return self.table

    def _walks(self) -> dict[str, Any] | None:
        """What a report needs to draw each row's running sum."""
        return None

    def plot(self, *names: Any, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the rows called `names`, or else a summary of the given `kind`.

        docs/plots.md lists what each result draws. The axes are returned.
        """
        if names:
            several = len(names) == 1 and isinstance(names[0], list | pd.Index)
            return self._draw_rows(tuple(names[0]) if several else names, ax)
        drawings = self._drawings()
        return drawings[options.choice("kind", kind or next(iter(drawings)), drawings)](ax)

    def save(self, path: PathLike, *, report: bool = True) -> Path:
        """Write the result to a folder, from which `setwise.load` gives it back.

        An earlier result there is replaced, and stays whole if the writing fails. Other files are
        never overwritten. With `report=False`, the report and the plots are left out.
        """
        with folder.replacing_result(as_path(path)) as staged:
            for name, table in self._tables().items():
                folder.write_table(staged / name, table)
            if report:
                from setwise.report import draw_figures, render

                figures = draw_figures(self)
                for name, picture in figures.items():
                    (staged / f"{name}.png").write_bytes(picture)
                (staged / "report.html").write_bytes(render(self, figures))
            header = {"kind": self.kind, "files": sorted(file.name for file in staged.iterdir())}
            content = {field.name: getattr(self, field.name) for field in fields(self)}
            archive.write(staged / folder.RECORD, header, content)
        return as_path(path)

    def to_html(self, path: PathLike) -> None:
        """Write the report alone: one file that works offline."""
        from setwise.report import draw_figures, render

        with writing.replacing(path) as staged:
            staged.write_bytes(render(self, draw_figures(self)))

    def to_excel(self, path: PathLike) -> None:
        """Write the tables, the notes and the settings to an xlsx workbook."""
        sheets: dict[str, Any] = {}
        for name, table in self._tables().items():
            flat = writing.flatten(table.T if table.shape[1] >= xlsx.MOST_COLUMNS else table)
            sheets[name] = [map(str, flat.columns), *flat.itertuples(index=False, name=None)]
        sheets["notes"] = [[line] for line in ["notes", self.finding, self.methods, *self.notes]]
        sheets["settings"] = [["setting", "value"], *([k, str(v)] for k, v in self.params.items())]
        with writing.replacing(path) as staged:
            xlsx.write(staged, sheets)

    def _preview(self, rows: int = 5) -> pd.DataFrame:
        head = self._shown().iloc[:rows, :10]
        lists = [name for name, column in head.items() if any(type(c) is tuple for c in column)]
        return head.drop(columns=lists)

    def _heading(self) -> str:
        return (
            f"{self.title}: {counted(len(self.table), 'row')}, {counted(len(self.notes), 'note')}"
        )

    def __repr__(self) -> str:
        table = self._preview().to_string(float_format="{:.3g}".format, max_colwidth=44)
        return f"{self._heading()}\n{self.finding}\n{table}"

    def _repr_html_(self) -> str:
        table = self._preview().to_html(float_format="{:.3g}".format, border=0)
        return f"<p><b>{escape(self._heading())}</b><br>{escape(self.finding)}</p>{table}"


def load(path: PathLike) -> Any:
    """Open a result from the folder that `save` or `--out` wrote. It has its original class."""
    record = as_path(path) / folder.RECORD if as_path(path).is_dir() else as_path(path)
    if not record.exists():
        raise InputError(f"There is no saved result at {path}: {record} does not exist.")
    with archive.opened(record, "result") as (manifest, reader):
        if manifest["kind"] not in _KINDS:
            raise InputError(
                f"{record} holds a {manifest['kind']!r}, which is not a kind of result."
            )
        result = _KINDS[manifest["kind"]](**reader.unpack(manifest["content"]))
        if not isinstance(result.table, pd.DataFrame) or not isinstance(result.params, dict):
            raise ValueError("it has no table")
        return result
