"""A result as one HTML file that works offline."""

from setwise.report.page import draw_figures, render

__all__ = ["draw_figures", "render"]
