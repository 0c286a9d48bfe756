"""The subcommands of catalogue.toml. This imports no analysis, so `setwise --help` is instant."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple


class Entry(NamedTuple):
    #: Where its function is, as "module:name".
    function: str
    #: Its line in the list of commands.
    purpose: str
    #: The rest of an example of its use.
    example: str


class Group(NamedTuple):
    purpose: str
    commands: dict[str, Entry | Group]


def _entries(declared: dict[str, Any]) -> dict[str, Entry | Group]:
    return {
        name: Group(fields["purpose"], _entries(fields["commands"]))
        if "commands" in fields
        else Entry(**{"function": f"setwise:{name.replace('-', '_')}"} | fields)
        for name, fields in declared.items()
    }


_DECLARED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
BY_HEADING = {heading: _entries(commands) for heading, commands in _DECLARED.items()}
COMMANDS = {name: entry for entries in BY_HEADING.values() for name, entry in entries.items()}
