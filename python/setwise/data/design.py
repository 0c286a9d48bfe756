"""What is compared between samples, and what is adjusted for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from setwise.base.arrays import Floats, Ids, Integers, Mask
from setwise.base.errors import InputError, counted, listed
from setwise.data import ids
from setwise.data.matrix import standardise

_NAMED_IN_A_CLASS = 12


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of the classes' means."""

    name: str
    weights: Mapping[str, float]

    @classmethod
    def between(cls, first: str, second: str) -> Self:
        return cls(f"{first} vs {second}", {first: 1.0, second: -1.0})

    @property
    def in_words(self) -> str:
        if self == self.between(*self.sides):
            return self.name
        terms = " ".join(f"{weight:+g} {name}" for name, weight in self.weights.items())
        return f"{self.name} ({terms})"

    @property
    def sides(self) -> tuple[str, str]:
        """The classes in which a positive effect is higher, and those in which it is lower."""
        higher = (name for name, weight in self.weights.items() if weight > 0)
        lower = (name for name, weight in self.weights.items() if weight < 0)
        return " + ".join(higher), " + ".join(lower)


@dataclass(frozen=True)
class Phenotype:
    """What is compared, for the samples that take part."""

    #: Their columns in the matrix.
    columns: Integers
    #: Each one's class, or its value of a continuous trait.
    labels: Ids | Floats
    #: None for a trait.
    contrasts: tuple[Contrast, ...] = ()

    @property
    def classes(self) -> tuple[str, str] | None:
        """The two classes of an analysis that takes one contrast, or `None` for a trait."""
        if not self.contrasts:
            return None
        if len(self.contrasts) > 1 or len(self.contrasts[0].weights) != 2:
            names = listed(contrast.name for contrast in self.contrasts)
            raise InputError(f"This analysis compares one pair of classes, not {names}.")
        return self.contrasts[0].sides

    @cached_property
    def values(self) -> Floats:
        """The trait, or 1 for the first of the two `classes` and 0 for the second."""
        values = self.labels if self.classes is None else self.labels == self.classes[0]
        return np.asarray(values, dtype=np.float64)

    @property
    def indicators(self) -> Floats:
        """A column of 0 and 1 for every class, or the one column of a trait."""
        if not self.contrasts:
            return standardise(self.values[None]).T
        return (self.labels[:, None] == ids.array(sorted(set(self.labels)))).astype(float)

    @property
    def class_sizes(self) -> dict[str, int]:
        """The number of samples in each class that a contrast names."""
        names = (name for contrast in self.contrasts for name in contrast.weights)
        return {name: int((self.labels == name).sum()) for name in names}

    def subset(self, kept: Mask | Integers) -> Self:
        return replace(self, columns=self.columns[kept], labels=self.labels[kept])

    def series(self, samples: Ids) -> pd.Series:
        """In the matrix's order."""
        order = np.argsort(self.columns)
        index = ids.index(samples[self.columns[order]], "sample")
        return pd.Series(self.labels[order].tolist(), index, name="label")

    def require(self, least: int) -> None:
        """Refuse a class of fewer than `least` samples, or a trait that cannot be correlated."""
        if not self.contrasts and (len(self.values) < 3 or np.ptp(self.values) == 0):
            raise InputError("A continuous phenotype needs three samples, and must vary.")
        for name, size in self.class_sizes.items():
            if size < least:
                raise InputError(
                    f"The class {name!r} has {counted(size, 'sample')}; this needs at least"
                    f" {least} in each class."
                )

    def roll_call(self, samples: Ids) -> str:
        """For methods: each class's samples, by name if they are few."""
        if not self.contrasts:
            return f"There were {len(self.columns):,} samples."
        classes = []
        for name in sorted(set(self.labels)):
            own = sorted(samples[self.columns[self.labels == name]])
            names = f" ({', '.join(own)})" * (len(own) <= _NAMED_IN_A_CLASS)
            classes.append(f"{counted(len(own), 'sample')} of {name}{names}")
        return f"The classes had {'; '.join(classes)}."

    def describe(self) -> str:
        if len(self.class_sizes) > 2 or len(self.contrasts) > 1:
            sizes = ", ".join(f"{name!r} ({size})" for name, size in self.class_sizes.items())
            return f"The contrasts compare the samples of {sizes}."
        if self.classes is None:
            return f"Positive scores rise with the phenotype, over {len(self.values)} samples."
        first, second = self.classes
        return (
            f"Positive scores are higher in {first!r} ({self.class_sizes[first]} samples) than in"
            f" {second!r} ({self.class_sizes[second]})."
        )


@dataclass(frozen=True)
class Design:
    """The linear model around a phenotype."""

    phenotype: Phenotype
    #: A number for each sample's block; all 0 without blocks.
    blocks: Integers
    #: A row for each sample. No column depends on the others, or on the blocks.
    covariates: Floats
    block_name: str | None = None
    #: The covariates as they were given, with a row for each sample.
    covariate_sheet: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False)
    #: By sample, or by gene and sample, if any counts for less than the rest.
    weights: Floats | None = None

    @property
    def covariate_names(self) -> tuple[str, ...]:
        return tuple(self.covariate_sheet.columns)

    @property
    def is_plain(self) -> bool:
        return self.block_name is None and not self.covariate_names

    @property
    def columns(self) -> Floats:
        """The covariates, and last the centred phenotype."""
        values = self.phenotype.values
        return np.column_stack([self.covariates, values - values.mean()])

    @cached_property
    def models(self) -> list[Floats]:
        """For each contrast, the whole model in columns of which the last has it as coefficient."""
        if not self.phenotype.contrasts:
            return [self.columns]
        return [self._model_of(contrast) for contrast in self.phenotype.contrasts]

    def _model_of(self, contrast: Contrast) -> Floats:
        labels, weights = self.phenotype.labels, contrast.weights
        # One class's mean is written in terms of the contrast and the other classes' means.
        pivot = max(weights, key=lambda name: abs(weights[name]))
        own = (labels == pivot) / weights[pivot]
        others = sorted(set(labels) - {pivot})
        # Together these would add up to the constant that the blocks hold, so one is left out.
        nuisance = [(labels == name) - own * weights.get(name, 0) for name in others[1:]]
        return np.column_stack([self.covariates, *nuisance, own])

    @property
    def digested(self) -> list[Floats]:
        is_one_pair = (
            len(self.models) == 1 and self.models[0].shape[1] == self.covariates.shape[1] + 1
        )
        return [self.columns] if is_one_pair else self.models
