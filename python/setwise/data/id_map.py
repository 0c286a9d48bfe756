"""A map from one kind of id to another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids, Integers
from setwise.base.errors import InputError, counted
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets

NO_GENE = ("", "---", "--", "-", "N/A", "#N/A")


@dataclass(frozen=True, eq=False)
class IdMap:
    """Distinct pairs of clean ids. A source with several targets has a pair for each."""

    sources: Ids
    targets: Ids

    @classmethod
    def of(cls, sources: Ids, targets: Ids, notes: Notes) -> Self:
        sources, targets = ids.clean(sources), ids.clean(targets)
        unmapped = ids.among(targets, NO_GENE) | (sources == "")
        ambiguous = ids.holding(targets, "/") & ~unmapped
        ambiguous[ambiguous] = ["///" in target for target in targets[ambiguous]]
        if unmapped.any() or ambiguous.any():
            notes.append(
                f"The id map leaves {counted(unmapped.sum(), 'id')} unmapped, and"
                f" {ambiguous.sum():,} ambiguous (as in 'A /// B'). They were dropped."
            )
        kept = np.flatnonzero(~(unmapped | ambiguous))
        if len(kept) == 0:
            raise InputError(
                "The id map holds no pair of ids. Check its source and target columns."
            )
        id_map = cls(sources[kept], targets[kept])
        if len(id_map.distinct_sources) == len(kept):
            return id_map
        pairs = pd.DataFrame({"source": id_map.source_of_pair, "target": id_map.targets})
        kept = kept[~pairs.duplicated().to_numpy()]
        return cls(sources[kept], targets[kept])

    @cached_property
    def _numbered(self) -> tuple[Integers, Ids]:
        return ids.numbered(self.sources)

    @property
    def source_of_pair(self) -> Integers:
        """Its place among `distinct_sources`."""
        return self._numbered[0]

    @property
    def distinct_sources(self) -> Ids:
        return self._numbered[1]

    def series(self) -> pd.Series:
        return pd.Series(self.targets, index=ids.index(self.sources, "id"), name="gene")

    def _find(self, names: Ids, what: str, notes: Notes) -> Integers:
        """Each name's place among `distinct_sources`, or -1."""
        found = ids.match(self.distinct_sources, names, notes)
        ids.require_overlap(found, {what: names, "the id map's sources": self.distinct_sources})
        return found

    def translate(self, names: Ids, notes: Notes) -> Ids:
        """Each name's one target, or "" if it has none or several."""
        source_of_pair, found = self.source_of_pair, self._find(names, "the data", notes)
        # The last place answers for the names that were not found.
        has_several = np.append(np.bincount(source_of_pair) > 1, False)
        targets = np.full(len(has_several), "", dtype=object)
        targets[source_of_pair] = self.targets
        targets[has_several] = ""
        notes.dropped(names[found < 0], "id", "with no single gene in the id map")
        notes.dropped(names[has_several[found]], "id", "with several genes in the id map")
        return targets[found]

    def translate_sets(self, sets: IndexedSets, notes: Notes) -> IndexedSets:
        """A gene gives all of its targets, and one with none is dropped."""
        found = self._find(sets.genes, "the gene sets", notes)
        notes.dropped(
            sets.genes[(found < 0) & sets.is_member], "gene", "of the sets, as not in the id map"
        )
        pairs = pd.DataFrame({"source": self.source_of_pair, "target": self.targets})
        pairs = pd.DataFrame({"source": found, "gene": np.arange(len(found))}).merge(pairs)
        targets, genes = ids.numbered(pairs["target"])
        translated = sets.onto_pairs(genes, pairs["gene"].to_numpy(), targets)
        return translated.with_details(symbols={}, were_translated=False)
