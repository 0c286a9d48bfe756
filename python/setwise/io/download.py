"""Named collections and GEO records, fetched on request into a cache.

Nothing else in setwise uses the network.
"""

import json
import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from setwise import options
from setwise.errors import InputError, Notes
from setwise.gene_sets import GeneSets
from setwise.io import gmt, table, text
from setwise.io.geo import is_geo, split
from setwise.io.text import PathLike
from setwise.io.writing import replacing

MSIGDB = "https://data.broadinstitute.org/gsea-msigdb/msigdb/release"
ENRICHR = "https://maayanlab.cloud/Enrichr"
GEO = "https://ftp.ncbi.nlm.nih.gov/geo"


def fetch_msigdb(
    collection: str,
    *,
    version: str,
    id_type: str = "symbols",
    cache: PathLike | None = None,
    server: str = MSIGDB,
) -> GeneSets:
    """Download a collection of one MSigDB release, or take it from the cache.

    Parameters
    ----------
    collection
        Such as "h.all", "c2.cp.reactome" or "mh.all".
    version
        The release, such as "2024.1.Hs" or "2024.1.Mm".
    id_type
        "symbols" or "entrez".
    cache
        The folder for downloads, instead of SETWISE_CACHE or the system's place for caches.
    server
        The address of a mirror.
    """
    options.choice("id_type", id_type, ("symbols", "entrez"))
    name = f"{_safe('collection', collection)}.v{_safe('version', version)}.{id_type}.gmt"
    return _fetch_sets(f"{server}/{version}/{name}", name, version, cache)


def fetch_enrichr(
    library: str, *, cache: PathLike | None = None, server: str = ENRICHR
) -> GeneSets:
    """Download an Enrichr library, such as "KEGG_2021_Human", or take it from the cache."""
    address = f"{server}/geneSetLibrary?mode=text&libraryName={_safe('library', library)}"
    return _fetch_sets(address, f"{library}.gmt", library, cache)


def fetch_geo(
    accession: str, *, platform: str | None = None, cache: PathLike | None = None, server: str = GEO
) -> Path:
    """Download a GEO record, or take it from the cache, and return its path.

    Parameters
    ----------
    accession
        A series (GSE) gives its series matrix, a data set (GDS) its SOFT file, and a platform
        (GPL) its annotation table.
    platform
        Which matrix to take of a series that used several platforms.
    """
    found = re.fullmatch(r"(GSE|GDS|GPL)([0-9]{1,9})", str(accession))
    if not found:
        raise InputError(f"{accession!r} is not a GEO accession such as GSE14520, GDS505 or GPL96.")
    part = "" if platform is None else "-" + _safe("platform", platform)
    kind, inner, ending = {
        "GSE": ("series", "matrix", f"{part}_series_matrix.txt.gz"),
        "GDS": ("datasets", "soft", ".soft.gz"),
        "GPL": ("platforms", "annot", ".annot.gz"),
    }[found[1]]
    name = accession + ending
    address = f"{server}/{kind}/{found[1]}{found[2][:-3]}nnn/{accession}/{inner}/{name}"
    hint = " A series on several platforms needs platform=." if kind == "series" else ""
    return _fetch(address, name, accession, cache, _check_geo, hint)[0]


def _safe(option: str, value: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w.()-]{0,150}", value, re.ASCII):
        raise InputError(f"{option} may hold only letters, digits and . _ - ( ), not {value!r}.")
    return value


def _read_gmt(path: Path) -> GeneSets:
    return gmt.parse_gmt(path, table.read_rows(path, Notes(), "\t")[0])


def _check_geo(path: Path) -> None:
    if not is_geo(next(text.blocks(path), "")):
        raise InputError("it is not a GEO file")
    for _ in split(path, text.blocks(path))[1]:
        pass


def _fetch_sets(address: str, name: str, version: str, cache: PathLike | None) -> GeneSets:
    path, record = _fetch(address, name, version, cache, _read_gmt)
    sets = _read_gmt(path)
    sets._source = record
    return sets


def _fetch(
    address: str,
    name: str,
    version: str,
    cache: PathLike | None,
    check: Callable[[Path], Any],
    hint: str = "",
) -> tuple[Path, dict[str, str]]:
    """The cached file and its record. A file enters the cache only whole and readable."""
    import pooch

    folder = text.as_path(cache or os.environ.get("SETWISE_CACHE") or pooch.os_cache("setwise"))
    path, record_path = folder / name, folder / f"{name}.json"
    if path.exists() and record_path.exists():
        try:
            record = json.loads(record_path.read_bytes())
            if (record["address"], record["sha256"]) == (address, pooch.file_hash(path)):
                return path, record
        except (ValueError, KeyError, TypeError):
            pass
    with replacing(path) as staged:
        try:
            pooch.HTTPDownloader(timeout=60)(address, str(staged), None)
            check(staged)
        except (OSError, InputError) as error:
            raise InputError(f"Could not download {address}: {error}{hint}") from None
        record = {"address": address, "version": version, "sha256": pooch.file_hash(staged)}
    record["downloaded"] = datetime.now(UTC).date().isoformat()
    with replacing(record_path) as staged:
        staged.write_text(json.dumps(record, indent=2))
    return path, record
