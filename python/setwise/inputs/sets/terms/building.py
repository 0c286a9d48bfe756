"""From annotations to a set for each term."""

from dataclasses import replace

import numpy as np
import pandas as pd

from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data.ontology import go_branch
from setwise.data.sets import IndexedSets, SetDetails
from setwise.data.weights import refuse_weights
from setwise.formats import go_annotations
from setwise.formats.grids import Delimited
from setwise.inputs.sets.terms import selection
from setwise.inputs.sets.terms.choices import TermChoices


def from_file(
    file: Delimited, kind: go_annotations.Format, choices: TermChoices, notes: Notes
) -> IndexedSets:
    pieces = go_annotations.read_pieces(file, kind, selection.taxa_wanted(choices), notes)
    annotations = selection.of_one_species(file.origin, pieces, choices)
    return _build(file.origin, annotations, choices, notes, go_annotations.date_of(file))


def from_table(
    origin: object, annotations: pd.DataFrame, choices: TermChoices, notes: Notes
) -> IndexedSets:
    if "taxon" in annotations:
        annotations = selection.of_one_species(origin, [annotations], choices)
    elif choices.species is not None:
        raise selection.lacks(origin, "taxa")
    return _build(origin, annotations, choices, notes)


def from_sets(origin: object, sets: IndexedSets, choices: TermChoices, notes: Notes) -> IndexedSets:
    """A format that only lists each set's genes can still be read by an ontology."""
    if choices.picks_evidence or choices.species is not None:
        raise selection.lacks(origin, "evidence codes" if choices.picks_evidence else "taxa")
    return _by_ontology(origin, sets, choices, notes)


def _build(
    origin: object, annotations: pd.DataFrame, choices: TermChoices, notes: Notes, date: str = ""
) -> IndexedSets:
    annotations = selection.affirmed(selection.of_genes(annotations, notes), notes)
    annotations = selection.with_evidence(origin, annotations, choices, notes)
    is_blank = (annotations["gene"] == "") | (annotations["set"] == "")
    if is_blank.any():
        notes.append(f"Annotations with no gene or no term were left out: {is_blank.sum():,}.")
    if is_blank.all():
        raise InputError(f"{origin} has no annotations left. {' '.join(notes)}".strip())
    sets = _by_ontology(origin, _direct_sets(annotations[~is_blank]), choices, notes)
    if "id" in annotations:
        named = annotations[~is_blank].drop_duplicates("id")
        sets = sets.with_details(database_ids=dict(zip(named["id"], named["gene"], strict=True)))
    if choices.ontology is None:
        notes.append(
            "Only direct annotations were used, so no term gained the genes of narrower ones."
            " To add them, give go-basic.obo to read_gene_sets(ontology=)."
        )
    if not date:
        return sets
    ontology = sets.details.source.get("release")
    kind = "Gene Ontology annotations" if sets.names[0].startswith("GO:") else "annotations"
    release = f"{ontology} with annotations of {date}" if ontology else f"{kind} of {date}"
    return sets.with_details(source={"release": release})


def _direct_sets(annotations: pd.DataFrame) -> IndexedSets:
    firsts = annotations.drop_duplicates("set").set_index("set")
    branches = firsts["branch"].to_dict() if "branch" in firsts else {}
    details = SetDetails(
        descriptions=firsts["description"].to_dict() if "description" in firsts else {},
        collections={
            term: branch
            for term, word in branches.items()
            if term.startswith("GO:") and (branch := go_branch(word))
        },
    )
    term_of_row, terms = pd.factorize(annotations["set"])
    genes = annotations["gene"].to_numpy(object)[np.argsort(term_of_row, kind="stable")]
    by_term = np.split(genes, np.cumsum(np.bincount(term_of_row))[:-1])
    return IndexedSets.of(dict(zip(terms, by_term, strict=True)), details)


def _by_ontology(
    origin: object, sets: IndexedSets, choices: TermChoices, notes: Notes
) -> IndexedSets:
    if choices.ontology is not None:
        sets = choices.ontology.carry_up(refuse_weights(sets, "an ontology"), notes)
        if release := choices.ontology.release:
            sets = sets.with_details(source={"release": release})
    return sets if choices.branch is None else _of_branch(origin, sets, str(choices.branch))


def _of_branch(origin: object, sets: IndexedSets, branch: str) -> IndexedSets:
    collections = sets.details.collections
    if not collections:
        raise InputError(
            f"{origin} does not say which branch each term is in. Give an OBO file that does as"
            " ontology=."
        )
    wanted = {branch, go_branch(branch) or branch}
    chosen = np.flatnonzero([collections.get(name) in wanted for name in sets.names])
    if not len(chosen):
        present = listed(sorted(set(collections.values())), 10)
        raise InputError(f"{origin} has no sets in the branch {branch!r}, but in {present}.")
    sets = sets.select(chosen)
    details = replace(
        sets.details,
        descriptions=dict(zip(sets.names, sets.descriptions, strict=True)),
        collections={name: collections[name] for name in sets.names},
    )
    return replace(sets, details=details)
