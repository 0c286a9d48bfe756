"""Making ids of different kinds or species meet, through the bundled table."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from setwise.annotation import bundle
from setwise.annotation.kinds import Kind, kind_of, look_of
from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.notes import Notes
from setwise.data import ids


class Links(NamedTuple):
    """Pairs of places in two collections of ids that stand for one gene, or for orthologs."""

    wanted: Integers
    known: Integers

    @classmethod
    def of(cls, found: Integers) -> Self:
        return cls(np.flatnonzero(found >= 0), found[found >= 0])

    def first(self, count: int) -> Integers:
        """For each of `count` wanted ids, one of its known places, or -1."""
        found = np.full(count, -1)
        found[self.wanted[::-1]] = self.known[::-1]
        return found


@dataclass(frozen=True)
class Translation:
    known: Kind
    wanted: Kind

    @classmethod
    def between(cls, known: Ids, wanted: Ids) -> Self | None:
        """`None` if the ids are alike already, or either are of a kind that we do not know."""
        if look_of(known) == look_of(wanted) != "numbers":
            return None
        first = kind_of(known)
        second = first and kind_of(wanted)
        return cls(first, second) if first and second and first != second else None

    @property
    def crosses_species(self) -> bool:
        return self.known.species != self.wanted.species

    def links(self, known: Ids, wanted: Ids) -> Links:
        pairs = _by_gene(self.wanted.genes(wanted), "wanted")
        if self.crosses_species:
            sides = {self.wanted.species: "gene", self.known.species: "ortholog"}
            pairs = pairs.merge(bundle.orthologs().rename(columns=sides))
            pairs["gene"] = pairs.pop("ortholog")
        pairs = pairs.merge(_by_gene(self.known.genes_of_rows(known), "known"))
        links = Links(pairs["wanted"].to_numpy(), pairs["known"].to_numpy())
        rest = self._by_spelling(known, wanted, links)
        wanted_places, known_places = map(np.concatenate, zip(links, rest, strict=True))
        # Of several rows for one gene, the first must not depend on the order of a file.
        order = np.lexsort((ids.hashes(known[known_places]), wanted_places))
        return Links(wanted_places[order], known_places[order])

    def _by_spelling(self, known: Ids, wanted: Ids, links: Links) -> Links:
        """What the table left over meets by its symbol, and across species in any case."""

        def left_over(kind: Kind, names: Ids, linked: Integers) -> tuple[Integers, Ids]:
            places = np.delete(np.arange(len(names)), linked)
            symbols = kind.symbols(names)[places]
            return places, ids.array(map(str.upper, symbols)) if self.crosses_species else symbols

        known_places, known_symbols = left_over(self.known, known, links.known)
        wanted_places, wanted_symbols = left_over(self.wanted, wanted, links.wanted)
        rest = Links.of(ids.lookup(known_symbols, wanted_symbols))
        return Links(wanted_places[rest.wanted], known_places[rest.known])

    def in_words(self) -> str:
        species = dict.fromkeys([self.known.species, self.wanted.species])
        tables = "; ".join(map(bundle.release, species))
        text = f"{self.wanted} were matched to {self.known} through a bundled table ({tables})"
        if self.crosses_species:
            text += f", by orthologs ({bundle.release('orthologs')}) and then by letter case"
        return f"{text[0].upper()}{text[1:]}."


def _by_gene(found: Integers, side: str) -> pd.DataFrame:
    places, genes = Links.of(found)
    return pd.DataFrame({side: places, "gene": genes})


def link(known: Ids, wanted: Ids, notes: Notes, *, translate: bool = True) -> tuple[Links, bool]:
    """The links, and whether it took a translation."""
    translation = Translation.between(known, wanted) if translate else None
    if translation is None:
        return Links.of(ids.match(known, wanted, notes)), False
    notes.method(translation.in_words())
    return translation.links(known, wanted), True


def find(known: Ids, wanted: Ids, notes: Notes, *, translate: bool = True) -> Integers:
    """Like `ids.match`, but also across kinds of id and species."""
    return link(known, wanted, notes, translate=translate)[0].first(len(wanted))


def find_renamed(known: Ids, wanted: Ids, among: Ids) -> Integers:
    """Where `wanted`, some of the symbols `among`, are in `known` under an older or newer one."""
    kind = kind_of(known) if len(wanted) and look_of(known) == look_of(among) else None
    if kind is None or kind.scheme != "symbol":
        return np.full(len(wanted), -1)
    return Translation(kind, kind).links(known, wanted).first(len(wanted))


def one_id_for_each_gene(names: Ids, values: Floats | None) -> Ids:
    """Where several ids are one gene's, all become the one whose row has the largest `values`."""
    kind = kind_of(names)
    if kind is None or kind.scheme not in ("ensembl", "uniprot"):
        return names
    genes = kind.genes(names)
    repeated = np.flatnonzero(pd.Index(genes).duplicated(keep=False) & (genes >= 0))
    sizes = 0 if values is None else np.nansum(np.abs(values[repeated]), axis=1)
    rows = pd.DataFrame({"gene": genes[repeated], "size": -sizes, "id": names[repeated]}, repeated)
    chosen = rows.sort_values(["size", "id"]).groupby("gene")["id"].transform("first")
    united = names.copy()
    united[chosen.index] = chosen
    return united
