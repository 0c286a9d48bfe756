"""A map from one kind of id to another."""

from dataclasses import dataclass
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
        unmapped = pd.Index(targets, dtype=object).isin(NO_GENE) | (sources == "")
        ambiguous = np.array(["///" in target for target in targets.tolist()], bool) & ~unmapped
        if unmapped.any() or ambiguous.any():
            notes.append(
                f"The id map leaves {counted(unmapped.sum(), 'id')} unmapped, and"
                f" {ambiguous.sum():,} ambiguous (as in 'A /// B'). They were dropped."
            )
        pairs = pd.DataFrame({"source": sources, "gene": targets}, dtype=object)
        pairs = pairs[~(unmapped | ambiguous)]
        pairs = pairs if pairs["source"].is_unique else pairs.drop_duplicates()
        if pairs.empty:
            raise InputError(
                "The id map holds no pair of ids. Check its source and target columns."
            )
        return cls(pairs["source"].to_numpy(), pairs["gene"].to_numpy())

    def series(self) -> pd.Series:
        return pd.Series(self.targets, index=ids.index(self.sources, "id"), name="gene")

    def _find(self, names: Ids, what: str, notes: Notes) -> tuple[Integers, Integers]:
        """The number of each pair's source, and of each name's, or -1."""
        source_of_pair, sources = pd.factorize(self.sources)
        found = ids.match(sources, names, notes)
        ids.require_overlap(found, {what: names, "the id map's sources": sources})
        return source_of_pair, found

    def translate(self, names: Ids, notes: Notes) -> Ids:
        """Each name's one target, or "" if it has none or several."""
        source_of_pair, found = self._find(names, "the data", notes)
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
        source_of_pair, found = self._find(sets.genes, "the gene sets", notes)
        notes.dropped(
            sets.genes[(found < 0) & sets.is_member], "gene", "of the sets, as not in the id map"
        )
        pairs = pd.DataFrame({"source": source_of_pair, "target": self.targets})
        pairs = pd.DataFrame({"source": found, "gene": np.arange(len(found))}).merge(pairs)
        targets, genes = pd.factorize(ids.array(pairs["target"]))
        translated = sets.onto_pairs(genes, pairs["gene"].to_numpy(), targets)
        return translated.with_details(symbols={}, were_translated=False)
