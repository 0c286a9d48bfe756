"""From a source's terms or vectors to the parts of a model."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from setwise import id_map as id_maps
from setwise import ids, limits, options, provenance
from setwise.errors import InputError, Notes
from setwise.inputs.id_map import as_id_map
from setwise.literature.concepts import concept_vectors
from setwise.literature.sources import Terms
from setwise.literature.threshold import link_similar
from setwise.work import Work

_QUANTILE = 0.95
_MOST_GENES = 200_000
_TERMS_KEPT = 128


def build(
    read: Callable[[Notes, Work], Terms],
    settings: dict[str, Any],
    concepts: int | None,
    id_map: Any,
    work: Work,
) -> dict[str, Any]:
    """A model's fields. Without `concepts`, the weights that are read are the vectors."""
    from threadpoolctl import threadpool_limits

    notes = Notes()
    concepts = None if concepts is None else options.whole("concepts", concepts, 1, 5000)
    pairs = None if id_map is None else as_id_map(id_map, notes)
    with work, threadpool_limits(work.threads):
        terms = read(notes, work)
        limits.check("The literature", len(terms.genes), _MOST_GENES, "genes")
        vectors, vocabulary = _reduce(terms, concepts, work) if concepts else (terms.weights, [])
        # The weights are the largest thing held, and all pairs come next.
        terms.weights = None
        lengths = np.linalg.norm(vectors, axis=1)
        kept = lengths > (1e-5 * np.median(lengths) if vocabulary else 0)
        notes.dropped(terms.genes[~kept], "gene", "with nothing in common with any other")
        if kept.sum() < 3:
            raise InputError("A model needs at least three genes with something in common.")
        vectors = np.ascontiguousarray(vectors[kept] / lengths[kept, None], np.float32)
        names, aliases = _names(terms.genes[kept], terms.other_ids, pairs, notes)
        threshold, links = link_similar(vectors, _QUANTILE, work)
    if vocabulary:
        vocabulary[1] = vocabulary[1][kept]
    settings = {**settings, "concepts": vectors.shape[1], "terms": len(terms.terms)}
    return {
        "genes": ids.index(names, "gene"),
        "vectors": vectors,
        "threshold": threshold,
        "params": provenance.params(settings, model=provenance.digest(names, vectors)),
        "notes": list(notes),
        "aliases": aliases,
        "amounts": None if terms.amounts is None else terms.amounts[kept],
        "links": links,
        "vocabulary": vocabulary,
    }


def _reduce(terms: Terms, concepts: int, work: Work) -> tuple[Any, list[Any]]:
    """The genes' vectors, and what is kept of the terms."""
    if not terms.weights.data.any():
        raise InputError("No term tells the genes apart: none is in some genes and not all.")
    vocabulary = [terms.terms, *_weightiest(terms.weights)]
    terms.weights = terms.weights.tocsc()
    vectors = concept_vectors(terms.weights, concepts, work)
    vectors[terms.weights @ np.ones(len(terms.terms), np.float32) == 0] = 0
    return vectors, vocabulary


def _weightiest(weights: Any) -> list[Any]:
    """The spans, columns and values of each gene's weightiest terms."""
    entries = [
        np.arange(a, b)
        if b - a <= _TERMS_KEPT
        else a + np.argpartition(-weights.data[a:b], _TERMS_KEPT)[:_TERMS_KEPT]
        for a, b in pairwise(weights.indptr.tolist())
    ]
    offsets, kept = np.cumsum([0, *map(len, entries)]), np.concatenate(entries)
    return [np.column_stack([offsets[:-1], offsets[1:]]), weights.indices[kept], weights.data[kept]]


def _names(genes: ids.Ids, other_ids: Any, id_map: Any, notes: Notes) -> tuple[ids.Ids, ids.Ids]:
    """The genes' names and their other ids. A gene with no symbol of its own keeps its id."""
    if id_map is None:
        known = {} if other_ids is None else dict(other_ids.items())
        return genes, ids.array(known.get(gene, "") for gene in genes)
    symbols = id_maps.translate(genes, id_map, Notes())
    unnamed = (
        (symbols == "") | pd.Index(symbols).duplicated(keep=False) | pd.Index(symbols).isin(genes)
    )
    if unnamed.any():
        notes.append(
            f"{unnamed.sum():,} genes have no symbol of their own in the id map, and keep their"
            " ids."
        )
    return np.where(unnamed, genes, symbols), np.where(unnamed, "", genes)
