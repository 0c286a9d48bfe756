"""How a result was made: its settings, and its provenance."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from setwise import _core
from setwise.base import limits


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The choices of one analysis, with every default settled. Each analysis has a subclass."""

    @classmethod
    def from_params(cls, values: Mapping[str, Any]) -> Self:
        """From what a result saved. A setting that it is too old to have takes its default."""
        return cls(**{part.name: values[part.name] for part in fields(cls) if part.name in values})

    def as_dict(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}


@dataclass(frozen=True, kw_only=True)
class SetSettings(Settings):
    min_size: int
    max_size: int
    sets_source: dict[str, str]

    @property
    def sizes_in_words(self) -> str:
        if self.max_size >= limits.GENES:
            return f"Sets of {self.min_size} genes or more"
        return f"Sets of {self.min_size} to {self.max_size} genes"


@dataclass(frozen=True)
class Provenance:
    #: The options that said how to read the data.
    inputs: dict[str, Any]
    digests: dict[str, str]
    versions: dict[str, str] = field(
        default_factory=lambda: {
            "setwise": _core.VERSION,
            "numpy": np.__version__,
            "pandas": pd.__version__,
        }
    )
    #: Sentences on how the data was normalised and translated, and where the sets were from.
    preparation: list[str] = field(default_factory=list)
    #: The input files, without their folders.
    file_names: list[str] = field(default_factory=list, compare=False)
    #: The files that were read, which no output may replace. Their paths are never saved.
    files: tuple[Path, ...] = field(default=(), compare=False, repr=False)

    def reading_options(self) -> dict[str, Any]:
        """The options that read the same matrix again, but for the id map, which is not kept."""
        names = ("duplicates", "layer", "gene_column", "sample_columns", "sheet", "normalize")
        # A result that records no scale was made from the values as they stood.
        options = {
            "scale": self.inputs.get("scale", "log"),
            "allow_cells": True,
            "allow_flagged": True,
        }
        return options | {name: self.inputs[name] for name in names if name in self.inputs}


def as_params(settings: Settings, provenance: Provenance) -> dict[str, Any]:
    """Both as one plain dict, which is what users see and what is saved."""
    return {
        **settings.as_dict(),
        **provenance.inputs,
        **({"preparation": provenance.preparation} if provenance.preparation else {}),
        **({"files": provenance.file_names} if provenance.file_names else {}),
        "versions": provenance.versions,
        "digests": provenance.digests,
    }


def provenance_in(params: Mapping[str, Any], settings: Settings) -> Provenance:
    """What `params` holds besides the settings."""
    others = {name: value for name, value in params.items() if name not in settings.as_dict()}
    versions, digests = others.pop("versions"), others.pop("digests")
    preparation, file_names = others.pop("preparation", []), others.pop("files", [])
    return Provenance(others, digests, versions, preparation, file_names)
