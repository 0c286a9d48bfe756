"""A model of how alike the literature of any two genes is."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from types import NoneType
from typing import Annotated, Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from setwise import _core
from setwise.analyses.call import Call
from setwise.analyses.literature import sources
from setwise.analyses.literature.building import ModelSettings, Vocabulary, build
from setwise.analyses.literature.shared import best_terms
from setwise.annotation import bundle
from setwise.annotation.downloads import cache_folder
from setwise.annotation.translation import find, find_renamed
from setwise.base import options
from setwise.base.arrays import Bits, Ids, Integers, Places, Singles, divide_rounding_up
from setwise.base.declarations import Help, Within, public
from setwise.base.errors import InputError, counted, listed
from setwise.base.notes import Notes
from setwise.base.paths import PathLike, is_path
from setwise.base.threads import new_runner
from setwise.data import ids
from setwise.data.sets import encode
from setwise.engine.work import Work
from setwise.inputs import arguments
from setwise.inputs.literature import texts as inputs
from setwise.inputs.rankings.lists import as_gene_list
from setwise.results import model_file
from setwise.results.schema import Schema
from setwise.results.settings import Provenance, as_params, provenance_in

Concepts = Annotated[int, Within(1, 5000), Help("How many dimensions the truncated SVD keeps.")]
Symbols = Annotated[
    arguments.IdMap, Help("From the source's ids to symbols. Genes are then found by either.")
]
Citations = Annotated[arguments.TableLike, Help("NCBI's gene2pubmed, or a gene and pmid table.")]
Species = Annotated[
    int | str | None,
    Help('A taxon\'s number, or "human", "mouse" and the like. Needed if the file has several.'),
]
Count = Annotated[int, Within(1), Help("How many to list.")]
Gene = Annotated[arguments.Name, Help("A gene's name, or its other id.")]

#: More concepts take longer to find, and do no better in the manual's checks.
_CONCEPTS_OF_SUMMARIES = 128
_CAVEATS = {
    "annotation": "The model's text is the names of GO components and Reactome pathways, not"
    " literature. Sets and gold standards from those sources are cohesive in it by construction.",
    "citations": "The model was built from citations alone, so it measures how much genes are"
    " studied more than what they do. Build one from text, as fetch_literature does.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LiteratureModel:
    """A vector for each gene, and which pairs of genes are among the 5% most alike.

    Build one with a `from_` method. Analyses that are given none use `from_summaries`.

    Attributes
    ----------
    genes
        The genes' names.
    vectors
        A row of unit length for each gene. The similarity of two is their dot product.
    threshold
        The 95th percentile of the similarity of distinct genes.
    settings, provenance, notes
        As on a result.
    """

    schema: ClassVar = Schema(
        "literature_model",
        {
            "genes": pd.Index,
            "vectors": np.ndarray,
            "threshold": float,
            "params": dict,
            "notes": list,
            "aliases": np.ndarray,
            "amounts": np.ndarray | NoneType,
            "links": np.ndarray,
            "vocabulary": list,
        },
    )

    genes: pd.Index
    vectors: Singles
    threshold: float
    settings: ModelSettings
    provenance: Provenance
    notes: list[str]
    #: Each gene's other id, or "".
    aliases: Ids
    #: How much is written about each gene, if that is known.
    amounts: Integers | None
    #: For each gene, a bit for each gene that it is at least `threshold` alike to.
    links: Bits
    #: The fields of a `Vocabulary`. Empty for embeddings.
    vocabulary: list[Any]

    @classmethod
    @public
    def from_summaries(cls) -> Self:
        """Give the default model, of the bundled words of RefSeq's summaries of human genes.

        Mouse genes are found through their orthologs. It is built once, and kept in the cache.
        """
        return cast(Self, _of_summaries())

    @classmethod
    @public
    def from_documents(
        cls,
        texts: Annotated[
            arguments.TableLike | pd.Series | Mapping[str, str | Iterable[str]],
            Help("A dict, a Series, or a table with `gene` and `text` columns."),
        ],
        *,
        concepts: Concepts = 500,
        id_map: Symbols = None,
        threads: options.Threads = None,
        progress: options.Progress = None,
    ) -> Self:
        """Build a model from text by gene."""
        call, work = Call(id_map=id_map), Work(threads, progress)

        def read() -> sources.Terms:
            return sources.of_documents(inputs.as_documents(texts, call.notes), work)

        return cls(**build(call, work, "documents", read, concepts))

    @classmethod
    @public
    def from_medline(
        cls,
        gene2pubmed: Citations,
        xml: Annotated[
            PathLike | Iterable[PathLike],
            Help(
                "PubMed XML files, or folders of them. A later record revises or deletes an"
                " earlier one.",
                repeats=True,
            ),
        ],
        *,
        species: Species = None,
        concepts: Concepts = 500,
        id_map: Symbols = None,
        threads: options.Threads = None,
        progress: options.Progress = None,
    ) -> Self:
        """Build a model from the titles and abstracts that gene2pubmed links to each gene."""
        call, work = Call(id_map=id_map), Work(threads, progress)

        def read() -> sources.Terms:
            pairs = inputs.read_citations(gene2pubmed, species, call.notes)
            return sources.of_medline(pairs, inputs.xml_files(xml), call.notes, work)

        return cls(**build(call, work, "medline", read, concepts, species))

    @classmethod
    @public
    def from_annotation(
        cls,
        *,
        species: Annotated[bundle.Species, Help("Whose symbols the genes have.")] = "human",
        concepts: Concepts = 200,
        threads: options.Threads = None,
        progress: options.Progress = None,
    ) -> Self:
        """Build a model from the names of each gene's GO components and Reactome pathways.

        It needs no download, but its text is annotation and not literature. Sets from GO or
        Reactome are cohesive in it by construction, so test those in another model.
        """
        call, work = Call(), Work(threads, progress)

        def read() -> sources.Terms:
            return sources.of_annotation(species, work)

        return cls(**build(call, work, "annotation", read, concepts, species))

    @classmethod
    @public
    def from_embeddings(
        cls,
        embeddings: Annotated[
            arguments.TableLike | Mapping[str, Sequence[float]],
            Help("A table with a row for each gene, or a dict."),
        ],
        *,
        id_map: Symbols = None,
        threads: options.Threads = None,
        progress: options.Progress = None,
    ) -> Self:
        """Build a model from vectors made elsewhere."""
        call, work = Call(id_map=id_map), Work(threads, progress)

        def read() -> sources.Terms:
            return sources.of_embeddings(inputs.as_embeddings(embeddings, call.notes))

        return cls(**build(call, work, "embeddings", read, None))

    @public
    def save(
        self, path: Annotated[PathLike, Help("It may replace a model, but no other file.")]
    ) -> None:
        """Write the model to one file, in one step."""
        model_file.save(self.schema, self, path)

    @classmethod
    @public
    def load(cls, path: Annotated[PathLike, Help("The file that `save` wrote.")]) -> Self:
        """Open a saved model."""
        with model_file.opened(cls.schema, path) as parts:
            params = parts.pop("params")
            settings = ModelSettings.from_params(params)
            model = cls(settings=settings, provenance=provenance_in(params, settings), **parts)
            genes = len(model.genes)
            links_fit = model.links.shape == (genes, divide_rounding_up(genes, 64))
            rows_fit = len(model.vectors) == len(model.aliases) == genes
            if not (links_fit and rows_fit and model.links.dtype.str == "<u8"):
                raise ValueError("its parts do not fit together")
            return model

    def __len__(self) -> int:
        return len(self.genes)

    def __repr__(self) -> str:
        return (
            f"<LiteratureModel: {len(self):,} genes, {self.vectors.shape[1]} concepts from"
            f" {self.settings.source}, threshold {self.threshold:.3f}>"
        )

    @property
    def params(self) -> dict[str, Any]:
        """Every setting, the versions that ran, and the model's digest."""
        return as_params(self.settings, self.provenance)

    @cached_property
    def similar_share(self) -> float:
        """The share of all pairs that count as similar."""
        return int(np.bitwise_count(self.links).sum()) / (len(self) * (len(self) - 1))

    def _rows(self, genes: object) -> Integers:
        wanted = as_gene_list(genes, "list of genes")
        rows = rows_in(self, wanted, Notes())
        if (rows < 0).all():
            raise InputError(
                f"The model knows nothing of {listed(wanted)}. It has {listed(self.genes, 3)}."
            )
        return pd.unique(rows[rows >= 0])

    @public
    def similarity(self, genes: arguments.Genes) -> pd.DataFrame:
        """The cosines between those of `genes` that the model has."""
        rows = self._rows(genes)
        vectors = self.vectors[rows].astype(np.float64)
        return pd.DataFrame(vectors @ vectors.T, self.genes[rows], self.genes[rows])

    @public
    def nearest(self, gene: Gene, count: Count = 10) -> pd.Series:
        """The genes whose literature is most like that of `gene`, with their similarity."""
        [row] = self._rows([gene])
        cosines = pd.Series(self.vectors @ self.vectors[row], self.genes, float, "similarity")
        return cosines.drop(self.genes[row]).nlargest(count)

    @public
    def terms(self, genes: arguments.Genes, count: Count = 10) -> pd.DataFrame:
        """The terms that do most to tie `genes` together.

        `genes` counts the members that have the term. `score` is the product of its weights in a
        pair of members, less that in a pair from the whole model, on average.
        """
        if not self.vocabulary:
            raise InputError("A model made from embeddings has no terms.")
        vocabulary, rows = Vocabulary(*self.vocabulary), self._rows(genes)
        best = best_terms(vocabulary, encode([len(rows)], rows), count, new_runner())
        terms = ids.index(vocabulary.terms[best.terms.members()], "term")
        return pd.DataFrame({"genes": best.holders, "score": best.scores}, terms)


