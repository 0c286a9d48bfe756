"""How the noise of genes is correlated."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from setwise.base.arrays import Floats, Integers, Mask, Singles
from setwise.data.matrix import standardise


@dataclass(frozen=True)
class Loadings:
    """A row for each gene. The product of two rows is the correlation of their genes."""

    #: 0 for a gene that is not `known`.
    values: Singles
    known: Mask

    @classmethod
    def of_profiles(cls, profiles: Floats) -> Self:
        """From a row of samples for each gene. A missing value counts as the gene's mean."""
        values = np.nan_to_num(standardise(profiles))
        lengths = np.linalg.norm(values, axis=1, keepdims=True)
        values /= np.where(lengths > 0, lengths, 1)
        return cls(values.astype(np.float32), lengths.ravel() > 0)

    def rows(self, places: Integers) -> Self:
        """A place of -1 gives a gene that is not known."""
        values, is_there = self.values.take(places, axis=0), places >= 0
        values[~is_there] = 0
        return replace(self, values=values, known=self.known[places] & is_there)

    def centred(self) -> Singles:
        """What all genes share moves random sets too, so is no part of a set's own correlation."""
        mean = self.values.sum(axis=0, dtype=np.float64) / max(self.known.sum(), 1)
        centred = self.values - mean.astype(np.float32)
        centred[~self.known] = 0
        return centred
