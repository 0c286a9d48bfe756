"""Which column of a table holds the genes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.id_map import NO_GENE
from setwise.formats.numbers import MISSING_NUMBERS, is_number
from setwise.formats.table import Content, Table, plain
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import Evidence

_TOTALS = ("total", "totals", "grandtotal", "sum", "average", "mean")
#: As in StringTie's `gene-X|X`, TCGA's `TP53|7157`, or `ENSG00000141510_TP53`.
_JOINED_IDS = re.compile(r"\||(?<=\d{11})(?:\.\d+)?[_: ]+")
_CORNER = re.compile(r"gene|probe|id$|name|symbol|feature|protein|transcript|sample|^x$")


class GeneIds(NamedTuple):
    #: The rows' own ids.
    ids: Ids
    #: The same rows' names in another column, if it is those that meet the call's other genes.
    aliases: Ids | None = None


def candidates(
    table: Table, preferred: Sequence[int] = (), besides: Sequence[int] = ()
) -> list[int]:
    """The columns that could hold genes, the likeliest first. Row numbers are a last resort."""
    excluded = {*besides, *names.named(table, "annotation"), *names.row_numbers(table)}
    with_gene_names = set(names.named(table, "gene"))

    def could_hold_genes(column: int) -> bool:
        if column in with_gene_names:
            return table.content(column) in (Content.TEXT, Content.WHOLE_NUMBERS)
        return not table.holds_numbers(column) and _look_like_ids(table.sample(column), column)

    found = [c for c in range(table.width) if c not in excluded and could_hold_genes(c)]
    return list(dict.fromkeys([*preferred, *found]))


def _look_like_ids(cells: list[str], column: int) -> bool:
    mostly_distinct = 2 * len(set(cells)) > len(cells)
    are_sentences = 2 * sum(" " in cell for cell in cells) > len(cells)
    return mostly_distinct and (column == 0 or not are_sentences)


def columns_of_genes(
    table: Table,
    gene_column: str | None,
    preferred: Sequence[int] = (),
    besides: Sequence[int] = (),
) -> list[int]:
    """What the user said, or else the candidates, or else the first column if it could be ids."""
    if gene_column is not None:
        return [table.require(gene_column, "gene_column")]
    if found := candidates(table, preferred, besides):
        return found
    others = [column for column in range(table.width) if column not in besides]
    texts = [column for column in others if table.content(column) is Content.TEXT]
    unannotated = [column for column in texts if column not in names.named(table, "annotation")]
    numbers = names.row_numbers(table)
    # Of several unnamed columns, the earlier ones were added by later rounds of saving.
    found = (unannotated or numbers[::-1] or others)[:1]
    if found and table.content(found[0]) is Content.NUMBERS:
        raise InputError(
            f"{table.origin} has no column of genes, but only of measurements: {table.titles()}."
            " Add the genes' ids, or name their column with gene_column=."
        )
    return found


def read_genes(table: Table, columns: Sequence[int], evidence: Evidence, notes: Notes) -> GeneIds:
    """The ids in the first of `columns`, with those of another if they meet far more genes."""
    first = _ids_in(table, columns[0])
    if len(first) and plain(first[-1]) in _TOTALS:
        raise InputError(
            f"{table.origin} ends in a row of totals ({first[-1]!r}). Delete that row."
        )
    if evidence.genes is not None and columns[0] in names.row_numbers(table):
        _refuse_counting(table, first)
    others = dict(_other_ids(table, first, columns))
    if evidence.genes is None or not others:
        if len(columns) > 1:
            notes.append(f"Took the genes' ids from the column {table.title(columns[0])!r}.")
        return GeneIds(first)
    best = _meeting_far_more(first, others, evidence)
    if best is None:
        return GeneIds(first)
    notes.append(f"Matched the genes by {best}.")
    are_distinct = len(ids.distinct(first)) == len(first)
    return GeneIds(first, others[best]) if are_distinct else GeneIds(others[best])


def _meeting_far_more(first: Ids, others: dict[str, Ids], evidence: Evidence) -> str | None:
    """Ids that meet the genes as they are come before those that need translating."""
    for translate in (False, True):
        to_beat = evidence.genes_met(first, translate=translate)
        met = {key: evidence.genes_met(other, translate=translate) for key, other in others.items()}
        best = max(met, key=met.__getitem__)
        if met[best] > 2 * to_beat:
            return best
        if to_beat:
            break
    return None


def _ids_in(table: Table, column: int) -> Ids:
    """With "" for the marks of no gene. One "NA" may be a gene, but several are R's mark."""
    text = table.text(column)
    marks = ids.array([*NO_GENE, "NA"])
    found = ids.lookup(marks, text)
    is_na = found == len(NO_GENE)
    is_mark = (found >= 0) & (~is_na | (is_na.sum() > 1))
    return np.where(is_mark, "", text) if is_mark.any() else text


def _other_ids(table: Table, first: Ids, columns: Sequence[int]) -> Iterator[tuple[str, Ids]]:
    for column in columns[1:]:
        yield f"the column {table.title(column)!r}", _ids_in(table, column)
    yield from parts_of(first)


def parts_of(joined: Ids) -> Iterator[tuple[str, Ids]]:
    """The first and the last part of ids that are several joined."""
    some = joined[:: max(len(joined) // 50, 1)]
    if 3 * sum(_JOINED_IDS.search(name) is not None for name in some) > len(some):
        parts = [_JOINED_IDS.split(name.rstrip("|")) for name in joined]
        yield "the first part of their ids", ids.clean(part[0] for part in parts)
        yield "the last part of their ids", ids.clean(part[-1] for part in parts)


def _refuse_counting(table: Table, numbers: Ids) -> None:
    """Rows that are only counted have no ids, though the numbers are Entrez ids too."""
    was_saved_with_header = table.lines is not None and any(table.names)
    if was_saved_with_header and names.only_counts_rows(numbers):
        raise no_genes(table)


def no_genes(table: Table) -> InputError:
    return InputError(
        f"{table.origin} has no column of genes: its rows are only numbered. It has"
        f" {table.titles()}. Add the genes' ids, or name their column with gene_column=."
    )


def header_is_data(table: Table, evidence: Evidence) -> bool:
    """Whether a table of ids and numbers starts with no header."""
    if not _names_are_a_row(table, evidence):
        return False
    if table.lines is None and not all(map(str.isdigit, table.names[1:])):
        raise InputError(
            f"{table.origin} has its first row ({table.titles()}) in place of its columns' names."
            " Read its file with no header, or pass the path."
        )
    return table.header_line is not None


def _names_are_a_row(table: Table, evidence: Evidence) -> bool:
    if table.width < 2:
        return False
    corner = table.keys[0]
    if not corner or _CORNER.search(corner) or 0 in names.named(table, "gene"):
        # A gene may be called GID4 or NAMPT, but then a number with decimals follows it.
        is_lookalike = corner and 0 not in names.named(table, "gene") and table.names[0].isupper()
        if not is_lookalike:
            return False
    numeric = [c for c in range(1, table.width) if table.holds_numbers(c)]
    cells = [table.names[column] for column in numeric]
    if not cells or set(cells) & evidence.samples:
        return False
    return all(is_number(cell) or cell in MISSING_NUMBERS for cell in cells)
