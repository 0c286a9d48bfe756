"""Where the correlation between genes is taken from."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from setwise.annotation import atlas
from setwise.annotation.translation import find
from setwise.base.arrays import Ids
from setwise.base.errors import InputError, OptionError, listed
from setwise.base.notes import Notes
from setwise.base.paths import as_path
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.loadings import Loadings
from setwise.inputs.expression.reading import as_expression
from setwise.inputs.expression.scales import comparable, logged
from setwise.inputs.options import InputOptions

Source = Literal["atlas", "matrix", "samples", "none"]


@dataclass(frozen=True)
class Reference:
    """The atlas, or the user's own matrix in its place."""

    genes: Ids | None = None
    loadings: Loadings | None = None

    @classmethod
    def of(cls, source: object, notes: Notes) -> Self:
        options, own_notes = InputOptions(duplicates="mean"), Notes()
        matrix = logged(comparable(as_expression(source, options, own_notes), own_notes), own_notes)
        if len(matrix.samples) < 3:
            raise InputError("The matrix given as correlation needs three samples or more.")
        notes.extend(f"For the correlation: {note}" for note in own_notes)
        return cls(matrix.genes, Loadings.of_profiles(matrix.values))

    @property
    def df(self) -> float:
        return np.inf if self.loadings is None else self.loadings.values.shape[1] - 1

    @property
    def is_atlas(self) -> bool:
        return self.loadings is None

    @property
    def digests(self) -> dict[str, str]:
        if self.loadings is None or self.genes is None:
            return {}
        return {"correlation": digest(self.loadings.values, self.genes)}

    def loadings_of(self, genes: Ids, notes: Notes) -> Loadings:
        if self.loadings is None or self.genes is None:
            return atlas.loadings_of(genes)
        found = find(self.genes, genes, notes)
        ids.require_overlap(found, {"the ranking": genes, "the correlation's matrix": self.genes})
        notes.append(
            f"The correlation's matrix has {(found >= 0).sum():,} of the {len(genes):,} genes."
        )
        return self.loadings.of_genes(found)


def as_reference(
    given: object, words: tuple[Source, ...], notes: Notes
) -> tuple[Source, Reference | None]:
    """`words` are those that the analysis takes in place of a matrix."""
    for word in words:
        if isinstance(given, str) and given == word:
            return word, Reference() if word == "atlas" else None
    if given is None or (isinstance(given, str) and not as_path(given).exists()):
        raise OptionError("correlation", f"must be {listed(words)} or a matrix, not {given!r}.")
    return "matrix", Reference.of(given, notes)
