"""A result as a workbook to send on: a summary, its tables by contrast, and what they mean."""

from collections.abc import Iterator, Mapping

import pandas as pd

from setwise.base.options import LEVEL
from setwise.base.paths import PathLike
from setwise.formats import writing, xlsx
from setwise.formats.tsv import flatten
from setwise.output.headings import heading_of
from setwise.output.summary import SetView, Summary

#: More groups than this stay in one sheet, with a column to filter them by.
_MOST_SHEETS_BY_GROUP = 60
_FIXED = "summary", "legend", "notes", "settings"


def write(summary: Summary, path: PathLike) -> None:
    with writing.replacing(path) as staged:
        staged.write_bytes(render(summary))


def render(summary: Summary) -> bytes:
    view = summary.set_view()
    tables = list(_tables(summary, view))
    names = xlsx.sheet_names([name for name, _, _ in tables], _FIXED)
    contents = [[name, holds] for name, (_, holds, _) in zip(names, tables, strict=True)]
    opening = [
        ["Analysis", f"{summary.subject}: {summary.title}" if summary.subject else summary.title],
        ["Finding", summary.finding],
        ["Methods", summary.methods],
        [],
    ]
    sheets = {"summary": xlsx.Sheet([*opening, *contents], is_prose=True)}
    columns: dict[str, None] = {}
    for name, (_, _, table) in zip(names, tables, strict=True):
        flat = flatten(table.T if table.shape[1] >= xlsx.MOST_COLUMNS else table)
        sheets[name] = xlsx.Sheet(
            [list(map(str, flat.columns)), *flat.itertuples(index=False, name=None)]
        )
        columns |= dict.fromkeys(map(str, flat.columns))
    meanings = (
        [name, ": ".join(heading_of(name)) + "."] for name in columns if heading_of(name)[1]
    )
    sheets["legend"] = xlsx.Sheet([["column", "meaning"], *meanings], is_prose=True)
    sheets["notes"] = xlsx.Sheet([["notes"], *([note] for note in summary.notes)], is_prose=True)
    settings = ([name, str(value)] for name, value in summary.params.items() if value is not None)
    sheets["settings"] = xlsx.Sheet([["setting", "value"], *settings], is_prose=True)
    return xlsx.as_bytes(sheets)


def _tables(summary: Summary, view: SetView | None) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each with its name, and what it holds in words."""
    tables = dict(summary.tables())
    if view is None:
        yield from ((name, _size(table), table) for name, table in tables.items())
        return
    sets = _for_readers(tables.pop("table"), view)
    for group, table in _by_group(sets, view).items():
        calls = (table[view.significance] < LEVEL).sum()
        yield (
            group or "table",
            f"{group or 'Gene sets'}: {calls:,} of {len(table):,} significant.",
            table,
        )
    for group, table in _by_group(tables.pop("genes"), view).items() if "genes" in tables else ():
        calls = (table["p_adjusted"] < LEVEL).sum()
        holds = (
            f"Single genes{f' in {group}' * bool(group)}: {calls:,} of {len(table):,} significant."
        )
        yield (
            f"genes {group}".strip(),
            holds,
            table[sorted(table, key=lambda name: name != "symbol")],
        )
    yield from ((name, _size(table), table) for name, table in tables.items())


def _size(table: pd.DataFrame) -> str:
    return f"A row for each {table.index.names[-1] or 'item'}: {len(table):,} in all."


def _by_group(table: pd.DataFrame, view: SetView) -> Mapping[str, pd.DataFrame]:
    if view.group_axis is None or len(table.index.unique(0)) > _MOST_SHEETS_BY_GROUP:
        return {"": table}
    return {group: own.droplevel(0) for group, own in table.groupby(level=0, sort=False)}


def _for_readers(table: pd.DataFrame, view: SetView) -> pd.DataFrame:
    names = table.index.get_level_values(-1).map(view.labels)
    table = table.assign(name=names, direction=view.directions_of(table))
    if "description" in table and (table["description"] == table["name"]).all():
        table = table.drop(columns="description")
    first = ["name", "direction", view.significance, view.effect, "size"]
    return table[list(dict.fromkeys([*first, *table]))]
