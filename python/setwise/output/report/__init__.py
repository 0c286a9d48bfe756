"""A result as one HTML file that works offline."""

from setwise.output.report.page import render, write

__all__ = ["render", "write"]
