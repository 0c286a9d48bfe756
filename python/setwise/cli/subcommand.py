"""A subcommand, built from what its function declares."""

from collections.abc import Callable
from contextlib import ExitStack
from enum import Enum, auto
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import click

from setwise.base.declarations import Declaration, declaration_of
from setwise.base.errors import InputError
from setwise.base.paths import as_path
from setwise.cli import arguments, output, parameters
from setwise.cli.catalogue import Entry
from setwise.cli.wording import for_the_command_line
from setwise.formats import overwriting
from setwise.inputs.sets.files import files_named_by
from setwise.output import folder
from setwise.results.result import Result

_STDIN = 0


class _Destination(Enum):
    """What --out names."""

    FOLDER = auto()
    FILE = auto()
    MODEL = auto()
    #: The function writes its own files, so there is no such option.
    NOTHING = auto()


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, arguments.with_whole_contrasts(args))


def _destination(returns: object) -> _Destination:
    if returns in (None, Path):
        return _Destination.NOTHING
    # By name, as importing the model would slow every other command.
    if returns is Self or getattr(returns, "__name__", "") == "LiteratureModel":
        return _Destination.MODEL
    is_result = isinstance(returns, type) and issubclass(returns, Result)
    return _Destination.FOLDER if is_result else _Destination.FILE


def build(name: str, entry: Entry, words: str) -> click.Command:
    """`words` are those that call it, from "setwise" on."""
    function = resolve_name(entry.function)
    declaration = declaration_of(function)
    destination = _destination(declaration.returns)
    options = [parameter.name for parameter in declaration.parameters if parameter.is_keyword]
    reword = partial(for_the_command_line, options=options)

    def run(quiet: bool, **values: Any) -> None:
        out = None if destination is _Destination.NOTHING else values.pop("out")
        out, with_workbook = out and as_path(out), values.pop("workbook", False)
        with output.reporting(reword) as warned:
            if with_workbook and not out:
                raise InputError("--workbook needs --out.")
            given = arguments.given(values, declaration)
            inputs = _inputs(declaration, given) if out else []
            if out:
                with overwriting.protecting(inputs):
                    _check_ahead(out, destination)
            outcome = _call(function, declaration, given, quiet=quiet)
            if not quiet:
                output.show_notes(outcome, warned, reword)
            with overwriting.protecting(inputs):
                output.deliver(outcome, out, with_workbook=with_workbook)

    return _Command(
        name,
        callback=run,
        params=[*parameters.of(declaration), *_output_options(destination)],
        help=parameters.help_of(declaration),
        epilog=f"\b\nExample:\n  {words} {entry.example}",
    )


def _inputs(declaration: Declaration, given: dict[str, Any]) -> list[overwriting.Input]:
    """The files that the command reads."""
    words = [
        given.get(parameter.name)
        for parameter in declaration.parameters
        if not parameter.is_keyword or parameter.may_be_path
    ]
    reads_stdin = any(word == "-" or (isinstance(word, tuple) and "-" in word) for word in words)
    return [*files_named_by(words), *([_STDIN] if reads_stdin else [])]


def _check_ahead(out: Path, destination: _Destination) -> None:
    """Refuse, before the work is done, a place to which its outcome could not be written."""
    if destination is _Destination.FOLDER:
        folder.check_ahead(out)
    else:
        overwriting.check(out, is_model=destination is _Destination.MODEL)


def _call(
    function: Callable[..., object], declaration: Declaration, given: dict[str, Any], *, quiet: bool
) -> object:
    if quiet and any(parameter.name == "progress" for parameter in declaration.parameters):
        given["progress"] = False
    with ExitStack() as connections:
        return function(**arguments.resolve(given, connections))


def _output_options(destination: _Destination) -> list[click.Option]:
    quiet = click.Option(["--quiet", "-q"], is_flag=True, help="Show no notes and no progress.")
    if destination is _Destination.NOTHING:
        return [quiet]
    text = {
        _Destination.FOLDER: "Save the tables, plots and report here, and print a summary.",
        _Destination.FILE: "Write to this file instead of stdout.",
        _Destination.MODEL: "The file to save the model to.",
    }[destination]
    is_folder = destination is _Destination.FOLDER
    place = click.Path(file_okay=not is_folder, dir_okay=is_folder, readable=False, path_type=Path)
    required = destination is _Destination.MODEL
    out = click.Option(["--out", "-o"], type=place, required=required, help=text)
    workbook = click.Option(["--workbook"], is_flag=True, help="Save result.xlsx there too.")
    return [quiet, out, workbook] if is_folder else [quiet, out]
