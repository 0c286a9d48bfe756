"""The weights and signs of sets' members: how they are spelt, and who can use them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base.errors import InputError, listed
from setwise.data.sets import IndexedSets, SetDetails

#: As in "STAT1,-0.5", "STAT1-" and "STAT1+".
_SPELT = re.compile(
    r"(?P<weighted>.+?),\s*(?P<weight>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<signed>.*[\w)])(?P<sign>[-−+])"
)
_ANY_SPELT = re.compile(r",|[-−+]$")


def sets_of(sets: Mapping[Any, Any], details: SetDetails | None = None) -> IndexedSets:
    """By name, a list of genes, which may be spelt with weights, or a mapping to their weights."""
    given = {name: dict(genes.items()) for name, genes in sets.items() if _has_weights(genes)}
    if not given:
        return with_spelt_weights(IndexedSets.of(sets, details))
    lists = with_spelt_weights(IndexedSets.of({n: sets[n] for n in sets if n not in given}))
    pairs = [(name, *pair) for name, weights in given.items() for pair in weights.items()]
    table = pd.concat([lists.pairs(), pd.DataFrame(pairs, columns=["set", "gene", "weight"])])
    names = IndexedSets.of(dict.fromkeys(sets, ())).names
    return IndexedSets.of_pairs(table, details, names).without_even_weights()


def _has_weights(genes: object) -> bool:
    """A Series of whole numbers is of Entrez ids, unless it is indexed by gene."""
    if isinstance(genes, list):
        return False
    if isinstance(genes, pd.Series):
        is_by_gene = genes.index.inferred_type == "string"
        return genes.dtype.kind in "iuf" and bool(is_by_gene or (genes % 1 > 0).any())
    return isinstance(genes, Mapping) and all(map(pd.api.types.is_number, genes.values()))


class Spelling(NamedTuple):
    gene: str
    #: NaN unless it is a number or a minus.
    weight: float
    has_sign: bool


def spelling_of(member: str) -> Spelling:
    spelt = _SPELT.fullmatch(member)
    if spelt is None:
        return Spelling(member, np.nan, False)
    if spelt["weight"]:
        return Spelling(spelt["weighted"], float(spelt["weight"]), False)
    return Spelling(spelt["signed"], np.nan if spelt["sign"] == "+" else -1, True)


def with_spelt_weights(sets: IndexedSets) -> IndexedSets:
    """The sets with any weights and signs taken off their members' names."""
    seen = _core.survey(sets.genes, ",-+")
    if not any(map(_ANY_SPELT.search, sets.genes[seen.is_marked | ~seen.is_ascii])):
        return sets
    spelt = pd.DataFrame(map(spelling_of, sets.genes)).iloc[sets.members.members()]
    pairs, set_of = sets.pairs(), sets.set_of_member
    is_weighted = np.bincount(set_of, spelt["weight"].notna()) > 0
    # NAD+ among other metabolites is a name, and no sign.
    is_spelt = is_weighted | (2 * np.bincount(set_of, spelt["has_sign"]) > np.bincount(set_of))
    pairs["gene"] = np.where(is_spelt[set_of], spelt["gene"], pairs["gene"])
    pairs["weight"] = np.where(is_weighted[set_of], spelt["weight"].fillna(1), np.nan)
    return IndexedSets.of_pairs(pairs, sets.details, sets.names).without_even_weights()


def refuse_weights(sets: IndexedSets, method: str) -> IndexedSets:
    """For a method that takes all members alike."""
    if (uneven := sets.are_uneven).any():
        raise InputError(
            f"The members of {listed(sets.names[uneven], 3)} have weights or signs, which {method}"
            " cannot use. enrich, prerank and score_samples with method='ulm' can, and"
            " method='ucell' takes signs. To ignore them, pass sets.unweighted(), or have"
            " read_gene_sets read them unweighted."
        )
    return replace(sets, weights=None) if sets.weights is not None else sets


def by_sign(sets: IndexedSets) -> tuple[IndexedSets, IndexedSets]:
    """The sets cut to their members with positive weights, and to those with negative ones."""
    weights = sets.weights_or_ones
    return sets.with_members(weights > 0), sets.with_members(weights < 0)
