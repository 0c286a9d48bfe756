"""A network of sets, in which each theme stands together under its name."""

from typing import Any

import numpy as np

from setwise.base.arrays import Floats, Mask
from setwise.base.errors import counted
from setwise.base.options import LEVEL
from setwise.output.figures import EnrichmentMap
from setwise.output.plots import layout, style
from setwise.output.plots.style import Canvas

#: Lengths are in inches, so that text and nodes can be given room.
_LETTER, _LINE, _NODE, _MARGIN = 0.066, 0.135, 0.15, 0.14
_LEGEND, _TITLE = 0.75, 0.4
_NAME_WIDTH = 24
_STRONGEST_LINKS = 4


def enrichment_map(figure: EnrichmentMap, canvas: Canvas) -> Any:
    from matplotlib.patches import Circle

    names = [
        f"{style.label(name, _NAME_WIDTH, 3)}" + (f"\n({counted(size, 'set')})" if size > 1 else "")
        for name, size in figure.themes.items()
    ]
    points, centres, radii, corner = _placed(figure, names)
    ax = style.axes(canvas, max(2 * corner[0], 6.4) + 0.3, 2 * corner[1] + _LEGEND + _TITLE)
    colours = style.row_colours(figure.top)
    for theme, name in enumerate(names):
        colour = colours[int(np.argmax(figure.theme_of == theme))]
        ax.add_patch(Circle(centres[theme], radii[theme], color=colour, alpha=0.09, linewidth=0))
        text = ax.text(*centres[theme] + [0, radii[theme] + 0.02], name, ha="center", va="bottom")
        text.set(fontsize=style.SMALL, linespacing=1.05)
        text.set_bbox({"color": style.WHITE, "alpha": 0.75, "pad": 0.5, "linewidth": 0})
    _draw_links(ax, figure, points)
    _draw_nodes(ax, figure, points, colours)
    # Axes that shrink to their aspect hide from the layout what hangs under them. So the legend
    # has its room within them, and they keep to the top, by the title.
    ax.set(xlim=(-corner[0], corner[0]), ylim=(-corner[1] - _LEGEND, corner[1]))
    ax.set(aspect="equal", anchor="N")
    ax.get_legend().set_bbox_to_anchor((0, -corner[1]), ax.transData)
    ax.set_axis_off()
    share = f"The {len(names)} strongest of {figure.themes_in_all:,} themes"
    if title := [*filter(None, [figure.top.group, share * (len(names) < figure.themes_in_all)])]:
        style.title(ax, ". ".join(title))
    return ax


def _placed(figure: EnrichmentMap, names: list[str]) -> tuple[Floats, Floats, Floats, Floats]:
    """The sets' points, the themes' centres and radii, and the top right corner of them all."""
    belongs = figure.theme_of == np.arange(len(names))[:, None]
    points, radii = np.zeros((len(figure.theme_of), 2)), np.zeros(len(names))
    for theme, members in enumerate(belongs):
        own = layout.spread(1.15 - figure.similarity[np.ix_(members, members)].astype(float))
        own *= _NODE * 0.75 * np.sqrt(len(own)) / max(np.hypot(*own.T).max(), 1e-9)
        own = layout.apart(own, np.full(own.shape, _NODE * 0.85))
        points[members], radii[theme] = own, np.hypot(*own.T).max() + _NODE * 0.8
    lines = [name.split("\n") for name in names]
    text_heights = _LINE * np.array(list(map(len, lines)))
    text_widths = _LETTER * np.array([max(map(len, own)) for own in lines])
    boxes = (
        np.column_stack([np.maximum(2 * radii, text_widths), 2 * radii + text_heights]) + _MARGIN
    )
    shares = belongs / belongs.sum(axis=1, keepdims=True)
    likeness = shares @ figure.similarity @ shares.T
    middles = layout.packed(1 - np.sqrt(np.minimum(likeness / 0.2, 0.8)), boxes)
    centres = middles - np.column_stack([np.zeros(len(names)), text_heights / 2])
    return (
        points + centres[figure.theme_of],
        centres,
        radii,
        (np.abs(middles) + boxes / 2).max(axis=0),
    )


def _draw_links(ax: Any, figure: EnrichmentMap, points: Floats) -> None:
    """Each set keeps its strongest links, as all of them would only fill a theme with grey."""
    from matplotlib.collections import LineCollection

    similarity = figure.similarity * (1 - np.eye(len(points)))
    within = figure.theme_of[:, None] == figure.theme_of

    def nearest(candidates: Mask, count: int) -> Mask:
        places = np.argsort(-similarity * candidates, axis=1, kind="stable")
        return candidates & (np.argsort(places, axis=1) < count)

    inner, outer = nearest(within, _STRONGEST_LINKS), nearest(~within, 2)
    is_linked = (inner | inner.T | (outer & outer.T)) & (similarity >= figure.min_similarity)
    pairs = np.argwhere(np.triu(is_linked))
    widths = 1.6 * similarity[pairs[:, 0], pairs[:, 1]]
    ax.add_collection(
        LineCollection(
            list(points[pairs]), color=style.LINK, alpha=0.55, linewidths=widths, zorder=1
        )
    )


def _draw_nodes(ax: Any, figure: EnrichmentMap, points: Floats, colours: list[str]) -> None:
    top = figure.top
    genes, is_significant = top.rows["genes"], top.rows["significance"] < LEVEL

    def area(count: Any) -> Any:
        return 12 + 70 * count / max(genes.max(), 1)

    faces = np.where(is_significant, colours, style.WHITE).tolist()
    rims = np.where(is_significant, style.WHITE, colours).tolist()
    ax.scatter(*points.T, area(genes), c=faces, edgecolors=rims, linewidths=0.6, zorder=2)
    in_use = style.directions_among(colours, top.directions)
    keys = {f"a set, {name}": ax.scatter([], [], color=colour) for name, colour in in_use.items()}
    if not is_significant.all():
        hollow = ax.scatter([], [], color=style.WHITE, edgecolors=style.INK)
        keys[f"{top.significance_name} ≥ {LEVEL}"] = hollow
    for count in sorted({genes.min(), genes.max()}):
        keys[style.counted_genes(count, top)] = ax.scatter([], [], area(count), color=style.GREY)
    [keys[f"{figure.min_similarity:.0%} or more of those in common"]] = ax.plot(
        [], [], color=style.LINK
    )
    style.legend(ax, keys.items(), "below", columns=2)
