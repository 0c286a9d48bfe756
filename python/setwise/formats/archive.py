"""The file format of saved results and models: a zip of one JSON tree and raw arrays.

docs/results.md describes it. Nothing in it is code, and nothing is packed, so a file can claim no
more memory than its own size.
"""

import json
import math
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.arrays import Ids, Places
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path
from setwise.data import ids
from setwise.data.sets import IndexedSets, SetDetails, decode, encode
from setwise.formats.text import reading

#: The archive in a result's folder.
RECORD = "result.setwise"
_MANIFEST = "manifest.json"
#: The bytes before the name of a zip's first member.
_ZIP_ENTRY_HEADER = 30


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def write(self, name: str, content: Any) -> None:
        # A fixed date makes equal results equal files.
        with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
            member.write(content)

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.pack(item) for item in value]
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, IndexedSets):
            return self._pack_sets(value)
        if isinstance(value, Mapping):
            return {"dict": {key: self.pack(item) for key, item in value.items()}}
        if isinstance(value, np.ndarray):
            is_numeric = value.dtype.kind in "biuf"
            return self._pack_numbers(value) if is_numeric else self._pack_objects(value)
        if isinstance(value, pd.Categorical):
            return {"categorical": self.pack([value.codes, value.categories, value.ordered])}
        if isinstance(value, pd.Index | pd.Series | pd.DataFrame):
            return self._pack_pandas(value)
        # A user's annotations may hold anything, such as dates.
        return None if pd.isna(value) is True else str(value)

    def _pack_sets(self, sets: IndexedSets) -> Any:
        members = [sets.names, sets.genes, sets.sizes, sets.members.members()]
        parts: list[Any] = [*members, sets.descriptions, sets.details.source]
        details = sets.details
        extras = {
            "weights": sets.weights,
            "collections": [details.collections.get(name, "") for name in sets.names],
            "symbols": sets.shown_genes if details.symbols else None,
            "were_translated": details.were_translated,
        }
        parts.append(extras)
        return {"gene_sets": self.pack(parts)}

    def _pack_pandas(self, value: Any) -> Any:
        if isinstance(value, pd.MultiIndex):
            return {"multi_index": self.pack([list(value.levels), list(value.codes)])}
        if isinstance(value, pd.Index):
            return {"index": self.pack([value.to_numpy(), value.name])}
        if isinstance(value, pd.Series):
            return {"series": self.pack([value.to_numpy(), value.index, value.name])}
        if set(value.dtypes) == {np.dtype(float)}:
            return {"matrix": self.pack([value.to_numpy().T, value.index, value.columns])}
        columns = [_values_of(column) for _, column in value.items()]
        return {"frame": self.pack([columns, value.index, value.columns])}

    def _pack_objects(self, values: Ids) -> Any:
        if len(values) and isinstance(values[0], tuple):
            lists, genes = _core.Sets.of_lists(values.tolist())
            return {"gene_lists": self.pack([ids.array(genes), lists.sizes(), lists.members()])}
        if pd.api.types.infer_dtype(values, skipna=False) == "string":
            codes, distinct = pd.factorize(values)
            if len(values) > 2 * len(distinct):
                return {"repeated": self.pack([distinct, codes.astype(np.uint32)])}
            return {"objects": values.tolist()}
        return {"objects": self.pack(values.tolist())}

    def _pack_numbers(self, values: np.ndarray[Any, Any]) -> Any:
        name = f"arrays/{len(self._archive.namelist())}"
        stored = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
        self.write(name, stored.reshape(-1).view(np.uint8).data)
        return {"array": [name, stored.dtype.str, list(values.shape)]}


