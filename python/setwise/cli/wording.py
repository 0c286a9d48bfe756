"""Messages are written for Python. On the command line, its options have other names."""

import re
from collections.abc import Collection

from setwise.base.errors import OptionError
from setwise.cli.catalogue import COMMANDS

#: A name or value that a message quotes is the user's own text, and stays as it is.
_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
#: Within a sentence, an option is written `name=` or `name=value`, and a function `its_name`.
_NAME = re.compile(
    rf"{_QUOTED}|(?<![\w/.-])(?:(?P<option>[a-z_]+)="
    rf"(?P<value>{_QUOTED}|\([^()]*\)|\[(?:{_QUOTED}|, )*\]|[\w.+-]*\w)?"
    r"|(?P<word>[a-z]+(?:_[a-z]+)+)(?![\w/]|\.\w))"
)


def for_the_command_line(message: object, options: Collection[str]) -> str:
    """`options` are the names of the function's own."""

    def reworded(found: re.Match[str]) -> str:
        name = found["option"] or found["word"]
        if name in options:
            return _flag(name, found["value"])
        is_command = found["word"] and _dashed(name) in COMMANDS
        return f"setwise {_dashed(name)}" if is_command else found[0]

    if isinstance(message, OptionError) and message.option in options:
        return f"{_flag(message.option, None)} {_NAME.sub(reworded, message.complaint)}"
    return _NAME.sub(reworded, str(message))


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def _flag(option: str, value: str | None) -> str:
    if value == "False":
        return f"--no-{_dashed(option)}"
    if not value or value == "True":
        return f"--{_dashed(option)}"
    if value[0] == "[":
        return " ".join(f"--{_dashed(option)} {item}" for item in re.findall(_QUOTED, value))
    return f"--{_dashed(option)} " + (value[1:-1].replace(", ", " ") if value[0] == "(" else value)
