"""From a path to text: compression, encodings, line ends, and the limits on all three."""

import io
import math
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from setwise.base import limits
from setwise.base.errors import InputError, reason_for
from setwise.base.paths import PathLike, as_path, zipped_name

_BLOCK_CHARACTERS = 1 << 23
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn the ways in which a file can fail to be read into an `InputError`."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {reason_for(error)}.") from None
        raise _damaged(path, error) from None


def _damaged(path: PathLike, error: Exception) -> InputError:
    return InputError(f"{path} is cut off or damaged ({error}). Fetch it again.")


def _decompressed(path: PathLike) -> bytes:
    from xopen import xopen

    with ExitStack() as opened:
        file: Any = (
            sys.stdin.buffer if path == "-" else opened.enter_context(as_path(path).open("rb"))
        )
        if as_path(path).suffix.lower() == ".zip":
            file = opened.enter_context(zipfile.ZipFile(file).open(zipped_name(path)))
        # Bytes without a name are judged by their content, whatever the file's ending says.
        stored = _read_within_limits(path, file)
    with xopen(io.BufferedReader(io.BytesIO(stored)), "rb", threads=0) as content:
        return _read_within_limits(path, content)


def _read_within_limits(path: PathLike, file: IO[bytes]) -> bytes:
    size, content = 0 if path == "-" else as_path(path).stat().st_size, io.BytesIO()
    while content.write(file.read(_BLOCK_CHARACTERS)):
        limits.check(path, content.tell(), limits.TEXT_FILE_BYTES, "bytes")
        if size:
            limits.check_expansion(path, size, content.tell())
    return content.getvalue()


def read_bytes(path: PathLike) -> bytes:
    """A file's decompressed bytes. "-" is standard input."""
    try:
        with reading(path):
            return _decompressed(path)
    except InputError, MemoryError:
        raise
    # Each library that decompresses has errors of its own, with no base in common.
    except Exception as error:
        raise _damaged(path, error) from None


def _decoded(path: PathLike) -> str:
    from charset_normalizer import from_bytes

    content = read_bytes(path)
    # Tables are no prose, so the library is given none to judge: the first encoding that fits wins.
    text = from_bytes(
        content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS
    ).best()
    if text is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(text)


def blocks(path: PathLike) -> Iterator[str]:
    """The text in large pieces of whole lines, each line ending in a line feed alone."""
    text, start = _decoded(path), 0
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        rest = end - start - _BLOCK_CHARACTERS
        limits.check(f"A line of {path}", rest, limits.LINE_CHARACTERS, "characters")
        yield text[start:end]
        start = end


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
    limits.check(path, text.count("\n"), limits.TABLE_ROWS, "lines")
    return text
