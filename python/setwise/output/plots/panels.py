"""The figures of a study of biomarkers."""

from itertools import cycle
from typing import Any

import numpy as np

from setwise.base.display import percent
from setwise.output.figures import AccuracyCurves, HeldOutScores, Hub, Roc, Shares, Venn
from setwise.output.plots import charts, layout, style
from setwise.output.plots.canvas import Canvas

_NAMED_IN_A_REGION = 14


def accuracy_curves(figure: AccuracyCurves, canvas: Canvas) -> Any:
    ax = charts.lines(figure.lines, canvas)
    for (_, line), colour in zip(figure.lines.lines.items(), cycle(style.PALETTE), strict=False):
        peak = line.idxmax(), line.max()
        ax.scatter(*peak, 60, facecolors="none", edgecolors=colour, zorder=3)
        canvas.name_points([f"{percent(peak[1])} at {peak[0]}"], [peak[0]], [peak[1]], color=colour)
    ax.margins(y=0.1)
    return ax


def roc(figure: Roc, canvas: Canvas) -> Any:
    ax, curve = canvas.axes(4.8, 4), figure.curve
    ax.plot(1 - curve["specificity"], curve["sensitivity"], color=style.DOWN)
    ax.plot([0, 1], [0, 1], **style.DOTTED)
    ax.scatter(1 - figure.specificity, figure.sensitivity, color=style.UP, zorder=3)
    ax.set(xlabel="1 - specificity", ylabel="Sensitivity")
    canvas.title(f"Finding {figure.positive} in held-out samples", figure.caption)
    return ax


def held_out_scores(figure: HeldOutScores, canvas: Canvas) -> Any:
    ax = canvas.row_axes(figure.classes, 0.45)
    for row, (name, colour) in enumerate(zip(figure.classes, (style.UP, style.DOWN), strict=True)):
        scores = np.sort(figure.scores[figure.labels == name])
        heights = row + 0.5 * layout.jitter(len(scores))
        ax.scatter(scores, heights, 18, color=colour, alpha=0.8, linewidths=0)
    ax.axvline(0, **style.DOTTED)
    ax.set_xlabel(f"Held-out score (positive: classed as {figure.classes[0]})")
    return ax


def shares(figure: Shares, canvas: Canvas) -> Any:
    ax = canvas.row_axes(figure.shares.index, 0.2)
    colours = np.where(figure.in_panel, style.DOWN, style.GREY).tolist()
    ax.barh(range(len(colours)), figure.shares, 0.7, color=colours)
    ax.set(xlabel="Share of folds that chose the gene", xlim=(0, 1))
    canvas.title("How often each gene is chosen", "Blue genes are in the final panel")
    return ax


def venn(figure: Venn, canvas: Canvas) -> Any:
    from matplotlib.patches import Ellipse

    ax, keys, (first, second) = canvas.axes(6.4, 3.8), [], figure.groups.values()
    for name, x, colour in zip(figure.groups, (-0.55, 0.55), (style.DOWN, style.UP), strict=True):
        keys.append((name, ax.add_patch(Ellipse((x, 0), 2, 2, color=colour, alpha=0.2))))
    regions = {
        -0.97: [gene for gene in first if gene not in second],
        0.0: [gene for gene in first if gene in second],
        0.97: [gene for gene in second if gene not in first],
    }

    def name_genes() -> None:
        (width, height), font = canvas.extent, canvas.type
        most = min(max(int(0.65 * height / font.line) - 2, 0), _NAMED_IN_A_REGION)
        for x, genes in regions.items():
            names = [font.fitted(gene, 0.24 * width, 1) for gene in genes[:most]]
            more = ["…"] if len(genes) > len(names) else []
            ax.text(x, 0, "\n".join([f"({len(genes)})", *names, *more]), ha="center", va="center")

    canvas.later.append(name_genes)
    canvas.legend(keys)
    ax.set(xlim=(-1.6, 1.6), ylim=(-1.05, 1.05))
    ax.set_axis_off()
    return ax


def hub(figure: Hub, canvas: Canvas) -> Any:
    ax, references = canvas.axes(7, 6), figure.references
    angles = np.linspace(0, 2 * np.pi, len(references), endpoint=False)
    widths = 0.4 + 3 * references / max(references.max(), 1)
    for gene, angle, width in zip(references.index, angles, widths, strict=True):
        x, y = np.cos(angle), np.sin(angle)
        if references[gene]:
            ax.plot([0, x], [0, y], color=style.GREY, linewidth=width, zorder=1)
        ax.scatter(x, y, 16, color=style.DOWN)
    canvas.name_points(references.index, np.cos(angles), np.sin(angles))
    box = {"boxstyle": "round", "facecolor": style.WHITE, "edgecolor": style.UP}
    ax.text(
        0,
        0,
        canvas.type.fitted(figure.entity, 9 * canvas.font_size),
        ha="center",
        va="center",
        bbox=box,
    )
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.2, 1.2))
    ax.set_axis_off()
    canvas.title(figure.title, "Thicker lines have more references")
    return ax
