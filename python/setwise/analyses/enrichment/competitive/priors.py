"""Where a test of sets takes its genes' correlation from, and how it says so."""

from dataclasses import replace

import numpy as np
import pandas as pd

from setwise import _core
from setwise.annotation import atlas
from setwise.base.arrays import Ids
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.data.loadings import Loadings
from setwise.data.sets import IndexedSets
from setwise.data.spread import Bands
from setwise.engine.correlation import (
    ATLAS_ALONE,
    ATLAS_MARGIN,
    TYPICAL_CORRELATION,
    Factors,
    Noise,
)
from setwise.engine.model import Model
from setwise.inputs.references import Reference, Source

#: The share of the sets whose genes the atlas or matrix has. A result that was saved without it
#: has the p-values of the running sum, widened.
Coverage = float | None

_SOURCES = {"atlas": "the atlas of setwise", "matrix": "a matrix that was given for it"}


def borrowed(reference: Reference, genes: Ids, notes: Notes) -> Noise:
    """For scores or lists without their samples."""
    scale = ATLAS_MARGIN if reference.is_atlas else 1
    return Noise(reference.loadings_of(genes, notes), min(reference.df, ATLAS_ALONE), scale)


def reference_again(source: Source, expression: object, notes: Notes) -> Reference | None:
    """A result does not keep the matrix that it was given."""
    if source != "matrix":
        return Reference() if source == "atlas" else None
    if expression is None:
        raise InputError("Pass the matrix that gave the correlation as the expression.")
    return Reference.of(expression, notes)


def beside_residuals(
    reference: Reference | None,
    genes: Ids,
    model: Model,
    bands: Bands,
    runner: _core.Runner,
    notes: Notes,
) -> Noise:
    # Noise that all genes of like mean share moves their random sets too.
    shared = pd.DataFrame(model.residuals, copy=False).groupby(bands).transform("mean")
    residuals = np.ascontiguousarray(model.residuals - shared.to_numpy(), np.float32)
    noise = replace(
        borrowed(reference, genes, notes) if reference else Noise(None),
        residuals=Loadings(residuals, np.arange(len(genes))),
        residual_df=float(model.residual_df.mean()),
    )
    if noise.reference is None or not (reference and reference.is_atlas):
        return noise
    return noise.scaled_to_residuals(atlas.hallmarks_among(noise.reference), runner)


def factors_of(sets: IndexedSets, noise: Noise, runner: _core.Runner, notes: Notes) -> Factors:
    factors = noise.factors(sets, runner)
    if noise.reference is not None and len(names := sets.names[~factors.covered]):
        notes.append(
            f"The genes' correlation is not known from other studies in"
            f" {counted(len(names), 'set')}, so a typical one of {TYPICAL_CORRELATION} served as"
            f" the prior: {listed(names)}."
        )
    return factors


def caveats(coverage: Coverage) -> list[str]:
    """For a test that has no samples of its own to check a typical correlation against."""
    if coverage is None or coverage >= 0.5:
        return []
    return [
        "The atlas does not know these genes, so a typical correlation stood in, under which sets"
        " that were chosen for being co-expressed can still be false calls. For those, pass any"
        " samples of this species as correlation=, or use enrich."
    ]


def source_in_words(source: Source, coverage: Coverage, *, with_own: bool) -> str:
    """Only what was used."""
    parts = ["in the residuals"] * with_own
    if source in _SOURCES and coverage != 0:
        parts.append(f"in {_SOURCES[source]}")
    words = " and ".join(parts)
    if source not in _SOURCES or coverage in (None, 1):
        return words
    typical = f"a typical correlation of {TYPICAL_CORRELATION}"
    if coverage:
        return f"{words} (or {typical}, where that lacks the genes)"
    return f"{words}, shrunk towards {typical}" if with_own else f"as {typical}"


def test_in_words(source: Source, coverage: Coverage, *, with_own: bool) -> str:
    """What `enrich` and `prerank` add to the running sum."""
    if source == "none":
        return ""
    where = source_in_words(source, coverage, with_own=with_own)
    if coverage is None:
        return f" Each p-value was widened for the correlation of the set's genes {where}."
    return (
        " That gave each set its direction and its p-value for independent genes. Its reported"
        " p-value compares its genes' bounded scores in that direction with those of random genes,"
        f" by a saddlepoint approximation, and allows for the correlation of their noise {where}."
    )
