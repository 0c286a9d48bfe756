"""Results go to stdout or to --out; notes, warnings and progress go to stderr."""

import errno
import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import click
import pandas as pd

from setwise.base.display import visible
from setwise.base.errors import InputError, SetwiseWarning
from setwise.formats import writing
from setwise.formats.gmt import format_gmt
from setwise.formats.tsv import write_tsv
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.results.result import Result

_TABLE_ENDINGS = ("", ".tsv", ".txt", ".parquet")


class _BadInput(click.ClickException):
    exit_code = 2


@contextmanager
def reporting(reword: Callable[[object], str] = str) -> Iterator[list[str]]:
    """Show warnings as plain lines, and end a failure with one message. Yields those shown."""
    shown: list[str] = []

    def show(message: Any, *_: Any) -> None:
        if str(message) not in shown:
            shown.append(str(message))
            _tell(f"Warning: {reword(str(message))}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", SetwiseWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            yield shown
        except InputError as error:
            raise _BadInput(visible(reword(error))) from None
        except writing.WriteError as error:
            raise click.ClickException(visible(str(error))) from None
        except OSError as error:
            if error.errno not in writing.OUT_OF_ROOM:
                raise
            _give_up_stdout()
            raise click.ClickException(f"Cannot write the output: {error.strerror}.") from None


def _give_up_stdout() -> None:
    """Drop what cannot be written, or Python would try again as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def _tell(line: str) -> None:
    click.echo(visible(line), err=True)


def show_notes(outcome: Any, already_shown: list[str], reword: Callable[[str], str] = str) -> None:
    is_table = isinstance(outcome, pd.DataFrame | pd.Series)
    notes = outcome.attrs.get("notes", []) if is_table else getattr(outcome, "notes", [])
    for note in notes:
        if note not in already_shown:
            _tell(reword(note))


@contextmanager
def _minding_the_pipe() -> Iterator[None]:
    """Windows calls writing to a closed pipe an invalid argument."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL and error.filename is None:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise


@_minding_the_pipe()
def deliver(outcome: Any, out: Path | None, *, with_workbook: bool = False) -> None:
    if outcome is None:
        return
    if out and hasattr(type(outcome), "save"):
        outcome.save(out, **{"workbook": True} if with_workbook else {})
        click.echo(repr(outcome))
    elif isinstance(outcome, Result) and sys.stdout.isatty():
        click.echo(repr(outcome))
    elif isinstance(outcome, Path):
        click.echo(outcome)
    elif isinstance(outcome, GeneSets):
        with _opened(out) as file:
            text = format_gmt(outcome.indexed)
            if file.isatty():
                text = re.sub(r"[^\t\n]+", lambda cell: visible(cell[0]), text)
            file.write(text.encode(errors="replace"))
    else:
        _write_table(outcome.table if isinstance(outcome, Result) else pd.DataFrame(outcome), out)


def _write_table(table: pd.DataFrame, out: Path | None) -> None:
    if out and out.suffix not in _TABLE_ENDINGS:
        raise InputError(f"Tables are written as .tsv or .parquet, not as {out.suffix}.")
    with _opened(out) as file:
        if out and out.suffix == ".parquet":
            table.to_parquet(file)
        else:
            write_tsv(table, file)


@contextmanager
def _opened(out: Path | None) -> Iterator[IO[bytes]]:
    if out is not None:
        with writing.replacing(out) as staged, staged.open("wb") as file:
            yield file
    elif isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that is cut short would raise no error.
        with open(sys.stdout.fileno(), "wb", closefd=False) as file:
            yield file
    else:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
