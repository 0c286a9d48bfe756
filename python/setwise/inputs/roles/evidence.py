"""What a reader knows besides its own table, and the one way to read a source by it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from setwise.annotation.translation import find
from setwise.base.arrays import Ids
from setwise.base.errors import InputError, listed
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.sets import IndexedSets
from setwise.formats.grids import DELIMITERS, Grid, Sheet, as_pandas, grids_of

_SHAPES = {
    "number": r"\d+",
    "accession": r"(ENS[A-Z]*|[NX][MRP]_)\d+(\.\d+)?",
    "term": r"[A-Za-z]+:\d+([;,| ]+[A-Za-z]+:\d+)*",
    "words": r".*[\s:/].*",
    "capitals": r"[^a-z]*(orf[^a-z]*)?",
    "capitalised": r"[A-Z\d].*",
    "lower case": r".*",
}
_FITS = {name: re.compile(shape, re.DOTALL).fullmatch for name, shape in _SHAPES.items()}


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The call's other inputs."""

    #: The ids that a table's genes are to meet: the sets', or an id map's sources.
    genes: Ids | None = None
    #: Every name that the labels might have for a sample.
    samples: frozenset[str] = frozenset()
    #: Whether `genes` came from data whose rows of one gene had been combined.
    were_combined: bool = False

    @classmethod
    def of_sets(cls, sets: IndexedSets) -> Self:
        return cls(genes=sets.member_genes, were_combined=sets.details.were_translated)

    def genes_met(self, names: Ids, *, translate: bool = False) -> int:
        """How many distinct `names` are among the genes."""
        if self.genes is None or len(names) == 0:
            return 0
        return int((find(self.genes, ids.distinct(names), Notes(), translate=translate) >= 0).sum())


def shape_of(cell: str) -> str:
    """What kind of text a cell is. The ids of one list mostly share one."""
    return next(name for name, fits in _FITS.items() if fits(cell))


def usual_shapes(cells: Iterable[str]) -> set[str]:
    """The shapes that at least a fifth of the cells have."""
    counts = Counter(shape_of(cell) for cell in cells if cell)
    return {shape for shape, count in counts.items() if 5 * count >= counts.total()}


def interpret[Reading](
    source: object,
    what: str,
    reader: Callable[[Grid, Notes], Reading],
    notes: Notes,
    sheet: str | Sequence[str] | None = None,
    delimiters: str = DELIMITERS,
) -> Reading:
    """What `reader` makes of a file or frame, or of the one sheet of a workbook that serves."""
    source = as_pandas(source)
    grids = grids_of(source, what, sheet, delimiters)
    if isinstance(source, pd.DataFrame):
        notes.inherit(source)
    return choose_grid(grids, what, reader, notes)


def choose_grid[Reading](
    grids: Sequence[Grid], what: str, reader: Callable[[Grid, Notes], Reading], notes: Notes
) -> Reading:
    if len(grids) == 1:
        return reader(grids[0], notes)
    serving: dict[str, tuple[Reading, Notes]] = {}
    failures = []
    for grid in grids:
        assert isinstance(grid, Sheet)
        own_notes = Notes([f"Read the {what} from {grid.origin}, as no other sheet could serve."])
        try:
            serving[grid.name] = reader(grid, own_notes), own_notes
        except InputError as error:
            failures.append(str(error))
    if len(serving) > 1:
        raise InputError(
            f"The sheets {listed(serving, 20)} could each be the {what}. Pick one with sheet=."
        )
    if not serving:
        raise InputError(f"No sheet can serve as the {what}. {' '.join(failures[:3])}")
    [(reading, own_notes)] = serving.values()
    notes.extend(own_notes)
    return reading
