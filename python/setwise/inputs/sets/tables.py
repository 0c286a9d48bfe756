"""Gene sets from a table with a column of sets and a column of genes."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets, SetDetails
from setwise.data.weights import sets_of
from setwise.formats.numbers import MISSING_TEXT
from setwise.formats.table import Table
from setwise.inputs.roles import genes as gene_roles
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import Evidence, usual_shapes
from setwise.inputs.sets.terms import building, evidence_codes
from setwise.inputs.sets.terms.choices import TermChoices

_GO_TERM = re.compile(r"GO:\d")
_BETWEEN_TERMS = re.compile(r"[;,| ]+")
_BETWEEN_GENES = re.compile(r"\s*[;,/|]\s*|\s+")
_SIGNS = dict.fromkeys(["+", "up", "positive", "activation"], 1) | dict.fromkeys(
    ["-", "−", "down", "dn", "negative", "repression", "inhibition"], -1
)


class Columns(NamedTuple):
    """What the user said of a table's columns."""

    set: str | None
    gene: str | None
    weight: str | None
    unweighted: bool


def names_sets(table: Table) -> bool:
    """Whether the header is that of a long table."""
    set_column = names.first_named(table, "set")
    has_members = names.named(table, "member") or names.named(table, "gene")
    if len(_columns(table)) == 2:
        return set_column is not None or bool(has_members)
    return set_column is not None and bool(has_members)


def lists_evidence(rows: Sequence[Sequence[str]]) -> bool:
    """Whether each row is a gene, its terms and an evidence code, in some order."""
    return all(
        len(row) == 3 and not evidence_codes.CODES.isdisjoint(row) and any(map(_is_go, row))
        for row in rows
    )


def _is_go(cell: str) -> bool:
    return _GO_TERM.match(cell) is not None


def _evidence_column(table: Table) -> int | None:
    if any(table.names):
        return names.first_named(table, "evidence")
    samples = {column: set(table.sample(column)) for column in range(table.width)}
    return next(
        (c for c, cells in samples.items() if cells and cells <= evidence_codes.CODES), None
    )


def _columns(table: Table) -> list[int]:
    """An index, R's row numbers or evidence are no part of it, if two other columns are."""
    besides = {*names.row_numbers(table), _evidence_column(table)}
    others = [column for column in range(table.width) if column not in besides]
    return others if len(others) >= 2 else list(range(table.width))


def from_long_table(
    table: Table, columns: Columns, evidence: Evidence, choices: TermChoices, notes: Notes
) -> IndexedSets:
    set_column, gene_column = columns.set, columns.gene
    is_named = names_sets(table) or {set_column, gene_column} & {*table.names}
    if not (is_named or _starts_with_titles(table)):
        table = table.without_header()
    twins = _terms_and_names(table)
    of_sets, of_genes = _roles(table, set_column, gene_column, evidence, twins)
    found = gene_roles.read_genes(table, of_genes, evidence, notes)
    members = found.ids if found.aliases is None else found.aliases
    pairs = pd.DataFrame({"set": table.text(of_sets), "gene": members}, dtype=object)
    described = names.first_named(table, "set_description", besides=[of_sets, *of_genes])
    described = twins[1] if described is None and twins and twins[0] == of_sets else described
    # In a table by gene, a description is the gene's.
    is_by_gene = ids.are_distinct(members) and of_genes[0] < of_sets
    if described is not None and not (is_by_gene and described < of_sets):
        pairs["description"] = table.text(described)
    are_annotations = choices.any_made or any(map(_is_go, table.sample(of_sets)))
    if (
        not columns.unweighted
        and (weights := _weights(table, columns.weight, of_sets, notes)) is not None
    ):
        pairs["weight"] = weights
    if are_annotations:
        pairs = pairs.assign(**_about_annotations(table, besides=[of_sets, *of_genes]))
    pairs = _with_sets(pairs, table, of_sets, notes, is_by_gene=is_by_gene)
    pairs = _one_pair_a_row(pairs, is_by_gene=is_by_gene)
    if pairs.empty:
        raise InputError(f"{table.origin} has a header, but no sets.")
    if are_annotations and "weight" not in pairs:
        return building.from_table(table.origin, pairs, choices, notes)
    by_set = pairs.groupby("set", sort=False)
    descriptions = by_set["description"].first().to_dict() if "description" in pairs else {}
    if "weight" not in pairs:
        return sets_of(by_set["gene"].agg(list).to_dict(), SetDetails(descriptions))
    if choices.any_made:
        raise InputError(
            f"{table.origin} has weights, which no ontology can carry. Pass unweighted=True."
        )
    return IndexedSets.of_pairs(pairs, SetDetails(descriptions)).without_even_weights()


def _weights(table: Table, name: str | None, of_sets: int, notes: Notes) -> Floats | None:
    found = [c for c in names.named(table, "weight") if c != of_sets]
    if name is not None:
        found = [table.require(name, "weight_column")]
    if len(found) > 1:
        raise InputError(
            f"In {table.origin}, {table.titles(found)} could each be the weights. Pick one with"
            " read_gene_sets(weight_column=), or none with unweighted=True."
        )
    if not found:
        return None
    [column] = found
    if table.holds_numbers(column):
        weights = table.numbers(column)
    else:
        words = pd.Series(table.text(column), dtype=object).str.lower()
        weights = words.map(_SIGNS).to_numpy(float)
    if (unknown := np.isnan(weights)).any():
        raise InputError(
            f"{table.place(int(np.argmax(unknown)), column)}: this is no weight or sign. Correct"
            " it, or ignore the column with read_gene_sets(unweighted=True)."
        )
    notes.append(f"Took the members' weights from the column {table.titles(found)}.")
    return weights


