"""A model of how alike the literature of any two genes is."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from setwise import _core, ids, options
from setwise.errors import InputError, Notes, listed
from setwise.inputs.sets import as_gene_list
from setwise.io import archive, medline, writing
from setwise.io.text import PathLike, as_path, is_path
from setwise.literature import sources
from setwise.literature.building import build
from setwise.literature.concepts import Singles
from setwise.literature.threshold import Bits
from setwise.work import Work

_KIND = "literature_model"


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

        return cls(
            **build(read, {"source": "documents"}, concepts, id_map, Work(threads, progress))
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
        return cls(**build(read, settings, concepts, id_map, Work(threads, progress)))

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
        """Build from which papers name which genes: gene2pubmed, or a gene and pmid table."""

        def read(notes: Notes, _: Work) -> sources.Terms:
            return sources.of_citations(medline.read_citations(gene2pubmed, species, notes), notes)

        settings = {"source": "citations", "species": species}
        return cls(**build(read, settings, concepts, id_map, Work(threads, progress)))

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

        def read(notes: Notes, _: Work) -> sources.Terms:
            return sources.of_embeddings(embeddings, notes)

        return cls(**build(read, {"source": "embeddings"}, None, id_map, Work(threads, progress)))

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
            shapes = (
                model.links.shape,
                model.links.dtype.str,
                len(model.vectors),
                len(model.aliases),
            )
            if shapes != ((genes, -(-genes // 64)), "<u8", genes, genes):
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
