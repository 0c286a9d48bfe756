"""The figures of a study of biomarkers."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.base.display import percent
from setwise.output.figures import AccuracyCurves, HeldOutScores, Hub, Roc, Shares, Venn
from setwise.output.plots import charts, layout, style
from setwise.output.plots.style import Canvas

_DOTTED = {"color": style.INK, "linewidth": 0.8, "linestyle": ":"}
_NAMED_IN_A_REGION = 14


def accuracy_curves(figure: AccuracyCurves, canvas: Canvas) -> Any:
    ax = charts.lines(figure.lines, canvas)
    for (_, line), colour in zip(figure.lines.lines.items(), cycle(style.PALETTE), strict=False):
        peak = line.idxmax(), line.max()
        ax.scatter(*peak, 60, facecolors="none", edgecolors=colour, zorder=3)
        text = f"{percent(peak[1])} at {peak[0]}"
        ax.annotate(
            text, peak, (5, 5), textcoords="offset points", color=colour, fontsize=style.SMALL
        )
    ax.margins(y=0.1)
    return ax


def roc(figure: Roc, canvas: Canvas) -> Any:
    ax, curve = style.axes(canvas, 4.8, 4.8), figure.curve
    ax.plot(1 - curve["specificity"], curve["sensitivity"], color=style.DOWN)
    ax.plot([0, 1], [0, 1], **_DOTTED)
    ax.scatter(1 - figure.specificity, figure.sensitivity, color=style.UP, zorder=3)
    ax.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
    style.title(ax, f"Finding {figure.positive} in held-out samples", figure.caption)
    return ax


def held_out_scores(figure: HeldOutScores, canvas: Canvas) -> Any:
    ax = style.row_axes(canvas, figure.classes, 0.45)
    for row, (name, colour) in enumerate(zip(figure.classes, (style.UP, style.DOWN), strict=True)):
        scores = np.sort(figure.scores[figure.labels == name])
        heights = row + 0.5 * layout.jitter(len(scores))
        ax.scatter(scores, heights, 18, color=colour, alpha=0.8, linewidths=0)
    ax.axvline(0, **_DOTTED)
    ax.set_xlabel(f"Held-out score (positive: classed as {style.label(figure.classes[0])})")
    return ax


def shares(figure: Shares, canvas: Canvas) -> Any:
    ax = style.row_axes(canvas, figure.shares.index, 0.2)
    colours = np.where(figure.in_panel, style.DOWN, style.GREY).tolist()
    ax.barh(range(len(colours)), figure.shares, 0.7, color=colours)
    ax.set(xlabel="Share of folds that chose the gene", xlim=(0, 1))
    style.title(ax, "How often each gene is chosen", "Blue genes are in the final panel")
    return ax


def venn(figure: Venn, canvas: Canvas) -> Any:
    from matplotlib.patches import Circle

    ax = style.axes(canvas, 6.4, 4.6)
    first, second = figure.groups.values()
    for name, x, colour in zip(figure.groups, (-0.55, 0.55), (style.DOWN, style.UP), strict=True):
        ax.add_patch(Circle((x, 0), 1, color=colour, alpha=0.2))
        ax.text(1.3 * x, 1.06, style.label(name), ha="center", color=colour)
    regions = {
        -0.95: [gene for gene in first if gene not in second],
        0.0: [gene for gene in first if gene in second],
        0.95: [gene for gene in second if gene not in first],
    }
    for x, genes in regions.items():
        names = [style.label(gene, 14, 1) for gene in genes[:_NAMED_IN_A_REGION]]
        more = ["…"] if len(genes) > len(names) else []
        text = "\n".join([f"({len(genes)})", *names, *more])
        ax.text(x, 0, text, ha="center", va="center", fontsize=style.SMALL)
    ax.set(xlim=(-1.7, 1.7), ylim=(-1.1, 1.2), aspect="equal")
    ax.set_axis_off()
    return ax


def hub(figure: Hub, canvas: Canvas) -> Any:
    ax, references = style.axes(canvas, 7, 7), figure.references
    angles = np.linspace(0, 2 * np.pi, len(references), endpoint=False)
    widths = 0.4 + 3 * references / max(references.max(), 1)
    for gene, angle, width in zip(references.index, angles, widths, strict=True):
        x, y = np.cos(angle), np.sin(angle)
        if references[gene]:
            ax.plot([0, x], [0, y], color=style.GREY, linewidth=width, zorder=1)
        ax.scatter(x, y, 16, color=style.DOWN)
        ax.text(
            1.04 * x,
            1.04 * y,
            style.label(gene, 14, 1),
            rotation=np.degrees(angle) + 180 * (x < 0),
            rotation_mode="anchor",
            ha="right" if x < 0 else "left",
            va="center",
            fontsize=style.SMALL - 1,
        )
    box = {"boxstyle": "round", "facecolor": style.WHITE, "edgecolor": style.UP}
    ax.text(0, 0, style.label(figure.entity, 20), ha="center", va="center", bbox=box)
    ax.set(xlim=(-1.35, 1.35), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_axis_off()
    style.title(ax, figure.title, "Thicker lines have more references")
    return ax
