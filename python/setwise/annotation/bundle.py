"""The tables that ship with setwise. Each is read when it is first needed, and then kept."""

import json
import zlib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids, Integers

Species = Literal["human", "mouse"]
Scheme = Literal["symbol", "entrez", "ensembl", "uniprot"]

_FOLDER = files("setwise.annotation") / "bundled"


def column(table: str, name: str) -> Any:
    """As an array of Arrow's."""
    from pyarrow import BufferReader, parquet

    content = BufferReader((_FOLDER / f"{table}.parquet").read_bytes())
    return parquet.ParquetFile(content).read([name], use_threads=False)[name].combine_chunks()


def as_text(values: Any) -> Ids:
    return values.cast("string").to_numpy(zero_copy_only=False)


def checksum(*tables: str) -> int:
    return zlib.crc32(b"".join((_FOLDER / f"{name}.parquet").read_bytes() for name in tables))


def releases() -> dict[str, str]:
    """By table."""
    return json.loads((_FOLDER / "releases.json").read_bytes())


def release(table: str) -> str:
    return releases()[table]


@cache
def names(species: Species, scheme: Literal["symbol", "entrez"]) -> Ids:
    """Of each of a species' genes. Elsewhere, a gene is its place in this order."""
    return as_text(column(species, scheme))


@cache
def _genes_by_id(species: Species, name: str) -> tuple[pd.Index, Integers]:
    """The gene of each distinct id. The last, -1, answers for the ids that are unknown."""
    if name in ("symbol", "entrez"):
        own = names(species, name)
        return pd.Index(own, dtype=object), np.r_[: len(own), -1]
    lists = column(species, name)
    known = pd.Index(as_text(lists.flatten()), dtype=object)
    return known, np.r_[lists.value_parent_indices().to_numpy(), -1]


def genes_with(species: Species, scheme: Scheme | Literal["former"], wanted: Ids) -> Integers:
    """The gene that has each id, or -1."""
    known, genes = _genes_by_id(species, scheme)
    return genes[known.get_indexer(pd.Index(wanted, dtype=object))]


@cache
def orthologs() -> pd.DataFrame:
    """Pairs of genes, in the columns `human` and `mouse`."""
    return pd.DataFrame({side: column("orthologs", side).to_numpy() for side in ("human", "mouse")})


@cache
def symbols_only_in(species: Literal["mouse", "rat"]) -> frozenset[str]:
    """Those that the other of these two does not have."""
    return frozenset(column(f"only_{species}", "symbol").to_pylist())
