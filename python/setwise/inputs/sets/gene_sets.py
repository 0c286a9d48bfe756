"""Gene sets as users hold them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Annotated, Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Mask
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, OptionError, listed
from setwise.base.notes import Notes
from setwise.base.paths import PathLike
from setwise.data import ids
from setwise.data.sets import IndexedSets, as_members, merged
from setwise.data.weights import sets_of
from setwise.formats.gmt import format_gmt
from setwise.formats.overwriting import protecting
from setwise.formats.writing import replacing
from setwise.inputs.arguments import IdMapLike, Name, NamedLists
from setwise.inputs.id_maps.reading import as_id_map


class GeneSets(Mapping[str, tuple[str, ...]]):
    """An immutable mapping from set names to tuples of genes, encoded once for every analysis.

    Examples
    --------
    >>> sets = GeneSets({"repair": ["ATM", "TP53", "ATM"], "cycle": ["CDK1", "TP53", "RB1"]})
    >>> sets["repair"]
    ('ATM', 'TP53')
    >>> list(sets.filter(min_size=3))
    ['cycle']
    """

    @public
    def __init__(
        self,
        sets: Annotated[
            NamedLists,
            Help(
                "By set name, its genes, which may be signed as in CD4-, or a dict of their"
                " weights. Ids are trimmed, and repeats within a set are dropped."
            ),
        ],
        *,
        descriptions: Annotated[Mapping[str, str] | None, Help("Text by set name.")] = None,
        source: Annotated[
            Mapping[str, str] | None, Help("Where the sets came from. Results record it.")
        ] = None,
    ) -> None:
        indexed = sets.indexed if isinstance(sets, GeneSets) else sets_of(sets)
        details = replace(
            indexed.details,
            descriptions=dict(descriptions or indexed.details.descriptions),
            source=dict(source or indexed.details.source),
        )
        self._indexed = replace(indexed, details=details)

    @classmethod
    def of(cls, indexed: IndexedSets) -> Self:
        """The mapping of sets that are encoded already."""
        sets = object.__new__(cls)
        sets._indexed = indexed
        return sets

    @property
    def indexed(self) -> IndexedSets:
        """The encoded sets, which analyses work on."""
        return self._indexed

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return self._indexed.genes_of(name)

    def __contains__(self, name: object) -> bool:
        return name in self._indexed.place_of

    def __iter__(self) -> Iterator[str]:
        return iter(self._indexed.names.tolist())

    def __len__(self) -> int:
        return len(self._indexed)

    def __repr__(self) -> str:
        return f"<GeneSets: {len(self):,} sets of {len(self.genes):,} genes: {listed(self, 3)}>"

    @property
    def genes(self) -> tuple[str, ...]:
        """Every gene that is in some set."""
        return tuple(self._indexed.member_genes.tolist())

    @property
    def sizes(self) -> pd.Series:
        """The number of genes in each set."""
        return pd.Series(self._indexed.sizes, ids.index(self._indexed.names, "set"), name="size")

    @property
    def weights(self) -> pd.Series:
        """By set and gene, the weights of the sets that have any."""
        return self._indexed.pairs().dropna().set_index(["set", "gene"])["weight"]

    def unweighted(self) -> Self:
        """The same members, without their weights and signs."""
        return self.of(replace(self._indexed, weights=None))

    @property
    def descriptions(self) -> Mapping[str, str]:
        """Each set's description, which may be empty."""
        return MappingProxyType(dict(zip(self, self._indexed.descriptions, strict=True)))

    @property
    def collections(self) -> Mapping[str, str]:
        """The collection that each set came from, which may be empty."""
        known = self._indexed.details.collections
        return MappingProxyType({name: known.get(name, "") for name in self})

    @property
    def symbols(self) -> pd.Series:
        """By gene, what tables and plots call it: its symbol, or else its id."""
        sets = self._indexed
        return pd.Series(sets.shown_genes, ids.index(sets.genes, "gene"), name="symbol")

    @property
    def source(self) -> Mapping[str, str]:
        """Their release, and for a download its address, version, date and checksum."""
        return MappingProxyType(self._indexed.details.source)

    @property
    def notes(self) -> list[str]:
        """What was decided or left out as the sets were read or translated. Results repeat it."""
        return list(self._indexed.details.notes)

    @public
    def filter(
        self,
        *,
        min_size: Annotated[int, Within(0), Help("The fewest genes that a set may have.")] = 0,
        max_size: Annotated[int | None, Within(0), Help("The most.")] = None,
        names: Annotated[Iterable[str] | None, Help("The sets to choose among.")] = None,
        pattern: Annotated[
            str | None, Help("A regular expression that a set's name must contain.")
        ] = None,
    ) -> Self:
        """The sets that meet every condition given."""
        sizes = self._indexed.sizes
        kept = sizes >= min_size
        if max_size is not None:
            kept &= sizes <= max_size
        if names is not None:
            kept &= self._among(set(as_members("names", names)))
        if pattern is not None:
            kept &= self._matching(pattern)
        return self.of(self._indexed.select(np.flatnonzero(kept)))

    def _among(self, names: set[str]) -> Mask:
        if unknown := sorted(name for name in names if name not in self):
            raise InputError(f"No set is named {listed(unknown)}. There are {listed(self)}.")
        return np.array([name in names for name in self], dtype=bool)

    def _matching(self, pattern: str) -> Mask:
        try:
            return np.array([bool(re.search(pattern, name)) for name in self], dtype=bool)
        except re.error as error:
            raise OptionError("pattern", f"is not a regular expression: {error}.") from None

    @public
    def restrict(self, genes: Annotated[Iterable[Name], Help("The genes to keep.")]) -> Self:
        """The same sets, cut to `genes`."""
        wanted = pd.unique(ids.clean(as_members("genes", genes)))
        kept = ids.lookup(wanted, self._indexed.genes) >= 0
        return self.of(self._indexed.cut_to(np.flatnonzero(kept)))

    @public
    def merge(self, *others: Annotated[NamedLists, Help("`GeneSets`, or dicts.")]) -> Self:
        """These sets and the others. A name that recurs must have the same genes each time."""
        return self.of(merged([self._indexed, *(GeneSets(other).indexed for other in others)]))

    @public
    def translate(
        self, id_map: Annotated[IdMapLike, Help("From the sets' ids to the new ones.")]
    ) -> Self:
        """The sets in other ids. A gene gives all of its targets, and one with none is dropped."""
        notes = Notes(self.notes)
        sets = as_id_map(id_map, notes).translate_sets(self._indexed, notes)
        return self.of(sets.with_details(notes=tuple(notes)))

    @public
    def overlaps(
        self,
        *,
        min_jaccard: Annotated[float, Within(0, 1), Help("Leave out pairs less alike.")] = 0.25,
    ) -> pd.DataFrame:
        """The pairs of sets that share genes, most alike first.

        The columns are `shared`, `jaccard` (shared over the union) and `coefficient` (shared
        over the smaller set).
        """
        return self._indexed.overlaps(min_jaccard)

    @public
    def write_gmt(
        self, path: Annotated[PathLike, Help("Any file there is replaced, unless it is an input.")]
    ) -> None:
        """Write the sets as a GMT file."""
        with protecting(self._indexed.details.files), replacing(path) as staged:
            staged.write_bytes(format_gmt(self._indexed).encode())
