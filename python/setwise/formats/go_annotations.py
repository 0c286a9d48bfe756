"""GAF files and NCBI's gene2go, streamed. Each has a line for each annotation of a gene."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import is_path, suffix
from setwise.formats.grids import Delimited
from setwise.formats.table import plain

_GENE2GO_HEADER = re.compile(r"#?(?:Format: )?tax_id[\t ]GeneID[\t ]GO_ID[\t ]Evidence[\t ]Qual")
_GAF_HEADER = re.compile(r"\s*(?:!.*\n)*?! *gaf-version:")
_GAF_LINE = re.compile(
    r"\s*(?:!.*\n)*+(?:[^\t\n]*\t){4}\w+:\d+\t(?:[^\t\n]*\t){3}[A-Z]\t(?:[^\t\n]*\t){3}\w*axon:"
)
_GAF_DATE = re.compile(r"^! *(?:date[- ])?generated(?: on)?: *(\d{4}-\d\d-\d\d)", re.I | re.M)


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    #: How the lines that are no annotations start.
    comments: tuple[str, ...]
    fewest_fields: int
    #: The place of each field that is read.
    fields: Mapping[str, int]
    #: The fields that could be the genes, by what `gene_column` may call them.
    gene_fields: Mapping[str, int]

    def with_genes_from(self, origin: object, gene_column: str | None) -> Format:
        if gene_column is None:
            return self
        for name, place in self.gene_fields.items():
            if plain(gene_column) in (plain(name), str(place + 1)):
                return replace(self, fields={**self.fields, "gene": place})
        raise InputError(
            f"{origin} is a {self.name} file, so gene_column must be one of"
            f" {listed(self.gene_fields)}, not {gene_column!r}."
        )


GAF = Format(
    name="GAF",
    comments=("!",),
    # The last two of its 17 are optional, and some writers leave off their tabs.
    fewest_fields=15,
    fields={
        "database": 0,
        "id": 1,
        "gene": 2,
        "qualifier": 3,
        "set": 4,
        "evidence": 6,
        "branch": 8,
        "product": 11,
        "taxon": 12,
    },
    gene_fields={"symbol": 2, "id": 1, "DB_Object_Symbol": 2, "DB_Object_ID": 1},
)
GENE2GO = Format(
    name="gene2go",
    comments=("#", "tax_id"),
    fewest_fields=8,
    fields={
        "taxon": 0,
        "gene": 1,
        "set": 2,
        "evidence": 3,
        "qualifier": 4,
        "description": 5,
        "branch": 7,
    },
    gene_fields={"id": 1, "GeneID": 1},
)


def format_of(file: Delimited) -> Format | None:
    if _GENE2GO_HEADER.match(file.opening):
        return GENE2GO
    has_ending = is_path(file.origin) and suffix(file.origin) == ".gaf"
    is_gaf = has_ending or _GAF_HEADER.match(file.opening) or _GAF_LINE.match(file.opening)
    return GAF if is_gaf else None


def date_of(file: Delimited) -> str:
    """When a GAF was made. Later dates in its header are those of the files that went into it."""
    found = _GAF_DATE.search(file.opening, endpos=1 << 16)
    return found[1] if found else ""


def read_pieces(
    file: Delimited, kind: Format, taxa: Collection[str], notes: Notes
) -> Iterator[pd.DataFrame]:
    """The fields as text, a block of lines at a time. Blocks with none of `taxa` may be skipped."""
    first_line, block = 1, ""
    for block in chain([file.opening], file.later):
        # A species is under a hundredth of gene2go, and a search is far quicker than parsing.
        is_needed = kind.fields["taxon"] > 0 or not taxa or _starts_a_line(taxa, block)
        if is_needed or first_line == 1 or not block.endswith("\n"):
            yield _parse(file.origin, kind, block, first_line)
        first_line += block.count("\n")
    if block and not block.endswith("\n"):
        notes.warn(f"The last line of the {kind.name} file has no end, so it may be cut off.")


def _starts_a_line(taxa: Collection[str], block: str) -> bool:
    return any(block.startswith(f"{taxon}\t") or f"\n{taxon}\t" in block for taxon in taxa)


def _parse(origin: object, kind: Format, block: str, first_line: int) -> pd.DataFrame:
    import pyarrow
    import pyarrow.compute

    compute: Any = pyarrow.compute
    lines = compute.split_pattern(pyarrow.array([block], pyarrow.large_string()), "\n").flatten()
    is_skipped = compute.match_substring_regex(lines, rf"^(?:{'|'.join(kind.comments)}|\s*$)")
    places = compute.indices_nonzero(compute.invert(is_skipped))
    rows = compute.split_pattern(lines.take(places), "\t")
    widths = compute.list_value_length(rows).to_numpy()
    if (is_short := widths < kind.fewest_fields).any():
        row = int(is_short.argmax())
        raise InputError(
            f"{origin}, line {first_line + places[row].as_py()}: a {kind.name} file has at least"
            f" {kind.fewest_fields} fields parted by tabs, but this line has {widths[row]}."
            " If the file is cut off, fetch it again."
        )
    columns = {
        name: compute.utf8_trim_whitespace(compute.list_element(rows, place))
        for name, place in kind.fields.items()
    }
    # In "taxon:9606|taxon:1280", the second is an organism that the gene acts on.
    columns["taxon"] = compute.replace_substring_regex(columns["taxon"], r"^\D*(\d*).*", r"\1")
    return pyarrow.table(columns).to_pandas()
