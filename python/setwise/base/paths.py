"""Paths as users give them."""

import os
import re
import zipfile
from pathlib import Path
from typing import TypeGuard

from setwise.base.errors import InputError, listed

PathLike = str | os.PathLike[str]
COMPRESSED = re.compile(r"\.(gz|bgz|bz2|xz|zst)$", re.IGNORECASE)


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def as_path(path: object) -> Path:
    if not is_path(path):
        raise InputError(f"Expected the path of a file, not {type(path).__name__}.")
    return Path(path).expanduser()


def zipped_name(path: PathLike) -> str:
    """The name of the one file in a zip."""
    try:
        with zipfile.ZipFile(as_path(path)) as archive:
            members = [member.filename for member in archive.infolist() if not member.is_dir()]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    # macOS adds hidden files of its own.
    names = [name for name in members if not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path} should hold one file, but has {listed(names)}. Decompress it first."
        )
    return names[0]


def decompressed_name(path: PathLike) -> str:
    """The file's name past its compression, and past a .txt that a spreadsheet added."""
    name = Path(zipped_name(path) if as_path(path).suffix.lower() == ".zip" else path).name
    name = COMPRESSED.sub("", name)
    return re.sub(r"(\.\w+)\.txt$", r"\1", name, flags=re.IGNORECASE)


def suffix(path: PathLike) -> str:
    """The ending that tells the file's format, in lower case."""
    return Path(decompressed_name(path)).suffix.lower()
