"""The `setwise` command."""

from setwise.cli.commands import main

__all__ = ["main"]
