"""Gene sets and gene lists, matched to the genes of the data."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.annotation.kinds import symbols_by_id
from setwise.annotation.translation import Links, find, link
from setwise.base import checks
from setwise.base.arrays import Ids, Integers, Mask
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets


def match_sets(
    sets: IndexedSets,
    genes: Ids,
    notes: Notes,
    min_size: int = 1,
    max_size: int | None = None,
    *,
    samples: Ids | None = None,
    data: str = "the data",
    translate: bool = True,
) -> IndexedSets:
    """The sets of a fit size, in order of name, with their members as indices into `genes`."""
    parts = [_matched_alone(part, genes, notes, translate=translate) for part in sets.by_source()]
    wanted = np.concatenate([part.wanted for part in parts])
    found = np.concatenate([part.found for part in parts])
    shared = int((found >= 0).sum())
    if samples is not None and (ids.lookup(samples, wanted) >= 0).sum() > max(shared, 1):
        raise InputError(
            f"The data seems to have samples in rows: its columns ({listed(samples, 3)}) are genes."
            " Transpose it, so that genes are in rows."
        )
    ids.require_overlap(found, {data: genes, "the gene sets": wanted})
    for part in parts:
        if len(part.wanted) and (part.found < 0).all():
            notes.warn(f"No gene of the source of {listed(part.sets.names, 3)} is in {data}.")
    matched = reduce(IndexedSets.followed_by, (part.sets for part in parts))
    matched = matched.in_order_of(sets) if len(parts) > 1 else matched
    were_translated = any(part.were_translated for part in parts)
    matched = matched.with_details(
        symbols=symbols_by_id(genes) if translate else {},
        were_translated=were_translated or sets.details.were_translated,
    )
    most = len(genes) if max_size is None else checks.whole("max_size", max_size, min_size)
    unfit = _unfit(matched.sizes, min_size, most, len(genes), data)
    kept = ~np.any(list(unfit.values()), axis=0)
    notes.append(
        f"{shared:,} of the sets' {len(wanted):,} genes are among the {len(genes):,} of"
        f" {data}. {kept.sum():,} of {counted(len(sets), 'set')} kept."
    )
    for reason, dropped in unfit.items():
        notes.dropped(sets.names[dropped], "set", reason)
    if not kept.any():
        raise InputError(
            f"No set has from min_size={min_size} to max_size={most} genes in {data}, and fewer"
            f" than all {len(genes):,}. Their sizes there run from {matched.sizes.min()} to"
            f" {matched.sizes.max()}."
        )
    return matched.select(sets.name_order[kept[sets.name_order]])


class _Matched(NamedTuple):
    sets: IndexedSets
    #: The sets' own genes, and a place of each in the data or -1.
    wanted: Ids
    found: Integers
    were_translated: bool


def _matched_alone(sets: IndexedSets, genes: Ids, notes: Notes, *, translate: bool) -> _Matched:
    """One source has one species and one kind of id, which another source's must not decide."""
    wanted = sets.member_genes
    if symbols := database_ids(sets, genes):
        notes.append("Matched the genes by the annotations' database ids.")
        known, places = Links.of(ids.lookup(wanted, ids.replaced(genes, symbols)))
        links, were_translated = Links(places, known), False
    else:
        links, were_translated = link(genes, wanted, notes, translate=translate)
    matched = sets.onto_pairs(genes, np.flatnonzero(sets.is_member)[links.wanted], links.known)
    return _Matched(matched, wanted, links.first(len(wanted)), were_translated)


def database_ids(sets: IndexedSets, genes: Ids) -> Mapping[str, str]:
    """The symbols of a GAF's ids, if it is those ids that `genes` are."""
    symbols = sets.details.database_ids
    if not symbols:
        return {}
    by_id = sum(gene in symbols for gene in genes)
    return symbols if by_id > (ids.lookup(sets.genes, genes) >= 0).sum() else {}


def _unfit(sizes: Integers, least: int, most: int, genes: int, data: str) -> dict[str, Mask]:
    """The sets that cannot be tested, by reason."""
    within_bounds = (sizes >= least) & (sizes <= most)
    return {
        f"with no gene in {data}": sizes == 0,
        f"with fewer than min_size={least} genes in {data}": (sizes > 0) & (sizes < least),
        f"with more than max_size={most} genes in {data}": sizes > most,
        f"with every gene of {data}": (sizes == genes) & within_bounds,
    }


def match_list(wanted: Ids, genes: Ids, what: str, where: str, notes: Notes) -> Integers:
    """The distinct places in `genes` of a list's members, with a note on those that have none."""
    found = find(genes, wanted, notes)
    ids.require_overlap(found, {what: wanted, where: genes})
    notes.dropped(wanted[found < 0], "gene", f"of {what}, as not in {where}")
    return pd.unique(found[found >= 0])