def _values_of(column: pd.Series) -> Any:
    if column.dtype == "category":
        return column.array
    if column.dtype == "str":
        # A long table's names recur, and each becomes a Python string only once.
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return ids.array(distinct)[codes]
    return column.to_numpy(object if column.dtype.kind in "mM" else None)


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive, self._unread = archive, size

    def read(self, name: str) -> bytearray:
        member = self._archive.getinfo(name)
        self._unread -= member.file_size
        if member.compress_type != zipfile.ZIP_STORED or self._unread < 0:
            raise ValueError(f"{name} claims more than the file holds")
        content = bytearray()
        with self._archive.open(member) as file:
            while piece := file.read(1 << 24):
                content += piece
        return content

    def unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.unpack(item) for item in value]
        if not isinstance(value, dict):
            return value
        [(tag, content)] = value.items()
        if tag == "dict":
            return {key: self.unpack(item) for key, item in content.items()}
        match tag, self.unpack(content):
            case "float", text:
                return float(text)
            case "tuple", items:
                return tuple(items)
            case "objects", items:
                return ids.array(items)
            case "array", [name, dtype, shape] if np.dtype(dtype).kind in "biuf":
                return np.frombuffer(self.read(name), dtype).reshape(shape)
            case "categorical", [codes, categories, ordered]:
                return pd.Categorical.from_codes(codes, categories, ordered)
            case "repeated", [distinct, codes]:
                return distinct[codes]
            case "gene_lists", [genes, sizes, members]:
                return decode(encode(sizes, members), genes)
            case "gene_sets", parts:
                return _gene_sets(*parts)
            case "index", [labels, name] if labels.dtype == object:
                return ids.index(labels, name)
            case "index", [labels, name]:
                return pd.Index(labels, name=name)
            case "multi_index", [levels, codes]:
                return pd.MultiIndex(levels, codes, names=[level.name for level in levels])
            case "series", [values, index, name]:
                return pd.Series(values, index=index, name=name)
            case "matrix", [by_column, index, columns]:
                return pd.DataFrame(by_column.T, index=index, columns=columns, copy=False)
            case "frame", [by_column, index, columns]:
                frame = pd.DataFrame(dict(enumerate(by_column)), index=index)
                return frame.set_axis(columns, axis=1)
        raise ValueError(f"unknown entry {tag!r}")


def _gene_sets(
    names: Ids,
    genes: Ids,
    sizes: Places,
    members: Places,
    descriptions: list[str],
    source: dict[str, str],
    extras: dict[str, Any] | None = None,
) -> IndexedSets:
    def by_name(texts: list[str]) -> dict[str, str]:
        return {name: text for name, text in zip(names, texts, strict=True) if text}

    extras = extras or {}
    weights, shown = extras.get("weights"), extras.get("symbols")
    fits = len(sizes) == len(names) and members.max(initial=0) < max(len(genes), 1)
    if not fits or (weights is not None and weights.shape != members.shape):
        raise ValueError("the gene sets do not fit together")
    symbols = {} if shown is None else dict(zip(genes, shown, strict=True))
    details = SetDetails(
        descriptions=by_name(descriptions),
        collections=by_name(extras.get("collections", [""] * len(names))),
        source=source,
        symbols={gene: symbol for gene, symbol in symbols.items() if gene != symbol},
        were_translated=bool(extras.get("were_translated")),
    )
    return IndexedSets(names, genes, encode(sizes, members), weights, details)


@dataclass(frozen=True)
class Header:
    kind: str
    #: The version of that kind's schema.
    version: int
    #: For a result, the files that were written beside it.
    files: tuple[str, ...] = ()

    @property
    def is_model(self) -> bool:
        return self.kind.endswith("_model")


def write(path: Path, header: Header, content: Mapping[str, object]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        writer = _Writer(archive)
        manifest = {
            "format": "setwise",
            "format_version": header.version,
            "setwise": _core.VERSION,
            "kind": header.kind,
            "files": header.files,
            "content": writer.pack(content),
        }
        writer.write(_MANIFEST, json.dumps(manifest, allow_nan=False).encode())


def is_ours(path: PathLike) -> bool:
    """Whether setwise wrote this file, even if it has been cut off since."""
    with reading(path), as_path(path).open("rb") as file:
        file.seek(_ZIP_ENTRY_HEADER)
        return file.read(8) in (b"arrays/0", _MANIFEST.encode()[:8])


def header_of(path: Path) -> Header | None:
    """`None` if the file is absent, damaged or another program's."""
    if not (path.is_file() and is_ours(path)):
        return None
    with suppress(InputError), opened(path, "file") as (header, _):
        return header
    return None


@contextmanager
def opened(path: PathLike, what: str) -> Iterator[tuple[Header, Callable[[], dict[str, Any]]]]:
    """The header, and a function that reads the content. Damage becomes an `InputError`."""
    damage = (ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError)
    with reading(path):
        try:
            with zipfile.ZipFile(as_path(path)) as archive:
                reader = _Reader(archive, as_path(path).stat().st_size)
                manifest = json.loads(reader.read(_MANIFEST))
                if manifest["format"] != "setwise":
                    raise ValueError("another program wrote it")
                files = tuple(map(str, manifest.get("files", ())))
                header = Header(str(manifest["kind"]), manifest["format_version"], files)
                yield header, lambda: reader.unpack(manifest["content"])
        except InputError:
            raise
        except (zipfile.BadZipFile, *damage) as error:
            raise InputError(f"{path} is damaged, or is not a setwise {what} ({error}).") from None