def _about_annotations(table: Table, besides: list[int]) -> dict[str, Ids]:
    """The columns by which annotations are picked."""
    columns = {
        "evidence": _evidence_column(table),
        "qualifier": names.first_named(table, "qualifier"),
        "branch": names.first_named(table, "branch"),
        "taxon": next(filter(table.holds_numbers, names.named(table, "taxon")), None),
    }
    return {
        role: table.text(c) for role, c in columns.items() if c is not None and c not in besides
    }


def _starts_with_titles(table: Table) -> bool:
    """Of three columns or more: no cell of the first row has a digit, or recurs below it."""
    return table.width > 2 and not any(
        any(map(str.isdigit, name)) or name in table.text(column)
        for column, name in enumerate(table.names)
    )


def _terms_and_names(table: Table) -> tuple[int, int] | None:
    """Of three columns, the two that say the same of each row, the terser first."""
    if len(columns := _columns(table)) != 3:
        return None
    codes = {column: ids.numbered(table.text(column))[0] for column in columns}
    twins = [(a, b) for a, b in combinations(columns, 2) if np.array_equal(codes[a], codes[b])]
    # Two that never repeat, or that mostly do not, are a gene's id and its symbol.
    [third] = {*columns} - {*twins[0]} if len(twins) == 1 else [None]
    if third is None or codes[twins[0][0]].max() >= codes[third].max():
        return None
    term, name = sorted(twins[0], key=lambda column: "".join(table.sample(column)).count(" "))
    return term, name


def _roles(
    table: Table,
    set_column: str | None,
    gene_column: str | None,
    evidence: Evidence,
    twins: tuple[int, int] | None,
) -> tuple[int, list[int]]:
    """The column of sets, and those that could hold their genes."""
    of_genes = [] if gene_column is None else [table.require(gene_column, "gene_column")]
    if set_column is None:
        of_sets = names.first_named(table, "set", besides=of_genes)
    else:
        of_sets = table.require(set_column, "set_column")
    if not of_genes:
        named = dict.fromkeys([*names.named(table, "member"), *names.named(table, "gene")])
        of_genes = [column for column in named if column != of_sets]
    columns = _columns(table)
    if len(columns) == 2:
        if of_sets is None and len(of_genes) != 1:
            of_sets = _sets_of_two(table, columns, evidence)
        elif of_sets is None:
            [of_sets] = (column for column in columns if column != of_genes[0])
        return of_sets, [column for column in columns if column != of_sets]
    if of_sets is None and twins and not {*twins} & {*of_genes}:
        of_sets = twins[0]
    if of_sets is not None and not of_genes:
        besides = twins if twins and of_sets in twins else [of_sets]
        others = [column for column in columns if column not in besides]
        of_genes = others[:1] if len(others) == 1 or others[0] < of_sets else []
    if of_sets is None or not of_genes:
        raise InputError(
            f"{table.origin} should have a 'set' column and a 'gene' column, but has"
            f" {table.titles()}. Name them with read_gene_sets(set_column=, gene_column=)."
        )
    return of_sets, of_genes


def _sets_of_two(table: Table, columns: list[int], evidence: Evidence) -> int:
    """Sets come first, unless the second column has terms or the first the call's genes."""
    first, second = columns
    has_terms = usual_shapes(table.sample(second)) == {"term"} != usual_shapes(table.sample(first))
    meets_genes = evidence.genes_met(table.text(first)) > 2 * evidence.genes_met(table.text(second))
    return second if has_terms or meets_genes else first


def _with_sets(
    pairs: pd.DataFrame, table: Table, column: int, notes: Notes, *, is_by_gene: bool
) -> pd.DataFrame:
    """A table by gene leaves the set blank for a gene that is in none."""
    may_be_blank = is_by_gene or names.layout_of(table, "sets").blank_is_no_set
    blank = pairs["set"].isin(MISSING_TEXT | {"-"}).to_numpy()
    is_empty = (pairs["set"] == "").to_numpy()
    if is_empty.any() and not (may_be_blank or _are_terms(pairs["set"])):
        raise InputError(f"{table.place(int(np.argmax(is_empty)), column)}: the set has no name.")
    notes.dropped(ids.distinct(ids.array(pairs["gene"][blank])), "gene", "with no set")
    return pairs[~blank]


def _are_terms(cells: Ids) -> bool:
    return "term" in usual_shapes(cell for cell in cells[:1000] if cell not in MISSING_TEXT)


def _names_in(cell: str) -> list[str]:
    """A comma among words is part of a name, as in "Glycine, serine and threonine"."""
    return re.split(r"\s*[;|]\s*|\s+///\s+" if " " in cell else "[;|,]", cell)


def _one_pair_a_row(pairs: pd.DataFrame, *, is_by_gene: bool) -> pd.DataFrame:
    """A cell may list a gene's terms, or a set's genes."""
    if _are_terms(pairs["set"]):
        pairs = pairs.assign(set=pairs["set"].map(_BETWEEN_TERMS.split)).explode("set")
    elif is_by_gene:
        pairs = pairs.assign(set=pairs["set"].map(_names_in)).explode("set")
    if pairs["set"].is_unique:
        pairs = pairs.assign(gene=pairs["gene"].map(_BETWEEN_GENES.split)).explode("gene")
    return pairs[pairs["set"] != ""]
