"""One row for each gene, from several probes or repeated ids."""

import numpy as np
import pandas as pd

from setwise import id_map as id_maps
from setwise import ids, options
from setwise.errors import InputError, Notes, counted, listed
from setwise.statistics import Floats

HOWS = ("max", "mean", "median", "sum", "max_abs", "best_probe")


class Collapse:
    """How rows with the ids `names` become one row for each of `genes`."""

    def __init__(
        self, names: ids.Ids, id_map: pd.Series | None, duplicates: str, notes: Notes
    ) -> None:
        self.how = options.choice("duplicates", duplicates, ("error", *HOWS))
        blank = names == ""
        if blank.any():
            notes.append(f"Left out {counted(blank.sum(), 'row')} with a blank id.")
        self._rows = np.flatnonzero(~blank)
        genes = names[self._rows]
        if len(genes) == 0:
            raise InputError("The data has no row with an id.")
        if id_map is not None:
            genes = id_maps.translate(genes, id_map, notes)
            self._rows, genes = self._rows[genes != ""], genes[genes != ""]
            if len(genes) == 0:
                raise InputError("Every id of the data has several genes in the id map.")
        self._codes, self.genes = pd.factorize(genes)
        ids.warn_of_dates(self.genes, "the data", notes)
        self._repeats = len(self.genes) < len(genes)
        self.changes_rows = len(self.genes) < len(names)
        if not self._repeats:
            return
        if self.how == "error":
            repeated = self.genes[np.bincount(self._codes) > 1]
            raise InputError(
                f"The data has {counted(len(repeated), 'gene')} more than once: {listed(repeated)}."
                f" Say how to combine them, with duplicates= one of {listed(HOWS, 9)}."
            )
        notes.append(f"Combined {len(genes):,} rows into {len(self.genes):,} genes by {self.how}.")
        # Taking probes in a fixed order keeps ties and rounding from depending on the file's.
        order = np.argsort(ids.hashes(names[self._rows]), kind="stable")
        self._rows, self._codes = self._rows[order], self._codes[order]

    def __call__(self, values: Floats) -> Floats:
        if not self.changes_rows:
            return values
        values = values[self._rows]
        if not self._repeats:
            return values
        frame = pd.DataFrame(values, copy=False)
        groups = frame.groupby(self._codes)
        if self.how == "best_probe":
            return values[frame.mean(axis=1).fillna(-np.inf).groupby(self._codes).idxmax()]
        if self.how == "max_abs":
            highest, lowest = groups.max().to_numpy(), groups.min().to_numpy()
            return np.where(-lowest > highest, lowest, highest)
        return (groups.sum(min_count=1) if self.how == "sum" else groups.agg(self.how)).to_numpy()
