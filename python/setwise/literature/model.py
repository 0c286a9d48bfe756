"""A model of how alike the literature of any two genes is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from setwise import _core, ids, limits, options, provenance
from setwise import id_map as id_maps
from setwise.errors import InputError, Notes, listed
from setwise.inputs.expression import as_expression, incomplete_rows
from setwise.inputs.id_map import as_id_map
from setwise.inputs.sets import as_gene_list
from setwise.io import archive, medline, writing
from setwise.io.text import PathLike, as_path, is_path
from setwise.literature import sources
from setwise.literature.concepts import Singles, concept_vectors
from setwise.literature.threshold import Bits, link_similar
from setwise.work import Work

QUANTILE = 0.95
_KIND = "literature_model"
_MOST_GENES = 200_000
_TERMS_KEPT = 128


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LiteratureModel:
    """A vector for each gene, and which pairs of genes are among the 5% most alike.

    Build one with a `from_` method. Each takes `id_map`, from the source's ids to symbols; genes
    are then found by either.

    Attributes
    ----------
    genes
        The genes' names.
    vectors
        A row of unit length for each gene. The similarity of two is their dot product.
    threshold
        The 95th percentile of the similarity of distinct genes.
    params, notes
        As on a result.
    """

    genes: pd.Index
    vectors: Singles
    threshold: float
    params: dict[str, Any]
    notes: list[str]
    #: Each gene's other id, or "".
    aliases: ids.Ids
    #: How much is written about each gene, if that is known.
    amounts: Any
    #: For each gene, a bit for each gene that it is at least `threshold` alike to.
    links: Bits
    #: The terms, and each gene's weightiest as spans, columns and values. Empty for embeddings.
    vocabulary: list[Any]

    @classmethod
    def from_documents(
        cls,
        texts: Any,
        *,
        concepts: int = 500,
        id_map: Any = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Build from text by gene: a dict, a Series, or a table with `gene` and `text` columns."""

        def read(notes: Notes, work: Work) -> sources.Terms:
            return sources.of_documents(texts, notes, work)

        return cls._from_terms(
            read, {"source": "documents"}, concepts, id_map, Work(threads, progress)
        )

    @classmethod
    def from_medline(
        cls,
        gene2pubmed: Any,
        xml: Any,
        *,
        species: int | str | None = None,
        concepts: int = 500,
        id_map: Any = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Build from the titles and abstracts that gene2pubmed links to each gene.

        Parameters
        ----------
        xml
            PubMed XML files, or folders of them. A later record revises or deletes an earlier one.
        concepts
            How many dimensions the truncated SVD keeps.
        species
            A taxon's number, or "human", "mouse" and the like. Needed if the file has several.
        """

        def read(notes: Notes, work: Work) -> sources.Terms:
            return sources.of_medline(
                medline.read_citations(gene2pubmed, species, notes), xml, notes, work
            )

        settings = {"source": "medline", "species": species}
        return cls._from_terms(read, settings, concepts, id_map, Work(threads, progress))

    @classmethod
    def from_citations(
        cls,
        gene2pubmed: Any,
        *,
        species: int | str | None = None,
        concepts: int = 300,
        id_map: Any = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Build from which papers name which genes: gene2pubmed, or a table of `gene` and `pmid`."""

        def read(notes: Notes, _: Work) -> sources.Terms:
            return sources.of_citations(medline.read_citations(gene2pubmed, species, notes), notes)

        settings = {"source": "citations", "species": species}
        return cls._from_terms(read, settings, concepts, id_map, Work(threads, progress))

    @classmethod
    def from_embeddings(
        cls,
        embeddings: Any,
        *,
        id_map: Any = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Build from vectors made elsewhere: a table with a row for each gene, or a dict."""
        from threadpoolctl import threadpool_limits

        notes = Notes()
        if isinstance(embeddings, Mapping):
            embeddings = pd.DataFrame(list(embeddings.values()), index=ids.array(embeddings))
        matrix = as_expression(embeddings, notes)
        order = ids.hash_order(matrix.genes)
        vectors = np.where(incomplete_rows(matrix.values)[:, None], 0, matrix.values)[order]
        terms = sources.Terms(matrix.genes[order], ids.array([]), None, None)
        with Work(threads, progress) as work, threadpool_limits(work.threads):
            return cls._from_vectors(
                terms, vectors, [], {"source": "embeddings"}, id_map, notes, work
            )

    @classmethod
    def _from_terms(
        cls,
        read: Callable[[Notes, Work], sources.Terms],
        settings: dict[str, Any],
        concepts: int,
        id_map: Any,
        work: Work,
    ) -> Self:
        from threadpoolctl import threadpool_limits

        notes = Notes()
        concepts = options.whole("concepts", concepts, 1, 5000)
        pairs = None if id_map is None else as_id_map(id_map, notes)
        with work, threadpool_limits(work.threads):
            terms = read(notes, work)
            limits.check("The literature", len(terms.genes), _MOST_GENES, "genes")
            if not terms.weights.data.any():
                raise InputError(
                    "No term tells the genes apart: none is in some genes and not all."
                )
            vocabulary = [terms.terms, *_weightiest(terms.weights)]
            terms.weights = terms.weights.tocsc()
            vectors = concept_vectors(terms.weights, concepts, work)
            vectors[terms.weights @ np.ones(len(terms.terms), np.float32) == 0] = 0
            terms.weights = None
            return cls._from_vectors(terms, vectors, vocabulary, settings, pairs, notes, work)

    @classmethod
    def _from_vectors(
        cls,
        terms: sources.Terms,
        vectors: Any,
        vocabulary: list[Any],
        settings: dict[str, Any],
        id_map: Any,
        notes: Notes,
        work: Work,
    ) -> Self:
        limits.check("The literature", len(vectors), _MOST_GENES, "genes")
        lengths = np.linalg.norm(vectors, axis=1)
        kept = lengths > (1e-5 * np.median(lengths) if vocabulary else 0)
        notes.dropped(terms.genes[~kept], "gene", "with nothing in common with any other")
        if kept.sum() < 3:
            raise InputError("A model needs at least three genes with something in common.")
        vectors = np.ascontiguousarray(vectors[kept] / lengths[kept, None], np.float32)
        if vocabulary:
            words, spans, columns, values = vocabulary
            vocabulary = [words, spans[kept], columns, values]
        names, aliases = _names(terms.genes[kept], terms.other_ids, id_map, notes)
        threshold, links = link_similar(vectors, QUANTILE, work)
        settings = {**settings, "concepts": vectors.shape[1], "terms": len(terms.terms)}
        return cls(
            genes=ids.index(names, "gene"),
            vectors=vectors,
            threshold=threshold,
            params=provenance.params(settings, model=provenance.digest(names, vectors)),
            notes=list(notes),
            aliases=aliases,
            amounts=None if terms.amounts is None else terms.amounts[kept],
            links=links,
            vocabulary=vocabulary,
        )

    def save(self, path: PathLike) -> None:
        """Write the model to one file, in one step. It replaces a model, but no other file."""
        if as_path(path).is_file() and as_path(path).stat().st_size and not archive.is_ours(path):
            raise InputError(f"{path} is not a model, and setwise will not overwrite it.")
        with writing.replacing(path) as staged:
            archive.write(
                staged, {"kind": _KIND}, {f.name: getattr(self, f.name) for f in fields(self)}
            )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a model that `save` wrote."""
        with archive.opened(path, "literature model") as (manifest, reader):
            if manifest["kind"] != _KIND:
                raise ValueError(f"it holds a result of {manifest['kind']}")
            model = cls(**reader.unpack(manifest["content"]))
            genes = len(model.genes)
            shapes = model.links.shape, model.links.dtype, len(model.vectors), len(model.aliases)
            if shapes != ((genes, -(-genes // 64)), np.uint64, genes, genes):
                raise ValueError("its parts do not fit together")
            return model

    def __len__(self) -> int:
        return len(self.genes)

    def __repr__(self) -> str:
        return (
            f"<LiteratureModel: {len(self):,} genes, {self.vectors.shape[1]} concepts from"
            f" {self.params['source']}, threshold {self.threshold:.3f}>"
        )

    @cached_property
    def _linked_share(self) -> float:
        return int(np.bitwise_count(self.links).sum()) / (len(self) * (len(self) - 1))

    def _find(self, genes: ids.Ids, notes: Notes) -> Any:
        """Each gene's row, by its name or its other id, or -1."""
        by_alias = np.where(genes == "", -1, ids.lookup(self.aliases, genes))
        rest = by_alias < 0
        by_alias[rest] = ids.match(ids.array(self.genes), genes[rest], notes)
        return by_alias

    def _rows(self, genes: Any) -> Any:
        wanted = as_gene_list(genes, "list of genes")
        rows = self._find(wanted, Notes())
        if (rows < 0).all():
            raise InputError(
                f"The model has no literature on {listed(wanted)}. It has {listed(self.genes, 3)}."
            )
        return pd.unique(rows[rows >= 0])

    def _links_among(self, runner: _core.Runner, rows: Any) -> _core.Links:
        return _core.Links(runner, self.links, rows.astype(np.uint32))

    def similarity(self, genes: Any) -> pd.DataFrame:
        """The cosines between those of `genes` that the model has."""
        rows = self._rows(genes)
        vectors = self.vectors[rows].astype(np.float64)
        return pd.DataFrame(vectors @ vectors.T, self.genes[rows], self.genes[rows])

    def nearest(self, gene: Any, count: int = 10) -> pd.Series:
        """The genes whose literature is most like that of `gene`, with their similarity."""
        row = self._rows([gene])[0]
        cosines = pd.Series(self.vectors @ self.vectors[row], self.genes, float, "similarity")
        return cosines.drop(self.genes[row]).nlargest(options.whole("count", count, 1))

    def terms(self, genes: Any, count: int = 10) -> pd.DataFrame:
        """The terms, or papers, that do most to tie `genes` together.

        `genes` counts the members that have the term. `score` is the product of its weights in a
        pair of members, less that in a pair from the whole model, on average.
        """
        if not self.vocabulary:
            raise InputError("A model made from embeddings has no terms.")
        words, spans, columns, values = self.vocabulary

        def mean_product(entries: Any, members: int) -> Any:
            sums, squares = (
                np.bincount(columns[entries], values[entries] ** p, len(words)) for p in (1, 2)
            )
            return (sums**2 - squares) / max(members * (members - 1), 1)

        rows = self._rows(genes)
        entries = np.concatenate([np.arange(*span) for span in spans[rows]])
        score = mean_product(entries, len(rows)) - mean_product(slice(None), len(self))
        table = pd.DataFrame(
            {"genes": np.bincount(columns[entries], minlength=len(words)), "score": score}
        )
        table = table.set_axis(ids.index(words, "term"))
        return table[table["genes"] > 1].nlargest(options.whole("count", count, 1), "score")


def as_model(source: Any) -> LiteratureModel:
    if not is_path(source) and not isinstance(source, LiteratureModel):
        raise InputError(
            f"model must be a LiteratureModel or its path, not {type(source).__name__}."
        )
    return source if isinstance(source, LiteratureModel) else LiteratureModel.load(source)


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
    symbols = id_maps.translate(genes, as_id_map(id_map, notes), Notes())
    unnamed = (
        (symbols == "") | pd.Index(symbols).duplicated(keep=False) | pd.Index(symbols).isin(genes)
    )
    if unnamed.any():
        notes.append(
            f"{unnamed.sum():,} genes have no symbol of their own in the id map, and keep their ids."
        )
    return np.where(unnamed, genes, symbols), np.where(unnamed, "", genes)
