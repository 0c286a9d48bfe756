"""Known relations between genes."""

from typing import Any

import numpy as np

from setwise.base.arrays import Floats
from setwise.output.figures import Network
from setwise.output.plots import style
from setwise.output.plots.style import Canvas


def network(figure: Network, canvas: Canvas) -> Any:
    """Two groups of genes round a circle. A chord's width grows with its references."""
    ax = style.axes(canvas, 6, 6)
    (first_name, first), (second_name, second) = figure.groups.items()
    parts = [
        (first_name, [gene for gene in first if gene not in second], style.DOWN),
        ("both groups", [gene for gene in first if gene in second], style.PALETTE[2]),
        (second_name, [gene for gene in second if gene not in first], style.UP),
    ]
    genes = [gene for _, members, _ in parts for gene in members]
    from_the_top = np.linspace(0.5 * np.pi, 2.5 * np.pi, len(genes), endpoint=False)
    angles = dict(zip(genes, from_the_top, strict=True))

    def points(names: list[str]) -> tuple[Floats, Floats]:
        turns = np.array([angles[name] for name in names])
        return np.cos(turns), np.sin(turns)

    for pair, references in figure.references.groupby(level=[0, 1]).sum().items():
        ax.plot(*points(pair), color=style.LINK, linewidth=0.8 + np.log1p(references), zorder=1)
    keys = [
        (name, ax.scatter(*points(members), 110, color=colour, zorder=2))
        for name, members, colour in parts
        if members
    ]
    for gene, angle in angles.items():
        _name_on_circle(ax, gene, angle)
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    ax.set_axis_off()
    if len(figure.references):
        style.title(ax, "Known relations between the groups")
    else:
        style.title(ax, "No known relation links the groups")
    style.legend(ax, keys, "below", columns=3)
    return ax


def _name_on_circle(ax: Any, name: str, angle: float) -> None:
    on_the_left = np.cos(angle) < -1e-9
    ax.text(
        1.09 * np.cos(angle),
        1.09 * np.sin(angle),
        style.label(name, 16, 1),
        rotation=np.degrees(angle) + (180 if on_the_left else 0),
        rotation_mode="anchor",
        ha="right" if on_the_left else "left",
        va="center",
        fontsize=style.SMALL + 1,
    )
