"""Figures from plain data, in one style. Results call these; matplotlib loads on first use."""

from setwise.plots.charts import (
    bars,
    class_means,
    curves,
    dots,
    null_maxima,
    remainders,
    scatter,
    scores,
)
from setwise.plots.graphs import enrichment_map, network
from setwise.plots.heat_maps import heat_map, similarities
from setwise.plots.running_sum import running_sums

__all__ = [
    "bars",
    "class_means",
    "curves",
    "dots",
    "enrichment_map",
    "heat_map",
    "network",
    "null_maxima",
    "remainders",
    "running_sums",
    "scatter",
    "scores",
    "similarities",
]
