"""The words and figures of checked samples."""

from collections.abc import Sequence
from itertools import compress

import pandas as pd

from setwise.analyses.quality.checked import COLUMNS, Checked
from setwise.output.figures import Components, Depths, Figure, SampleCorrelations
from setwise.output.summary import SampleView

#: The kinds of plot, the first of which every result of samples has.
KINDS = "samples", "adjusted_samples", "depths", "correlations"
_MOST_REMARKS = 4


def remarks_of(table: pd.DataFrame) -> list[str]:
    sentences = list(dict.fromkeys(filter(None, table.get("remark", []))))
    more = ["The table of samples flags more."] * (len(sentences) > _MOST_REMARKS)
    return sentences[:_MOST_REMARKS] + more


def view_of(checked: Checked, labels: pd.Series, first: Sequence[str], title: str) -> SampleView:
    """`first` are the classes that get the first colours.

    A result that was saved before samples were checked has only its components.
    """
    points = checked.components
    table, labels = checked.table.reindex(points.index), labels[points.index]
    present = [] if labels.dtype.kind == "f" else sorted(set(labels))
    classes = [name for name in dict.fromkeys([*first, *present]) if name in present]
    colours = table.drop(columns=COLUMNS, errors="ignore").dropna(axis=1, how="all")

    def components(prefix: str, title: str) -> Components:
        own = points[[f"{prefix}pc1", f"{prefix}pc2"]].set_axis(["pc1", "pc2"], axis=1)
        shares = points[f"{prefix}share1"].iloc[0], points[f"{prefix}share2"].iloc[0]
        return Components(
            own.assign(label=labels, flag=table.get("flag", "")), shares, classes, title, colours
        )

    is_adjusted = "adjusted_pc1" in points and points["adjusted_pc1"].notna().all()
    adjusted = (
        components("adjusted_", f"{title}, less blocks and covariates") if is_adjusted else None
    )
    if "flag" not in table:
        return SampleView(components("", title))
    is_counts = table["reads"].notna().all()
    depths = pd.DataFrame(
        {
            "amount": table["reads" if is_counts else "genes_detected"],
            "label": labels,
            "flag": table["flag"],
        }
    )
    depths = depths.sort_values(
        "label", kind="stable", key=lambda own: own.map(classes.index) if classes else own
    )
    order = depths.index[depths.index.isin(checked.correlations.index)]
    return SampleView(
        components("", title),
        adjusted,
        Depths(depths, "Reads" if is_counts else "Genes detected", classes),
        SampleCorrelations(checked.correlations.loc[order, order], labels[order], len(depths))
        if len(order)
        else None,
    )


def kinds_of(table: pd.DataFrame, components: pd.DataFrame) -> list[str]:
    has = True, "adjusted_pc1" in components, "flag" in table, "flag" in table
    return list(compress(KINDS, has))


def figure_of(view: SampleView, kind: str) -> Figure:
    """Samples that have no blocks or covariates need no adjusting."""
    return view[KINDS.index(kind)] or view.components
