"""The file of counts that a tool writes for one sample, and where a folder has them."""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from setwise.base.arrays import Floats
from setwise.base.errors import InputError
from setwise.base.paths import COMPRESSED
from setwise.formats import archive, rows, text
from setwise.formats.table import plain

#: The endings that tools give, in the order in which a folder's files are preferred.
_ENDINGS = [
    re.compile(pattern)
    for pattern in (
        r"[._]?merged\.gene_counts_length_scaled\.tsv$",
        r"[._]?merged\.gene_counts\.tsv$",
        r"[._]?genes\.results$",
        r"[._]?quant\.sf$",
        r"[._]?abundance\.tsv$",
        r"[._]?isoforms\.results$",
        r"[._]?ReadsPerGene\.out\.tab$",
        r"(?i)([._-](htseq|featurecounts|gene|star|read|raw))*([._-]?counts?)?\.(txt|tsv|csv|tab|counts?|htseq|out)$",
    )
]
_MERGED, _DEEPEST = 2, 3
_COUNT = re.compile(r"\d+(\.\d*)?([eE]\+?\d+)?")


class Tool(NamedTuple):
    name: str
    #: The columns of counts, of which STAR has one for each strandedness; then of TPM and length.
    columns: tuple[int, ...]
    has_header: bool = True
    of_transcripts: bool = False


class SampleFile(NamedTuple):
    path: Path
    tool: Tool
    #: An Arrow array.
    ids: Any
    #: A row for each of the tool's columns.
    values: Floats
    #: Whether its last count is surely whole.
    is_finished: bool


def candidates(folder: Path) -> list[Path]:
    """The files with the likeliest ending. A saved result or a pipeline's scratch has none."""
    found = []
    for parent, folders, names in folder.walk(follow_symlinks=True):
        is_deepest = len(parent.parts) - len(folder.parts) >= _DEEPEST
        folders[:] = [
            name for name in folders if not (is_deepest or name[0] == "." or name == "work")
        ]
        if archive.RECORD not in names:
            found += [parent / name for name in names if name[0] != "."]
    named = [(_name(path), path) for path in sorted(found)]
    by_ending = ([path for name, path in named if ending.search(name)] for ending in _ENDINGS)
    return next(filter(None, by_ending), [])


def _name(path: Path) -> str:
    return COMPRESSED.sub("", path.name)


def is_merged(path: Path) -> bool:
    """Whether it is nf-core/rnaseq's table of all the samples."""
    return any(ending.search(_name(path)) for ending in _ENDINGS[:_MERGED])


def sample_name(path: Path) -> str:
    """The file's name without the tool's ending, or else its folder's."""
    name = _name(path)
    found = next(filter(None, (ending.search(name) for ending in _ENDINGS)), None)
    return (name[: found.start()] if found else name) or path.absolute().parent.name


def _tool_of(cells: list[str], second: list[str]) -> Tool | None:
    keys = list(map(plain, cells))

    def places(*names: str) -> tuple[int, ...]:
        return tuple(map(keys.index, names)) if set(names) <= set(keys) else ()

    if found := places("numreads", "tpm", "effectivelength"):
        return Tool("salmon", found, of_transcripts=True)
    if found := places("estcounts", "tpm", "efflength"):
        return Tool("kallisto", found, of_transcripts=True)
    if found := places("expectedcount", "tpm", "effectivelength"):
        return (
            Tool("RSEM", found, of_transcripts=True)
            if keys[0] == "transcriptid"
            else Tool("RSEM", found[:1])
        )
    if found := places("unstranded", "strandedfirst", "strandedsecond"):
        return Tool("STAR", found)
    if keys[0] == "nunmapped" and len(keys) == 4:
        return Tool("STAR", (1, 2, 3), has_header=False)
    if keys[0] == "geneid" and keys[5:-1] == ["length"]:
        return Tool("featureCounts", (6,))
    are_counts = [bool(_COUNT.fullmatch(cell.strip('"'))) for cell in second[1:]]
    if are_counts in ([True], [False, True]):
        return Tool(
            "HTSeq", (len(second) - 1,), has_header=not _COUNT.fullmatch(cells[-1].strip('"'))
        )
    return None


def read(path: Path) -> SampleFile | None:
    """`None` if it is another kind of file."""
    import pyarrow
    from pyarrow import csv

    content = text.read_text(path)
    lines = io.StringIO(content[: 1 << 16]).readlines()[:100]
    comments = next((place for place, line in enumerate(lines) if line[0] != "#"), len(lines))
    if len(lines) - comments < 2:
        raise InputError(f"{path} is empty or cut off. Count that sample again, or exclude it.")
    delimiter = "\t" if "\t" in lines[comments] else rows.find_delimiter("".join(lines), ";, ")
    first, second = (line.rstrip("\n").split(delimiter) for line in lines[comments : comments + 2])
    if (tool := _tool_of(first, second)) is None:
        return None
    types = {"0": pyarrow.string()} | {str(column): pyarrow.float64() for column in tool.columns}
    try:
        table = csv.read_csv(
            text.for_arrow(content),
            csv.ReadOptions(
                use_threads=False,
                block_size=1 << 24,
                skip_rows=comments + tool.has_header,
                column_names=list(map(str, range(len(second)))),
            ),
            csv.ParseOptions(delimiter=delimiter),
            csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
        )
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is cut off or damaged ({error}).") from None
    values = np.array([column.to_numpy() for column in table.columns[1:]])
    is_summary = table.column(0)[-1].as_py().startswith("__")
    return SampleFile(path, tool, table.column(0), values, content.endswith("\n") or is_summary)
