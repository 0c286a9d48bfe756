"""A result's first rows, for a terminal or a notebook."""

from html import escape

import pandas as pd

from setwise.base.display import visible
from setwise.base.errors import counted
from setwise.output.summary import Summary

_COLUMNS = 10
_FIGURE = "{:.3g}".format


def as_text(summary: Summary) -> str:
    table = _head(summary).to_string(float_format=_FIGURE, max_colwidth=44)
    return f"{_heading(summary)}\n{visible(summary.finding)}\n{table}"


def as_html(summary: Summary) -> str:
    table = _head(summary).to_html(float_format=_FIGURE, border=0)
    finding = escape(visible(summary.finding))
    return f"<p><b>{escape(_heading(summary))}</b><br>{finding}</p>{table}"


def _heading(summary: Summary) -> str:
    rows, notes = summary.rows, len(summary.notes)
    return f"{summary.title}: {counted(rows, 'row')}, {counted(notes, 'note')}"


def _head(summary: Summary) -> pd.DataFrame:
    head = summary.first_rows().iloc[:, :_COLUMNS]
    gene_lists = [name for name, column in head.items() if tuple in map(type, column)]
    head = head.drop(columns=gene_lists).map(_shown).rename(index=_shown, columns=_shown)
    return head.rename_axis(index=_shown, columns=_shown)


def _shown(cell: object) -> object:
    return visible(cell) if isinstance(cell, str) else cell
