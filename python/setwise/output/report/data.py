"""The data behind a report's tables and charts, as gzipped JSON.

Lists of genes are stored as the gaps between their numbers, which pack to about a byte each.
"""

import gzip
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.options import LEVEL
from setwise.data import ids
from setwise.output.figures import Components, Volcano
from setwise.output.headings import HEADINGS, heading_of
from setwise.output.summary import SampleView, SetView, Summary, Walks

_MOST_ROWS = 20_000
_MOST_CELLS = 400_000
_MOST_MEMBERS = 3_000_000
_MOST_RANKED = 400_000


def pack(
    summary: Summary, view: SetView | None, sample_views: Mapping[str, SampleView]
) -> tuple[bytes, int]:
    """The data, and the number of rows that the page has no room for."""
    table, walks = _fitting(summary.shown), summary.walks()
    flat = table.reset_index(allow_duplicates=True)
    if walks and walks.has_curves:
        # The page works the leading edge out from the running sum.
        flat = flat.drop(columns=["leading_edge"], errors="ignore")
    first_columns = flat.shape[1]
    if view:
        flat, first_columns = _for_readers(flat, table, view)
    names = list(map(str, flat.columns))
    data = {
        "names": names,
        # Other results' columns may be a user's samples, whose names stay as they are.
        "headings": [heading_of(n) if view else (n, HEADINGS.get(n, ("", ""))[1]) for n in names],
        "firstColumns": first_columns,
        "columns": [_column(column) for _, column in flat.items()],
        "view": view and _view(view, table.index),
        "samples": [[name, _samples(own)] for name, own in sample_views.items()],
        "walks": walks and _walks(walks, table, view),
    }
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return gzip.compress(text.encode(), 2, mtime=0), len(summary.shown) - len(table)


def _fitting(table: pd.DataFrame) -> pd.DataFrame:
    most = min(_MOST_ROWS, _MOST_CELLS // max(table.shape[1], 1))
    if table.index.nlevels > 1 and "p_value" in table and "size" in table:
        table = table.iloc[np.argsort(table["p_value"].to_numpy(), kind="stable")[:most]]
    table = table.head(most)
    if "size" in table:
        table = table[table["size"].cumsum() <= max(_MOST_MEMBERS, table["size"].max())]
    return table


def _for_readers(flat: pd.DataFrame, rows: pd.DataFrame, view: SetView) -> tuple[pd.DataFrame, int]:
    """The table with the few columns that a reader needs in front, and their number."""
    flat = flat.drop(columns=["peak", "higher_in", "lower_in"], errors="ignore")
    flat["label"] = [view.labels[name] for name in flat["set"].tolist()]
    if "description" in flat and flat["description"].equals(flat["label"]):
        del flat["description"]
    first = ["label", view.group_axis, "direction", view.significance, view.effect, "size"]
    first += [name for name in ("overlap", "genes", "leading_edge") if name in flat]
    flat, known = flat.assign(direction=view.directions_of(rows)), list(filter(None, first))
    return flat[known + [name for name in flat if name not in known]], len(known)


def _numbers(values: Iterable[float], digits: int = 4) -> str:
    # JSON has no word for infinity or NaN, but JavaScript reads these as numbers.
    numbers = tuple(np.asarray(values).tolist())
    return (f"%.{digits}g," * len(numbers) % numbers)[:-1].replace("inf", "Infinity")


def _column(column: pd.Series) -> Any:
    if column.dtype.kind in "fiu":
        return {"numbers": _numbers(column, 4 if column.dtype.kind == "f" else 17)}
    return {"cells": [cell if isinstance(cell, tuple) else str(cell) for cell in column.tolist()]}


def _view(view: SetView, rows: pd.Index) -> dict[str, Any]:
    row_of = {name: row for row, name in enumerate(rows.tolist())}
    themes = view.themes.sort_values(view.significance, kind="stable").head(_MOST_ROWS)
    described = []
    for key, theme in zip(themes.index.tolist(), themes.to_dict("records"), strict=True):
        group, name = key if view.group_axis else ("", key)
        members = ((group, member) if view.group_axis else member for member in theme["members"])
        described.append(
            {
                "group": group,
                "name": name,
                "direction": theme["direction"],
                "significance": theme[view.significance],
                "sets": theme["sets"],
                "genes": theme["key_genes"],
                "rows": [row_of[member] for member in members if member in row_of],
            }
        )
    return {
        "groupAxis": view.group_axis,
        "significance": view.significance,
        "effect": view.effect,
        "level": LEVEL,
        "themes": described,
    }


def _samples(view: SampleView) -> dict[str, Any]:
    plain, adjusted, depths, correlations = view
    points = plain.points
    shown = {
        "names": points.index.tolist(),
        "labels": points["label"].tolist(),
        "classes": plain.classes,
        "colours": [[name, _column(column)] for name, column in plain.colours.items()],
        "components": [_components(own) for own in (plain, adjusted) if own],
    }
    if depths:
        shown["depths"] = {
            "name": depths.name,
            "places": points.index.get_indexer(depths.samples.index).tolist(),
            "amounts": _numbers(depths.samples["amount"]),
            "flags": depths.samples["flag"].tolist(),
        }
    if correlations:
        shown["correlations"] = {
            "places": points.index.get_indexer(correlations.labels.index).tolist(),
            "values": _numbers(correlations.correlations.to_numpy().ravel()),
        }
    return shown


def _components(components: Components) -> dict[str, Any]:
    x, y = (_numbers(components.points[name]) for name in ("pc1", "pc2"))
    return {"title": components.title, "x": x, "y": y, "shares": components.shares}


def _walks(walks: Walks, table: pd.DataFrame, view: SetView | None) -> dict[str, Any]:
    shown = set(table.index.get_level_values(-1))
    shown |= {name + ending for name in shown for ending in walks.halves or ()}
    sets = walks.sets.named(shown.intersection(walks.sets.names))
    rankings: list[Any] = []
    ranked = 0
    for name, scores in walks.rankings.items():
        ranked += len(scores)
        if ranked > _MOST_RANKED and rankings:
            break
        volcano = view.volcanoes.get(name) if view else None
        ranking = {
            "genes": ids.lookup(sets.genes, ids.array(scores.index)).tolist(),
            "scores": _numbers(scores, 7),
            "ends": walks.directions[name],
            "volcano": volcano and _volcano(volcano, scores.index),
        }
        rankings.append([name, ranking])
    return {
        "rankings": rankings,
        "genes": sets.shown_genes.tolist(),
        "sets": sets.names.tolist(),
        "sizes": sets.sizes.tolist(),
        "gaps": _gaps(sets.members.sorted(len(sets.genes))),
        "halves": walks.halves,
        "weight": walks.weight,
        "joinTies": walks.joins_ties,
        "scaled": walks.in_steps_of_2003,
        "hasCurves": walks.has_curves,
    }


def _volcano(volcano: Volcano, ranked: pd.Index) -> dict[str, Any]:
    """In the order of the ranking."""
    genes = volcano.genes.reindex(ranked)
    heights = -np.log10(genes["p_value"])
    changed = heights[genes["p_adjusted"] < LEVEL]
    return {
        "title": volcano.title,
        "xName": volcano.change_name,
        "x": _numbers(genes["log_fold_change"], 3),
        "y": _numbers(heights),
        "threshold": changed.min() if len(changed) else None,
    }


def _gaps(sets: _core.Sets) -> list[int]:
    members = sets.members().astype(np.int64)
    gaps, starts = np.diff(members, prepend=0), sets.offsets()[:-1][sets.sizes() > 0]
    gaps[starts] = members[starts]
    return gaps.tolist()
