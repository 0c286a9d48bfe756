"""Gene sets as indices into one list of genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from setwise import _core
from setwise.base import limits
from setwise.base.arrays import Floats, Ids, Integers, Mask, Places, places_in
from setwise.base.errors import InputError, listed
from setwise.base.threads import new_runner
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.matrix import LARGEST_VALUE


def encode(sizes: ArrayLike, members: ArrayLike) -> _core.Sets:
    """Sets of the given sizes, from their members end to end."""
    offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    return _core.Sets(offsets, np.asarray(members, dtype=np.uint32))


def decode(sets: _core.Sets, genes: Ids) -> Ids:
    """A tuple of gene names for each set."""
    return sets.tuples(ids.array(genes))


def membership(sets: _core.Sets, genes: int) -> Any:
    """A sparse matrix with a row for each set, and 1 for each of its genes."""
    from scipy import sparse

    members = sets.members().astype(np.int32)
    return sparse.csr_array((np.ones(len(members)), members, sets.offsets()), (len(sets), genes))


def as_members(name: object, genes: object) -> list[Any] | tuple[Any, ...]:
    if isinstance(genes, (list, tuple)):
        return genes
    if isinstance(genes, str | bytes) or not isinstance(genes, Iterable):
        raise InputError(f"The set {name!r} must be a list of genes, not {genes!r}.")
    return sorted(genes, key=str) if isinstance(genes, set | frozenset) else list(genes)


@dataclass(frozen=True)
class SetDetails:
    """What is said of sets, by name. It goes with them through every selection."""

    descriptions: Mapping[str, str] = field(default_factory=dict)
    #: The collection that each set came from, where that is known.
    collections: Mapping[str, str] = field(default_factory=dict)
    #: For a download: its address, version, date and checksum.
    source: Mapping[str, str] = field(default_factory=dict)
    #: What was decided or left out as they were read or translated.
    notes: tuple[str, ...] = ()
    #: Once they are matched to data with Entrez or Ensembl ids: the symbols of those ids.
    symbols: Mapping[str, str] = field(default_factory=dict)
    #: Whether they were translated to meet that data, whose rows of one gene were then combined.
    were_translated: bool = False
    #: What a plot is to call them, where the user says. These are never saved.
    labels: Mapping[str, str] = field(default_factory=dict)
    #: For sets that were merged, the number of each one's source. These are never saved.
    parts: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    #: From a GAF, the symbol of each of its database's ids. These are never saved.
    database_ids: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    #: The files that they were read from, which no output may replace. These are never saved.
    files: tuple[Path, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class IndexedSets:
    """Named sets whose members are places in `genes`.

    As read, `genes` are the sets' own. Once the sets are matched to data, they are the data's.
    """

    names: Ids
    genes: Ids
    members: _core.Sets
    #: A signed weight for each member, in the order of `members.members()`. NaN in a set that has
    #: none, among sets that have.
    weights: Floats | None = None
    details: SetDetails = field(default_factory=SetDetails)

    @classmethod
    def of(cls, sets: Mapping[Any, Iterable[Any]], details: SetDetails | None = None) -> Self:
        """From genes by name. Ids are cleaned, and blanks and repeats within a set are dropped."""
        lists = [as_members(name, genes) for name, genes in sets.items()]
        try:
            members, spellings = _core.Sets.of_lists(lists)
        except TypeError as error:
            raise InputError(f"Genes must be text or numbers ({error}).") from None
        return cls._cleaned(ids.array(map(str, sets)), members, spellings, details)

    @classmethod
    def of_lines(cls, lines: Mapping[str, str], details: SetDetails | None = None) -> Self:
        """Like `of`, with each set's genes as one text that has tabs between them."""
        return cls._cleaned(ids.array(lines), *_core.Sets.of_lines(list(lines.values())), details)

    @classmethod
    def _cleaned(
        cls, names: Ids, members: _core.Sets, spellings: Iterable[Any], details: SetDetails | None
    ) -> Self:
        if len(set(names)) < len(names):
            raise InputError(f"Two sets are named {listed(names[pd.Index(names).duplicated()])}.")
        targets, genes = ids.without_blanks(ids.clean(spellings))
        return cls(names, genes, members.renumber(targets), details=details or SetDetails())

    @classmethod
    def of_pairs(
        cls, pairs: pd.DataFrame, details: SetDetails | None = None, names: Ids | None = None
    ) -> Self:
        """From the columns `set gene weight`. A gene that a set repeats takes the mean weight."""
        of_pair = ids.array(map(str, pairs["set"]))
        names = pd.unique(of_pair) if names is None else names
        set_of, weights = ids.lookup(names, of_pair), pairs["weight"].to_numpy(float)
        if (np.abs(weights) > LARGEST_VALUE).any():
            raise InputError(f"Weights must be finite, and within ±{LARGEST_VALUE:g}.")
        order, cleaned = np.argsort(set_of, kind="stable"), ids.clean(pairs["gene"])
        targets, genes = ids.without_blanks(cleaned[order])
        rows = encode(np.bincount(set_of, minlength=len(names)), np.arange(len(order)))
        known = None if np.isnan(weights).all() else weights[order]
        return cls(names, genes, rows, known, details or SetDetails()).onto(genes, targets)

    def pairs(self) -> pd.DataFrame:
        """A row for each member: `set gene weight`."""
        return pd.DataFrame(
            {
                "set": np.repeat(self.names, self.sizes),
                "gene": self.genes[self.members.members()],
                "weight": np.nan if self.weights is None else self.weights,
            }
        )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def name_order(self) -> Integers:
        return np.array(sorted(range(len(self)), key=self.names.tolist().__getitem__), np.int64)

    @cached_property
    def sets_per_gene(self) -> Integers:
        return np.bincount(self.members.members(), minlength=len(self.genes))

    @property
    def is_member(self) -> Mask:
        """For each of `genes`, whether some set holds it."""
        return self.sets_per_gene > 0

    @cached_property
    def digest(self) -> str:
        arrays = [self.names, self.genes, self.members.offsets(), self.members.members()]
        return digest(*arrays) if self.weights is None else digest(*arrays, self.weights)

    @property
    def sizes(self) -> Integers:
        return self.members.sizes()

    @cached_property
    def set_of_member(self) -> Integers:
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def are_weighted(self) -> Mask:
        """For each set, whether it was given with weights."""
        if self.weights is None:
            return np.zeros(len(self), bool)
        return np.bincount(self.set_of_member, ~np.isnan(self.weights), len(self)) > 0

    @property
    def are_uneven(self) -> Mask:
        """For each set, whether its weights say more than that its genes are members."""
        if self.weights is None:
            return self.are_weighted
        weights = self.weights_or_ones
        differs = (weights != weights[self.members.offsets()[self.set_of_member]]) | (weights <= 0)
        return np.bincount(self.set_of_member, differs, len(self)) > 0

    @property
    def weights_or_ones(self) -> Floats:
        if self.weights is None:
            return np.ones(self.sizes.sum())
        return np.nan_to_num(self.weights, nan=1)

    @property
    def unit_weights(self) -> Floats:
        """Each set's squares add up to 1, unless its weights are all 0."""
        weights = self.weights_or_ones
        lengths = np.sqrt(np.bincount(self.set_of_member, weights**2))[self.set_of_member]
        return weights / np.where(lengths > 0, lengths, 1)

    def without_even_weights(self) -> Self:
        return self if self.are_uneven.any() else replace(self, weights=None)

    def with_members(self, kept: Mask) -> Self:
        """The same sets without weights, and with only the members that are `kept`."""
        sizes = np.bincount(self.set_of_member[kept], minlength=len(self))
        return replace(self, members=encode(sizes, self.members.members()[kept]), weights=None)

    @property
    def member_genes(self) -> Ids:
        return self.genes[self.is_member]

    @property
    def descriptions(self) -> list[str]:
        return [self.details.descriptions.get(name, "") for name in self.names]

    @property
    def shown_genes(self) -> Ids:
        """`genes`, as symbols where they have any."""
        symbols = self.details.symbols
        return ids.replaced(self.genes, symbols)

    def with_details(self, **changes: Any) -> Self:
        return replace(self, details=replace(self.details, **changes))

    def places(self, name: str) -> Places:
        return self.members.get(self.place_of[name])

    def genes_of(self, name: str) -> tuple[str, ...]:
        return tuple(self.genes[self.places(name)].tolist())

    def select(self, chosen: Integers) -> Self:
        """The sets at the places `chosen`, in that order."""
        weights = self.weights
        if weights is not None:
            entries = encode(self.sizes, np.arange(len(weights)))
            weights = weights[entries.select(chosen).members()]
        return replace(
            self, names=self.names[chosen], members=self.members.select(chosen), weights=weights
        )

    def by_source(self) -> list[Self]:
        """The sets of each source that they were merged from."""
        if not self.details.parts:
            return [self]
        numbers = np.array([self.details.parts.get(name, -1) for name in self.names])
        return [self.select(np.flatnonzero(numbers == number)) for number in np.unique(numbers)]

    def followed_by(self, other: Self) -> Self:
        """Of sets among the same genes, which both have weights or both have none."""
        members = np.concatenate([self.members.members(), other.members.members()])
        has_weights = self.weights is not None and other.weights is not None
        return replace(
            self,
            names=np.concatenate([self.names, other.names]),
            members=encode(np.concatenate([self.sizes, other.sizes]), members),
            weights=np.r_[self.weights, other.weights] if has_weights else None,
        )

    def named(self, names: Iterable[str]) -> Self:
        """The sets called `names`, in their present order."""
        return self.select(np.array(sorted({self.place_of[name] for name in names}), np.int64))

    def in_order_of(self, other: IndexedSets) -> Self:
        return self.select(np.argsort(ids.lookup(other.names, self.names)))

    def onto(self, genes: Ids, targets: Integers) -> Self:
        """The sets among other `genes`. `targets` has each present gene's place there, or -1.

        Members that become one gene take the mean of their weights.
        """
        members = self.members.renumber(targets)
        weights = self._weights_of(members, targets)
        return replace(self, genes=genes, members=members, weights=weights)

    def onto_found(self, genes: Ids, found: Integers) -> Self:
        """Like `onto`, with a place for each of `member_genes` alone."""
        targets = np.full(len(self.genes), -1)
        targets[self.is_member] = found
        return self.onto(genes, targets)

    def onto_pairs(self, genes: Ids, sources: Integers, targets: Integers) -> Self:
        """Like `onto`, where a present gene (in `sources`) may have several `targets`."""
        counts = np.bincount(sources, minlength=len(self.genes))
        if counts.max(initial=0) <= 1:
            places = np.full(len(self.genes), -1)
            places[sources] = targets
            return self.onto(genes, places)
        # Each member is first replaced by the numbers of its pairs.
        order, members = np.argsort(sources, kind="stable"), self.members.members()
        pairs = encode(counts, order).select(members.astype(np.int64))
        sizes = np.diff(pairs.offsets()[self.members.offsets()])
        weights = None if self.weights is None else np.repeat(self.weights, counts[members])
        by_pair = replace(self, members=encode(sizes, pairs.members()), weights=weights)
        return by_pair.onto(genes, np.ascontiguousarray(targets))

    def cut_to(self, kept: Places) -> Self:
        """The sets among the genes at the places `kept`."""
        return self.onto(self.genes[kept], places_in(kept, len(self.genes)))

    def ranked(self, order: Places) -> Self:
        """The sets on their genes in a new `order`, with each set's members in that order too."""
        targets = places_in(order)
        members = self.members.renumber(targets).sorted(len(order))
        weights = self._weights_of(members, targets)
        return replace(self, genes=self.genes[order], members=members, weights=weights)

    def _weights_of(self, members: _core.Sets, targets: Integers) -> Floats | None:
        if self.weights is None:
            return None
        # One number stands for a set and a gene, of which -1 is one.
        width = int(targets.max(initial=0)) + 2
        before = self.set_of_member * width + targets[self.members.members()] + 1
        after = np.repeat(np.arange(len(self)), members.sizes()) * width + members.members() + 1
        return pd.Series(self.weights).groupby(before).mean()[after].to_numpy()

    def overlaps(self, min_jaccard: float) -> pd.DataFrame:
        """The pairs of sets that are at least `min_jaccard` alike, most alike first."""
        found = _core.similar_pairs(
            new_runner(), self.members, len(self.genes), min_jaccard, limits.TABLE_ROWS
        )
        if found is None:
            raise InputError(
                f"Over {limits.TABLE_ROWS:,} pairs of sets overlap, which is the limit. Raise"
                " min_jaccard."
            )
        first, second, shared, sizes = found.first, found.second, found.shared, self.sizes
        jaccard = shared / (sizes[first] + sizes[second] - shared)
        columns = {
            "shared": shared,
            "jaccard": jaccard,
            "coefficient": shared / np.minimum(sizes[first], sizes[second]),
        }
        index = pd.MultiIndex([ids.index(self.names)] * 2, [first, second], names=["set", "other"])
        return pd.DataFrame(columns, index=index).iloc[np.argsort(-jaccard, kind="stable")]


