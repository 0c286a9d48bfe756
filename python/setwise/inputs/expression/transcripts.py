"""Counts of genes from estimates for their transcripts, scaled for length (Soneson et al. 2015).

A change of isoform changes a gene's length, and so its reads. Taking each gene's TPM times its
mean length, at the sample's own depth, leaves that out, as tximport's lengthScaledTPM does.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.id_map import IdMap
from setwise.formats.grids import Delimited

#: A map of the coding genes alone loses a smaller share of the reads.
_MOST_LOST = 1 / 3


def map_beside(folder: Path, notes: Notes) -> IdMap | None:
    """nf-core/rnaseq writes one, in older releases with no header."""
    for path in sorted([*folder.glob("*tx2gene.tsv"), *folder.glob("*/*tx2gene.tsv")])[:1]:
        table = Delimited(path).table().without_header()
        notes.append(f"Took the transcripts' genes from {path.name}.")
        return IdMap.of(table.text(0), table.text(min(table.width - 1, 1)), notes)
    return None


@dataclass(frozen=True)
class Transcripts:
    genes: Ids
    #: Each transcript's place in `genes`, from 1; or 0.
    places: Integers

    @classmethod
    def of(
        cls, names: Ids, counts: Floats, id_map: IdMap | None, origin: Path, notes: Notes
    ) -> Self:
        # GENCODE's names are "transcript|gene|…".
        parts = pd.Series(names, dtype=object).str.split("|", n=2) if "|" in names[0] else None
        if id_map is not None:
            genes = id_map.translate(names if parts is None else ids.array(parts.str[0]), notes)
        elif parts is not None:
            genes = ids.array(parts.str[1].fillna(""))
        else:
            raise InputError(
                f"{origin} has transcripts, such as {names[0]!r}. Pass a table of each one's gene"
                " as id_map=."
            )
        places, distinct = ids.without_blanks(genes)
        if (lost := counts[places < 0].sum()) > _MOST_LOST * counts.sum():
            raise InputError(
                f"{lost / counts.sum():.0%} of the reads of {origin} are of transcripts with no"
                " gene in the id map. Is the map cut off, or of another annotation?"
            )
        return cls(distinct, places + 1)

    def summed(self, values: Floats) -> Floats:
        """From one sample's counts, TPM and lengths, the rows that `length_scaled` needs."""
        counts, tpm, lengths = values
        rows = counts, tpm, tpm * lengths
        return np.array([np.bincount(self.places, row, len(self.genes) + 1)[1:] for row in rows])


def length_scaled(sums: list[Floats]) -> Floats:
    """Genes by samples."""
    depths = np.array([own[0].sum() for own in sums])
    tpm, weighted = (np.column_stack([own[row] for own in sums]) for row in (1, 2))
    is_seen = weighted > 0
    lengths = np.divide(weighted, tpm, out=np.ones(tpm.shape), where=is_seen)
    # Where a gene was not seen, its length is the geometric mean of those where it was.
    usual = np.exp(np.log(lengths).sum(axis=1) / np.maximum(is_seen.sum(axis=1), 1))
    counts = tpm * np.where(is_seen, lengths, usual[:, None]).mean(axis=1, keepdims=True)
    return counts * (depths / np.maximum(counts.sum(axis=0), np.finfo(float).tiny))
