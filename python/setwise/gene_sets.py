"""Collections of gene sets."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from setwise import _core, ids, options
from setwise.errors import InputError, Notes, listed


def encode(sizes: Any, members: Any) -> _core.Sets:
    """Sets of the given sizes, from their members end to end."""
    offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    return _core.Sets(offsets, np.asarray(members, dtype=np.uint32))


def decode(sets: _core.Sets, genes: ids.Ids) -> ids.Ids:
    """A tuple of gene names for each set."""
    return sets.tuples(genes.tolist())


def membership(sets: _core.Sets, genes: int) -> Any:
    """A sparse matrix with a row for each set, and 1 for each of its genes."""
    from scipy import sparse

    members = sets.members().astype(np.int32)
    return sparse.csr_array((np.ones(len(members)), members, sets.offsets()), (len(sets), genes))


def _members(name: object, genes: Any) -> Any:
    if isinstance(genes, str | bytes) or not isinstance(genes, Iterable):
        raise InputError(f"The set {name!r} must be a list of genes, not {genes!r}.")
    if isinstance(genes, set | frozenset):
        return sorted(genes, key=str)
    return genes if isinstance(genes, list | tuple) else list(genes)


class GeneSets(Mapping[str, tuple[str, ...]]):
    """An immutable mapping from set names to tuples of genes, encoded once for every analysis.

    Parameters
    ----------
    sets
        Genes by set name. Ids are trimmed, and repeats within a set are dropped.
    descriptions
        Text by set name.
    source
        Where the sets came from. Results record it.

    Examples
    --------
    >>> sets = GeneSets({"repair": ["ATM", "TP53", "ATM"], "cycle": ["CDK1", "TP53", "RB1"]})
    >>> sets["repair"]
    ('ATM', 'TP53')
    >>> list(sets.filter(min_size=3))
    ['cycle']
    """

    def __init__(
        self,
        sets: Mapping[Any, Iterable[Any]],
        *,
        descriptions: Mapping[str, str] | None = None,
        source: Mapping[str, str] | None = None,
    ) -> None:
        lists = [_members(name, genes) for name, genes in sets.items()]
        names = ids.array(map(str, sets))
        if len(set(names)) < len(names):
            raise InputError(f"Two sets are named {listed(names[pd.Index(names).duplicated()])}.")
        try:
            codes, raw = pd.factorize(ids.array(chain.from_iterable(lists)))
        except TypeError as error:
            raise InputError(f"Genes must be text or numbers ({error}).") from None
        cleaned = ids.clean(raw)
        targets, genes = pd.factorize(np.where(cleaned == "", np.nan, cleaned))
        self._names, self._genes = names, genes
        self._sets = encode(list(map(len, lists)), codes + 1).renumber(np.append(-1, targets))
        if isinstance(sets, GeneSets):
            descriptions, source = descriptions or sets.descriptions, source or sets.source
        self._descriptions, self._source = dict(descriptions or {}), dict(source or {})

    def _with(self, names: ids.Ids, genes: ids.Ids, sets: _core.Sets) -> Self:
        """Other encoded sets, with these descriptions and this source."""
        other = object.__new__(type(self))
        other._names, other._genes, other._sets = names, genes, sets
        other._descriptions, other._source = self._descriptions, self._source
        return other

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    @cached_property
    def _name_order(self) -> NDArray[np.int64]:
        return np.array(sorted(range(len(self)), key=self._names.tolist().__getitem__), np.int64)

    @cached_property
    def _held_genes(self) -> NDArray[np.bool_]:
        return np.bincount(self._sets.members(), minlength=len(self._genes)) > 0

    @cached_property
    def _digest(self) -> str:
        from setwise.provenance import digest

        return digest(self._names, self._genes, self._sets.offsets(), self._sets.members())

    def __getitem__(self, name: str) -> tuple[str, ...]:
        return tuple(self._genes[self._sets.get(self._places[name])].tolist())

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.tolist())

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<GeneSets: {len(self):,} sets of {len(self.genes):,} genes: {listed(self, 3)}>"

    @property
    def genes(self) -> tuple[str, ...]:
        """Every gene that is in some set."""
        return tuple(self._genes[self._held_genes].tolist())

    @property
    def sizes(self) -> pd.Series:
        """The number of genes in each set."""
        return pd.Series(self._sets.sizes(), index=ids.index(self._names, "set"), name="size")

    @property
    def descriptions(self) -> Mapping[str, str]:
        """Each set's description, which may be empty."""
        return MappingProxyType({name: self._descriptions.get(name, "") for name in self})

    @property
    def source(self) -> Mapping[str, str]:
        """For a download: its address, version, date and checksum."""
        return MappingProxyType(self._source)

    def _select(self, chosen: NDArray[np.int64]) -> Self:
        return self._with(self._names[chosen], self._genes, self._sets.select(chosen))

    def filter(
        self,
        *,
        min_size: int = 0,
        max_size: int | None = None,
        names: Iterable[str] | None = None,
        pattern: str | None = None,
    ) -> Self:
        """The sets within the sizes, among `names`, and with `pattern` (a regex) in their name."""
        sizes = self._sets.sizes()
        kept = sizes >= options.whole("min_size", min_size, 0)
        if max_size is not None:
            kept &= sizes <= options.whole("max_size", max_size, 0)
        if names is not None:
            wanted = set(_members("names", names))
            if unknown := sorted(wanted - self._places.keys()):
                raise InputError(f"No set is named {listed(unknown)}. There are {listed(self)}.")
            kept &= np.array([name in wanted for name in self], dtype=bool)
        if pattern is not None:
            try:
                kept &= np.array([bool(re.search(pattern, name)) for name in self], dtype=bool)
            except re.error as error:
                raise InputError(f"pattern is not a regular expression: {error}.") from None
        return self._select(np.flatnonzero(kept))

    def restrict(self, genes: Iterable[Any]) -> Self:
        """The same sets, cut to `genes`."""
        kept = ids.lookup(pd.unique(ids.clean(_members("genes", genes))), self._genes) >= 0
        sets = self._sets.renumber(np.where(kept, np.cumsum(kept) - 1, -1))
        return self._with(self._names, self._genes[kept], sets)

    def merge(self, *others: Mapping[str, Iterable[Any]]) -> "GeneSets":
        """These sets and the others. A name that recurs must have the same genes each time."""
        merged, descriptions = dict(self), dict(self.descriptions)
        for other in map(GeneSets, others):
            for name, genes in other.items():
                if set(merged.setdefault(name, genes)) != set(genes):
                    raise InputError(f"Two different sets are named {name!r}. Rename one.")
            descriptions = {**other.descriptions, **descriptions}
        return GeneSets(merged, descriptions=descriptions)

    def translate(self, id_map: Any) -> "GeneSets":
        """The sets in other ids. A gene gives all of its targets, and one with none is dropped."""
        from setwise.inputs.id_map import as_id_map

        pairs = as_id_map(id_map, Notes())
        codes, sources = pd.factorize(ids.array(pairs.index))
        found = ids.match(sources, self._genes, Notes())
        ids.require_overlap(found, {"the gene sets": self._genes, "the id map's sources": sources})
        targets: list[list[str]] = [[] for _ in sources]
        for code, target in zip(codes.tolist(), pairs.tolist(), strict=True):
            targets[code].append(target)
        mapped = self._sets.renumber(found)
        members = [targets[source] for source in mapped.members().tolist()]
        spans = zip(self, pairwise(mapped.offsets().tolist()), strict=True)
        translated = {name: chain.from_iterable(members[a:b]) for name, (a, b) in spans}
        return GeneSets(translated, descriptions=self._descriptions, source=self._source)

    def overlaps(self, *, min_jaccard: float = 0.25) -> pd.DataFrame:
        """The pairs of sets that share genes, most alike first.

        The columns are `shared`, `jaccard` (shared over the union) and `coefficient` (shared
        over the smaller set). Pairs below `min_jaccard` are left out.
        """
        least = options.number("min_jaccard", min_jaccard, 0, 1)
        held, sizes = membership(self._sets, len(self._genes)), self._sets.sizes()
        by_gene = held.T.tocsr()
        parts = [np.zeros((3, 0), dtype=np.int64)]
        for start in range(0, len(self), 512):
            block = (held[start : start + 512] @ by_gene).tocoo()
            a, b, shared = block.row + start, block.col, block.data.astype(np.int64)
            kept = (a < b) & (shared / (sizes[a] + sizes[b] - shared) >= least)
            parts.append(np.stack([a[kept], b[kept], shared[kept]]))
        a, b, shared = np.concatenate(parts, axis=1)
        jaccard = shared / (sizes[a] + sizes[b] - shared)
        columns = {"shared": shared, "jaccard": jaccard}
        columns["coefficient"] = shared / np.minimum(sizes[a], sizes[b])
        index = pd.MultiIndex.from_arrays([self._names[a], self._names[b]], names=["set", "other"])
        return pd.DataFrame(columns, index=index).iloc[np.lexsort((b, a, -jaccard))]

    def write_gmt(self, path: str | Path) -> None:
        """Write the sets as a GMT file, replacing any file at `path` in one step."""
        from setwise.io.gmt import format_gmt
        from setwise.io.writing import replacing

        with replacing(path) as staged:
            staged.write_bytes(format_gmt(self).encode())
