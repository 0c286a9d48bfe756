"""Gene sets that stand a set to a row, as in GMT, or a set to a column, as in GMX."""

import re
from collections.abc import Sequence

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.data.weights import spelling_of
from setwise.formats.gmt import NO_DESCRIPTION, Entry, described_sets, sets_of_lines
from setwise.inputs.roles.evidence import Evidence, shape_of, usual_shapes

#: How many entries' cells are compared with the rest of the file.
_JUDGED = 500


def from_entries(
    origin: object,
    entries: Sequence[Entry],
    has_descriptions: bool | None,
    evidence: Evidence,
    notes: Notes,
) -> IndexedSets:
    """`has_descriptions` says whether second fields are descriptions, for the whole file."""
    sets = described_sets(entries)
    if has_descriptions is None:
        has_descriptions = not _are_members(entries, sets, evidence, notes)
    if not has_descriptions:
        sets = sets_of_lines({entry.name: f"{entry.second}\t{entry.genes}" for entry in entries})
    if len(sets.genes) == 0:
        raise InputError(
            f"{origin} holds no gene sets. Each should have a name, a description and then its"
            " genes, parted by tabs."
        )
    return sets


def _are_members(
    entries: Sequence[Entry], sets: IndexedSets, evidence: Evidence, notes: Notes
) -> bool:
    """Second fields are members if nearly all are genes, and none is part of its set's name."""
    judged = entries[:: max(len(entries) // _JUDGED, 1)]
    if not _are_genes(judged, sets, evidence):
        return False
    seconds = listed(entry.second for entry in entries)
    if any(entry.second and _is_part_of(entry.second, entry.name) for entry in entries):
        notes.append(
            f"The sets' second fields ({seconds}) look like genes, but were taken as descriptions,"
            " as they repeat the sets' names. read_gene_sets(descriptions=False) makes them"
            " members."
        )
        return False
    notes.append(
        f"The sets' second fields ({seconds}) are genes, so were taken as members."
        " read_gene_sets(descriptions=True) makes them descriptions."
    )
    return True


def _is_part_of(field: str, name: str) -> bool:
    return re.search(rf"(?<![^\W_]){re.escape(field)}(?![^\W_])", name, re.IGNORECASE) is not None


def _are_genes(entries: Sequence[Entry], sets: IndexedSets, evidence: Evidence) -> bool:
    seconds = [spelling_of(entry.second).gene for entry in entries]
    firsts = (entry.genes.partition("\t")[0] for entry in entries if entry.genes)
    thirds = [spelling_of(ids.clean_one(first)).gene for first in firsts]
    shapes = usual_shapes(sets.genes[:: max(len(sets.genes) // _JUDGED, 1)]) or usual_shapes(
        seconds
    )

    def could_be_gene(cell: str) -> bool:
        return cell.lower() not in NO_DESCRIPTION and shape_of(cell) in shapes - {"words", "term"}

    if sum(map(could_be_gene, seconds)) < 0.9 * len(seconds):
        return False
    # The first members show how often a true gene is met again, in another set or in the data.
    met_again = _met_again(seconds, sets, evidence, own=0)
    if (usual := _met_again(thirds, sets, evidence, own=1)) >= 0.5:
        return met_again >= usual / 2
    return met_again >= 0.5 or not _are_a_series(seconds, thirds)


def _met_again(cells: list[str], sets: IndexedSets, evidence: Evidence, own: int) -> float:
    """The share of `cells` that are known genes, or in more sets than their `own`."""
    counts = dict(zip(sets.genes.tolist(), sets.sets_per_gene.tolist(), strict=True))
    known = set() if evidence.genes is None else set(evidence.genes)
    return sum(counts.get(cell, 0) > own or cell in known for cell in cells) / max(len(cells), 1)


def _are_a_series(seconds: list[str], members: list[str]) -> bool:
    """Accessions such as WP1 and WP2 start alike, and unlike the members."""
    initials = {second[:1] for second in seconds}
    if len(seconds) < 2 or len(initials) > 1:
        return False
    return 2 * sum(member[:1] in initials for member in members) < len(members)
