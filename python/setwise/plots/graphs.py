"""Networks of sets and of genes."""

from typing import Any

import numpy as np
import pandas as pd

from setwise.plots import style
from setwise.statistics import LEVEL


def enrichment_map(
    top: pd.DataFrame, links: pd.Series, ends: tuple[str, str], significance: str, *, ax: Any
) -> Any:
    """Sets down a line, those that share genes together and joined by arcs.

    Unlike a force layout, this leaves every name room to be read.
    """
    from matplotlib.patches import Arc
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    ax = style.axes(ax, 7.2, 1.4 + 0.25 * max(len(top), 4))
    a, b = (top.index.get_indexer(links.index.get_level_values(end)) for end in (0, 1))
    distance = 1 - np.eye(len(top))
    distance[a, b] = distance[b, a] = 1 - links.to_numpy()
    order = np.arange(len(top))
    if len(top) > 2:
        order = hierarchy.leaves_list(
            hierarchy.linkage(squareform(distance), "average", optimal_ordering=True)
        )
    row = np.argsort(order)
    spans = np.abs(row[a] - row[b])
    for middle, span, jaccard in zip((row[a] + row[b]) / 2, spans, links, strict=True):
        ax.add_patch(
            Arc(
                (0, middle),
                span,
                span,
                theta1=-90,
                theta2=90,
                color="#888888",
                alpha=0.55,
                linewidth=5 * jaccard,
            )
        )
    colours = np.where(top["effect"] < 0, style.DOWN, style.UP)
    faces = np.where(top["significance"] < LEVEL, colours, "#FFFFFF").tolist()
    area = 25 + 150 * top["genes"] / max(top["genes"].max(), 1)
    ax.scatter(
        np.zeros(len(top)), row, area, c=faces, edgecolors=colours.tolist(), zorder=3, clip_on=False
    )
    style.name_rows(ax, top.index[order])
    reach = max(spans.max(initial=0) / 2, 2)
    ax.set(xlim=(-0.04 * reach, 1.05 * reach), xticks=[])
    ax.spines[:].set_visible(False)
    keys = {
        end: ax.scatter([], [], color=c)
        for end, c in zip(ends, (style.UP, style.DOWN), strict=True)
        if c in colours
    }
    if "#FFFFFF" in faces:
        keys[f"{significance} ≥ {LEVEL}"] = ax.scatter([], [], color="white", edgecolors=style.INK)
    keys["shared genes (Jaccard ≥ 0.2)"] = ax.plot([], [], color="#888888")[0]
    style.legend(
        ax, list(keys.values()), list(keys), loc="lower right", bbox_to_anchor=(1, 1), ncols=2
    )
    return ax


def network(groups: dict[str, tuple[str, ...]], links: pd.Series, *, ax: Any) -> Any:
    """Two groups of genes round a circle. A chord's width grows with its references."""
    ax = style.axes(ax, 6, 6)
    (first_name, first), (second_name, second) = groups.items()
    parts = {
        first_name: [gene for gene in first if gene not in second],
        "both groups": [gene for gene in first if gene in second],
        second_name: [gene for gene in second if gene not in first],
    }
    genes = [gene for part in parts.values() for gene in part]
    angles = dict(
        zip(genes, np.linspace(0.5 * np.pi, 2.5 * np.pi, len(genes), endpoint=False), strict=True)
    )
    for (source, target), references in links.groupby(level=[0, 1]).sum().items():
        ends = np.array([angles[source], angles[target]])
        ax.plot(
            np.cos(ends),
            np.sin(ends),
            color="#888888",
            linewidth=0.8 + np.log1p(references),
            zorder=1,
        )
    keys = {}
    for (name, part), colour in zip(
        parts.items(), (style.UP, style.PALETTE[2], style.DOWN), strict=True
    ):
        if part:
            turns = np.array([angles[gene] for gene in part])
            keys[name] = ax.scatter(np.cos(turns), np.sin(turns), 110, color=colour, zorder=2)
    for gene, angle in angles.items():
        flipped = np.cos(angle) < -1e-9
        placing = {
            "rotation": np.degrees(angle) + 180 * flipped,
            "ha": "right" if flipped else "left",
        }
        where = 1.09 * np.cos(angle), 1.09 * np.sin(angle)
        ax.text(
            *where,
            style.label(gene, 16, 1),
            va="center",
            rotation_mode="anchor",
            fontsize=style.SMALL + 1,
            **placing,
        )
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    ax.set_axis_off()
    style.title(
        ax,
        "Known relations between the groups"
        if len(links)
        else "No known relation links the groups",
    )
    style.legend(
        ax, list(keys.values()), list(keys), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3
    )
    return ax
