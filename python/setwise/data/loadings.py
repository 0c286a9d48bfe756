"""How the noise of genes is correlated."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from setwise.base.arrays import Floats, Integers, Mask, Places
from setwise.data.matrix import standardise


@dataclass(frozen=True)
class Loadings:
    """The product of two genes' rows is their correlation."""

    #: In steps of `unit`.
    values: NDArray[np.float32 | np.int8]
    #: Each gene's row, or -1 if it has none.
    row_of: Integers
    unit: float = 1

    @classmethod
    def of_profiles(cls, profiles: Floats) -> Self:
        """From a row of samples for each gene. A missing value counts as the gene's mean."""
        values = np.nan_to_num(standardise(profiles))
        lengths = np.linalg.norm(values, axis=1)
        values /= np.where(lengths > 0, lengths, 1)[:, None]
        rows = np.where(lengths > 0, np.arange(len(values)), -1)
        return cls(values.astype(np.float32, order="C"), rows)

    @property
    def known(self) -> Mask:
        return self.row_of >= 0

    def of_genes(self, places: Places) -> Self:
        """A place of -1 gives a gene that is not known."""
        return replace(self, row_of=np.append(self.row_of, -1)[places])
