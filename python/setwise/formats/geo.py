"""NCBI GEO's series matrices, data sets (GDS) and platform tables."""

import re
from collections.abc import Iterator
from itertools import chain

import pandas as pd

from setwise.base import limits
from setwise.base.errors import InputError
from setwise.base.paths import PathLike
from setwise.data import ids
from setwise.formats import rows

_START = re.compile(
    r'\s*"?(?:!series_|!sample_|\^(?:database|dataset|platform|annotation|series|sample))', re.I
)
# A family file may have a table of the submitter's about the series, above the platform's.
_BEGIN = re.compile(r'^"?!(?!series_table)\w+_table_begin.*\n', re.MULTILINE)
_END = re.compile(r'^"?!\w+_table_end', re.MULTILINE)
_BEFORE_ENTRY = re.compile(r'\n(?="?(?:![A-Za-z]+_|[#^]\w+ =))')
_FAMILY = re.compile(r"^\^(?:SERIES|SAMPLE) = *(GSE\d+)?", re.MULTILINE)
_PLATFORM_TABLE = re.compile(r'^"?!platform_table_begin', re.MULTILINE)


def is_geo(text: str) -> bool:
    return _START.match(text) is not None


def split(path: PathLike, blocks: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The text above a GEO file's table, and the table's text in blocks."""
    preamble = ""
    for block in blocks:
        if begin := _BEGIN.search(block):
            return preamble + block[: begin.end()], _table(
                path, chain([block[begin.end() :]], blocks)
            )
        preamble += block
        limits.check(path, len(preamble), limits.TEXT_CHARACTERS, "characters")
    _refuse_family(path, preamble)
    raise InputError(f"{path} has no table: it is cut off, or is a GEO record without one.")


def refuse_as_matrix(path: PathLike, preamble: str) -> None:
    """Raise unless the table below `preamble` has a column of values for each sample."""
    _refuse_family(path, preamble)
    if _PLATFORM_TABLE.search(preamble):
        raise InputError(
            f"{path} describes a platform's probes, so it can serve as id_map. The values are in"
            " a series matrix, which fetch_geo downloads given the series' GSE number."
        )


def _refuse_family(path: PathLike, preamble: str) -> None:
    if family := _FAMILY.search(preamble):
        series = family[1] or "GSE..."
        raise InputError(
            f"{path} is a SOFT file, which keeps each sample apart. Use the series matrix,"
            f' {series}_series_matrix.txt.gz, which fetch_geo("{series}") downloads.'
        )


def _table(path: PathLike, blocks: Iterator[str]) -> Iterator[str]:
    for block in blocks:
        line = block.rfind("\n", 0, mark) + 1 if (mark := block.find("_table_end")) > 0 else None
        if line is not None and (end := _END.search(block, line)):
            yield block[: end.start()]
            # Reading on checks the checksum of a compressed file.
            for _ in blocks:
                pass
            return
        yield block
    raise InputError(f"{path} is cut off: its table has no end line. Fetch it again.")


def parse_samples(path: PathLike, preamble: str) -> pd.DataFrame:
    """Annotations by accession, as text. Each kind of characteristic has its own column."""
    columns = _of_series(path, preamble) or _of_data_set(preamble)
    if not columns:
        _refuse_family(path, preamble)
        raise InputError(f"{path} describes no samples.")
    return pd.DataFrame(columns, dtype=object).fillna("")


def _entries(preamble: str) -> list[str]:
    """A line for each entry, though submitters' text may hold line breaks."""
    return [entry.strip().replace("\n", " ") for entry in _BEFORE_ENTRY.split(preamble)]


def _of_series(path: PathLike, preamble: str) -> dict[str, dict[str, str]]:
    fields = [
        (row.cells[0].removeprefix("!Sample_"), [ids.trim(cell) for cell in row.cells[1:]])
        for entry in _entries(preamble)
        for row in rows.split(path, entry, "\t")
        if row.cells[0].startswith("!Sample_")
    ]
    samples = next((values for name, values in fields if name == "geo_accession"), [])
    # The accessions come first, as only they are sure to have every sample, in order.
    fields.sort(key=lambda field: field[0] != "geo_accession")
    geos_own: dict[str, dict[str, str]] = {}
    characteristics: dict[str, dict[str, str]] = {}
    spellings: dict[str, str] = {}
    for field, values in fields:
        for sample, value in zip(filter(None, samples), values, strict=False):
            name, columns = field, geos_own
            # Samples need not list their characteristics in the same order.
            if field.startswith("characteristics") and ":" in value:
                name, value = map(ids.trim, value.split(":", 1))
                name += "" if field.endswith("ch1") else " " + field[-3:]
                name, columns = spellings.setdefault(name.casefold(), name), characteristics
            if value or field == "geo_accession":
                column = columns.setdefault(name, {})
                column[sample] = f"{column[sample]}; {value}" if sample in column else value
    # Whoever asks for "status" or "type" means the submitter's, if there is one.
    return {
        f"geo_{name}" if name.casefold() in spellings else name: column
        for name, column in geos_own.items()
    } | characteristics


def _of_data_set(preamble: str) -> dict[str, dict[str, str]]:
    columns: dict[str, dict[str, str]] = {}
    for subset in "\n".join(_entries(preamble)).split("^SUBSET")[1:]:
        fields = dict(re.findall(r"^!subset_(\w+) = (.*)$", subset, re.MULTILINE))
        column = columns.setdefault(ids.trim(fields.get("type", "subset")), {})
        for sample in fields.get("sample_id", "").split(","):
            column[ids.trim(sample)] = fields.get("description", "")
    return columns


def describes_samples(preamble: str) -> bool:
    return "!Sample_geo_accession" in preamble or "^SUBSET" in preamble
