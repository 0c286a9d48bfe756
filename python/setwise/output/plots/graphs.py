"""Known relations between genes."""

from typing import Any

import numpy as np

from setwise.base.arrays import Floats
from setwise.output.figures import Network
from setwise.output.plots import style
from setwise.output.plots.canvas import Canvas


def network(figure: Network, canvas: Canvas) -> Any:
    """Two groups of genes round a circle. A chord's width grows with its references."""
    ax = canvas.axes(6, 5.4)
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
        (name, ax.scatter(*points(members), 60, color=colour, zorder=2))
        for name, members, colour in parts
        if members
    ]
    canvas.name_points(genes, *points(genes))
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.25, 1.25))
    ax.set_axis_off()
    if len(figure.references):
        canvas.title("Known relations between the groups")
    else:
        canvas.title("No known relation links the groups")
    canvas.legend(keys)
    return ax
