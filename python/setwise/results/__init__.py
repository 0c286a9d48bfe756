"""What every analysis returns, and how it is saved."""

from setwise.results.result import Drawing, Result, load

__all__ = ["Drawing", "Result", "load"]
