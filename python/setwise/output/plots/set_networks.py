"""Networks: of sets by theme, and of sets and their genes. Lengths are in points."""

from typing import Any

import numpy as np

from setwise.base.arrays import Floats, Mask
from setwise.base.errors import counted
from setwise.base.options import LEVEL
from setwise.output.figures import EnrichmentMap, SetsAndGenes
from setwise.output.plots import layout, style
from setwise.output.plots.canvas import Canvas

_WIDTH = 7.2
#: In sizes of the font.
_NODE, _MARGIN, _NAME_WIDTH = 1.3, 0.9, 13
_STRONGEST_LINKS = 4
#: The square points that a named gene needs, over the square of the font's size.
_ROOM_OF_A_GENE = 22


def enrichment_map(figure: EnrichmentMap, canvas: Canvas) -> Any:
    """Each theme stands together under its name, the strongest first. Weaker ones may not fit."""
    from matplotlib.patches import Circle

    font = canvas.type
    names = [
        font.fitted(name, _NAME_WIDTH * font.size, 3) + f"\n({counted(size, 'set')})" * (size > 1)
        for name, size in figure.themes.items()
    ]
    offsets, radii = _within_themes(figure, _NODE * font.size)
    texts = np.array([[font.width(name), font.line * (1 + name.count("\n"))] for name in names])
    boxes = np.column_stack([np.maximum(2 * radii, texts[:, 0]), 2 * radii + texts[:, 1]])
    boxes += _MARGIN * font.size
    widest = canvas.width_for(_WIDTH) - 8
    needed = (layout.shelved(boxes, widest)[:, 1] + boxes[:, 1]).max()
    ax = canvas.axes(_WIDTH, (needed + 2) / 9 / font.size, of_rows=True)
    ax.set_axis_off()
    colours = np.array(style.row_colours(figure.top))

    def title(count: int) -> str:
        share = f"The {count} strongest of {figure.themes_in_all:,} themes"
        whole = counted(count, "theme")
        return share if count < figure.themes_in_all else whole

    def draw() -> None:
        width, height = min(canvas.extent[0], widest), canvas.extent[1]
        corners = layout.shelved(boxes, width)
        fits = np.cumprod(corners[:, 1] + boxes[:, 1] <= height + _MARGIN * font.size)
        count = max(int(fits.sum()), 1) if canvas.has_height else len(names)
        corners = layout.shelved(boxes[:count], width)
        centres = corners + np.column_stack([boxes[:, 0] / 2, texts[:, 1] + radii + 2])[:count]
        for theme, (x, y) in enumerate(centres):
            colour = colours[np.argmax(figure.theme_of == theme)]
            ax.add_patch(Circle((x, y), radii[theme], color=colour, alpha=0.09, linewidth=0))
            text = ax.text(x, y - radii[theme] - 1, names[theme], ha="center", va="bottom")
            text.set_bbox({"color": style.WHITE, "alpha": 0.75, "pad": 0.5, "linewidth": 0})
        shown = figure.theme_of < count
        points = offsets[shown] + centres[figure.theme_of[shown]]
        _draw_links(ax, figure, shown, points)
        rows = figure.top.rows[shown]
        is_significant = rows["significance"] < LEVEL
        faces = np.where(is_significant, colours[shown], style.WHITE).tolist()
        rims = np.where(is_significant, style.WHITE, colours[shown]).tolist()
        ax.scatter(
            *points.T, area(rows["genes"]), c=faces, edgecolors=rims, linewidths=0.6, zorder=2
        )
        ax.set(
            xlim=(0, width),
            ylim=(max(height, (corners + boxes[:count])[:, 1].max() * (not canvas.has_height)), 0),
        )
        if canvas.given is not None:
            ax.set_aspect("equal")
        for heading in ax.findobj(
            lambda part: getattr(part, "get_text", str)().endswith(canvas.titles[-1])
        ):
            heading.set_text(heading.get_text().replace(canvas.titles[-1], title(count)))

    def area(count: Any) -> Any:
        return (0.19 + 1.1 * count / max(figure.top.rows["genes"].max(), 1)) * font.size**2

    canvas.later.append(draw)
    canvas.title(figure.top.group, title(len(names)))
    canvas.legend(_keys_of_map(figure, colours.tolist(), area).items())
    return ax


