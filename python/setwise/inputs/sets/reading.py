"""Gene sets from any of their forms."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import pandas as pd

from setwise.base import options
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.base.paths import PathLike, is_path
from setwise.data.sets import IndexedSets
from setwise.data.weights import sets_of
from setwise.formats.grids import as_pandas, is_tabular
from setwise.formats.obo import read_obo
from setwise.inputs.arguments import TableLike
from setwise.inputs.sets.files import SetOptions, read_sets
from setwise.inputs.sets.gene_sets import GeneSets
from setwise.inputs.sets.layouts import SetLayout
from setwise.inputs.sets.terms.choices import EvidenceCodes, TermChoices, WithoutEvidence


@public
def read_gene_sets(
    path: Annotated[TableLike | Iterable[PathLike], Help("One file, or several.", repeats=True)],
    *,
    layout: Annotated[
        SetLayout | None,
        Help(
            "A set to a row (as in GMT), a set to a column (GMX), a row for each set and gene, or"
            " one set with a gene to a line (GRP). The default goes by the ending and the content."
        ),
    ] = None,
    set_column: Annotated[str | None, Help("In a long table, the column of sets.")] = None,
    gene_column: Annotated[
        options.GeneColumn,
        Help(
            "The column that has the genes' ids, by its name or its number from 1. In a GAF it is"
            ' "symbol", or "id" for the database\'s ids.'
        ),
    ] = None,
    weight_column: Annotated[
        str | None, Help("In a long table, the column of the members' weights or signs.")
    ] = None,
    unweighted: Annotated[bool, Help("Ignore any weights and signs.")] = False,
    descriptions: Annotated[
        bool | None,
        Help("Whether each set's name is followed by a description, and not by its first gene."),
    ] = None,
    sheet: options.Sheet = None,
    ontology: Annotated[
        PathLike | None,
        Help(
            "An OBO file, such as go-basic.obo. Each term then has its name, and the genes of all"
            " the terms that are a kind of it or a part of it."
        ),
    ] = None,
    evidence: EvidenceCodes = None,
    without_evidence: WithoutEvidence = None,
    species: Annotated[
        int | str | None,
        Help('Which to take of several: NCBI\'s number for the taxon, or a name such as "mouse".'),
    ] = None,
    branch: Annotated[
        str | None,
        Help('The one to keep: "bp", "cc" or "mf" of GO, or a namespace of another ontology.'),
    ] = None,
) -> GeneSets:
    """Read gene sets from one file or several.

    The formats are GMT, GMX, GRP, MSigDB's JSON and text, a set to a column, long tables with a
    column of sets and a column of genes, and GO annotations in GAF or NCBI's gene2go.
    The sets' `notes` say what was decided.
    """
    chosen = SetOptions(
        layout=layout,
        set_column=set_column,
        gene_column=gene_column,
        weight_column=weight_column,
        unweighted=unweighted,
        descriptions=descriptions,
        sheet=sheet,
        terms=TermChoices(
            ontology=None if ontology is None else read_obo(ontology),
            evidence=evidence,
            without_evidence=without_evidence,
            species=species,
            branch=branch,
        ),
    )
    notes, source = Notes(), as_pandas(path)
    if isinstance(source, Mapping):
        raise InputError(
            "read_gene_sets reads files and tables. For a dict of sets, call GeneSets, or pass the"
            " dict to the analysis as it is."
        )
    is_several = isinstance(source, Iterable) and not is_tabular(source)
    sets = read_sets(list(source) if is_several else source, chosen, notes)
    return GeneSets.of(sets.with_details(notes=tuple(notes)))


def as_sets(source: Any, notes: Notes, options: SetOptions | None = None) -> IndexedSets:
    source = as_pandas(source)
    if isinstance(source, GeneSets):
        sets = source.indexed
        notes.extend(sets.details.notes)
    elif isinstance(source, Mapping | pd.Series):
        sets = sets_of(dict(source.items()))
    elif is_tabular(source) or (isinstance(source, list | tuple) and all(map(is_path, source))):
        sets = read_sets(source, options or SetOptions(), notes)
    else:
        raise InputError(
            f"Gene sets must be a path, a dict or a long DataFrame, not {type(source).__name__}."
        )
    if not sets.is_member.any():
        raise InputError("There are no gene sets, or none has a gene.")
    return sets
