"""The annotations that count: those of one species, with good evidence, and not negated.

Annotations are a frame with the columns `set` and `gene`, and any of `taxon`, `qualifier`,
`evidence`, `branch` and `description`.
"""

import re
from collections.abc import Iterable

import pandas as pd

from setwise.annotation import species
from setwise.base import limits
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.inputs.sets.terms import evidence_codes
from setwise.inputs.sets.terms.choices import TermChoices

#: GAF has "NOT|enables", and gene2go "NOT enables".
_NOT = re.compile(r"(?<![a-z])not(?![a-z])", re.IGNORECASE)
_NOT_OF_GENES = ("ComplexPortal", "PR")


def taxa_wanted(choices: TermChoices) -> tuple[str, ...]:
    return () if choices.species is None else species.taxa_of(choices.species)


def of_one_species(
    origin: object, pieces: Iterable[pd.DataFrame], choices: TermChoices
) -> pd.DataFrame:
    """If no species was chosen, this stops at the first piece that shows a second one."""
    wanted, kept, rows = taxa_wanted(choices), [], 0
    present: set[str] = set()
    for piece in pieces:
        present.update(piece["taxon"].unique())
        if wanted:
            piece = piece[piece["taxon"].isin(wanted)]
        elif not choices.is_one_species and len({species.find(t) or t for t in present - {""}}) > 1:
            raise InputError(
                f"{origin} is of several species, such as the taxa {listed(sorted(present), 8)}."
                f" Pick one with read_gene_sets(species=), by its number or as {species.NAMES}."
            )
        rows += len(piece)
        limits.check(origin, rows, limits.TABLE_ROWS, "annotations")
        kept.append(piece)
    if not present:
        raise InputError(f"{origin} holds no annotations.")
    if not rows:
        raise InputError(
            f"{origin} has no annotations of the taxon {listed(wanted)}. Its taxa include"
            f" {listed(sorted(present), 8)}. A microbe's genes may be under its strain's number."
        )
    return pd.concat(kept, ignore_index=True)


def affirmed(annotations: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    if "qualifier" not in annotations:
        return annotations
    qualifiers = annotations["qualifier"]
    is_negated = qualifiers.isin(list(filter(_NOT.search, qualifiers.unique())))
    if count := int(is_negated.sum()):
        notes.append(f"Left out {counted(count, 'annotation')} with the qualifier NOT.")
    return annotations[~is_negated]


def of_genes(annotations: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """A GAF may also annotate complexes, and the Protein Ontology's isoforms."""
    if "product" not in annotations:
        return annotations
    kinds = [kind for kind in annotations["product"].unique() if re.search("complex|isoform", kind)]
    is_other = annotations["product"].isin(kinds) | annotations["database"].isin(_NOT_OF_GENES)
    if count := int(is_other.sum()):
        notes.append(f"Left out {counted(count, 'annotation')} of complexes and isoforms.")
    return annotations[~is_other]


def with_evidence(
    origin: object, annotations: pd.DataFrame, choices: TermChoices, notes: Notes
) -> pd.DataFrame:
    if "evidence" not in annotations:
        if choices.picks_evidence:
            raise lacks(origin, "evidence codes")
        return annotations
    codes = annotations["evidence"].str.upper()
    present = set(codes.unique())
    unwanted = sorted(present - evidence_codes.kept_among(present, choices))
    is_unwanted = codes.isin(unwanted)
    if unwanted:
        notes.append(
            f"Left out {counted(int(is_unwanted.sum()), 'annotation')} with the evidence"
            f" {listed(unwanted, 30)}."
        )
    return annotations[~is_unwanted]


def lacks(origin: object, what: str) -> InputError:
    return InputError(f"{origin} has no column of {what}, so none can be picked.")
