"""The addresses of public records, and the cache that they are fetched into.

Nothing else in setwise uses the network.
"""

import gzip
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import count
from pathlib import Path
from typing import IO, cast

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike, as_path
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.formats import geo, gmt, text
from setwise.formats.grids import Delimited
from setwise.formats.rows import Row
from setwise.formats.writing import replacing

MSIGDB = "https://data.broadinstitute.org/gsea-msigdb/msigdb/release"
ENRICHR = "https://maayanlab.cloud/Enrichr"
GEO = "https://ftp.ncbi.nlm.nih.gov/geo"

_RETRIES = 3
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class NotOnServer(InputError):
    """The server has no file at the address."""


@dataclass(frozen=True)
class Remote:
    address: str
    #: The file's name in the cache.
    name: str
    version: str
    #: Raises an `InputError` unless the file is whole and readable.
    check: Callable[[Path], object]
    #: What to try if the download fails.
    hint: str = ""
    #: Copies what is worth keeping from the server's answer to the file.
    copy: Callable[[IO[bytes], IO[bytes]], None] = shutil.copyfileobj
    #: What to take instead if the server has no such file.
    fallback: Remote | None = None


def msigdb(server: str, collection: str, version: str, id_type: str) -> Remote:
    name = f"{_safe('collection', collection)}.v{_safe('version', version)}.{id_type}.gmt"
    return Remote(f"{server}/{version}/{name}", name, version, read_gmt)


def enrichr(server: str, library: str) -> Remote:
    address = f"{server}/geneSetLibrary?mode=text&libraryName={_safe('library', library)}"
    return Remote(address, f"{library}.gmt", library, read_enrichr)


def geo_record(server: str, accession: str, platform: str | None) -> Remote:
    found = re.fullmatch(r"(GSE|GDS|GPL)([0-9]{1,9})", str(accession))
    if not found:
        raise InputError(f"{accession!r} is not a GEO accession such as GSE14520, GDS505 or GPL96.")
    prefix, number = found.groups()
    kind = {"GSE": "series", "GDS": "datasets", "GPL": "platforms"}[prefix]
    folder = f"{server}/{kind}/{prefix}{number[:-3]}nnn/{accession}"
    part = "" if platform is None else "-" + _safe("platform", platform)
    if prefix == "GSE":
        name = f"{accession}{part}_series_matrix.txt.gz"
        hint = " A series on several platforms needs platform=."
        return Remote(f"{folder}/matrix/{name}", name, accession, _check_geo, hint)
    if prefix == "GDS":
        name = f"{accession}.soft.gz"
        return Remote(f"{folder}/soft/{name}", name, accession, _check_geo)
    submitted = Remote(
        f"{folder}/soft/{accession}_family.soft.gz",
        f"{accession}.soft",
        accession,
        _check_geo,
        f" Nor is there a {accession}.annot.gz. Sequencing platforms have no table of probes.",
        copy=_copy_platform,
    )
    name = f"{accession}.annot.gz"
    return Remote(f"{folder}/annot/{name}", name, accession, _check_geo, fallback=submitted)


def _copy_platform(family: IO[bytes], file: IO[bytes]) -> None:
    """Stop where the platform's samples and series begin, as they can run to many gigabytes."""
    with gzip.GzipFile(fileobj=family) as decompressed:
        while line := decompressed.readline(limits.LINE_CHARACTERS):
            if line.startswith((b"^SAMPLE", b"^SERIES")):
                return
            file.write(line)
            limits.check("The platform", file.tell(), limits.TEXT_CHARACTERS, "characters")


def _safe(option: str, value: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w.()-]{0,150}", value, re.ASCII):
        raise InputError(f"{option} may hold only letters, digits and . _ - ( ), not {value!r}.")
    return value


def read_gmt(path: Path) -> IndexedSets:
    return _sets_of(path, Delimited(path, "\t").rows())


def read_enrichr(path: Path) -> IndexedSets:
    return _sets_of(path, _named_apart(Delimited(path, "\t").rows()))