def _within_themes(figure: EnrichmentMap, node: float) -> tuple[Floats, Floats]:
    """Each set's place from the centre of its theme, and the themes' radii."""
    points, radii = np.zeros((len(figure.theme_of), 2)), np.zeros(len(figure.themes))
    for theme in range(len(radii)):
        members = figure.theme_of == theme
        own = layout.spread(1.15 - figure.similarity[np.ix_(members, members)].astype(float))
        own *= node * 0.75 * np.sqrt(len(own)) / max(np.hypot(*own.T).max(), 1e-9)
        own = layout.apart(own, np.full(own.shape, node * 0.85))
        points[members], radii[theme] = own, np.hypot(*own.T).max() + node * 0.8
    return points, radii


def _draw_links(ax: Any, figure: EnrichmentMap, shown: Mask, points: Floats) -> None:
    """Each set keeps its strongest links, as all of them would only fill a theme with grey."""
    from matplotlib.collections import LineCollection

    similarity = figure.similarity[np.ix_(shown, shown)] * (1 - np.eye(len(points)))
    within = figure.theme_of[shown, None] == figure.theme_of[shown]

    def nearest(candidates: Mask, count: int) -> Mask:
        places = np.argsort(-similarity * candidates, axis=1, kind="stable")
        return candidates & (np.argsort(places, axis=1) < count)

    inner, outer = nearest(within, _STRONGEST_LINKS), nearest(~within, 2)
    is_linked = (inner | inner.T | (outer & outer.T)) & (similarity >= figure.min_similarity)
    pairs = np.argwhere(np.triu(is_linked))
    widths = 1.6 * similarity[pairs[:, 0], pairs[:, 1]]
    links = LineCollection(list(points[pairs]), color=style.LINK, alpha=0.55, linewidths=widths)
    ax.add_collection(links).set_zorder(1)


def _keys_of_map(figure: EnrichmentMap, colours: list[str], area: Any) -> dict[str, Any]:
    from matplotlib.lines import Line2D

    top, genes = figure.top, figure.top.rows["genes"]
    usual, in_use = area(genes.max() / 2), style.directions_among(colours, top.directions)
    keys = {f"a set, {name}": style.dot(usual, colour) for name, colour in in_use.items()}
    if (top.rows["significance"] >= LEVEL).any():
        keys[f"{top.significance_name} ≥ {LEVEL}"] = style.dot(usual, style.WHITE, style.INK)
    keys[style.counted_genes(genes.max(), top)] = style.dot(area(genes.max()), style.GREY)
    keys[f"{figure.min_similarity:.0%} or more of those shared"] = Line2D([], [], color=style.LINK)
    return keys


def sets_and_genes(figure: SetsAndGenes, canvas: Canvas) -> Any:
    """A line joins each set to the genes that drive it, as many of them as can be named."""
    from matplotlib.collections import LineCollection

    ax, size = canvas.axes(_WIDTH, 5.6), canvas.font_size
    ax.set_axis_off()
    room = np.prod(ax.figure.get_size_inches() * 72) / (_ROOM_OF_A_GENE * size**2)
    members = figure.members.iloc[
        :, : max(int(room) - 5 * len(figure.members), len(figure.members))
    ]
    held, sets = members.to_numpy(), len(members)
    points = layout.spread(layout.hops(held))
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    # Crowded genes part, to leave room for their names.
    points = layout.apart(points, np.tile([0.6, 0.45], (len(points), 1)) / np.sqrt(len(points)))
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    ends = np.argwhere(held) + np.array([0, sets])
    colours = [style.PALETTE[row % len(style.PALETTE)] for row in ends[:, 0]]
    ax.add_collection(
        LineCollection(list(points[ends]), colors=colours, linewidths=0.5, alpha=0.45)
    )
    scores = figure.scores[members.columns]
    limit = np.abs(scores).max() or 1
    looks = {"cmap": style.diverging(), "vmin": -limit, "vmax": limit, "zorder": 2}
    genes = ax.scatter(
        *points[sets:].T, 0.4 * size**2, c=scores, edgecolors=style.LINK, linewidths=0.3, **looks
    )
    hubs = [style.PALETTE[row % len(style.PALETTE)] for row in range(sets)]
    drawn = [
        ax.scatter(*points[row], 1.6 * size**2, hubs[row], marker="s", zorder=3)
        for row in range(sets)
    ]
    ax.set(xlim=(-0.09, 1.09), ylim=(-0.07, 1.07))
    canvas.legend(zip(members.index, drawn, strict=True))
    canvas.name_points(members.columns, *points[sets:].T)
    if figure.score_name:
        canvas.colour_bar(genes, figure.score_name)
    share = f"{held.shape[1]} of the" * (held.shape[1] < figure.genes_in_all) or "The"
    canvas.title(figure.group, f"{share} {figure.genes_in_all:,} genes that drive these sets")
    return ax