def merged(parts: Sequence[IndexedSets]) -> IndexedSets:
    """All the parts' sets. A name that recurs must have the same genes each time."""
    if len(parts) == 1:
        return parts[0]
    sets: dict[str, tuple[str, ...]] = {}
    for part in parts:
        for name in part.names:
            genes = part.genes_of(name)
            if set(sets.setdefault(name, genes)) != set(genes):
                raise InputError(f"Two different sets are named {name!r}. Rename one.")
    of_set: dict[str, tuple[int, int]] = {}
    for place, part in enumerate(parts):
        of_set = {name: (place, part.details.parts.get(name, 0)) for name in part.names} | of_set
    numbers = {source: number for number, source in enumerate(sorted(set(of_set.values())))}
    details = replace(
        _merged_details([part.details for part in parts]),
        parts={name: numbers[source] for name, source in of_set.items()},
    )
    if all(part.weights is None for part in parts):
        return IndexedSets.of(sets, details)
    pairs = pd.concat([part.pairs() for part in parts]).drop_duplicates()
    if (disputed := pairs.duplicated(["set", "gene"])).any():
        name = pairs["set"][disputed].iloc[0]
        raise InputError(f"Two sets named {name!r} have different weights. Rename one.")
    return IndexedSets.of_pairs(pairs, details, ids.array(sets))


def _merged_details(parts: Sequence[SetDetails]) -> SetDetails:
    """What an earlier part says of a set stands. Each field of the source lists every part's."""
    sources: dict[str, dict[str, None]] = {}
    for part in parts:
        for key, value in part.source.items():
            sources.setdefault(key, {})[value] = None
    return SetDetails(
        descriptions={
            n: text for part in parts[::-1] for n, text in part.descriptions.items() if text
        },
        collections={n: text for part in parts[::-1] for n, text in part.collections.items()},
        source={key: "; ".join(values) for key, values in sources.items()},
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        database_ids={key: gene for part in parts for key, gene in part.database_ids.items()},
        files=tuple(file for part in parts for file in part.files),
    )