def _sets_of(path: Path, rows: list[Row]) -> IndexedSets:
    sets = gmt.described_sets(gmt.by_row(path, rows))
    if len(sets.genes) == 0:
        raise InputError("it holds no gene sets")
    return sets


def _named_apart(rows: list[Row]) -> list[Row]:
    """Different sets that share a name become "name", "name (2)" and so on."""
    taken = {ids.trim(row.cells[0]) for row in rows}
    names_by_members: dict[str, dict[frozenset[str], str]] = {}
    renamed = []
    for row in rows:
        name, members = ids.trim(row.cells[0]), frozenset(filter(None, row.cells[2:]))
        namesakes = names_by_members.setdefault(name, {members: name})
        if members not in namesakes:
            numbered = (f"{name} ({number})" for number in count(len(namesakes) + 1))
            namesakes[members] = next(free for free in numbered if free not in taken)
            taken.add(namesakes[members])
        renamed.append(row._replace(cells=[namesakes[members], *row.cells[1:]]))
    return renamed


def _check_geo(path: Path) -> None:
    if not geo.is_geo(next(text.blocks(path), "")):
        raise InputError(f"{path} is not a GEO file.")
    _, blocks = geo.split(path, text.blocks(path))
    for _ in blocks:
        pass


def cache_folder(given: PathLike | None = None) -> Path:
    import platformdirs

    return as_path(
        given or os.environ.get("SETWISE_CACHE") or platformdirs.user_cache_dir("setwise")
    )


def fetch(
    remote: Remote, cache: PathLike | None, *, refresh: bool = False
) -> tuple[Path, dict[str, str]]:
    """The cached file and its record. A file enters the cache only whole and readable."""
    folder = cache_folder(cache)
    for kept in () if refresh else (remote, remote.fallback):
        if kept and (found := _cached(kept, folder)):
            return found
    try:
        return _download(remote, folder)
    except NotOnServer:
        if remote.fallback is None:
            raise
    return _download(remote.fallback, folder)


def _cached(remote: Remote, folder: Path) -> tuple[Path, dict[str, str]] | None:
    import pooch

    path = folder / remote.name
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        record = json.loads(_record_of(path).read_bytes())
        if (record["address"], record["sha256"]) == (remote.address, pooch.file_hash(path)):
            return path, record
    return None


def _record_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _download(remote: Remote, folder: Path) -> tuple[Path, dict[str, str]]:
    import pooch
    from urllib3.exceptions import HTTPError

    path = folder / remote.name
    with replacing(path) as staged:
        try:
            with _answer(remote.address) as answer, staged.open("wb") as file:
                remote.copy(answer, file)
            remote.check(staged)
        except (OSError, EOFError, zlib.error, HTTPError, InputError) as error:
            # The staged file is gone by the time anyone reads this.
            reason = str(error).replace(str(staged), "the server's answer").rstrip(".")
            kind = NotOnServer if isinstance(error, NotOnServer) else InputError
            raise kind(f"Could not download {remote.address}: {reason}.{remote.hint}") from None
        record = {
            "address": remote.address,
            "version": remote.version,
            "sha256": pooch.file_hash(staged),
            "downloaded": datetime.now(UTC).date().isoformat(),
        }
    with replacing(_record_of(path)) as staged:
        staged.write_text(json.dumps(record, indent=2))
    return path, record


@contextmanager
def _answer(address: str) -> Iterator[IO[bytes]]:
    """The body at an address, as a stream. A busy server is asked again a few times."""
    import requests
    from urllib3 import Retry

    retry = Retry(
        total=_RETRIES,
        connect=1,
        backoff_factor=0.5,
        status_forcelist=_PASSING_STATUSES,
        raise_on_status=False,
        # A server could ask for a wait of hours.
        respect_retry_after_header=False,
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        with session.get(address, stream=True, timeout=60) as response:
            if response.status_code == HTTPStatus.NOT_FOUND:
                raise NotOnServer("the server has no such file (404)")
            response.raise_for_status()
            response.raw.decode_content = True
            yield cast(IO[bytes], response.raw)
