"""From a path to text: compression, encodings, line ends, and the limits on all three."""

import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, cast

from setwise import _core
from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path, zipped_name

#: The encoding is judged on this much of a file.
_HEAD_BYTES = 1 << 24
_BLOCK_CHARACTERS = 1 << 23
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn the ways in which a file can fail to be read into an `InputError`."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{path} mixes text encodings ({error}). Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        raise _damaged(path, error) from None


def _damaged(path: PathLike, error: Exception) -> InputError:
    return InputError(f"{path} is cut off or damaged ({error}). Fetch it again.")


@contextmanager
def _open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """A file's unpacked bytes. "-" is standard input."""
    from xopen import xopen

    with ExitStack() as opened:
        file: Any = (
            sys.stdin.buffer if path == "-" else opened.enter_context(as_path(path).open("rb"))
        )
        if as_path(path).suffix.lower() == ".zip":
            file = opened.enter_context(zipfile.ZipFile(file).open(zipped_name(path)))
        # A reader without a name is judged by its content, whatever the file's ending says.
        yield opened.enter_context(xopen(io.BufferedReader(_Rejoined(b"", file)), "rb", threads=0))


def _encoding(path: PathLike, head: bytes) -> str:
    from charset_normalizer import from_bytes

    # These settings, and the order of preference, keep the library from judging data as prose.
    found = from_bytes(head, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    if not found:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    return min((match.encoding for match in found), key=_ENCODINGS.index)


class _Rejoined(io.RawIOBase):
    """A stream whose head has been read already. A pipe could not be rewound."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), cast(io.BufferedIOBase, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


def blocks(path: PathLike) -> Iterator[str]:
    """The text in large pieces of whole lines, each line ending in a line feed alone."""
    try:
        with reading(path), _open_bytes(path) as file:
            yield from _decoded(path, file)
    except (InputError, MemoryError):
        raise
    # Each library that unpacks has errors of its own, with no base in common.
    except Exception as error:
        raise _damaged(path, error) from None


def _decoded(path: PathLike, file: IO[bytes]) -> Iterator[str]:
    head = file.read(_HEAD_BYTES)
    end = head.rfind(b"\n") if len(head) == _HEAD_BYTES else -1
    encoding = _encoding(path, head[: end + end % 2] if end > 0 else head)
    text = io.TextIOWrapper(io.BufferedReader(_Rejoined(head, file), 1 << 20), encoding)
    size, total = 0 if path == "-" else as_path(path).stat().st_size, 0
    while block := text.read(_BLOCK_CHARACTERS):
        rest = text.readline(limits.LINE_CHARACTERS + 1)
        limits.check(f"A line of {path}", len(rest), limits.LINE_CHARACTERS, "characters")
        yield (block if total else block.removeprefix("\ufeff")) + rest
        total += len(block) + len(rest)
        if size:
            limits.check_expansion(path, size, total)


def for_arrow(block: str) -> Any:
    """The text in Arrow's own memory. If its threads held Python's, exiting could abort."""
    import pyarrow

    return pyarrow.scalar(block, pyarrow.large_string()).as_buffer()


def read_text(path: PathLike) -> str:
    return join(path, blocks(path))


def join(path: PathLike, parts: Iterator[str]) -> str:
    pieces, total = [], 0
    for block in parts:
        total += len(block)
        limits.check(path, total, limits.TEXT_CHARACTERS, "characters")
        pieces.append(block)
    text = "".join(pieces)
    limits.check(path, _core.count_line_feeds(text), limits.TABLE_ROWS, "lines")
    return text
