"""Tables of known relations between genes and other entities."""

import re
from typing import Annotated

import pandas as pd

from setwise.base import options
from setwise.base.declarations import Help, public
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.formats.grids import Grid
from setwise.formats.numbers import MISSING_NUMBERS
from setwise.inputs.arguments import Relations
from setwise.inputs.roles import names
from setwise.inputs.roles.evidence import interpret
from setwise.inputs.roles.names import Role

_ROLES: dict[str, Role] = {
    "source": "relation_source",
    "target": "relation_target",
    "relation": "relation",
    "reference": "reference",
    "source_type": "source_type",
    "target_type": "target_type",
}
#: Commas and spaces part accessions, but not the words of a citation such as "Smith, 2001".
_ACCESSIONS = re.compile(r"(?i)((pmid|pubmed|pmc)?:? ?\d++[, ]*+)+")

Column = Annotated[str | None, Help("That role's column, if it is not called so.")]


@public
def read_relations(
    path: Relations,
    *,
    source: Column = None,
    target: Column = None,
    relation: Column = None,
    reference: Column = None,
    source_type: Column = None,
    target_type: Column = None,
    sheet: options.Sheet = None,
) -> pd.DataFrame:
    """Read a table with a row for each relation and each reference that reports it.

    It needs `source` and `target` columns, and may have `relation`, `reference`, `source_type` and
    `target_type`. Several references in a cell are parted by `;` or `|`, and PMIDs by commas too.
    """
    given = {"source": source, "target": target, "relation": relation, "reference": reference}
    given |= {"source_type": source_type, "target_type": target_type}

    def read(grid: Grid, _: Notes) -> pd.DataFrame:
        table = grid.table()
        found = {
            name: names.first_named(table, role)
            if (column := given[name]) is None
            else table.require(column, name)
            for name, role in _ROLES.items()
        }
        if found["source"] is None or found["target"] is None or len(table) == 0:
            raise InputError(
                f"{table.origin} needs rows under 'source', 'target', 'relation' and 'reference'."
                f" It has {len(table)} under {table.titles()}. Name the columns with"
                " read_relations(source=, target=, reference=)."
            )
        return pd.DataFrame({name: "" if c is None else table.text(c) for name, c in found.items()})

    notes = Notes()
    relations = interpret(path, "table of relations", read, notes, sheet)
    has_ends = (relations["source"] != "") & (relations["target"] != "")
    notes.dropped(
        [f"row {row + 1}" for row in relations.index[~has_ends]],
        "relation",
        "with no source or target",
    )
    relations = relations[has_ends].assign(
        reference=lambda rows: rows["reference"].map(_references)
    )
    return notes.attach(relations.explode("reference").drop_duplicates(ignore_index=True))


def _references(cell: str) -> list[str]:
    found: list[str] = []
    for part in re.split(r"\s*[;|]\s*", cell):
        is_accessions = _ACCESSIONS.fullmatch(part)
        found += re.findall(r"(?i)(?:pmc)?\d+", part) if is_accessions else [part]
    return [reference for reference in found if reference not in MISSING_NUMBERS | {"-"}] or [""]
