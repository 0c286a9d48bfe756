"""What no output may replace: the inputs, a saved result's record, and a saved model."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from setwise.base.errors import InputError
from setwise.base.paths import as_path, is_path
from setwise.formats import archive, sample_files

#: A path, or the descriptor of a file that was opened for us.
Input = Path | int

_protected: ContextVar[tuple[Input, ...]] = ContextVar("protected", default=())


def files_among(arguments: Iterable[object]) -> tuple[Path, ...]:
    """The files that a call's arguments name. A folder stands for its result, or its samples."""
    files: list[Path] = []
    for argument in arguments:
        items = argument if isinstance(argument, list | tuple) else [argument]
        # A list of genes may be long, so only a list that starts with a file is one of files.
        if items and exists(items[0]):
            paths = (as_path(item).absolute() for item in items if exists(item))
            files += (file for path in paths for file in _standing_for(path))
    return tuple(files)


def exists(value: object) -> bool:
    # Unlike Path.exists, this takes text that is too long to be a name.
    return is_path(value) and os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111


def _standing_for(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    header = archive.header_of(path / archive.RECORD)
    return (
        [path / name for name in (archive.RECORD, *header.files)]
        if header
        else sample_files.candidates(path)
    )


@contextmanager
def protecting(inputs: Iterable[Input]) -> Iterator[None]:
    """Within this, no writer replaces any of `inputs`."""
    token = _protected.set((*_protected.get(), *inputs))
    try:
        yield
    finally:
        _protected.reset(token)


def refuse_input(target: Path) -> None:
    """Files are compared and not names, so that no link hides an input."""
    if not target.is_file():
        return
    for source in _protected.get():
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.stat(source)):  # noqa: PTH116
                raise InputError(
                    f"{target} is one of the inputs. Choose another place for the output."
                )


def holds_model(path: Path) -> bool:
    """A damaged file of ours counts as a model unless it has the name of a result's record."""
    if header := archive.header_of(path):
        return header.is_model
    return path.is_file() and archive.is_ours(path) and not _is_named_as_record(path)


def _is_named_as_record(path: Path) -> bool:
    return archive.RECORD in (path.name, path.resolve().name)


def refuse_saved(target: Path) -> None:
    if target.is_file() and (_is_named_as_record(target) or archive.is_ours(target)):
        what = "a saved model" if holds_model(target) else "the record of a saved result"
        raise InputError(f"{target} is {what}, and setwise will not overwrite it.")


def check(target: Path, *, is_model: bool = False) -> None:
    """Refuse a file that the output may not replace. A model replaces only another model."""
    refuse_input(target)
    if is_model and holds_model(target):
        return
    refuse_saved(target)
    if is_model and target.is_file() and target.stat().st_size:
        raise InputError(f"{target} is not a model, and setwise will not overwrite it.")
