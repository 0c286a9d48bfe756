"""What each saved kind holds, and how its older files are brought up to date."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any

import pandas as pd

from setwise.base.errors import InputError
from setwise.base.paths import PathLike
from setwise.data.sets import IndexedSets
from setwise.formats import archive
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.results import dropped

#: What is saved, by name.
Parts = dict[str, Any]
#: From the parts of one version to those of the next.
Migration = Callable[[Parts], Parts]


@dataclass(frozen=True)
class Columns:
    """A DataFrame with at least the columns in `names`, which spaces part."""

    names: str


Declared = type | UnionType | Columns


def _fits(value: object, declared: Declared) -> bool:
    if isinstance(declared, Columns):
        return isinstance(value, pd.DataFrame) and set(declared.names.split()) <= set(value.columns)
    return isinstance(value, declared)


@dataclass(frozen=True)
class Schema:
    """To change what a kind saves, change `parts` and append a migration."""

    kind: str
    parts: Mapping[str, Declared]
    migrations: tuple[Migration, ...] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def write(self, path: Path, holder: object, files: tuple[str, ...] = ()) -> None:
        """Save the attributes of `holder` that are named as the parts are."""
        values = {name: getattr(holder, name) for name in self.parts}
        content = {
            name: value.indexed if isinstance(value, GeneSets) else value
            for name, value in values.items()
        }
        archive.write(path, archive.Header(self.kind, self.version, files), content)

    def read(self, path: PathLike, version: int, read_content: Callable[[], Parts]) -> Parts:
        """Today's parts, from a file of any version. A `ValueError` means that it is damaged."""
        if version > self.version:
            raise InputError(
                f"{path} has format version {version}, and this setwise reads up to"
                f" {self.version}. Upgrade setwise."
            )
        if version < 1:
            raise ValueError(f"there is no format version {version}")
        parts = {
            name: GeneSets.of(value) if isinstance(value, IndexedSets) else value
            for name, value in read_content().items()
        }
        for migrate in self.migrations[version - 1 :]:
            parts = migrate(parts)
        for name, declared in self.parts.items():
            if not _fits(parts[name], declared):
                raise ValueError(f"its {name} is not what a {self.kind} holds")
        return {name: parts[name] for name in self.parts}


def _with_nothing_dropped(parts: Parts) -> Parts:
    """Version 1 kept only what its notes name."""
    return parts | {"dropped": pd.DataFrame(columns=dropped.COLUMNS)}


def result_schema(
    kind: str, columns: str, parts: Mapping[str, Declared], migrations: tuple[Migration, ...] = ()
) -> Schema:
    """Every result has a table with `columns`, params, notes and what it dropped."""
    every_part: dict[str, Declared] = {
        "table": Columns(columns),
        "params": dict,
        "notes": list,
        "dropped": Columns(" ".join(dropped.COLUMNS)),
        **parts,
    }
    return Schema(kind, every_part, (_with_nothing_dropped, *migrations))
