"""The `setwise` command."""

from collections.abc import Mapping
from typing import Any

import click

from setwise import _core
from setwise.cli.catalogue import BY_HEADING, COMMANDS, Entry, Group


class _LazyGroup(click.Group):
    """Lists its commands from the catalogue, and builds one only when it is called."""

    def __init__(
        self, entries: Mapping[str, Entry | Group], words: str = "setwise", **settings: Any
    ) -> None:
        super().__init__(**settings)
        self._entries, self._words = entries, words

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._entries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        entry, words = self._entries.get(cmd_name), f"{self._words} {cmd_name}"
        if isinstance(entry, Entry):
            from setwise.cli.subcommand import build

            return build(cmd_name, entry, words)
        return entry and _LazyGroup(entry.commands, words, name=cmd_name, help=entry.purpose)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = BY_HEADING if self._entries is COMMANDS else {"Commands": self._entries}
        for heading, entries in sections.items():
            with formatter.section(heading):
                formatter.write_dl([(name, entry.purpose) for name, entry in entries.items()])


@click.group(
    cls=_LazyGroup,
    entries=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(_core.VERSION, prog_name="setwise")
def main() -> None:
    """Find which groups of genes matter. Try `setwise demo`.

    Results go to stdout or to --out, and notes and progress to stderr. The exit code is 0 on
    success, 2 for bad input and 1 for any other failure.
    """