@cache
def _of_summaries() -> LiteratureModel:
    version = bundle.checksum("summaries", "summaries_genes", "human")
    path = cache_folder() / f"summaries.{_core.VERSION}.{version}.model"
    with suppress(InputError):
        return LiteratureModel.load(path)
    work = Work(None, progress=False)
    read = partial(sources.of_summaries, work)
    model = LiteratureModel(
        **build(Call(), work, "RefSeq's gene summaries", read, _CONCEPTS_OF_SUMMARIES, "human")
    )
    # A cache that cannot be written costs only time.
    with suppress(InputError, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # A damaged model would be taken for someone else's file, which saving does not replace.
        path.unlink(missing_ok=True)
        model.save(path)
    return model


Model = Annotated[
    LiteratureModel | PathLike | None,
    Help(
        "A `LiteratureModel` or its path. The default is that of the bundled gene summaries.",
        command="A saved model. The default is that of the bundled gene summaries.",
    ),
]


def as_model(source: object) -> LiteratureModel:
    if source is None:
        return _of_summaries()
    model = LiteratureModel.load(source) if is_path(source) else source
    if not isinstance(model, LiteratureModel):
        raise InputError(
            f"model must be a LiteratureModel or its path, not {type(source).__name__}."
        )
    return model


def note_limits(model: LiteratureModel, notes: Notes) -> None:
    """Say what a model of this source cannot show."""
    if caveat := _CAVEATS.get(model.settings.source):
        notes.append(caveat)


def rows_in(
    model: LiteratureModel, genes: Ids, notes: Notes, *, translate: bool = True
) -> Integers:
    """Each gene's row, by its other id or its name, or -1."""
    rows = np.where(genes == "", -1, ids.lookup(model.aliases, genes))
    rest, names = rows < 0, ids.array(model.genes)
    are_names = 2 * int(rest.sum()) > len(genes)
    rows[rest] = find(names, genes[rest], notes, translate=translate and are_names)
    if translate:
        lost = rows < 0
        rows[lost] = find_renamed(names, genes[lost], genes)
        if renamed := (rows[lost] >= 0).sum():
            notes.append(f"Found {counted(renamed, 'gene')} in the model under another symbol.")
    return rows


def links_among(model: LiteratureModel, rows: Places, runner: _core.Runner) -> _core.Links:
    return _core.Links(runner, model.links, rows.astype(np.uint32))
