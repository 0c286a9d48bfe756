"""Gene sets from a file or a DataFrame, or by the name of a collection."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeGuard, get_args

from setwise.annotation.collections import CollectionName, bundled
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.base.paths import as_path, decompressed_name, is_path, suffix
from setwise.data import ids
from setwise.data.sets import IndexedSets, SetDetails, merged
from setwise.data.weights import sets_of
from setwise.formats import gmt, go_annotations, set_json
from setwise.formats.grids import Delimited, Grid
from setwise.formats.overwriting import exists, files_among
from setwise.formats.rows import Row
from setwise.formats.text import read_text
from setwise.inputs.roles.evidence import Evidence, interpret
from setwise.inputs.sets import rows as set_rows
from setwise.inputs.sets import tables as set_tables
from setwise.inputs.sets.layouts import COMMENT, SetLayout, layout_by_content, layout_by_ending
from setwise.inputs.sets.terms import building
from setwise.inputs.sets.terms.choices import TermChoices


@dataclass(frozen=True, kw_only=True)
class SetOptions:
    layout: SetLayout | None = None
    set_column: str | None = None
    gene_column: str | None = None
    weight_column: str | None = None
    unweighted: bool = False
    descriptions: bool | None = None
    sheet: str | Sequence[str] | None = None
    evidence: Evidence = field(default_factory=Evidence)
    terms: TermChoices = field(default_factory=TermChoices)


def read_sets(source: object, options: SetOptions, notes: Notes) -> IndexedSets:
    """From a DataFrame, a path or several paths."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No file of gene sets was given.")
    parts = [_read_one(one, options, notes) for one in sources]
    parts = [replace(part, weights=None) for part in parts] if options.unweighted else parts
    try:
        sets = merged(parts)
    except InputError as error:
        raise InputError(f"In {listed(sources)}: {error}") from None
    ontology = options.terms.ontology
    return sets.with_details(files=files_named_by([*sources, ontology and ontology.origin]))


def names_collection(source: object) -> TypeGuard[CollectionName]:
    """A file of that name comes first. A folder, as of earlier results, does not."""
    return (
        isinstance(source, str)
        and source in get_args(CollectionName)
        and not Path(source).is_file()
    )


def files_named_by(arguments: Iterable[object]) -> tuple[Path, ...]:
    """A collection's name is no input, even if a result was saved under it."""

    def without_collections(argument: object) -> list[object]:
        items = argument if isinstance(argument, list | tuple) else [argument]
        # A list of genes may be long, so only one that starts as a list of sets is looked through.
        is_of_sets = items and (names_collection(items[0]) or files_among([items[0]]))
        return [item for item in items if not names_collection(item)] if is_of_sets else []

    return files_among(map(without_collections, arguments))


def names_of_files(arguments: Iterable[object]) -> tuple[str, ...]:
    """For methods. The folders that they are in would say too much of the user's machine."""
    names = []
    for argument in arguments:
        items = argument if isinstance(argument, list | tuple) else [argument]
        if items and (names_collection(items[0]) or exists(items[0])):
            names += [
                as_path(one).absolute().name
                for one in items
                if exists(one) and not names_collection(one)
            ]
    return tuple(names)


def _read_one(source: object, options: SetOptions, notes: Notes) -> IndexedSets:
    def by_terms(origin: object, sets: IndexedSets, notes: Notes) -> IndexedSets:
        return building.from_sets(origin, sets, options.terms, notes)

    if names_collection(source):
        return by_terms(source, bundled(source, "human"), notes)
    if isinstance(source, str) and not os.path.lexists(source):
        _refuse_misspelt_collection(source)
    if is_path(source) and suffix(source) == ".json":
        return by_terms(source, set_json.parse(source, read_text(source)), notes)
    by_ending = layout_by_ending(source) if is_path(source) else None

    def read(grid: Grid, notes: Notes) -> IndexedSets:
        if isinstance(grid, Delimited) and (kind := go_annotations.format_of(grid)):
            return _from_annotations(grid, kind, options, notes)
        names_columns = options.set_column or options.gene_column or options.weight_column
        by_columns: SetLayout | None = "long" if names_columns else None
        layout = (
            options.layout or by_ending or by_columns or layout_by_content(grid, options.evidence)
        )
        if layout == "long":
            columns = set_tables.Columns(
                options.set_column, options.gene_column, options.weight_column, options.unweighted
            )
            return set_tables.from_long_table(
                grid.table(), columns, options.evidence, options.terms, notes
            )
        if layout == "list":
            name = Path(decompressed_name(source)).stem if is_path(source) else "set"
            return by_terms(grid.origin, _one_set(grid.rows(), name), notes)
        if layout == "rows":
            entries = gmt.by_row(grid.origin, grid.rows(gmt.CELLS))
        else:
            entries = gmt.by_column(grid.origin, grid.rows())
        sets = set_rows.from_entries(
            grid.origin, entries, options.descriptions, options.evidence, notes
        )
        return by_terms(grid.origin, sets, notes)

    # A set's name may hold spaces, so a format that is known to have tabs is never cut at them.
    delimiters = "\t;," if by_ending else "\t;, "
    return interpret(source, "table of sets", read, notes, options.sheet, delimiters)


def _refuse_misspelt_collection(word: str) -> None:
    from difflib import get_close_matches

    if meant := get_close_matches(word.lower(), get_args(CollectionName), 1, 0.8):
        raise InputError(f"There is no file {word}. Is the collection {meant[0]!r} meant?")


def _from_annotations(
    file: Delimited, kind: go_annotations.Format, options: SetOptions, notes: Notes
) -> IndexedSets:
    if options.set_column is not None or options.layout not in (None, "long"):
        raise InputError(
            f"{file.origin} is a {kind.name} file, whose sets are its terms. Leave out layout= and"
            " set_column=."
        )
    kind = kind.with_genes_from(file.origin, options.gene_column)
    return building.from_file(file, kind, options.terms, notes)


def _one_set(rows: list[Row], file_name: str) -> IndexedSets:
    """A gene to a line. MSigDB puts the set's name first, and then a comment that describes it."""
    lines = [ids.trim(" ".join(row.cells[: row.width])) for row in rows]
    name, description = file_name, ""
    if len(lines) > 1 and lines[1].startswith(COMMENT) and not lines[0].startswith(COMMENT):
        name, description, lines = lines[0], lines[1].lstrip("#> "), lines[2:]
    genes = [row.cells[0] for row in rows[len(rows) - len(lines) :]]
    members = [gene for gene in genes if not gene.lstrip().startswith(COMMENT)]
    return sets_of({name: members}, SetDetails({name: description}))
