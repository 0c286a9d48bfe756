"""Writing files whole or not at all."""

import errno
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from setwise.base.errors import InputError, reason_for
from setwise.base.paths import PathLike, as_path
from setwise.formats import overwriting

#: The failures that are no fault of the path that was given.
OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE)

#: A scratch folder, and the lock that shows its writer to be alive.
_SCRATCH = re.compile(r"\.setwise-[0-9a-f]{16}(\.lock)?")
#: Not tempfile's 0o700, for which Windows drops the inherited access. Moved files would keep that.
_SCRATCH_MODE = 0o770
_SECONDS_FOR_A_TURN = 60


class WriteError(OSError):
    """A failure to write, under the name that the user gave and not that of a scratch file."""

    def __str__(self) -> str:
        return f"Cannot write {self.filename}: {self.strerror}."


@contextmanager
def failing_as(target: Path) -> Iterator[None]:
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(error.errno, reason_for(error), str(target)) from None


def _real(path: Path) -> Path:
    """Where any symlinks lead, whether or not that exists yet."""
    real = Path(os.path.realpath(path))
    if real.is_symlink():
        raise InputError(f"{path} is a loop of symlinks.")
    return real


def _is_stream(path: Path) -> bool:
    """Whether this is a pipe or a device, which must be written into and not replaced."""
    return path.exists() and not _real(path).is_file()


def is_scratch(path: Path) -> bool:
    return bool(_SCRATCH.fullmatch(path.name))


def _lock(scratch: Path) -> Any:
    from filelock import FileLock

    return FileLock(scratch.with_suffix(".lock"), timeout=0)


def _clear_abandoned(folder: Path) -> None:
    """Remove the scratch of writers that were killed, whose locks the system has let go."""
    for scratch in folder.glob(".setwise-*"):
        if is_scratch(scratch) and scratch.suffix != ".lock":
            with suppress(OSError, NotImplementedError):
                with _lock(scratch):
                    shutil.rmtree(scratch, ignore_errors=True)
                scratch.with_suffix(".lock").unlink()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, from which a rename moves a file there in one step."""
    scratch = _real(folder) / f".setwise-{secrets.token_hex(8)}"
    with ExitStack() as cleanup:
        try:
            scratch.parent.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(scratch.parent)
            cleanup.callback(_remove_if_possible, scratch.with_suffix(".lock"))
            # A file system without locks can still be written to. Nothing is cleared there.
            with suppress(OSError, NotImplementedError):
                cleanup.enter_context(_lock(scratch))
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            scratch.mkdir(_SCRATCH_MODE)
        except OSError as error:
            if error.errno in OUT_OF_ROOM:
                raise
            raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
        yield scratch


def _remove_if_possible(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


@contextmanager
def taking_turn(folder: Path) -> Iterator[None]:
    """A soft lock leaves no file in the user's folder, and is broken if its holder has died."""
    from filelock import SoftFileLock, Timeout

    lock = folder / ".setwise-turn"
    try:
        with SoftFileLock(lock, timeout=_SECONDS_FOR_A_TURN):
            yield
    except Timeout:
        raise OSError(
            errno.EBUSY, f"another save is under way. If none is, delete {lock}"
        ) from None


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def keep_mode(staged: Path, target: Path) -> None:
    if target.is_file():
        # Some shared drives have no modes to set.
        with suppress(OSError):
            shutil.copymode(target, staged)


def is_written_through(target: Path) -> bool:
    return target.is_symlink() or _is_stream(target)


def move_in(staged: Path, target: Path) -> None:
    """Move a file from the scratch of the target's folder. A symlink or a pipe stays one."""
    if not is_written_through(target):
        with failing_as(target):
            staged.replace(target)
        return
    with _staged_for(target) as copy:
        shutil.copyfile(staged, copy)
    staged.unlink()


@contextmanager
def _staged_for(target: Path) -> Iterator[Path]:
    if _is_stream(target):
        # Some formats cannot be written without seeking.
        with tempfile.TemporaryDirectory() as name:
            yield (staged := Path(name, target.name))
            with staged.open("rb") as content, target.open("wb") as stream:
                shutil.copyfileobj(content, stream)
        return
    real = _real(target)
    with staging(real.parent if target.is_symlink() else target.parent) as scratch:
        yield (staged := scratch / target.name)
        flush_to_disk(staged)
        keep_mode(staged, real)
        staged.replace(real)


@contextmanager
def replacing(path: PathLike, *, is_model: bool = False) -> Iterator[Path]:
    """A path to write to, whose content reaches `path` only once the writing has succeeded."""
    target = as_path(path)
    with failing_as(target):
        if target.is_dir():
            raise InputError(f"{target} is a folder. Give the path of a file.")
        overwriting.check(target, is_model=is_model)
        with _staged_for(target) as staged:
            yield staged
