"""The names and layouts of layouts.toml, and the columns of a table that fit them."""

import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from setwise.base.arrays import Ids
from setwise.formats.table import Content, Table

Role = Literal[
    "gene", "annotation", "summary", "statistic", "unsigned_statistic", "log_fold", "fold", "p",
    "adjusted_p", "minus_log_p", "group", "sample", "set", "member", "weight", "set_description",
    "map_source", "map_target", "relation_source", "relation_target", "relation", "reference",
    "source_type", "target_type", "text", "entrez", "taxon",
    "gene_id", "symbol", "t", "z", "mean", "error", "evidence", "qualifier", "branch",
]  # fmt: skip
Kind = Literal["results", "matrices", "sheets", "sets"]

#: What R, pandas and people call a column that was saved without a name.
_NO_NAME = re.compile(
    r"|X(\.\d)?|V1|\.\.\.\d+|Unnamed: \d+(\.\d)?|level_\d|#"
    r"|(?i:index|row|row.?names?|rn|no\.?|rank)"
)


@dataclass(frozen=True)
class Layout:
    """One entry of layouts.toml."""

    tool: str = ""
    has: Sequence[str] = ()
    gene: Sequence[str] = ()
    sample: Sequence[str] = ()
    group: Sequence[str] = ()
    summary: Sequence[str] = ()
    samples: Sequence[str] = ()
    #: Columns in which a "+" marks a row as no gene.
    flags: Sequence[str] = ()
    summary_rows: Sequence[str] = ()
    #: What the column `status` says of a gene that has figures, but was not tested.
    untested: Sequence[str] = ()
    scale: Literal["counts", "linear"] | None = None
    #: The most degrees of freedom that its statistic is trusted with.
    most_df: float = math.inf
    signed_by_fold: bool = False
    tests_cells: bool = False
    is_one_sample: bool = False
    is_long: bool = False
    zero_is_missing: bool = False
    blank_is_no_set: bool = False


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("layouts.toml").read_text("utf-8"))


@cache
def layouts(kind: Kind) -> list[Layout]:
    return [Layout(**entry) for entry in _declared()[kind]]


def layout_of(table: Table, kind: Kind) -> Layout:
    """The first tool whose columns the table has, or else a layout that says nothing."""
    for layout in layouts(kind):
        if layout.has and all(matching(table, [pattern]) for pattern in layout.has):
            return layout
    return Layout()


def matching(table: Table, patterns: Sequence[str]) -> list[int]:
    """The columns whose names fit, those that fit an earlier pattern first."""
    if not patterns:
        return []
    fits_any = re.compile("|".join(patterns)).fullmatch
    columns = [column for column, key in enumerate(table.keys) if fits_any(key)]

    def preference(column: int) -> int:
        return next(i for i, one in enumerate(patterns) if re.fullmatch(one, table.keys[column]))

    return sorted(columns, key=preference) if len(columns) > 1 else columns


def named(table: Table, role: Role) -> list[int]:
    """The columns with a usual name for a role, the most usual first."""
    return matching(table, _declared()["names"][role])


def first_named(table: Table, role: Role, besides: Sequence[int | None] = ()) -> int | None:
    return next((column for column in named(table, role) if column not in besides), None)


def by_part_of_name(table: Table) -> dict[int, Role]:
    """The roles of columns whose names hold a role's name among other words."""
    roles: dict[int, Role] = {}
    for role, pattern in _declared()["parts"].items():
        search = re.compile(pattern).search
        for column, key in enumerate(table.keys):
            if search(key):
                roles.setdefault(column, role)
    return roles


def nameless(table: Table) -> list[int]:
    """The columns at the left that have no name of their own."""
    columns: list[int] = []
    while len(columns) < table.width and _NO_NAME.fullmatch(table.names[len(columns)]):
        columns.append(len(columns))
    return columns


def row_numbers(table: Table) -> list[int]:
    """Unnamed whole numbers at the left. They are ids only if no other column could be."""
    if not any(table.names):
        return [0] if table.content(0) is Content.WHOLE_NUMBERS else []
    return [c for c in nameless(table) if table.content(c) is Content.WHOLE_NUMBERS]


def only_counts_rows(numbers: Ids) -> bool:
    """Whether they run 0, 1, 2 and so on, or 1, 2, 3."""
    counts = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    return numbers.tolist() in counts
