"""One matrix of counts from a file for each sample."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from setwise.base import limits
from setwise.base.arrays import Floats, Ids
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.matrix import Matrix
from setwise.formats import sample_files
from setwise.formats.sample_files import SampleFile
from setwise.inputs.expression import transcripts
from setwise.inputs.options import InputOptions
from setwise.inputs.roles.sample_names import match_samples

#: A library is stranded if one strand has this share of the two strands' counts.
_STRANDED = 0.8
_STRANDS = "unstranded", "forward", "reverse"
_TOOLS = "HTSeq, STAR, featureCounts, salmon, kallisto or RSEM"


def joined(
    paths: Sequence[Path], folder: Path | None, options: InputOptions, notes: Notes
) -> Matrix:
    """Of a `folder`'s paths, those that are other kinds of file are passed over."""
    name_of = dict(zip(paths, _names(paths, options.evidence.samples), strict=True))
    paths = [path for path in paths if name_of[path] not in options.excluded]
    named = dict.fromkeys(path for path in paths if name_of[path] in options.evidence.samples)
    first = next(filter(None, map(sample_files.read, [*named, *paths])), None)
    if first is None:
        raise InputError(f"{folder or listed(paths)} has no sample's counts from {_TOOLS}.")
    names = ids.clean(first.ids.to_numpy())
    by_gene = None
    if first.tool.of_transcripts:
        id_map = options.id_map or (transcripts.map_beside(folder, notes) if folder else None)
        by_gene = transcripts.Transcripts.of(names, first.values[0], id_map, first.path, notes)
    genes = names if by_gene is None else by_gene.genes
    limits.check_matrix("The samples' files", len(genes), len(paths))

    def read(path: Path) -> SampleFile | None:
        if (file := sample_files.read(path)) is None:
            if folder is None:
                raise InputError(f"{path} is not one sample's counts from {_TOOLS}.")
            return None
        values = _in_order_of(first, file)
        return file._replace(ids=None, values=values if by_gene is None else by_gene.summed(values))

    def read_if_meant(path: Path) -> SampleFile | None:
        """A file that the sheet does not name, such as a README, may be anything."""
        if not (folder and named) or path in named:
            return read(path)
        with suppress(InputError):
            return read(path)
        return None

    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, 8)) as pool:
        found = dict(zip(paths, pool.map(read_if_meant, paths), strict=True))
    notes.dropped(
        [path.name for path in paths if not found[path]], "file", "with no sample's counts"
    )
    files = list(filter(None, found.values()))
    samples = ids.array(name_of[file.path] for file in files)
    _require_whole(files, samples)
    notes.method(
        f"The counts of {counted(len(files), 'file')} in {first.tool.name}'s format were joined."
    )
    values = [file.values for file in files]
    if by_gene is not None:
        notes.method(
            f"Transcripts were added up into {len(genes):,} genes, and scaled for their length"
            " (lengthScaledTPM; Soneson et al. 2015)."
        )
        return Matrix(transcripts.length_scaled(values), genes, samples, is_mapped=True)
    row = _strand(values, names, notes) if first.tool.name == "STAR" else 0
    return Matrix(np.array([own[row] for own in values]).T, genes, samples)


def _names(paths: Sequence[Path], in_sheet: frozenset[str]) -> Ids:
    """As the sheet spells them, if it names a file or a part of its name."""
    names = ids.array(map(sample_files.sample_name, paths))
    if not ids.are_distinct(names):
        names = ids.array(path.absolute().parent.name for path in paths)
        names = (
            names if ids.are_distinct(names) else ids.array(map(sample_files.sample_name, paths))
        )
    unknown = np.flatnonzero(~ids.among(names, in_sheet))
    cells = ids.array(sorted(in_sheet.difference(names)))
    if len(unknown) and len(cells):
        own = [f"{names[place]}.txt" for place in unknown]
        found = match_samples(cells, ids.array(own))
        names[unknown[found >= 0]] = cells[found[found >= 0]]
    return names


def _in_order_of(first: SampleFile, file: SampleFile) -> Floats:
    if file.tool.name != first.tool.name or len(file.values) != len(first.values):
        raise InputError(
            f"{first.path} is from {first.tool.name}, but {file.path} from {file.tool.name}. Count"
            " all the samples alike."
        )
    if file.ids.equals(first.ids):
        return file.values
    short, long = sorted([first, file], key=lambda one: len(one.ids))
    places = (
        ids.lookup(file.ids.to_numpy(), first.ids.to_numpy())
        if len(short.ids) == len(long.ids)
        else [-1]
    )
    if np.min(places) < 0:
        raise InputError(
            f"{short.path} has {len(short.ids):,} rows, which are not the {len(long.ids):,} of"
            f" {long.path}. Is it cut off, or counted with another annotation?"
        )
    return file.values[:, places]


def _require_whole(files: list[SampleFile], samples: Ids) -> None:
    if twice := [name for name, count in Counter(samples).items() if count > 1]:
        own = (file.path for file, name in zip(files, samples, strict=True) if name == twice[0])
        raise InputError(
            f"The sample {twice[0]!r} has several files: {listed(own)}. Pass the folder of one lot."
        )
    unfinished = [file.path for file in files if not file.is_finished]
    if 0 < 2 * len(unfinished) <= len(files):
        raise InputError(f"{unfinished[0]} stops within a line, so is cut off.")


def _strand(values: list[Floats], genes: Ids, notes: Notes) -> int:
    """The unstranded column suits every library, so serves if they differ."""
    is_gene = np.array([not gene.startswith("N_") for gene in genes], float)
    _, forward, reverse = np.array([own @ is_gene for own in values]).T
    strands = (forward > _STRANDED * (forward + reverse)) + 2 * (
        reverse > _STRANDED * (forward + reverse)
    )
    found = set(strands[forward + reverse > 0].tolist())
    strand = min(found) if len(found) == 1 else 0
    reason = (
        "as the libraries' strands differ"
        if len(found) > 1
        else "as the counts of the two strands showed"
    )
    notes.method(f"STAR's {_STRANDS[strand]} counts were used, {reason}.")
    return strand
