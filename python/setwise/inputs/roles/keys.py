"""Which column of a sample sheet names the samples."""

import re

import numpy as np
import pandas as pd

from setwise.base.arrays import Ids
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.formats.table import Content, Table
from setwise.inputs.roles import names
from setwise.inputs.roles.sample_names import match_samples

_DIGITS = re.compile(r"\d+")


def key_column(
    table: Table, samples: Ids | None, sample_column: str | None, notes: Notes
) -> int | None:
    """`None` if the rows have no names, so can only be matched by position."""
    if sample_column is not None:
        return table.require(sample_column, "sample_column")
    candidates = _candidates(table)
    if samples is not None and (found := _meeting(table, samples, candidates)) is not None:
        if found != next(iter(candidates), None):
            notes.append(f"The column {table.title(found)!r} names the samples.")
        return found
    if candidates:
        return candidates[0]
    numbers = names.row_numbers(table)
    # Numbers that are out of order are those of a frame that was sorted or filtered.
    if numbers and (samples is None or not names.only_counts_rows(table.text(numbers[0]))):
        return numbers[0]
    if samples is None and table.lines is not None and table.width > 1:
        return 0
    return None


def with_every_row(table: Table, samples: Ids | None) -> Table:
    """A header that names a sample, above the names of others, is a row."""
    if table.width < 2 or not any(table.names):
        return table
    if samples is None:
        is_row = _starts_like_its_rows(table)
    else:
        is_row = any(_heads_samples(table, column, samples) for column in range(2))
    if is_row and table.lines is None:
        raise InputError(
            f"{table.origin} has its first row ({table.titles()}) in place of its columns' names."
            " Read its file with no header, or pass the path."
        )
    return table.without_header() if is_row else table


def _starts_like_its_rows(table: Table) -> bool:
    """As "s1, ko" does above "s2, ko"."""
    first, *others = (_DIGITS.sub("0", cell) for cell in [table.names[0], *table.sample(0)])
    return "0" in first and first in others and table.names[1] in table.text(1)


def _heads_samples(table: Table, column: int, samples: Ids) -> bool:
    name, cells = table.names[column], table.text(column)
    was_never_named = table.lines is None and name == str(column - table.index_columns)
    if not name or was_never_named or name in cells:
        return False
    rows = match_samples(ids.distinct(ids.array([name, *cells])), samples)
    return 0 in rows and bool((rows > 0).any())


def other_columns(table: Table, key: int | None) -> list[int]:
    """The columns that describe the samples."""
    keys = {key, *names.row_numbers(table)}
    if key is not None:
        # An index, or R's row names, may repeat the key.
        unnamed = names.nameless(table) if any(table.names) else []
        keys.update(c for c in unnamed if np.array_equal(table.text(c), table.text(key)))
    return [column for column in range(table.width) if column not in keys]


def _is_distinct(table: Table, column: int) -> bool:
    text = table.text(column)
    return any(text) and ids.are_distinct(text)


def _candidates(table: Table) -> list[int]:
    """The columns that could name the samples, by their names and their cells alone."""
    declared = names.matching(table, names.layout_of(table, "sheets").sample)
    numbers = names.row_numbers(table)
    index = [c for c in names.nameless(table)[:1] if c not in numbers and _is_distinct(table, c)]
    usual = names.named(table, "sample")
    distinct_usual = [column for column in usual if _is_distinct(table, column)]
    texts = [
        column
        for column in range(table.width)
        if table.content(column) is Content.TEXT and _is_distinct(table, column)
    ]
    # A sheet of one column has only labels, and a named index is there to name its rows.
    if table.width == 1:
        return []
    named_index = [c for c in range(table.index_columns)[:1] if c not in numbers]
    # A column called "sample" is the key even with repeats, as of a sample's lanes or runs.
    surely = [column for column in usual if table.keys[column].startswith("sample")]
    found = [*named_index, *declared, *index, *distinct_usual, *surely, *texts]
    return list(dict.fromkeys(found))


def _first_mentions(cells: Ids) -> Ids:
    return np.where(pd.Index(cells).duplicated(), "", cells)


def _meeting(table: Table, samples: Ids, candidates: list[int]) -> int | None:
    """The column that names the most of `samples`."""
    numbers = names.row_numbers(table)
    if candidates and np.array_equal(table.text(candidates[0]), samples):
        return candidates[0]
    whole = [c for c in range(table.width) if table.content(c) is Content.WHOLE_NUMBERS]
    unlikely = [c for c in whole if c not in numbers and table.width > 1 and _is_distinct(table, c)]
    # Names repeat in a sheet with a row for each lane, or by a slip.
    texts = [c for c in range(table.width) if table.content(c) is Content.TEXT and table.width > 1]
    repeating = [column for column in texts if column not in candidates]
    for columns in (candidates, repeating, [*unlikely, *numbers]):
        matches = {c: match_samples(_first_mentions(table.text(c)), samples) for c in columns}
        if columns is not candidates:
            # A class, an age or a row's number may be some samples' name by chance.
            least = min(len(samples), len(table)) * (0.51 if columns is repeating else 1)
            matches = {c: found for c, found in matches.items() if (found >= 0).sum() >= least}
        most = max(((found >= 0).sum() for found in matches.values()), default=0)
        if most:
            best = [column for column, found in matches.items() if (found >= 0).sum() == most]
            if any(not np.array_equal(matches[column], matches[best[0]]) for column in best):
                raise InputError(
                    f"In {table.origin}, the columns {table.titles(best)} each name the samples,"
                    " but in different rows. Pick one with sample_column=."
                )
            return best[0]
    return None
