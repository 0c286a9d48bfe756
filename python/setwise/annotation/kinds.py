"""Which species' ids a collection has, and of which kind."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.annotation import bundle
from setwise.annotation.bundle import Scheme, Species
from setwise.base.arrays import Ids, Integers, thinning_step
from setwise.data import ids

_JUDGED_AT_A_GLANCE, _JUDGED = 200, 2000
#: UniProt's own pattern, perhaps with an isoform, or as the first of a group of proteins.
_ACCESSION = r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})([-;].*)?"
_LOOKS = {
    "human ensembl": r"ENSG\d{11}.*",
    "mouse ensembl": r"ENSMUSG\d{11}.*",
    "uniprot": _ACCESSION,
    "numbers": r"\d+",
    "capitals": r"[^a-z]*(orf[^a-z]*)?",
    "words": r".*",
}
_ANY_LOOK = re.compile("|".join(f"({re.sub(r'[(]', '(?:', look)})" for look in _LOOKS.values()))
#: Stand-ins for a symbol say nothing of the species, and the table has few of them.
_STAND_IN = re.compile(r"LOC\d+|[A-Z]{1,2}\d{5,6}\.\d+|(RP|CT[A-D])\d*-.*|ENS[A-Z]*\d+.*")
_MOUSE_STAND_IN = re.compile(r"Gm\d+|.*Rik\d*")
#: Numbered rows and probes seldom get this far, and any long list of Entrez ids does.
_HIGH_ENTREZ = 100_000
_SCHEMES_IN_WORDS = {
    "symbol": "symbols",
    "entrez": "Entrez ids",
    "ensembl": "Ensembl ids",
    "uniprot": "UniProt accessions",
}


class Kind(NamedTuple):
    species: Species
    scheme: Scheme

    def __str__(self) -> str:
        return f"{self.species} {_SCHEMES_IN_WORDS[self.scheme]}"

    def genes(self, names: Ids) -> Integers:
        """Each id's gene in the bundled table, or -1."""
        if self.scheme == "ensembl":
            names = ids.unversioned(names)
        elif self.scheme == "uniprot":
            names = ids.rewritten(
                names, ids.holding(names, "-;"), lambda name: re.split("[-;]", name)[0]
            )
        found = bundle.genes_with(self.species, self.scheme, names)
        if self.scheme == "symbol":
            found[found < 0] = bundle.genes_with(self.species, "former", names[found < 0])
        return found

    def genes_of_rows(self, names: Ids) -> Integers:
        """A file has one symbol for a gene, so a former one beside it means another gene."""
        found = self.genes(names)
        if self.scheme == "symbol":
            is_former = bundle.genes_with(self.species, "symbol", names) < 0
            claims = (
                pd.Series(names).groupby(found).transform("nunique").to_numpy()
                if is_former.any()
                else 1
            )
            found[is_former & (claims > 1)] = -1
        return found

    def symbols(self, names: Ids) -> Ids:
        """Each id's present symbol, or itself if it has none."""
        genes = self.genes_of_rows(names)
        return np.where(genes < 0, names, bundle.names(self.species, "symbol")[genes])


def look_of(names: Ids) -> str:
    """What most of the ids look like. This needs no table."""
    some = names[:: thinning_step(len(names), _JUDGED_AT_A_GLANCE)]
    looks = [found.lastindex or 0 for name in some if (found := _ANY_LOOK.fullmatch(name))]
    return ["", *_LOOKS][np.bincount(looks, minlength=1).argmax()]


def kind_of(names: Ids) -> Kind | None:
    """`None` unless most of the ids are of one kind and species that we know."""
    look, some = look_of(names), names[:: thinning_step(len(names), _JUDGED)]
    if look.endswith("ensembl"):
        return Kind("human" if look == "human ensembl" else "mouse", "ensembl")
    if look == "uniprot":
        kind = Kind("human", "uniprot")
        return kind if 2 * (kind.genes(some) >= 0).sum() > len(some) else None
    if look == "numbers":
        candidates = Kind("human", "entrez"), Kind("mouse", "entrez")
        return next((kind for kind in candidates if _are_entrez_ids(some, kind)), None)
    kind = Kind("human" if look == "capitals" else "mouse", "symbol")
    is_rat = kind.species == "mouse" and _are_a_rats(names)
    return kind if _are_symbols(some, kind) and not is_rat else None


def _are_entrez_ids(names: Ids, kind: Kind) -> bool:
    """Two thirds of the numbers up to 10,000 are some human gene's."""
    known = names[kind.genes(names) >= 0]
    reaches_high = any(int(name) > _HIGH_ENTREZ for name in known)
    return len(known) > (0.5 if reaches_high else 0.95) * len(names)


def _are_symbols(names: Ids, kind: Kind) -> bool:
    telling = ids.array(name for name in names if not _STAND_IN.fullmatch(name))
    is_present = bundle.genes_with(kind.species, "symbol", telling) >= 0
    if kind.species == "mouse":
        is_present |= np.array([bool(_MOUSE_STAND_IN.fullmatch(name)) for name in telling], bool)
    if 2 * is_present.sum() > len(telling):
        return True
    # Old arrays have many former symbols, but so by chance has any species.
    is_known = is_present | (kind.genes(telling) >= 0)
    return bool(3 * is_present.sum() > len(telling) and 3 * is_known.sum() > 2 * len(telling))


def _are_a_rats(names: Ids) -> bool:
    rat, mouse = (bundle.symbols_only_in(species) for species in ("rat", "mouse"))
    return len(rat.intersection(names)) > len(mouse.intersection(names)) + 1


def symbols_by_id(names: Ids) -> dict[str, str]:
    """For ids that are no symbols. Two with one symbol keep their ids, so that each leads back."""
    kind = None if look_of(names) in ("capitals", "words") else kind_of(names)
    if kind is None:
        return {}
    symbols = kind.symbols(names)
    is_shown = (symbols != names) & (ids.lookup(symbols, symbols) >= 0)
    return dict(zip(names[is_shown].tolist(), symbols[is_shown].tolist(), strict=True))
