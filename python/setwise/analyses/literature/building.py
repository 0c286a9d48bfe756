"""From a source's terms or vectors to the parts of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from setwise.analyses.call import Call
from setwise.analyses.literature.concepts import concept_vectors
from setwise.analyses.literature.sources import Terms
from setwise.analyses.literature.threshold import link_similar
from setwise.base import limits
from setwise.base.arrays import Ids, Integers, Mask, Places, Singles
from setwise.base.errors import InputError
from setwise.base.notes import Notes
from setwise.data import ids
from setwise.data.digest import digest
from setwise.data.id_map import IdMap
from setwise.engine.work import Work
from setwise.results.settings import Settings

_QUANTILE = 0.95
_MOST_GENES = 200_000
_TERMS_KEPT = 128


#: Only models that earlier releases saved are from "citations".
Source = Literal[
    "documents",
    "medline",
    "annotation",
    "embeddings",
    "RefSeq's gene summaries",
    "NCBI's gene summaries and GeneRIFs",
    "citations",
]


def text_of(source: str) -> str:
    """What a model knows of genes, in a word or two."""
    words = {"documents": "text", "annotation": "annotation", "embeddings": "embeddings"}
    return (words | {"RefSeq's gene summaries": "gene summaries"}).get(source, "literature")


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    source: Source
    species: int | str | None = None
    concepts: int
    terms: int


class Vocabulary(NamedTuple):
    """The terms, and each gene's weightiest."""

    terms: Ids
    #: For each gene, the start and end of its entries in `columns` and `weights`.
    spans: Integers
    columns: Places
    weights: Singles


def build(
    call: Call,
    work: Work,
    source: Source,
    read: Callable[[], Terms],
    concepts: int | None,
    species: int | str | None = None,
) -> dict[str, Any]:
    """A model's fields. Without `concepts`, the weights that are read are the vectors."""
    from threadpoolctl import threadpool_limits

    id_map = call.options.id_map
    with work, threadpool_limits(work.threads):
        terms = read()
        limits.check("The literature", len(terms.genes), _MOST_GENES, "genes")
        vectors, vocabulary = _reduce(terms, concepts, work) if concepts else (terms.weights, None)
        # The weights are the largest thing held, and all pairs come next.
        terms.weights = None
        vectors, kept = _unit_vectors(vectors, terms.genes, call.notes, reduced=bool(concepts))
        names, aliases = _names(terms.genes[kept], terms.other_ids, id_map, call.notes)
        threshold, links = link_similar(vectors, _QUANTILE, work)
    settings = ModelSettings(
        source=source, species=species, concepts=vectors.shape[1], terms=len(terms.terms)
    )
    call.digests["model"] = digest(names, vectors)
    return {
        "genes": ids.index(names, "gene"),
        "vectors": vectors,
        "threshold": threshold,
        "settings": settings,
        "provenance": call.provenance(),
        "notes": list(call.notes),
        "aliases": aliases,
        "amounts": None if terms.amounts is None else terms.amounts[kept],
        "links": links,
        "vocabulary": list(vocabulary._replace(spans=vocabulary.spans[kept])) if vocabulary else [],
    }


def _reduce(terms: Terms, concepts: int, work: Work) -> tuple[Singles, Vocabulary]:
    """The genes' vectors, and what is kept of the terms."""
    if not terms.weights.data.any():
        raise InputError("No term tells the genes apart: none is in some genes and not all.")
    vocabulary = _weightiest(terms)
    terms.weights = terms.weights.tocsc()
    vectors = concept_vectors(terms.weights, concepts, work)
    weightless = terms.weights @ np.ones(len(terms.terms), np.float32) == 0
    vectors[weightless] = 0
    return vectors, vocabulary


def _weightiest(terms: Terms) -> Vocabulary:
    weights = terms.weights

    def entries_kept(start: int, end: int) -> Integers:
        if end - start <= _TERMS_KEPT:
            return np.arange(start, end)
        return start + np.argpartition(-weights.data[start:end], _TERMS_KEPT)[:_TERMS_KEPT]

    by_gene = [entries_kept(start, end) for start, end in pairwise(weights.indptr.tolist())]
    offsets, kept = np.cumsum([0, *map(len, by_gene)]), np.concatenate(by_gene)
    spans = np.column_stack([offsets[:-1], offsets[1:]])
    return Vocabulary(terms.terms, spans, weights.indices[kept], weights.data[kept])


def _unit_vectors(vectors: Any, genes: Ids, notes: Notes, *, reduced: bool) -> tuple[Singles, Mask]:
    """The vectors that have a direction, and which those are."""
    lengths = np.linalg.norm(vectors, axis=1)
    rounding = 1e-5 * np.median(lengths) if reduced else 0
    kept = lengths > rounding
    notes.dropped(genes[~kept], "gene", "with nothing in common with any other")
    if kept.sum() < 3:
        raise InputError("A model needs at least three genes with something in common.")
    return np.ascontiguousarray(vectors[kept] / lengths[kept, None], np.float32), kept


def _names(
    genes: Ids, other_ids: pd.Series | None, id_map: IdMap | None, notes: Notes
) -> tuple[Ids, Ids]:
    """The genes' names and their other ids. A gene with no symbol of its own keeps its id."""
    if id_map is None:
        known = {} if other_ids is None else dict(other_ids.items())
        return genes, ids.array(known.get(gene, "") for gene in genes)
    symbols = pd.Index(id_map.translate(genes, Notes()))
    unnamed = (symbols == "") | symbols.duplicated(keep=False) | symbols.isin(genes)
    if unnamed.any():
        notes.append(
            f"{unnamed.sum():,} genes have no symbol of their own in the id map, and keep their"
            " ids."
        )
    return np.where(unnamed, genes, ids.array(symbols)), np.where(unnamed, "", genes)
